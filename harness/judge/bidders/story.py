"""A run in a few lines, each a label and a description."""

from collections.abc import Iterator, Sequence

from paybid.harness.judge.bidders.runs import Round, Stretch
from paybid.harness.judge.bidders.trial import Played
from paybid.harness.judge.text import list_words, market_words, number_words, ticks_words
from paybid.spec.display import counted

SHOWN_ROUNDS = 6


def story(played: Played) -> Iterator[tuple[str, str]]:
    run = played.run
    yield "market", market_words(run.market)
    yield "start", f"horizon {run.horizon:,}, seed {run.seed}"
    if run.rho is not None:
        yield "budget", f"{number_words(float(run.total_budget))} in money, from rho {run.rho:g}"
    if played.failure and played.failure.kind == "regret":
        yield from map(_drawn, run.stretches)
        return
    if skipped := max(len(played.rounds) - SHOWN_ROUNDS, 0):
        yield "...", counted(skipped, "earlier round")
    for number, each in enumerate(played.rounds[skipped:], start=skipped + 1):
        yield (
            f"round {number}",
            _round(
                each,
                answered=played.op != "bid" or bool(played.asked) or number < len(played.rounds),
            ),
        )
    if played.asked:
        yield f"round {len(played.rounds) + 1}", f"values {list_words(played.asked)} in money"


def _round(played: Round, *, answered: bool) -> str:
    words = f"values {list_words(played.values)} in money, bid {ticks_words(played.bid)}"
    words += f", competing {list_words(played.competing)}, won {played.allocation}" * answered
    return words if played.left is None else f"{words}; before it, {played.left:,} left"


def _drawn(stretch: Stretch) -> tuple[str, str]:
    def one_of(choices: Sequence[Sequence[float]]) -> str:
        if len(choices) == 1:
            return list_words(choices[0])
        return f"drawn from {list_words(choices, list_words)}"

    return "rounds", (
        f"{stretch.rounds:,} with values {one_of(stretch.values)} in money, "
        f"competing {one_of(stretch.competing)} in ticks"
    )
