"""How the CPU kernels are compiled."""

from collections.abc import Callable
from typing import Any

import numba
from torch import Tensor

prange: Callable[..., range] = numba.prange


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Threaded, vectorised, and cached on disk after the first compilation."""
    # Not all of fastmath: infinities and NaN keep their meaning.
    flags = {"reassoc", "contract", "arcp", "nsz"}
    compiler = numba.njit(
        parallel=True, fastmath=flags, error_model="numpy", nogil=True, cache=True
    )
    return compiler(function)


def runs_on(tensor: Tensor) -> bool:
    """Whether the kernels can take this tensor. Other devices use torch's own operations."""
    return tensor.is_cpu
