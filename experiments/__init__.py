"""Scenarios, simulation, and the replay of real auctions.

The plots are in `paybid.experiments.figures`, which needs the `plot` extra.
"""

from paybid.experiments.scenarios.catalog import SCENARIOS
from paybid.experiments.scenarios.contest import Contest, Entrant
from paybid.experiments.scenarios.loading import load_contest, load_scenario
from paybid.experiments.scenarios.scenario import Scenario
from paybid.experiments.simulation.results import ContestResult, Simulation
from paybid.experiments.simulation.running import simulate
from paybid.experiments.simulation.together import simulate_contest

__all__ = [
    "SCENARIOS",
    "Contest",
    "ContestResult",
    "Entrant",
    "Scenario",
    "Simulation",
    "load_contest",
    "load_scenario",
    "simulate",
    "simulate_contest",
]
