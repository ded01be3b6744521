"""Graph networks. Each kind of layer gathers a node's neighbours through some sparse channels."""

import warnings
from typing import Any

import numpy as np
import scipy
import torch
from torch import Tensor, nn

from alignarena import Floats, Graph, Problem, Refusal

_KNOTS = 5
_MAX_SPLINE_DIMENSIONS = 3


class Neighbourhoods:
    """Both graphs as one, the source's nodes first. Row c of node u is u * channels + c."""

    def __init__(self, problem: Problem, layer: str, device: str) -> None:
        graphs = problem.source, problem.target
        if layer == "auto":
            directed = any(graph.forward is not None for graph in graphs)
            layer = "spline" if graphs[0].edge_attributes else "directed" if directed else "gin"
        build = {"gin": _sums, "directed": _in_and_out, "spline": _splines}[layer]
        matrix = scipy.sparse.block_diag([build(graph) for graph in graphs], "csr", np.float32)
        self.layer, self.channels = layer, matrix.shape[0] // matrix.shape[1]
        self.sizes = [graph.n for graph in graphs]
        self._there, self._back = _tensor(matrix, device), _tensor(matrix.T.tocsr(), device)

    def gather(self, rows: Tensor) -> Tensor:
        return _Product.apply(self._there, self._back, rows).view(len(rows), -1)


def _sums(graph: Graph) -> Any:
    return graph.adjacency


def _in_and_out(graph: Graph) -> Any:
    """The mean over the edges that leave a node, and the mean over those that arrive."""
    starts, ends = graph.entries[slice(None) if graph.forward is None else graph.forward].T
    rows, columns = np.append(2 * starts, 2 * ends + 1), np.append(ends, starts)
    means = 1 / np.bincount(rows)[rows]
    return scipy.sparse.csr_array((means, (rows, columns)), shape=(2 * graph.n, graph.n))


def _splines(graph: Graph) -> Any:
    """Linear B-splines of the edge attributes, one channel for each knot (Fey et al. 2018)."""
    if not 0 < len(graph.edge_attributes) <= _MAX_SPLINE_DIMENSIONS:
        raise Refusal(f"a spline layer needs 1 to {_MAX_SPLINE_DIMENSIONS} edge attributes")
    kept = slice(None) if graph.forward is None else graph.forward
    starts, ends = graph.entries[kept].T
    values = np.nan_to_num(np.array(list(graph.edge_attributes.values())))[:, kept]
    degrees = np.bincount(starts)[starts]
    # Against the size that is usual at each node, so that a model carries over to denser graphs.
    usual = np.sqrt(np.bincount(starts, np.square(values).sum(axis=0))[starts] / degrees)
    places = (np.tanh(values / (usual + 1e-30)) + 1) / 2 * (_KNOTS - 1)
    knots = np.zeros((len(starts), 1), int)
    weights: Floats = 1 / degrees[:, None]
    for place in places[:, :, None]:
        below = np.minimum(place.astype(int), _KNOTS - 2)
        knots = np.hstack([knots * _KNOTS + below, knots * _KNOTS + below + 1])
        weights = np.hstack([weights * (below + 1 - place), weights * (place - below)])
    channels = _KNOTS ** len(places)
    where = (starts[:, None] * channels + knots).ravel(), np.repeat(ends, knots.shape[1])
    return scipy.sparse.csr_array((weights.ravel(), where), shape=(channels * graph.n, graph.n))


def _tensor(matrix: Any, device: str) -> Tensor:
    layout = torch.tensor(matrix.indptr).int(), torch.tensor(matrix.indices).int()
    with warnings.catch_warnings(action="ignore"):  # torch calls its CSR support a beta
        return torch.sparse_csr_tensor(*layout, torch.tensor(matrix.data), matrix.shape).to(device)


class _Product(torch.autograd.Function):
    """A sparse product that is given its transpose, which torch would work out in every pass."""

    @staticmethod
    def forward(ctx: Any, matrix: Tensor, transposed: Tensor, rows: Tensor) -> Tensor:
        ctx.transposed = transposed
        return matrix @ rows

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, None, Tensor]:
        return None, None, ctx.transposed @ gradients[0].contiguous()


class Layer(nn.Module):
    """Separate weights for the node and each channel, and for GIN a second linear map.

    Each node's row is normalised by itself, so a hub larger than any in training does no harm.
    """

    def __init__(self, like: Neighbourhoods, inputs: int, width: int) -> None:
        super().__init__()
        self.own = nn.Linear(inputs, width)
        self.around = nn.Linear(like.channels * inputs, width, bias=False)
        nn.init.normal_(self.around.weight, std=inputs**-0.5)
        self.norm = nn.LayerNorm(width)
        self.second = nn.Linear(width, width) if like.layer == "gin" else nn.Identity()

    def forward(self, rows: Tensor, graphs: Neighbourhoods) -> Tensor:
        mixed = self.own(rows) + self.around(graphs.gather(rows))
        return self.second(self.norm(mixed).relu())


class Network(nn.Module):
    """Layers, and a linear map of all of their results."""

    def __init__(self, like: Neighbourhoods, inputs: int, width: int, layers: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            Layer(like, width if i else inputs, width) for i in range(layers)
        )
        self.last = nn.Linear(layers * width, width)

    def forward(self, rows: Tensor, graphs: Neighbourhoods) -> Tensor:
        results = []
        for layer in self.layers:
            rows = layer(rows, graphs)
            results.append(rows)
        return self.last(torch.cat(results, dim=1))
