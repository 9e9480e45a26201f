"""Reading one number exactly. A float means its shortest decimal: 0.1 is one tenth."""

import math
from array import array
from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from numbers import Rational, Real
from reprlib import repr as brief
from typing import Any, SupportsFloat

Numeric = SupportsFloat | str
"""A number as a user may give it."""

Number = Any
"""What a formula runs on: a fraction, an mpmath float, a sympy symbol or a z3 term."""

# Wider than any float. Reading "1e999999999" would build an integer of a billion digits.
MAX_EXPONENT = 400
MAX_HORIZON = 10**100  # Rates and bounds are floats, and multiply the horizon by other sizes.


class InvalidInput(ValueError):
    """A call was refused, and changed nothing."""


class TooLarge(InvalidInput):
    """The input is valid, but past a stated limit."""


def refusal(field: str, rule: str, given: object) -> InvalidInput:
    return InvalidInput(f"{field} must be {rule}, got {brief(given)}")


def as_array(items: object, field: str) -> Any:
    """numpy's view of an array, frame, series or tensor; anything else as it is.

    Iterating over such an object would not do: a frame gives its columns, or their labels.
    """
    if not isinstance(items, array | memoryview) and not any(
        hasattr(items, protocol) for protocol in ("__array__", "__array_interface__")
    ):
        return items
    import numpy as np  # Only now, since it would triple the time to import `spec`.

    if isinstance(items, np.ndarray) and type(items) is not np.ndarray and np.ma.is_masked(items):
        raise refusal(field, "without masked entries", items)
    return np.asarray(items)


@lru_cache(maxsize=2**14)  # Values come again and again, and reading one takes microseconds.
def _shortest_decimal(number: float) -> Fraction:
    return Fraction(Decimal(repr(number)))


def exact(number: object, field: str = "number") -> Fraction:
    """A Fraction, Decimal, string, integer or float (numpy's too) as a fraction."""
    if type(number) is Fraction:
        return number
    if type(number) is float and math.isfinite(number):
        return _shortest_decimal(number)
    if not isinstance(number, Real | Decimal | str):
        held = as_array(number, field)
        if isinstance(held, list | tuple) or getattr(held, "shape", None):
            raise refusal(field, "a number, not a list", number)
        number = held[()] if hasattr(held, "shape") else number
    if isinstance(number, bool) or not isinstance(number, Real | Decimal | str):
        raise refusal(field, "a number", number)
    if isinstance(number, Rational):
        return Fraction(int(number.numerator), int(number.denominator))
    text = str(number)
    try:
        if "/" in text:
            return Fraction(text)
        decimal = Decimal(text)
        if abs(decimal.adjusted()) <= MAX_EXPONENT:
            return Fraction(decimal)
    except (ValueError, ArithmeticError):
        raise refusal(field, "a finite number", number) from None
    raise refusal(field, f"written with an exponent within ±{MAX_EXPONENT}", number)


def in_unit_interval(number: object, field: str, *, zero: bool = True) -> Fraction:
    value = exact(number, field)
    if not 0 <= value <= 1 or (value == 0 and not zero):
        raise refusal(field, "in [0, 1]" if zero else "in (0, 1]", number)
    return value


def whole(number: object, field: str, least: int = 0) -> int:
    value = number if type(number) is int else exact(number, field)
    if value.denominator != 1 or value < least:
        raise refusal(field, f"a whole number, at least {least}", number)
    return int(value)


def check_horizon(horizon: object) -> int:
    rounds = whole(horizon, "horizon", least=1)
    if rounds > MAX_HORIZON:
        raise TooLarge(f"horizon must be at most {MAX_HORIZON:.0e} rounds")
    return rounds


def one_of(name: object, field: str, choices: Collection[str]) -> str:
    if not isinstance(name, str) or name not in choices:
        raise refusal(field, "one of " + ", ".join(map(repr, choices)), name)
    return name
