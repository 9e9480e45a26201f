"""Learners on a scenario, over several seeds."""

from collections.abc import Callable, Iterable
from os import PathLike

import numpy as np
from joblib import cpu_count, delayed

from paybid.experiments.scenarios.loading import load_scenario
from paybid.experiments.scenarios.scenario import Scenario
from paybid.experiments.simulation.baseline import baseline
from paybid.experiments.simulation.bounds import upper_bound
from paybid.experiments.simulation.results import Runs, Simulation
from paybid.experiments.simulation.traces import Trace, build_learner, trace
from paybid.experiments.workers import in_workers
from paybid.optimized.compiling import Ints
from paybid.spec import Market, Numeric, TooLarge
from paybid.spec.numbers import refusal, whole
from paybid.spec.validation import listed

DEFAULT_LEARNERS = ("adaptive-full", "adaptive-bandit", "full", "bandit-unknown")
CHECKPOINTS = 200
MAX_SEEDS = 10_000
ROUNDS_PER_WORKER = 500_000  # Fewer do not repay the start of a process.


def simulate(
    scenario: Scenario | str | PathLike[str] = "steady",
    learners: Iterable[str] = DEFAULT_LEARNERS,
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
    `seeds` is a list, or a count from 0. `progress` hears how many runs are done, and of how many.
    """
    if not isinstance(scenario, Scenario):
        scenario = load_scenario(scenario, horizon=horizon, market=market, rho=rho)
    elif (horizon, market, rho) != (None, None, None):
        raise refusal("horizon, market and rho", "left out with a ready Scenario", scenario.name)
    names = [learners] if isinstance(learners, str) else list(dict.fromkeys(learners))
    chosen = _check_seeds(seeds)
    if workers is None:
        rounds = scenario.horizon * len(chosen) * len(names)
        workers = max(1, min(cpu_count(), rounds // ROUNDS_PER_WORKER))
    workers = whole(workers, "workers", least=1)
    checkpoints = np.unique(np.linspace(0, scenario.horizon, CHECKPOINTS + 1).astype(np.int64))[1:]
    contexts = [values for values, _ in scenario.contexts] if scenario.contexts else None
    # Building each learner once here refuses a bad one before any long run starts.
    bounds = [
        upper_bound(build_learner(name, scenario).settings, contexts, checkpoints) for name in names
    ]

    jobs = [delayed(baseline)(scenario, seed, checkpoints) for seed in chosen]
    jobs += [delayed(_run)(name, scenario, seed, checkpoints) for name in names for seed in chosen]
    done = []
    for result in in_workers(jobs, min(workers, len(jobs))):
        done.append(result)
        if progress:
            progress(len(done), len(jobs))
    baselines, *traces = (done[at : at + len(chosen)] for at in range(0, len(jobs), len(chosen)))
    runs = {
        name: Runs.of(own, baselines, scenario, bound)
        for name, own, bound in zip(names, traces, bounds, strict=True)
    }
    return Simulation(scenario, chosen, checkpoints, baselines, runs)


def _run(name: str, scenario: Scenario, seed: int, checkpoints: Ints) -> Trace:
    rounds = scenario.draw(seed)
    return trace(build_learner(name, scenario, rounds.learner_seed), rounds, checkpoints)


def _check_seeds(seeds: int | Iterable[int]) -> list[int]:
    if not isinstance(seeds, Iterable):
        seeds = range(whole(seeds, "seeds", least=1))
    given = seeds if isinstance(seeds, range) else listed(seeds, "seeds")
    if given[MAX_SEEDS:]:
        raise TooLarge(f"a simulation takes at most {MAX_SEEDS:,} seeds")
    chosen = [whole(seed, "seed") for seed in given]
    if not chosen or len(set(chosen)) < len(chosen):
        raise refusal("seeds", "one or more, all different", seeds)
    return chosen
