"""How a statement stands to the others, and to the code."""

import inspect
from functools import cache
from pkgutil import resolve_name

from paybid.spec.statements import statements


@cache
def foundations(statement: str) -> frozenset[str]:
    """All that it rests on, directly or not."""
    direct = statements()[statement].rests_on
    return frozenset(direct).union(*map(foundations, direct))


def users(statement: str) -> list[str]:
    return [other.id for other in statements().values() if statement in other.rests_on]


def file_of(function: object) -> str:
    return function.__module__.removeprefix("paybid.").replace(".", "/") + ".py"


def place_of(pointer: str) -> str:
    """`module:name` as a file and line within paybid, and the name."""
    found = inspect.unwrap(resolve_name(pointer))
    return f"{file_of(found)}:{inspect.getsourcelines(found)[1]} {pointer.partition(':')[2]}"
