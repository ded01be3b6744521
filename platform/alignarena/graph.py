"""Graphs, and the problem that a pipeline is given."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]


def read_only(values: ArrayLike, dtype: type) -> NDArray[Any]:
    array: NDArray[Any] = np.array(values, dtype=dtype, order="C")
    array.flags.writeable = False
    return array


def as_links(pairs: ArrayLike) -> Ints:
    """A read-only array with one (source, target) row for each link."""
    return read_only(np.reshape(pairs, (-1, 2)), np.int64)


@dataclass(frozen=True, eq=False)
class Graph:
    """A read-only, unweighted graph on the nodes 0..n-1. Build it with `from_edges`.

    `attributes` holds a column of n values for each name: floats (NaN if missing), or strings
    ("" if missing). Each edge is stored from both of its ends, as two `entries`. For each entry,
    `edge_attributes` holds floats, and in a directed graph `forward` says whether it points so.
    """

    indptr: Ints
    indices: Ints
    attributes: Mapping[str, NDArray[Any]] = field(default_factory=lambda: MappingProxyType({}))
    edge_attributes: Mapping[str, Floats] = field(default_factory=lambda: MappingProxyType({}))
    forward: NDArray[np.bool_] | None = None

    @classmethod
    def from_edges(cls, edges: ArrayLike, n: int) -> Graph:
        """Directions are ignored, repeats are merged and self-loops are dropped."""
        pairs = as_links(edges)
        pairs = pairs[pairs[:, 0] != pairs[:, 1]]
        rows, columns = np.vstack([pairs, pairs[:, ::-1]]).T
        matrix = scipy.sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape=(n, n))
        return cls(read_only(matrix.indptr, np.int32), read_only(matrix.indices, np.int32))

    @property
    def n(self) -> int:
        """The number of nodes."""
        return len(self.indptr) - 1

    @property
    def m(self) -> int:
        """The number of edges."""
        return len(self.indices) // 2

    @property
    def degrees(self) -> Ints:
        return np.diff(self.indptr).astype(np.int64)

    @property
    def entries(self) -> Ints:
        """Each edge twice, as the rows (u, v) and (v, u), in sorted order."""
        return np.column_stack([np.repeat(np.arange(self.n), self.degrees), self.indices])

    @property
    def edges(self) -> Ints:
        """Each edge once, as a row (u, v) with u < v, in sorted order."""
        pairs = self.entries
        return pairs[pairs[:, 0] < pairs[:, 1]]

    @property
    def adjacency(self) -> scipy.sparse.csr_array[np.float32, tuple[int, int]]:
        """The symmetric 0/1 matrix. It is a new copy each time, so a stage may change it."""
        ones = np.ones(len(self.indices), np.float32)
        parts = ones, self.indices.copy(), self.indptr.copy()
        return scipy.sparse.csr_array(parts, shape=(self.n, self.n))

    def relabelled(self, labels: Ints) -> Graph:
        """The same graph, with node i now called `labels[i]`."""
        return self.subgraph(np.argsort(labels))

    def subgraph(self, nodes: Ints) -> Graph:
        """The graph among these nodes, in which `nodes[i]` is called i."""
        labels, starts = np.full(self.n, -1), self.indptr[nodes]
        labels[nodes] = np.arange(len(nodes))
        degrees = self.indptr[1:][nodes] - starts
        rows = np.repeat(np.arange(len(nodes)), degrees)
        entries = np.arange(len(rows)) + (starts + degrees - degrees.cumsum())[rows]
        columns = labels[self.indices[entries]]
        kept = np.flatnonzero(columns >= 0)
        kept = kept[np.argsort((rows * len(nodes) + columns)[kept], kind="stable")]
        indptr = rows[kept].searchsorted(np.arange(len(nodes) + 1))
        graph = Graph(read_only(indptr, np.int32), read_only(columns[kept], np.int32))
        graph = graph.with_attributes({k: column[nodes] for k, column in self.attributes.items()})
        return graph._with_edge_data(self, entries[kept])

    def with_edges(self, edges: ArrayLike) -> Graph:
        """The same nodes with these edges. A new edge points both ways, and has no attributes."""
        graph = replace(Graph.from_edges(edges, self.n), attributes=self.attributes)
        if self.forward is None and not self.edge_attributes:
            return graph
        old, new = (each.entries @ [self.n, 1] for each in (self, graph))
        return graph._with_edge_data(self, np.where(np.isin(new, old), old.searchsorted(new), -1))

    def _with_edge_data(self, other: Graph, entries: Ints) -> Graph:
        """Entry i takes its direction and attributes from `other`'s `entries[i]`; -1 is none."""
        columns = {k: np.append(v, np.nan)[entries] for k, v in other.edge_attributes.items()}
        graph = self.with_edge_attributes(columns)
        if other.forward is None:
            return graph
        return replace(graph, forward=read_only(np.append(other.forward, True)[entries], bool))

    def with_directions(self, arcs: ArrayLike) -> Graph:
        """The same edges, pointing from u to v for each row (u, v)."""
        forward = np.isin(self.entries @ [self.n, 1], as_links(arcs) @ [self.n, 1])
        return replace(self, forward=read_only(forward, bool))

    def with_edge_attributes(self, columns: Mapping[str, ArrayLike]) -> Graph:
        """The same edges, with these numbers for each of `entries`."""
        attributes = {name: read_only(values, float) for name, values in sorted(columns.items())}
        if any(column.shape != self.indices.shape for column in attributes.values()):
            raise ValueError("an edge attribute must have one value for each of `entries`")
        return replace(self, edge_attributes=MappingProxyType(attributes))

    def with_attributes(self, columns: Mapping[str, ArrayLike]) -> Graph:
        """The same edges, with these attributes in place of its own."""
        attributes = {}
        for name, values in sorted(columns.items()):
            column = np.asarray(values)
            if column.shape != (self.n,):
                raise ValueError(f"the attribute {name!r} must have one value for each node")
            attributes[name] = read_only(column, float if column.dtype.kind in "biuf" else object)
        return replace(self, attributes=MappingProxyType(attributes))


@dataclass(frozen=True, eq=False)
class Problem:
    """All that a pipeline may know: two graphs, and seed links as (source, target) rows."""

    source: Graph
    target: Graph
    seeds: Ints = field(default_factory=lambda: as_links([]))

    def __post_init__(self) -> None:
        object.__setattr__(self, "seeds", as_links(self.seeds))
        first, second = (
            {name: column.dtype for name, column in graph.attributes.items()}
            for graph in (self.source, self.target)
        )
        if first != second or set(self.source.edge_attributes) != set(self.target.edge_attributes):
            raise ValueError("both graphs must have the same attributes, of the same types")

    def has(self, resource: str) -> bool:
        """Whether there are any "seeds", or any "attributes"."""
        return len({"seeds": self.seeds, "attributes": self.source.attributes}[resource]) > 0

    def shuffled(self, rng: np.random.RandomState) -> tuple[Problem, Ints, Ints]:
        """The problem with both graphs relabelled at random, and each graph's new labels."""
        sources, targets = rng.permutation(self.source.n), rng.permutation(self.target.n)
        seeds = relabel_links(self.seeds, sources, targets)
        problem = Problem(self.source.relabelled(sources), self.target.relabelled(targets), seeds)
        return problem, sources, targets


def relabel_links(links: Ints, sources: Ints, targets: Ints) -> Ints:
    """The links under new labels, sorted so that their order says nothing of the old ones."""
    renamed = np.column_stack([sources[links[:, 0]], targets[links[:, 1]]])
    return as_links(renamed[np.argsort(renamed[:, 0])])
