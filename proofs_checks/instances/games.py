"""A learner's regret in a game: exactly, over the whole tree of outcomes, or on one long run."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from random import Random
from typing import Any

import numpy as np

from paybid.experiments.playing import play
from paybid.experiments.simulation.bounds import upper_bound
from paybid.proofs_checks.instances.cases import Round
from paybid.reference import clear, strategies
from paybid.reference.auction import allocate
from paybid.reference.hedge import ListedLearner
from paybid.reference.precision import real
from paybid.spec import Bid, Context, Learner, Market, Settings
from paybid.spec.numbers import Number

KNOWN, PRINTED, REPAIRED = BANDITS = "bandit-known", "bandit-unknown-printed", "bandit-unknown"
Contexts = Sequence[tuple[Context, Fraction]]
Book = tuple[int, ...]


@dataclass(frozen=True)
class Game:
    """Contexts drawn independently, against competing bids fixed in advance: one book a round."""

    market: Market
    contexts: Contexts
    books: Sequence[Book]

    def utility(self, values: Context, bid: Bid, book: Book) -> Fraction:
        return Fraction(clear(self.market, values, bid, book).utility)

    def draw(self, seed: object) -> list[int]:
        """Each round's context, by its place in `contexts`."""
        chances = [float(chance) for _, chance in self.contexts]
        return Random(f"contexts {seed}").choices(range(len(chances)), chances, k=len(self.books))

    def best(self, values: Context) -> Bid:
        """Eq. (2)."""
        books = Counter(self.books).items()
        return max(
            strategies(self.market, values),
            key=lambda bid: sum(times * self.utility(values, bid, book) for book, times in books),
        )

    def optimum(self) -> Fraction:
        """(OPT-NB)."""
        books = Counter(self.books).items()
        terms = (
            chance * times * self.utility(values, self.best(values), book)
            for values, chance in self.contexts
            for book, times in books
        )
        return sum(terms, Fraction(0))


def single_unit(*chances: tuple[str, str]) -> Contexts:
    """Contexts for M = 1, from pairs of a value and its chance."""
    return [((Fraction(value),), Fraction(chance)) for value, chance in chances]


# Erratum 1's instance.
TWO_VALUES = single_unit(("1", "1/2"), ("0", "1/2"))
TWO_VALUES_SCOPE = "M = K = 1, ε = 1/2, α = 1, v = 1 or 0 with equal chance, a competing bid of 1/2"


def record(learner: Learner, played: Round) -> None:
    """Give the feedback that the learner takes. One that has stopped bids zero instead."""
    bid = (0,) * len(played.bid) if learner.stopped else played.bid
    learner.record(played.values, bid, **feedback(learner, bid, played.competing))


def feedback(learner: Learner, bid: Bid, competing: Sequence[int]) -> dict[str, Any]:
    if learner.feedback == "competing":
        return {"competing": competing}
    return {"allocation": allocate(learner.market, bid, competing)}


def outcomes(
    learner: ListedLearner, contexts: Contexts, book: Sequence[int]
) -> Iterator[tuple[Number, Round]]:
    """Each way that the coming round can go, with its chance."""
    for values, context_chance in contexts:
        for bid, chance in learner.distribution(values).items():
            if chance:
                yield real(context_chance) * chance, Round(values, bid, book)


@dataclass(frozen=True)
class Branch:
    """One outcome of one round: its chance from the root, and the learner just before it."""

    chance: Number
    learner: ListedLearner
    played: Round


def tree(
    game: Game, start: Callable[[], ListedLearner], past: Sequence[Round] = ()
) -> list[Branch]:
    learner = start()
    for played in past:
        record(learner, played)
    branches = []
    for chance, played in outcomes(learner, game.contexts, game.books[len(past)]):
        branches.append(Branch(chance, learner, played))
        if len(past) + 1 < len(game.books):
            later = tree(game, start, (*past, played))
            branches += [Branch(chance * b.chance, b.learner, b.played) for b in later]
    return branches


def expected_regret(game: Game, branches: Sequence[Branch]) -> Number:
    utility = cache(game.utility)
    return real(game.optimum()) - sum(
        b.chance * real(utility(b.played.values, b.played.bid, b.played.competing))
        for b in branches
    )


def regret_of_run(game: Game, learner: Learner, seed: int, share: Fraction = Fraction(1)) -> float:
    """`share` of what the best policy gets on the drawn contexts, less what the learner gets."""
    contexts = [values for values, _ in game.contexts]
    floats = [tuple(map(float, values)) for values in contexts]  # The learners' fast path.
    drawn = game.draw(seed)
    bids = play(learner, game.market, (floats[index] for index in drawn), game.books)
    rounds = Counter(zip(drawn, bids, game.books, strict=True))
    best, regret = cache(game.best), Fraction(0)
    for (index, bid, book), times in rounds.items():
        utility = partial(game.utility, contexts[index], book=book)
        regret += times * (share * utility(best(contexts[index])) - utility(bid))
    return float(regret)


def regret_bound(settings: Settings, horizon: int) -> float:
    """The bound with its constants for a learner's rates, as `paybid simulate` draws it."""
    bound = upper_bound(settings, None, np.array([horizon]))
    assert bound, f"{settings.algorithm} has no bound"
    return float(bound.regret[-1])
