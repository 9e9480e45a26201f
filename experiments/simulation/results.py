"""What a simulation gives: curves for each seed, their summary, and both as JSON or CSV."""

import csv
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from paybid.experiments.scenarios.contest import Contest
from paybid.experiments.scenarios.scenario import Scenario
from paybid.experiments.simulation.baseline import Baseline
from paybid.experiments.simulation.bounds import Bound
from paybid.experiments.simulation.traces import Trace
from paybid.optimized.compiling import Floats, Ints
from paybid.spec.display import Displayed

FORMAT = 1
CURVES = ("utility", "regret", "rho_regret", "spend", "dual")


@dataclass(frozen=True)
class Runs:
    """One learner's totals so far, and λ. A row is a seed, a column a checkpoint."""

    utility: Floats
    regret: Floats
    rho_regret: Floats
    """ρ times the benchmark, less the utility. Without a budget, or if ρ ≥ 1, it is the regret."""
    spend: Floats
    dual: Floats
    stopped_after: list[int | None]
    bound: Bound | None

    @classmethod
    def of(
        cls,
        traces: Sequence[Trace],
        baselines: Sequence[Baseline],
        scenario: Scenario,
        bound: Bound | None,
    ) -> "Runs":
        utility = np.array([trace.utility for trace in traces])
        benchmark = np.array([baseline.utility for baseline in baselines])
        rho = min(1.0, float(scenario.budget.rho)) if scenario.budget else 1.0
        return cls(
            utility=utility,
            regret=benchmark - utility,
            rho_regret=rho * benchmark - utility,
            spend=np.array([trace.spend for trace in traces]),
            dual=np.array([trace.dual for trace in traces]),
            stopped_after=[trace.stopped_after for trace in traces],
            bound=bound,
        )


class Summary(NamedTuple):
    """One learner at the horizon, as means over the seeds."""

    learner: str
    utility: float
    share: float | None
    """Of the benchmark's utility on the same contexts; `None` if that is 0."""
    regret: float
    regret_error: float | None
    """The standard error of `regret`; `None` for one seed."""
    rho_regret: float
    spend: float
    max_spend: float
    bound: float | None
    bound_source: str | None
    bound_holds: bool | None


@dataclass(frozen=True, repr=False)
class Simulation(Displayed):
    """What `simulate` gives. `runs` has each learner's curves, by seed and checkpoint."""

    scenario: Scenario
    seeds: list[int]
    checkpoints: Ints
    """The numbers of rounds after which the curves are read; the last is the horizon."""
    baselines: list[Baseline]
    runs: dict[str, Runs]

    def __repr__(self) -> str:
        regrets = ", ".join(f"{name} {self.summary(name).regret:,.1f}" for name in self.runs)
        return f"<{self.scenario.name}, {self.scenario.horizon:,} rounds. Mean regret: {regrets}>"

    @property
    def optimum(self) -> float:
        """The benchmark, as a mean over the seeds."""
        return float(np.mean([baseline.optimum for baseline in self.baselines]))

    @property
    def optimum_on_draws(self) -> float:
        """What it earned on the drawn contexts, which is what regret compares with."""
        return float(np.mean([baseline.utility[-1] for baseline in self.baselines]))

    @property
    def is_exact(self) -> bool:
        """Whether the benchmark is the optimum itself, and not an upper bound on it."""
        return all(baseline.kind == "exact" for baseline in self.baselines)

    def summary(self, learner: str) -> Summary:
        """One learner's utility, regret, spend and bound at the horizon: means over the seeds."""
        runs, count = self.runs[learner], len(self.seeds)
        regrets, utility = runs.regret[:, -1], float(runs.utility[:, -1].mean())
        benchmark = self.optimum_on_draws
        return Summary(
            learner,
            utility,
            share=utility / benchmark if benchmark > 0 else None,
            regret=float(regrets.mean()),
            regret_error=float(regrets.std(ddof=1)) / math.sqrt(count) if count > 1 else None,
            rho_regret=float(runs.rho_regret[:, -1].mean()),
            spend=float(runs.spend[:, -1].mean()),
            max_spend=float(runs.spend[:, -1].max()),
            bound=float(runs.bound.regret[-1]) if runs.bound else None,
            bound_source=runs.bound.source if runs.bound else None,
            bound_holds=runs.bound.holds if runs.bound else None,
        )

    def write_json(self, path: str | PathLike[str]) -> None:
        """The summaries, the curves and each seed's benchmarks."""
        _write_json(path, self._document())

    def _document(self) -> dict[str, Any]:
        scenario = self.scenario
        return {
            "format": FORMAT,
            "scenario": scenario.name,
            "market": asdict(scenario.market),
            "horizon": scenario.horizon,
            "rho": scenario.rho,
            "budget": scenario.total_budget,
            "lower_bound": scenario.lower_bound,
            "seeds": self.seeds,
            "checkpoints": self.checkpoints,
            "benchmarks": [baseline._asdict() for baseline in self.baselines],
            "learners": [self._learner_document(name) for name in self.runs],
        }

    def write_csv(self, path: str | PathLike[str]) -> None:
        """A row for each learner, seed and checkpoint."""
        _write_csv(path, "learner", self.runs, self.seeds, self.checkpoints)

    def _learner_document(self, name: str) -> dict[str, Any]:
        runs = self.runs[name]
        curves = {curve: getattr(runs, curve) for curve in CURVES}
        curves["bound"] = runs.bound and runs.bound.regret
        return {
            **self.summary(name)._asdict(),
            "stopped_after": runs.stopped_after,
            "curves": curves,
        }


@dataclass(frozen=True, repr=False)
class ContestResult(Displayed):
    """What `simulate_contest` gives. Each array is a total so far, by seed and checkpoint."""

    contest: Contest
    seeds: list[int]
    checkpoints: Ints
    bidders: dict[str, Simulation]
    """Each bidder's own run. Its regret is against the bids that the others really made."""
    sold: Floats
    revenue: Floats
    welfare: Floats
    """The value of the units sold, to those who won them."""
    efficient: Floats
    """The welfare if every round's units had gone to those who valued them most."""

    def __repr__(self) -> str:
        return f"<{self.contest.name}, {self.contest.horizon:,} rounds: {', '.join(self.bidders)}>"

    @property
    def runs(self) -> dict[str, Runs]:
        """Each bidder's curves."""
        return {name: own.runs[name] for name, own in self.bidders.items()}

    def write_json(self, path: str | PathLike[str]) -> None:
        """The market's totals, and each bidder's run as `Simulation.write_json` writes it."""
        document = {"format": FORMAT, "scenario": self.contest.name, "seeds": self.seeds}
        bidders = [own._document() for own in self.bidders.values()]
        curves = {"checkpoints": self.checkpoints, **self._totals(), "bidders": bidders}
        _write_json(path, document | curves)

    def write_csv(self, path: str | PathLike[str]) -> None:
        """A row for each bidder, seed and checkpoint. The market's totals are in each row."""
        _write_csv(path, "bidder", self.runs, self.seeds, self.checkpoints, **self._totals())

    def _totals(self) -> dict[str, Floats]:
        return {name: getattr(self, name) for name in ("sold", "revenue", "welfare", "efficient")}


def _write_json(path: str | PathLike[str], document: object) -> None:
    Path(path).write_bytes(msgspec.json.encode(document, enc_hook=_plain) + b"\n")


def _write_csv(
    path: str | PathLike[str],
    who: str,
    named: dict[str, Runs],
    seeds: list[int],
    rounds: Ints,
    **shared: Floats,
) -> None:
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow([who, "seed", "round", *CURVES, *shared])
        for name, runs in named.items():
            # A spreadsheet would run a name that starts like a formula.
            text = f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name
            curves = [*(getattr(runs, curve) for curve in CURVES), *shared.values()]
            for row, seed in enumerate(seeds):
                points = zip(
                    rounds.tolist(), *(curve[row].tolist() for curve in curves), strict=True
                )
                writer.writerows([text, seed, *point] for point in points)


def _plain(number: Any) -> Any:
    """Arrays and fractions, for JSON."""
    return number.tolist() if isinstance(number, np.ndarray) else float(number)
