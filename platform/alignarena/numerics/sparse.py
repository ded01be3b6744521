"""Products of a symmetric sparse matrix and a dense one."""

import warnings
from functools import cached_property
from typing import Any

import numpy as np
import scipy
import torch
from torch import Tensor

from alignarena.graph import Floats, Ints
from alignarena.numerics import compiled
from alignarena.numerics.compiled import kernel, prange

# A product reads a dense row once for every edge. A strip of this width stays in the cache.
_STRIP = 64


class SymmetricSparse:
    """A symmetric SciPy matrix S, to be multiplied with float32 tensors on one device."""

    def __init__(self, matrix: Any, device: str = "cpu") -> None:
        self._matrix = scipy.sparse.csr_array(matrix, dtype=np.float32)
        self._device = device

    def times(self, dense: Tensor, out: Tensor | None = None, add: bool = False) -> Tensor:
        """S @ dense, written to `out` or added to it. `out` may be `dense` itself."""
        return self._product(dense, out, add, from_right=False)

    def after(self, dense: Tensor, out: Tensor | None = None, add: bool = False) -> Tensor:
        """dense @ S, likewise."""
        return self._product(dense, out, add, from_right=True)

    def _product(self, dense: Tensor, out: Tensor | None, add: bool, from_right: bool) -> Tensor:
        dense = dense.contiguous()
        out = torch.empty_like(dense) if out is None else out
        matrix = self._matrix
        if out.shape != dense.shape or dense.shape[from_right] != matrix.shape[0]:
            raise ValueError(f"shapes {matrix.shape} and {tuple(dense.shape)} do not fit")
        if compiled.runs_on(dense):
            parts = matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data
            _strip_product(*parts, dense.numpy(), out.numpy(), add, from_right)
            return out
        product = (self._tensor @ dense.T).T if from_right else self._tensor @ dense
        return out.add_(product) if add else out.copy_(product)

    @cached_property
    def _tensor(self) -> Tensor:
        matrix = self._matrix.sorted_indices()
        indptr, indices, data = map(torch.tensor, (matrix.indptr, matrix.indices, matrix.data))
        with warnings.catch_warnings(action="ignore"):  # torch calls its CSR support a beta
            return torch.sparse_csr_tensor(indptr, indices, data, matrix.shape).to(self._device)


@kernel
def _strip_product(
    indptr: Ints,
    indices: Ints,
    data: Floats,
    dense: Floats,
    out: Floats,
    add: bool,
    from_right: bool,
) -> None:
    """X @ S is (S @ X.T).T, so from the right a strip is transposed on its way in and out."""
    n = len(indptr) - 1
    breadth = dense.shape[0] if from_right else dense.shape[1]
    for number in prange((breadth + _STRIP - 1) // _STRIP):
        start = number * _STRIP
        width = min(_STRIP, breadth - start)
        strip, result = np.zeros((n, _STRIP), np.float32), np.zeros((n, _STRIP), np.float32)
        for i in range(n):
            for j in range(width):
                strip[i, j] = dense[start + j, i] if from_right else dense[i, start + j]
        for i in range(n):
            for edge in range(indptr[i], indptr[i + 1]):
                neighbour, weight = indices[edge], data[edge]
                for j in range(_STRIP):
                    result[i, j] += weight * strip[neighbour, j]
        for i in range(n):
            for j in range(width):
                row, column = (start + j, i) if from_right else (i, start + j)
                out[row, column] = result[i, j] + (out[row, column] if add else 0)
