"""How the CPU kernels are compiled."""

from collections.abc import Callable
from typing import Any

import numba
from torch import Tensor

prange: Callable[..., range] = numba.prange

_OPTIONS: dict[str, Any] = {
    "cache": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},  # infinities and NaN keep their meaning
    "nogil": True,
}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Threaded over its `prange` loops, vectorised, and cached on disk once compiled."""
    return numba.njit(parallel=True, **_OPTIONS)(function)


def serial(function: Callable[..., Any]) -> Callable[..., Any]:
    """The same on one thread."""
    return numba.njit(**_OPTIONS)(function)


def helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """For kernels to call. It may not allocate, so threads need not count references to arrays."""
    options: dict[str, Any] = _OPTIONS | {"_nrt": False}
    return numba.njit(**options)(function)


def runs_on(tensor: Tensor) -> bool:
    """Whether the kernels can take this tensor. Other devices use torch's own operations."""
    return tensor.is_cpu
