"""Implementations on which the judge is tried. They share no code with paybid.

`FAULTY` and `RIGHT` map a name to a factory of a callable from a protocol request to its reply.
To add a fault, subclass `Bidder` in a module of `faults`; `python -m tests.gallery NAME` runs one.
"""

import re

from . import right
from .bidder import Bidder
from .faults import (
    bandits,
    budget,
    capacity,
    clearing,
    hedge,
    known,
    leaks,
    offline,
    printed,
    repair,
    sampling,
    strategies,
)


def _bidders_in(*modules):
    return {
        re.sub(r"(?<!^)(?=[A-Z])", "-", name).lower(): member
        for module in modules
        for name, member in vars(module).items()
        if isinstance(member, type)
        and issubclass(member, Bidder)
        and member.__module__ == module.__name__
        and not name.startswith("_")
    }


FAULTY = _bidders_in(
    clearing, strategies, offline, hedge, bandits, known, repair, printed, budget, sampling, leaks
) | _bidders_in(capacity)
RIGHT = _bidders_in(right)
