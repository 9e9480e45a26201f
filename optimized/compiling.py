"""How kernels are compiled, and the arrays that they take."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numpy.typing import NDArray

from paybid import spec

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Function = TypeVar("Function", bound=Callable[..., Any])

# numba renews a cached kernel when its own file changes, but not when a kernel that it calls does,
# or a constant that it takes from `spec`. `optimized` may not import the two that are left out.
_UNUSED = "formulas", "generators"
_FILES = [*Path(__file__).parent.glob("*.py"), *Path(spec.__file__).parent.glob("*.py")]
SOURCES = zlib.crc32(
    b"".join(file.read_bytes() for file in sorted(_FILES) if file.stem not in _UNUSED)
)

INNER = {"error_model": "numpy", "no_cpython_wrapper": True, "forceinline": True}


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    """numba's cache, but a damaged file or a full disk only means compiling again."""

    def load_overload(self, signature: object, context: object) -> object:
        try:
            return super().load_overload(signature, context)
        except Exception:  # A damaged pickle can raise anything.
            self._forget()
            return None

    def save_overload(self, signature: object, compiled: object) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception:
            self._forget()  # The index is written first, and may now name a stale file.

    def _forget(self) -> None:
        with suppress(OSError):
            self.flush()


def kernel(function: Function) -> Function:
    """Compile at the first call, and keep the machine code on disk."""
    function.__qualname__ += f"_{SOURCES:08x}"  # The cache's files are named for it.
    compiled = numba.njit(function, error_model="numpy")
    with suppress(RuntimeError):  # Neither the install nor the user's cache folder can be written.
        compiled._cache = _OptionalCache(function)
    return cast(Function, compiled)


def relaxed(*liberties: str) -> Callable[[Function], Function]:
    """An `inner` kernel whose floats may take these liberties, so that it can use vectors.

    "reassoc" adds terms in any order, "contract" rounds a product and a sum once, "nnan" assumes
    that there is no NaN, and "nsz" that −0 is 0.
    """
    # Unless it is stated, a kernel takes the liberties of whichever caller is compiled first.
    return cast(Callable[[Function], Function], numba.njit(**INNER, fastmath=set(liberties)))


def inner(function: Function) -> Function:
    """A kernel that only other kernels call. Inlining it spares counting references to arrays."""
    return relaxed()(function)
