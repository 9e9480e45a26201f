"""Lessons on bandit feedback: what a round reveals, and which estimates are right on average."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import product

from paybid import reference
from paybid.harness.lessons.blocks import Blocks, Finding, Heading, Table, agree, show
from paybid.harness.lessons.instance import Instance, example
from paybid.proofs_checks.instances.bandit_runs import given_rates
from paybid.proofs_checks.instances.estimates import (
    Moments,
    chance_of_existing,
    edge_moments,
    estimator,
)
from paybid.proofs_checks.instances.games import KNOWN, PRINTED, REPAIRED, Contexts, outcomes
from paybid.reference.auction import allocate
from paybid.reference.dag import path_of
from paybid.reference.hedge import ListedLearner
from paybid.spec import Bid, Context, formulas
from paybid.spec.numbers import Number


def cross_learning(case: Instance) -> Blocks:
    market, [book] = case.market, case.books
    seen = reference.clear(market, case.values, case.bid, book)
    won = [int(unit < seen.allocation) for unit in range(market.demand)]
    yield (
        "With bandit feedback you never see the rivals' bids, only how many units you won. Here "
        f"the values are {show(case.values)}, and the bid {case.priced(case.bid)} wins "
        f"{seen.allocation}. The auction never looked at your values, so with any others the same "
        "bid would have won the same units at the same prices. Only their worth changes:"
    )
    cleared = [reference.clear(market, other, case.bid, book).utility for other in case.contexts]
    inferred = [formulas.cross_utility(seen.utility, case.values, v, won) for v in case.contexts]
    yield Table(
        {
            "values": other,
            "by clearing again": naive,
            "utility seen": seen.utility,
            "+ change in worth": fast - seen.utility,
            "= inferred": fast,
        }
        for other, naive, fast in zip(case.contexts, cleared, inferred, strict=True)
    )
    yield Finding.equal("One round tells this bid's utility in every context.", cleared, inferred)


def without_the_same_bid(_: Instance) -> Blocks:
    yield Heading("Without the same bid")
    case = example(values="1", tick="0.25", alpha="1", rivals="0.25 0.5")
    played, lower = ([case.game.utility(case.values, (b,), r) for r in case.books] for b in (2, 1))
    yield Finding(
        f"A bid of 0.5 for a unit worth 1 earns {show(played[0])} whether the rival is at 0.25 or "
        f"at 0.5. A bid of 0.25 would have earned {show(lower[0])} or {show(lower[1])}, and you "
        "cannot tell which. So bids that were not played must be estimated.",
        played[0] == played[1] and lower[0] != lower[1],
    )


def fresh(case: Instance, algorithm: str, told: Contexts | None = None) -> ListedLearner:
    options = given_rates(algorithm, told or case.game.contexts)
    return reference.make_learner(case.market, algorithm, **options)


def moments(case: Instance, learner: ListedLearner, drawn: Contexts = ()) -> dict[Bid, Moments]:
    """The coming round's estimate of each edge in the first context, by the bids up to it."""
    found = edge_moments(learner, drawn or case.game.contexts, case.books[0])
    return {each.prefix: each for each in found if each.values == case.values}


def _edge(case: Instance, prefix: Bid) -> str:
    return case.edge(path_of(prefix)[-2])


def _one_edge(case: Instance, learner: ListedLearner, weight: str) -> Blocks:
    """Every way that round 1 can go, and what it makes of one edge."""
    edge = case.game.best(case.values)[:1]
    truth = moments(case, learner)[edge].weight
    yield (
        f"Follow the {weight} of one edge, a first bid of {case.priced(edge)} under the values "
        f"{show(case.values)}. It is {show(truth)} in truth. Round 1 "
        "can go these ways, each context being equally likely:"
    )
    rows: list[dict[str, Number]] = []
    for chance, played in outcomes(learner, case.game.contexts, case.books[0]):
        estimate = estimator(learner, played)(case.values, edge)
        rows.append(
            {
                "values drawn": played.values,
                "bid drawn": case.priced(played.bid),
                "chance": chance,
                "q" if weight == "loss" else "p": truth / estimate if estimate else "",
                "estimate": estimate,
                "chance × estimate": chance * estimate,
            }
        )
    yield Table(rows)
    mean = sum(row["chance × estimate"] for row in rows)
    yield f"The last column adds up to the mean estimate, {show(mean)}. The same for every edge:"


def known_contexts(case: Instance) -> Blocks:
    learner = fresh(case, KNOWN)
    yield (
        "You learn an edge's loss only in the rounds that you play it. So count it as 0 when you "
        "do not, and as loss / q when you do, where q is the chance of playing it, over all "
        "contexts. The mean is q × loss / q: the loss. To compute q you must know the chances of "
        "the contexts."
    )
    yield from _one_edge(case, learner, "loss")
    edges = moments(case, learner).values()
    yield Table(
        {"edge": _edge(case, e.prefix), "true loss": e.weight, "mean over all outcomes": e.mean}
        for e in edges
    )
    yield Finding.equal(
        "Every mean is the true loss: the estimate is unbiased.",
        [e.mean for e in edges],
        [e.weight for e in edges],
    )


def without_the_true_chances(case: Instance) -> Blocks:
    yield Heading("Without the true chances of the contexts")
    told = list(zip(case.contexts, (Fraction(9, 10), Fraction(1, 10)), strict=True))
    edges = moments(case, fresh(case, KNOWN, told)).values()
    yield "Tell the learner that the first context has chance 0.9, while it still has 0.5:"
    yield Table(
        {"edge": _edge(case, e.prefix), "true loss": e.weight, "mean estimate": e.mean}
        for e in edges
    )
    yield Finding(
        "Now it is biased.", not agree([e.mean for e in edges], [e.weight for e in edges])
    )


def unknown_contexts(case: Instance) -> Blocks:
    learner = fresh(case, PRINTED)
    yield (
        "If the chances of the contexts are unknown, q is out of reach. The paper divides instead "
        "by p, the chance of playing the edge in the context that was drawn. In each context the "
        "mean is then p × gain / p, but only if p is not 0. A context whose values are too low "
        "for the edge never plays it, and adds nothing. (Here an edge has a gain, 1 − loss. With "
        f"chance δ = {show(learner.settings.delta)} the learner explores, by drawing from a list "
        "that has a path for each edge.)"
    )
    yield from _one_edge(case, learner, "gain")
    edges = moments(case, learner).values()
    having = [chance_of_existing(learner, case.game.contexts, e.prefix) for e in edges]
    expected = [float(e.weight) * chance for e, chance in zip(edges, having, strict=True)]
    yield Table(
        {
            "edge": _edge(case, e.prefix),
            "true gain": e.weight,
            "mean over all outcomes": e.mean,
            "μ: chance that the context has it": chance,
            "gain × μ": short,
        }
        for e, chance, short in zip(edges, having, expected, strict=True)
    )
    biased = sum(not agree([e.mean], [e.weight]) for e in edges)
    verdict = f"{biased} of these {len(edges)} estimates {'are' if biased > 1 else 'is'} too low"
    yield Finding.equal(
        f"Every mean is the gain times μ, so {verdict if biased else 'none of these is biased'}.",
        [e.mean for e in edges],
        expected,
    )


def with_shared_edges(_: Instance) -> Blocks:
    yield Heading("The hypothesis that the paper lacks: all contexts have the same edges")
    case = example(values="0.9 0.6", tick="0.5", alpha="1", rivals="0.5")
    edges = moments(case, fresh(case, PRINTED)).values()
    means, gains = [e.mean for e in edges], [e.weight for e in edges]
    yield Finding.equal(
        "With the values 0.9 and 0.6, both contexts allow the same bids. Then μ is 1, and the "
        f"means {show(means)} are the true gains {show(gains)}.",
        means,
        gains,
    )


def _repaired_after(case: Instance, past: Sequence[Context]) -> ListedLearner:
    """The mean of the next estimate depends on which contexts came, and not on the bids."""
    learner, zero = fresh(case, REPAIRED), case.strategies[0]
    for values in past:
        learner.record(values, zero, allocation=allocate(case.market, zero, case.books[0]))
    return learner


def repaired_means(case: Instance, round_number: int) -> dict[Bid, Number]:
    """The mean estimate of each edge in one round, over every history of contexts."""
    histories = list(product(case.contexts, repeat=round_number - 1))
    alike = {tuple(sorted(past)) for past in histories}
    found = {past: moments(case, _repaired_after(case, past)) for past in alike}
    each = [found[tuple(sorted(past))] for past in histories]
    return {prefix: sum(edges[prefix].mean for edges in each) / len(each) for prefix in each[0]}


def repair(case: Instance) -> Blocks:
    learner, round_number = fresh(case, REPAIRED), 3
    yield (
        "The paper's estimate is short by a factor μ, the chance that the context allows the bid. "
        "You do not know μ, but you see every round's values, so you can count: if the bid was "
        "allowed in N of the t rounds so far, divide also by N/t. The repair does that for the "
        "loss of each pair of a unit and a bid. Its mean in round t is loss × (1 − (1 − μ)^t)."
    )
    edges, means = moments(case, learner), repaired_means(case, round_number)
    rows: dict[tuple[int, int], dict[str, Number]] = {}
    for prefix, edge in edges.items():
        allowed = chance_of_existing(learner, case.game.contexts, prefix)
        rows[len(prefix), prefix[-1]] = {
            "unit": len(prefix),
            "bid": case.priced(prefix[-1:]),
            "μ": allowed,
            "true loss": edge.weight,
            f"t = {round_number}, over all histories": means[prefix],
            **{
                f"formula at t={t}": float(edge.weight) * (1 - math.pow(1 - allowed, t))
                for t in (round_number, 1, 10)
            },
        }
    yield Table(rows[pair] for pair in sorted(rows))
    yield Finding.equal(
        "The formula is right. So the estimate is not exactly unbiased, but its bias dies out, "
        "where the paper's stays. The lesson on theorem-3.4 runs both learners.",
        *([list(row.values())[column] for row in rows.values()] for column in (4, 5)),
    )


def without_independent_contexts(case: Instance) -> Blocks:
    yield Heading("Without contexts that are drawn independently")
    high, low = case.contexts
    learner, best = _repaired_after(case, [low] * 9), case.game.best(high)
    edge = moments(case, learner, drawn=[(high, Fraction(1))])[best]
    yield Finding(
        f"Let nine rounds have the value {show(low)}, and the tenth {show(high)} for sure. Then "
        f"N/t says nothing of the coming round: the bid {case.priced(best)} has a loss of "
        f"{show(edge.weight)} and a mean estimate of {show(edge.mean)}.",
        edge.mean > 2 * edge.weight,
    )
