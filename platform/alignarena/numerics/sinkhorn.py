"""Entropic optimal transport between uniform distributions."""

import numpy as np
import torch
from torch import Tensor

from alignarena.graph import Floats
from alignarena.numerics import compiled
from alignarena.numerics.compiled import kernel, prange

# Kernel entries stop at e^-60 and scalings at e^15, so float32 neither overflows nor slows down on
# denormal numbers. An entry at the floor counts for at most e^-30.
_LOG_FLOOR = -60.0
_LOG_SCALING_LIMIT = 15.0
_BLOCKS = 32  # fixed, so that the sums do not depend on the number of threads


def sinkhorn(
    cost: Tensor,
    reg: float,
    iterations: int = 1000,
    tolerance: float = 1e-4,
    out: Tensor | None = None,
) -> Tensor:
    """The plan P >= 0 that minimises <P, cost> - reg * entropy(P) (Cuturi, NeurIPS 2013).

    `cost` is float32 and n x m. Rows of P sum to 1 and columns to n/m: the rows exactly, and the
    columns to within `tolerance` (relative) unless `iterations` runs out first. Scalings that grow
    large are absorbed into the potentials (Schmitzer 2019), so no size of cost underflows.
    """
    n, m = cost.shape
    plan = torch.empty(n, m, device=cost.device) if out is None else out
    scale = _scale_fused if compiled.runs_on(cost) else _scale_in_torch
    # A start at which each row and each column of the kernel holds a 1.
    potentials = torch.sub(cost, cost.amin(1, keepdim=True), out=plan).amin(0).double()
    while True:
        torch.sub(potentials.float(), cost, out=plan)
        plan.sub_(plan.amax(1, keepdim=True)).div_(reg).clamp_(min=_LOG_FLOOR).exp_()
        columns, iterations = scale(plan, iterations, tolerance)
        if iterations <= 0:
            plan.mul_(columns)
            return plan.div_(plan.sum(1, keepdim=True))
        potentials += reg * columns.double().log()


def _scale_in_torch(gibbs: Tensor, iterations: int, tolerance: float) -> tuple[Tensor, int]:
    """The column scalings, and the iterations left if they grew too large to go on, or else 0."""
    n, m = gibbs.shape
    columns = torch.ones(m, device=gibbs.device)
    for left in reversed(range(iterations)):
        correction = (n / m) / (columns * ((1 / (gibbs @ columns)) @ gibbs))
        columns *= correction
        if (correction - 1).abs().max() < tolerance:
            break
        if columns.log().abs().max() > _LOG_SCALING_LIMIT:
            return columns, left
    return columns, 0


def _scale_fused(gibbs: Tensor, iterations: int, tolerance: float) -> tuple[Tensor, int]:
    columns = torch.ones(gibbs.shape[1])
    return columns, _sweeps(gibbs.numpy(), columns.numpy(), iterations, float(tolerance))


@kernel
def _sweeps(gibbs: Floats, columns: Floats, iterations: int, tolerance: float) -> int:
    """The same iteration in one pass over the matrix: a row is scaled and added while cached."""
    n, m = gibbs.shape
    sums = np.empty((_BLOCKS, m), np.float32)
    for left in range(iterations - 1, -1, -1):
        for block in prange(_BLOCKS):
            partial = sums[block]
            for j in range(m):
                partial[j] = 0
            for i in range(block * n // _BLOCKS, (block + 1) * n // _BLOCKS):
                row, total = gibbs[i], np.float32(0)
                for j in range(m):
                    total += row[j] * columns[j]
                weight = np.float32(1) / total
                for j in range(m):
                    partial[j] += weight * row[j]
        for block in range(1, _BLOCKS):
            for j in range(m):
                sums[0, j] += sums[block, j]
        error, extreme = 0.0, 1.0
        for j in range(m):
            scaling = (n / m) / sums[0, j]
            error = max(error, abs(scaling / columns[j] - 1))
            extreme = max(extreme, scaling, 1 / scaling)
            columns[j] = scaling
        if error < tolerance:
            break
        if np.log(extreme) > _LOG_SCALING_LIMIT:
            return left
    return 0
