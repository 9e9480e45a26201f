"""Scenarios, simulation, and the replay of real auctions.

The plots are in `paybid.experiments.figures`, which needs the `plot` extra.
"""

from paybid.experiments.scenarios.catalog import SCENARIOS
from paybid.experiments.scenarios.loading import load_scenario
from paybid.experiments.scenarios.scenario import Scenario
from paybid.experiments.simulation.results import Simulation
from paybid.experiments.simulation.running import simulate

__all__ = ["SCENARIOS", "Scenario", "Simulation", "load_scenario", "simulate"]
