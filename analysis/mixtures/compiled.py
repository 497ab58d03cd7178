"""How inner loops are compiled, and how arrays are handed to them."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

from analysis.arrays import Floats, Ints

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, so that loops vectorise; NaN and infinity keep their meaning.
_ARITHMETIC = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: Function) -> Function:
    """Compiled on first use, kept on disk, and run without the GIL.

    numba notices edits to a kernel's own file only: after editing a subroutine that another file's
    kernels call, delete `__pycache__`.
    """
    jit = numba.njit(nogil=True, cache=True, error_model="numpy", fastmath=_ARITHMETIC)
    return cast(Function, jit(function))


def subroutine(function: Function) -> Function:
    """A function that only kernels call. It compiles in less than half a kernel's time."""
    register = register_jitable(error_model="numpy", fastmath=_ARITHMETIC)
    return register(function)


# Every dtype, layout or read-only flag that reached a kernel would compile it once more.
def doubles(values: Floats) -> Floats:
    return np.require(values, np.float64, ["C", "W", "E"])


def singles(values: Floats) -> Floats:
    return np.require(values, np.float32, ["C", "W", "E"])


def indices(values: Ints) -> Ints:
    return np.require(values, np.int64, ["C", "W", "E"])
