"""Running jobs in worker processes."""

import os
from collections.abc import Iterable, Iterator
from typing import Any, Literal
from unittest.mock import patch

from joblib import Parallel


def in_workers(
    jobs: Iterable[Any], workers: int, order: Literal["given", "any"] = "given"
) -> Iterator[Any]:
    """The results of `joblib.delayed` jobs, as they come."""
    results = "generator" if order == "given" else "generator_unordered"
    # Workers would otherwise import the current folder's modules ahead of Python's own.
    with patch.dict(os.environ, PYTHONSAFEPATH="1"):
        yield from Parallel(workers, return_as=results, batch_size=1)(jobs)
