"""The lesson on Theorem 3.4: a biased estimate leads the learner to the wrong bid for good."""

from dataclasses import replace
from functools import lru_cache

from paybid.experiments import Simulation, simulate
from paybid.harness.lessons.blocks import Blocks, Finding, Heading, Table, agree, show
from paybid.harness.lessons.estimators import fresh, moments
from paybid.harness.lessons.instance import Instance, example
from paybid.proofs_checks.instances.games import PRINTED, REPAIRED
from paybid.spec import Bid

HORIZONS = (500, 5000, 50_000)


def _gains(case: Instance) -> dict[Bid, tuple[float, float]]:
    """Each strategy's true gain and its mean estimate, which is the same in every round."""
    edges = moments(case, fresh(case, PRINTED))
    paths = {bid: [edges[bid[: unit + 1]] for unit in range(len(bid))] for bid in case.strategies}
    return {
        bid: (float(sum(e.weight for e in path)), float(sum(e.mean for e in path)))
        for bid, path in paths.items()
    }


def lasting_regret(case: Instance) -> tuple[float, float]:
    """The least and the most that a round costs, if each context plays a bid that looks best."""
    least = most = 0.0
    for values in case.contexts:
        first = replace(case, contexts=sorted(case.contexts, key=lambda other: other != values))
        means = {bid: mean for bid, (_, mean) in _gains(first).items()}
        top, best = max(means.values()), first.total_utility(case.game.best(values))
        costs = [best - first.total_utility(bid) for bid in means if agree([means[bid]], [top])]
        least, most = least + min(costs), most + max(costs)
    return least / len(case.contexts), most / len(case.contexts)


@lru_cache(maxsize=1)  # The report shows the same runs in a lesson and in two figures.
def both_learners(case: Instance, horizons: tuple[int, ...]) -> list[Simulation]:
    return [simulate(case.scenario(T), [PRINTED, REPAIRED], seeds=1) for T in horizons]


def wrong_leader(case: Instance) -> Blocks:
    yield (
        "Hedge ends up on the strategy with the highest total estimate. The estimate as "
        "printed in the paper shrinks the gain of any bid that some contexts cannot afford "
        f"(lemma-c.3), by the same factor in every round. Under the values {show(case.values)}:"
    )
    gains = _gains(case)
    best, top = (max(column) for column in zip(*gains.values(), strict=True))
    yield Table(
        {
            "bid": case.priced(bid),
            "utility": case.total_utility(bid),
            "true gain": gain,
            "is best": agree([gain], [best]),
            "mean estimate": mean,
            "looks best": agree([mean], [top]),
        }
        for bid, (gain, mean) in gains.items()
    )
    least, most = lasting_regret(case)
    if least:
        yield (
            "Averaged over the contexts, playing what looks best costs "
            f"{'at least ' * (most > least)}{show(least)} a round, for ever. So regret grows in "
            "proportion to T, and not as T^(2/3)."
        )
    elif most:
        yield f"Here a best bid ties with a worse one, which would cost up to {show(most)} a round."
    else:
        yield "Here what looks best is best in every context, so the bias does no lasting harm."
    yield (
        "Now run the fast learners, once for each T with rates tuned to it. These are single "
        "random runs, and they include the cost of exploring, which fades as T grows."
    )
    runs = both_learners(case, HORIZONS)
    yield Table(
        {
            "T": T,
            "as printed: regret/T": f"{run.summary(PRINTED).regret / T:.3f}",
            "repaired: regret/T": f"{run.summary(REPAIRED).regret / T:.3f}",
        }
        for T, run in zip(HORIZONS, runs, strict=True)
    )


def with_shared_edges(case: Instance) -> Blocks:
    yield Heading("The hypothesis that the paper lacks: all contexts have the same edges")
    _, most = lasting_regret(example(values="0.9 0.6", tick="0.5", alpha="1", rivals="0.5"))
    yield Finding(
        "With the values 0.9 and 0.6, both contexts allow the same bids, and playing what looks "
        f"best costs {show(most)} a round.",
        most == 0 < lasting_regret(case)[0],
    )
