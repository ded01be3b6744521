"""Limits on a link's score. The rounds end sure of almost every link, even of a coin toss."""

from dataclasses import replace

import numpy as np
import scipy

from alignarena import Alignment, Floats, Graph, Ints, Problem
from alignarena_plugins.sparse_consensus.evidence import Evidence

_MAX_STEPS = 20
_FULL_SUPPORT = 0.9


def tempered(
    problem: Problem, alignment: Alignment, evidence: Evidence, rng: np.random.Generator
) -> Alignment:
    """The same links, with no score above 1 over the number of nodes that either end could be.

    Where edges are the only evidence, scores also fall with the share of them that is lost.
    """
    sources = lookalikes(problem.source, problem.seeds[:, 0], evidence.source, rng)
    targets = lookalikes(problem.target, problem.seeds[:, 1], evidence.target, rng)
    support = 1 if problem.has("attributes") else _support(problem, alignment)[:, None]
    limits = 1 / np.maximum(sources[:, None], targets[alignment.candidates])
    return replace(alignment, scores=support * np.minimum(alignment.scores, limits))


def _support(problem: Problem, alignment: Alignment) -> Floats:
    """The conserved share of the edges of a node and its neighbours, of those that could be."""
    adjacency, conserved = problem.source.adjacency, conserved_edges(problem, alignment)
    possible = np.minimum(problem.source.degrees, problem.target.degrees[alignment.chosen])
    share = np.where(alignment.matched, conserved / np.maximum(possible, 1), 0)
    around = adjacency @ share / np.maximum(adjacency @ alignment.matched, 1)
    return np.clip(np.minimum(share, around) / _FULL_SUPPORT, 0.01, 1)


def conserved_edges(problem: Problem, alignment: Alignment) -> Ints:
    """For each source node, how many of its edges land on a target edge."""
    mapping = Alignment.from_mapping(alignment.chosen).to_sparse(problem.target.n)
    landings = (problem.source.adjacency @ mapping).multiply(mapping @ problem.target.adjacency)
    return np.asarray(landings.count_nonzero(axis=1))


def lookalikes(graph: Graph, seeded: Ints, rows: Floats, rng: np.random.Generator) -> Ints:
    """For each node, the size of its class under colour refinement (Weisfeiler and Leman 1968).

    Seeds start with colours of their own, and other nodes with one for each distinct row of
    attributes. Nodes that a symmetry exchanges always share a class.
    """
    parts = np.ones(len(graph.indices), np.uint64), graph.indices, graph.indptr
    adjacency = scipy.sparse.csr_array(parts, (graph.n, graph.n))

    def draw(count: int) -> np.typing.NDArray[np.uint64]:
        return rng.integers(2**64, size=count, dtype=np.uint64)

    marks = (rows.view(np.uint32) * draw(rows.shape[1])).sum(axis=1)
    marks[seeded] = draw(len(seeded))
    classes = 0
    for _ in range(_MAX_STEPS):
        _, colours, sizes = np.unique(marks, return_inverse=True, return_counts=True)
        if len(sizes) in (classes, graph.n):
            break
        classes = len(sizes)
        marks = draw(classes)[colours] + adjacency @ draw(classes)[colours]
    return sizes[colours]
