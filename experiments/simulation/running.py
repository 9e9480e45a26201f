"""Learners on a scenario, over several seeds."""

from collections.abc import Callable, Iterable
from os import PathLike
from typing import Any

import numpy as np
from joblib import cpu_count, delayed

from paybid.experiments.bidders import Named, by_name, closed_after
from paybid.experiments.scenarios.loading import load_scenario
from paybid.experiments.scenarios.scenario import Scenario
from paybid.experiments.simulation.baseline import baseline
from paybid.experiments.simulation.bounds import Bound, upper_bound
from paybid.experiments.simulation.results import Runs, Simulation
from paybid.experiments.simulation.traces import Trace, build_learner, trace
from paybid.experiments.workers import in_workers
from paybid.optimized.compiling import Ints
from paybid.spec import Learner, Market, Numeric, TooLarge
from paybid.spec.numbers import refusal, whole
from paybid.spec.validation import listed

DEFAULT_LEARNERS = ("adaptive-full", "adaptive-bandit", "full", "bandit-unknown")
CHECKPOINTS = 200
MAX_SEEDS = 10_000
ROUNDS_PER_WORKER = 500_000  # Fewer do not repay the start of a process.


def simulate(
    scenario: Scenario | str | PathLike[str] = "steady",
    learners: Iterable[Named] | Named = DEFAULT_LEARNERS,
    *,
    horizon: int | None = None,
    market: Market | None = None,
    rho: Numeric | None = None,
    seeds: int | Iterable[int] = 4,
    workers: int | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Simulation:
    """Run each learner on the rounds of each seed. The result does not depend on `workers`.

    `scenario` is a name or a TOML file, whose `horizon`, `market` and `rho` may be replaced.
    A learner is an algorithm's name, `module:object`, or your bidder's class itself.
    `seeds` is a list, or a count from 0. `progress` hears how many runs are done, and of how many.
    """
    if not isinstance(scenario, Scenario):
        scenario = load_scenario(scenario, horizon=horizon, market=market, rho=rho)
    elif (horizon, market, rho) != (None, None, None):
        raise refusal("horizon, market and rho", "left out with a ready Scenario", scenario.name)
    named = by_name(learners)
    chosen, checkpoints = check_seeds(seeds), checkpoints_of(scenario.horizon)
    # Building each learner once here refuses a bad one before any long run starts.
    bounds = [_bound(each, scenario, checkpoints) for each in named.values()]

    jobs = [delayed(baseline)(scenario, seed, checkpoints) for seed in chosen]
    jobs += [
        delayed(_run)(each, scenario, seed, checkpoints)
        for each in named.values()
        for seed in chosen
    ]
    done = run_jobs(jobs, scenario.horizon * len(chosen) * len(named), workers, progress)
    baselines, *traces = (done[at : at + len(chosen)] for at in range(0, len(jobs), len(chosen)))
    runs = {
        name: Runs.of(own, baselines, scenario, bound)
        for name, own, bound in zip(named, traces, bounds, strict=True)
    }
    return Simulation(scenario, chosen, checkpoints, baselines, runs)


def _bound(named: Named, scenario: Scenario, checkpoints: Ints) -> Bound | None:
    contexts = [values for values, _ in scenario.contexts] if scenario.contexts else None
    with closed_after(build_learner(named, scenario)) as bidder:
        return (
            upper_bound(bidder.settings, contexts, checkpoints)
            if isinstance(bidder, Learner)
            else None
        )


def checkpoints_of(horizon: int) -> Ints:
    return np.unique(np.linspace(0, horizon, CHECKPOINTS + 1).astype(np.int64))[1:]


def run_jobs(
    jobs: list[Any], rounds: int, workers: int | None, progress: Callable[[int, int], object] | None
) -> list[Any]:
    """`rounds` is how many the jobs play in all."""
    if workers is None:
        workers = max(1, min(cpu_count(), rounds // ROUNDS_PER_WORKER))
    done = []
    for result in in_workers(jobs, min(whole(workers, "workers", least=1), len(jobs))):
        done.append(result)
        if progress:
            progress(len(done), len(jobs))
    return done


def _run(bidder: Named, scenario: Scenario, seed: int, checkpoints: Ints) -> Trace:
    rounds = scenario.draw(seed)
    with closed_after(build_learner(bidder, scenario, rounds.learner_seed)) as player:
        return trace(player, rounds, checkpoints)


def check_seeds(seeds: int | Iterable[int]) -> list[int]:
    if not isinstance(seeds, Iterable):
        seeds = range(whole(seeds, "seeds", least=1))
    given = seeds if isinstance(seeds, range) else listed(seeds, "seeds")
    if given[MAX_SEEDS:]:
        raise TooLarge(f"a simulation takes at most {MAX_SEEDS:,} seeds")
    chosen = [whole(seed, "seed") for seed in given]
    if not chosen or len(set(chosen)) < len(chosen):
        raise refusal("seeds", "one or more, all different", seeds)
    return chosen
