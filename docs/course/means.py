"""Grade exercise 6: each estimator's exact mean, over every way that the rounds can go."""

import math
import runpy
import traceback
from fractions import Fraction as F
from itertools import product
from numbers import Real

# Each instance has the values' chances, a policy, and each bid's loss under the highest value.
INSTANCES = [
    (
        {F(1): F(1, 2), F(0): F(1, 2)},
        {F(1): {0: F(1, 3), 1: F(1, 3), 2: F(1, 3)}, F(0): {0: F(1)}},
        {0: F(1, 2), 1: F(1, 4), 2: F(1, 2)},
    ),
    (
        {F(1): F(1, 5), F(1, 2): F(4, 5)},
        {F(1): {0: F(1, 2), 1: F(1, 8), 2: F(3, 8)}, F(1, 2): {0: F(1, 4), 1: F(3, 4)}},
        {0: F(1, 2), 1: F(1, 4), 2: F(1, 2)},
    ),
]


class Slip(Exception):
    """An estimator gave no number."""


def estimate(estimator, loss, played, bid, policy, last):
    given = f"It was called for the bid {bid}, with played = {played}."
    try:
        found = estimator(loss * played, played, bid, policy, last)
    except NotImplementedError:
        raise
    except Exception as error:
        line = traceback.extract_tb(error.__traceback__)[1:2]
        where = f" in line {line[0].lineno}" if line else ""
        raise Slip(f"`{estimator.__name__}` raised {error!r}{where}. {given}") from error
    if not isinstance(found, Real):
        raise Slip(f"`{estimator.__name__}` should return a number, and gave {found!r}. {given}")
    return found


def mean(estimator, last_argument, rounds, bid, instance):
    chances, policy, losses = instance
    total = 0
    for values in product(chances, repeat=rounds):
        for made, chance in policy[values[-1]].items():
            played, last = int(made == bid), last_argument(values)
            found = estimate(estimator, losses[bid], played, bid, policy, last)
            total += math.prod(map(chances.get, values)) * chance * found
    return total


def columns(yours, instance):
    """Each estimator, its last argument, its round, and its mean as a share of the true loss."""
    yield "known", yours["known"], lambda values: instance[0], 1, lambda allowed: 1
    yield "printed", yours["printed"], lambda values: values[-1], 1, lambda allowed: allowed
    for t in (2, 8):
        yield (
            f"mended, t={t}",
            yours["mended"],
            list,
            t,
            lambda allowed, t=t: 1 - (1 - allowed) ** t,
        )


def grade(path):
    """The lines to show, and whether the exercise is done."""
    yours, lines = runpy.run_path(str(path)), []
    for instance in INSTANCES:
        chances, policy, losses = instance
        drawn = " and ".join(f"{value} with chance {each}" for value, each in chances.items())
        lines += [f"The value is {drawn}.", _row("bid, in ticks", losses)]
        lines.append(_row("true loss", losses.values()))
        for name, estimator, last_argument, rounds, share in columns(yours, instance):
            try:
                means = {b: mean(estimator, last_argument, rounds, b, instance) for b in losses}
            except NotImplementedError as gap:
                if name == "known":
                    raise
                return [*lines, f"`{gap}` is not begun."], False  # With the means so far.
            except Slip as slip:
                return [*lines, str(slip)], False
            lines.append(_row(name, means.values()))
            for bid, found in means.items():
                allowed = sum(each for value, each in chances.items() if bid in policy[value])
                expected = losses[bid] * share(allowed)
                if not math.isclose(found, expected):
                    problem = (
                        f"For the bid {bid}, the mean of `{name}` should be {float(expected):.3g}."
                    )
                    return [*lines, problem], False
        lines.append("")
    lines.append("`known` is right on average. `printed` is the paper's, and is too low for every")
    lines.append("bid that some value cannot afford. `mended` nears the truth as t grows.")
    return lines, True


def _row(label, numbers):
    return f"  {label:15}" + "".join(f"{float(number):8.3g}" for number in numbers)
