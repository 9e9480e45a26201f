"""Valid values, bids and feedback.

A fast round takes microseconds, so each check first tries the common case, plain floats or plain
integers, and reads numbers one by one only when that fails.
"""

from collections.abc import Iterable, Mapping, Sequence, Set
from fractions import Fraction
from itertools import accumulate
from typing import Any

from paybid.spec.display import counted
from paybid.spec.model import Bid, Market, Values
from paybid.spec.numbers import InvalidInput, as_array, exact, in_unit_interval, refusal, whole

# A float sum of M numbers is off by less than M·2⁻⁵³ of itself; this leaves a hundredfold margin.
ROUNDING_PER_UNIT = 1e-14


def listed(items: Any, field: str) -> Sequence[Any]:
    """Any ordered collection as a sequence."""
    if type(items) is list or type(items) is tuple:
        return items
    items = as_array(items, field)
    # A float32 would gain digits from `tolist`, and with them another shortest decimal.
    if getattr(items, "ndim", 0) and getattr(getattr(items, "dtype", 0), "char", "f") not in "ef":
        return items.tolist()  # type: ignore[no-any-return]
    if not isinstance(items, str | bytes | Mapping | Set):
        try:
            return list(items)
        except TypeError:
            pass
    raise refusal(field, "a list", items)


def check_values(market: Market, values: object, field: str = "values") -> Values:
    numbers = listed(values, field)
    if len(numbers) != market.demand:
        raise refusal(field, f"{market.demand} numbers, one for each unit of demand", numbers)
    previous = 1.0
    for value in numbers:
        if type(value) is not float or not 0.0 <= value <= previous:
            return _read_values(numbers, field)
        previous = value
    return tuple(numbers)


def exact_values(market: Market, values: object, field: str = "values") -> tuple[Fraction, ...]:
    return tuple(map(exact, check_values(market, values, field)))


def _read_values(numbers: Sequence[Any], field: str) -> Values:
    # numpy's float64 is a float, and the integers 0 and 1 are floats without loss.
    if all(isinstance(x, float) or type(x) is int for x in numbers) and all(
        0 <= x <= 1 for x in numbers
    ):
        values: Values = tuple(map(float, numbers))
    else:
        values = tuple(in_unit_interval(x, f"{field}[{unit}]") for unit, x in enumerate(numbers))
    _check_non_increasing(values, numbers, field)
    return values


def _check_non_increasing(numbers: Sequence[Any], given: Sequence[Any], field: str) -> None:
    for unit in range(1, len(numbers)):
        if numbers[unit] > numbers[unit - 1]:
            raise InvalidInput(
                f"{field} must be non-increasing, but {field}[{unit}] = {given[unit]} "
                f"is above {field}[{unit - 1}] = {given[unit - 1]}"
            )


def check_ticks(ticks: object, field: str = "competing") -> Sequence[int]:
    """Any number of prices in whole ticks, in any order."""
    numbers = listed(ticks, field)
    for number in numbers:
        if type(number) is not int or number < 0:
            return [whole(x, f"{field}[{place}] (in ticks)") for place, x in enumerate(numbers)]
    return numbers


def check_bid(market: Market, bid: object, field: str = "bid") -> Bid:
    """A non-increasing bid on the grid. It may overbid."""
    ticks = tuple(check_ticks(bid, field))
    if len(ticks) != market.demand:
        raise refusal(field, f"{market.demand} numbers, one for each unit of demand", ticks)
    _check_non_increasing(ticks, ticks, field)
    if ticks[0] > market.top_bid:
        raise refusal(f"{field}[0]", f"at most the top bid of {market.top_bid} ticks", ticks[0])
    return ticks


def check_no_overbid(market: Market, values: Values, bid: Bid) -> None:
    """Definition 1: in floats where they are sure, and exactly near the boundary."""
    tick = float(market.tick) * (1 + ROUNDING_PER_UNIT * market.demand)
    worths: Iterable[float] = accumulate(map(float, values))
    for units, (total, worth) in enumerate(zip(accumulate(bid), worths, strict=True), start=1):
        if total * tick > worth and total * market.tick > sum(map(exact, values[:units])):
            raise InvalidInput(
                f"bid {list(bid)} overbids: winning {counted(units, 'unit')} would cost "
                f"{float(total * market.tick)} and be worth {worth:.15g}"
            )


def check_within_budget(market: Market, bid: Bid, remaining: Fraction | None) -> None:
    if remaining is not None and sum(bid) * market.tick > remaining:
        raise InvalidInput(
            f"bid {list(bid)} could cost {float(sum(bid) * market.tick)}, "
            f"and only {float(remaining)} is left of the budget"
        )


def check_allocation(market: Market, allocation: object) -> int:
    units = whole(allocation, "allocation")
    if units > market.demand:
        raise refusal("allocation", f"at most the demand of {market.demand}", allocation)
    return units
