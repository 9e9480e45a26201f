"""Several learners in one auction, round after round."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from os import PathLike

import numpy as np
from joblib import delayed

from paybid.experiments.bidders import closed_after
from paybid.experiments.playing import give_feedback
from paybid.experiments.scenarios.contest import Contest
from paybid.experiments.scenarios.loading import load_contest
from paybid.experiments.scenarios.scenario import Rounds
from paybid.experiments.simulation.baseline import Baseline, baseline
from paybid.experiments.simulation.results import ContestResult, Runs, Simulation
from paybid.experiments.simulation.running import check_seeds, checkpoints_of, run_jobs
from paybid.experiments.simulation.traces import Trace, account, build_learner, spans
from paybid.optimized.compiling import Floats, Ints
from paybid.spec import Bid, formulas


def simulate_contest(
    contest: Contest | str | PathLike[str] = "three-learners",
    *,
    horizon: int | None = None,
    seeds: int | Iterable[int] = 4,
    workers: int | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> ContestResult:
    """Let the bidders of a scenario learn against each other. The keywords are `simulate`'s."""
    if not isinstance(contest, Contest):
        contest = load_contest(contest, horizon=horizon)
    elif horizon is not None:
        contest = replace(contest, horizon=horizon)
    chosen, checkpoints = check_seeds(seeds), checkpoints_of(contest.horizon)
    jobs = [delayed(_run)(contest, seed, checkpoints) for seed in chosen]
    rounds = contest.horizon * len(chosen) * len(contest.entrants)
    traces, baselines, totals = zip(*run_jobs(jobs, rounds, workers, progress), strict=True)
    bidders = {}
    for place, view in enumerate(contest.views()):
        own, best = ([run[place] for run in runs] for runs in (traces, baselines))
        runs = {view.name: Runs.of(own, best, view, bound=None)}
        bidders[view.name] = Simulation(view, chosen, checkpoints, best, runs)
    return ContestResult(contest, chosen, checkpoints, bidders, *np.stack(totals, axis=1))


def books_of(bids: Sequence[Bid], ranks: Sequence[int]) -> list[list[int]]:
    """Each bidder's competing bids, for a market in which it wins ties.

    A rival of a higher rank wins its ties instead, which is the same as bidding a tick more.
    """
    ranked = list(zip(bids, ranks, strict=True))
    return [
        [ticks + (rank > own) for bid, rank in ranked if rank != own for ticks in bid]
        for own in ranks
    ]


def _run(
    contest: Contest, seed: int, checkpoints: Ints
) -> tuple[list[Trace], list[Baseline], Floats]:
    views, random = contest.views(), np.random.default_rng(seed)
    drawn = [view.draw(int(random.integers(2**63))) for view in views]
    demands = [view.market.demand for view in views]
    all_bids = [np.empty((contest.horizon, demand), np.int64) for demand in demands]
    all_books = [np.empty((contest.horizon, sum(demands) - demand), np.int64) for demand in demands]
    duals = []
    with ExitStack() as running:
        players = [
            running.enter_context(
                closed_after(build_learner(entrant.learner, view, rounds.learner_seed))
            )
            for entrant, view, rounds in zip(contest.entrants, views, drawn, strict=True)
        ]
        for span in spans(checkpoints):
            values = zip(*(rounds.values(span) for rounds in drawn), strict=True)
            for t, contexts in enumerate(values, start=span.start):
                bids = [
                    player.bid(context) for player, context in zip(players, contexts, strict=True)
                ]
                for place, book in enumerate(
                    books_of(bids, random.permutation(len(bids)).tolist())
                ):
                    give_feedback(players[place], views[place].market, bids[place], book)
                    all_bids[place][t], all_books[place][t] = bids[place], book
            duals.append([float(player.dual) for player in players])

    played = [
        replace(rounds, competing=books) for rounds, books in zip(drawn, all_books, strict=True)
    ]
    own_duals = zip(*duals, strict=True)
    traces = [account(*own, checkpoints) for own in zip(played, all_bids, own_duals, strict=True)]
    best = [baseline(view, seed, checkpoints, own) for view, own in zip(views, played, strict=True)]
    return traces, best, _market_totals(played, all_bids)[:, checkpoints - 1]


def _market_totals(played: Sequence[Rounds], all_bids: Sequence[Ints]) -> Floats:
    """Running totals of the units sold, the revenue, the welfare and the efficient welfare."""
    market, bids = played[0].market, np.hstack(all_bids)
    values = np.hstack([rounds.contexts[rounds.picks] for rounds in played])
    won = formulas.wins(bids, np.hstack([rounds.thresholds for rounds in played]))
    highest = np.sort(values)[:, -market.supply :]
    by_unit = won, won * bids * float(market.tick), won * values, highest
    return np.array([amounts.sum(axis=1).cumsum() for amounts in by_unit])
