"""A few numbers that describe a node's surroundings."""

import numpy as np

from alignarena import Context, Embedder, Embeddings, Floats, Graph, Problem


class DegreeProfile(Embedder):
    """Log degree, its mean and spread among the neighbours, and log counts of short walks.

    Each number is standardised within its graph, so an even loss of edges changes it little.
    """

    name = "degree-profile"
    shared_space = True

    def embed(self, problem: Problem, context: Context) -> Embeddings:
        return Embeddings(_profile(problem.source), _profile(problem.target))


def _profile(graph: Graph) -> Floats:
    adjacency, degrees = graph.adjacency, graph.degrees.astype(float)
    own = np.log1p(degrees)
    mean, square = (adjacency @ own**power / np.maximum(degrees, 1) for power in (1, 2))
    spread = np.sqrt(np.maximum(square - mean**2, 0))
    walks = adjacency @ degrees
    profile = np.column_stack([own, mean, spread, np.log1p(walks), np.log1p(adjacency @ walks)])
    return (profile - profile.mean(axis=0)) / np.maximum(profile.std(axis=0), 1e-3)
