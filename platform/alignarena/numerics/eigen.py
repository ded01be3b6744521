"""Leading eigenpairs of a symmetric operator."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

_BLOCK = 32
_MAX_BASIS_PER_RANK = 12


def leading_eigenpairs(
    multiply: Callable[[Tensor], Tensor],
    n: int,
    rank: int,
    rng: np.random.Generator,
    device: str = "cpu",
    tolerance: float = 0.02,
) -> tuple[Tensor, Tensor]:
    """The min(rank, n) eigenvalues of largest magnitude, largest first, and their vectors.

    Block Lanczos with full reorthogonalisation: it multiplies by matrices where ARPACK multiplies
    by vectors, which is several times faster, and it finds repeated eigenvalues (up to 32 copies).
    It stops when each residual is below `tolerance` times its eigenvalue, or when the basis is 12
    times the rank (768 at least).
    """
    size = _BLOCK * (6 + math.ceil(2 * rank / _BLOCK))
    limit = _MAX_BASIS_PER_RANK * max(rank, 64)
    basis = images = torch.empty(0, n, device=device)
    block = torch.tensor(rng.standard_normal((n, _BLOCK), np.float32), device=device)
    while size < n:
        start = len(basis)
        spare = torch.empty(size - start, n, device=device)
        basis, images = torch.cat([basis, spare]), torch.cat([images, spare])
        for done in range(start, size, _BLOCK):
            block = _orthonormal_to(basis[:done], block)
            basis[done : done + _BLOCK] = block.T
            block = multiply(block)
            images[done : done + _BLOCK] = block.T
        values, mixtures = _largest(basis @ images.T, rank)
        vectors = basis.T @ mixtures
        residuals = (images.T @ mixtures - vectors * values).norm(dim=0)
        rounding = 1e-5 * values[0].abs()
        if size >= limit or (residuals <= tolerance * values.abs() + rounding).all():
            return values, vectors
        size += _BLOCK * math.ceil(size / (3 * _BLOCK))
    return _largest(multiply(torch.eye(n, device=device)), rank)


def _orthonormal_to(basis: Tensor, block: Tensor) -> Tensor:
    for _ in range(2):  # the second pass removes what rounding, or a block of low rank, left
        block = torch.linalg.qr(block - basis.T @ (basis @ block)).Q
    return block


def _largest(matrix: Tensor, rank: int) -> tuple[Tensor, Tensor]:
    # MKL fails to converge on many eigenvalues of exactly 0, which isolated nodes give.
    shift = matrix.abs().max()
    values, vectors = torch.linalg.eigh(matrix + shift * torch.eye(len(matrix)).to(matrix))
    values -= shift
    order = values.abs().argsort(descending=True, stable=True)[:rank]
    return values[order], vectors[:, order]
