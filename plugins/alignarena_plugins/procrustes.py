"""Orthogonal Procrustes from seed links."""

import numpy as np

from alignarena import Context, Embeddings, Problem, SpaceAligner


class Procrustes(SpaceAligner):
    """The orthogonal Q that minimises |Y1 Q - Y2| over the seed links."""

    name = "procrustes"
    citation = "Schönemann, A generalized solution of the orthogonal Procrustes problem, 1966"
    needs = ("seeds",)

    def align(self, problem: Problem, embeddings: Embeddings, context: Context) -> Embeddings:
        sources, targets = problem.seeds.T
        cross = embeddings.source[sources].astype(np.float64).T @ embeddings.target[targets]
        u, _, vt = np.linalg.svd(cross)
        return Embeddings(embeddings.source @ (u @ vt), embeddings.target)
