"""A reference learner's estimates and their exact moments, by a sum over contexts and paths."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from paybid.proofs_checks.instances.cases import Round
from paybid.proofs_checks.instances.games import PRINTED, REPAIRED, Contexts, outcomes
from paybid.reference import clear, strategies
from paybid.reference.auction import allocate
from paybid.reference.hedge import ListedLearner, RoundLoss, hedge
from paybid.reference.precision import real
from paybid.spec import Bid, Context
from paybid.spec.numbers import Number

# The reference keeps fifty digits. This leaves twenty for rounding in sums and quotients.
ROUNDING = real("1e-30")


def agree(computed: Number, expected: Number) -> bool:
    return bool(abs(computed - real(expected)) <= ROUNDING * (1 + abs(computed)))


def in_fractions(numbers: Sequence[Number]) -> str:
    return ", ".join(str(Fraction(float(x)).limit_denominator(1000)) for x in numbers)


def hedge_part(learner: ListedLearner, values: Context) -> dict[Bid, Number]:
    """Eq. (30): the distribution before exploration is mixed in."""
    return hedge(learner.total_losses(values), learner.rate())


def estimator(learner: ListedLearner, played: Round) -> RoundLoss:
    """What the round would add to a strategy's weight: a gain as printed, and otherwise a loss."""
    won = allocate(learner.market, played.bid, played.competing)
    loss = learner.round_loss(played.values, played.bid, won)
    sign = -1 if learner.settings.algorithm == PRINTED else 1
    return lambda values, bid: sign * loss(values, bid)


def true_weight(learner: ListedLearner, values: Context, bid: Bid, book: Sequence[int]) -> Number:
    """The weight of a path, or of its first edges, from the cleared auction and not from (10)."""
    market, cap = learner.market, real(learner.pacer.dual_cap)
    outcome = clear(market, values, bid + (0,) * (market.demand - len(bid)), book)
    won = min(outcome.allocation, len(bid))
    price = real(market.alpha) + learner.dual
    utility = real(sum(values[:won], Fraction(0))) - price * real(sum(bid[:won]) * market.tick)
    loss = (len(bid) - utility) / (1 + real(market.alpha) + cap)
    return len(bid) - loss if learner.settings.algorithm == PRINTED else loss


def chance_of_existing(learner: ListedLearner, contexts: Contexts, prefix: Bid) -> Fraction:
    """The chance that the drawn context has the last edge of `prefix`; in the repair, its pair."""
    units = len(prefix)

    def part(bid: Bid) -> object:
        last = bid[units - 1]
        return (
            last
            if learner.settings.algorithm == REPAIRED
            else (*bid[:units][-2:], sum(bid[:units]))
        )

    having = (
        chance
        for values, chance in contexts
        if part(prefix) in map(part, strategies(learner.market, values))
    )
    return sum(having, Fraction(0))


@dataclass(frozen=True)
class Moments:
    """The estimate, under `values`, of the last edge of `prefix`."""

    values: Context
    prefix: Bid
    weight: Number
    mean: Number
    square: Number
    least: Number
    most: Number


def edge_moments(
    learner: ListedLearner, contexts: Contexts, book: Sequence[int]
) -> Iterator[Moments]:
    """For the coming round, in each context, for each edge that has a weight."""
    draws = [
        (chance, estimator(learner, played)) for chance, played in outcomes(learner, contexts, book)
    ]
    for values in dict(contexts):
        bids = strategies(learner.market, values)
        for prefix in sorted({bid[: unit + 1] for bid in bids for unit in range(len(bid))}):
            weight = true_weight(learner, values, prefix, book)
            weight -= true_weight(learner, values, prefix[:-1], book)
            taken = [(chance, at(values, prefix) - at(values, prefix[:-1])) for chance, at in draws]
            yield Moments(
                values,
                prefix,
                weight,
                mean=sum(chance * estimate for chance, estimate in taken),
                square=sum(chance * estimate**2 for chance, estimate in taken),
                least=min(estimate for _, estimate in taken),
                most=max(estimate for _, estimate in taken),
            )
