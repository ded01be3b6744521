"""Numerical building blocks that methods share. They work on torch tensors, on any device.

Importing this loads torch and numba, so a plugin does it inside the stage's method.
"""

from alignarena.numerics.assignment import assign_sparse
from alignarena.numerics.compiled import helper, kernel, prange, serial
from alignarena.numerics.eigen import leading_eigenpairs
from alignarena.numerics.search import nearest_rows, squared_distances, top_k
from alignarena.numerics.sparse import SymmetricSparse
from alignarena.numerics.sparse_search import sparse_top_k
from alignarena.numerics.transport import sinkhorn

__all__ = [
    "SymmetricSparse",
    "assign_sparse",
    "helper",
    "kernel",
    "leading_eigenpairs",
    "nearest_rows",
    "prange",
    "serial",
    "sinkhorn",
    "sparse_top_k",
    "squared_distances",
    "top_k",
]
