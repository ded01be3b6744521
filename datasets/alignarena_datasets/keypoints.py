"""PascalPF: keypoints of two photographs, with synthetic points to train on."""

import csv
from pathlib import Path

import numpy as np

from alignarena import Floats, Graph, Pair

_NEIGHBOURS = 8
_TRAINING_PAIRS = 1000
_INLIERS, _OUTLIERS, _JITTER = (30, 60), (0, 20), 0.05


def read_pairs(path: Path) -> list[Pair]:
    def graph(row: dict[str, str], image: str) -> Graph:
        return point_graph(np.array([row[axis + image].split(";") for axis in "XY"], float).T)

    rows = csv.DictReader(path.read_text("utf-8").splitlines())
    return [Pair.identity(graph(row, "A"), graph(row, "B")) for row in rows]


def synthetic_pairs(rng: np.random.RandomState) -> list[Pair]:
    """Points in a square and a jittered copy, each with outliers from a larger square."""
    pairs = []
    for _ in range(_TRAINING_PAIRS):
        inliers, outliers = (rng.randint(low, high + 1) for low, high in (_INLIERS, _OUTLIERS))
        points = rng.uniform(-1, 1, (inliers, 2))
        source, target = (
            point_graph(np.vstack([shared, rng.uniform(-1.5, 1.5, (outliers, 2))]))
            for shared in (points, points + rng.normal(0, _JITTER, points.shape))
        )
        pairs.append(Pair(source, target, np.column_stack([np.arange(inliers)] * 2)))
    return pairs


def point_graph(points: Floats) -> Graph:
    """Each point is linked to its nearest ones. An edge's attributes are its offset."""
    n = len(points)
    distances = np.square(points[:, None] - points).sum(axis=2) + np.diag(np.full(n, np.inf))
    nearest = distances.argsort(axis=1, kind="stable")[:, : min(_NEIGHBOURS, n - 1)]
    arcs = np.column_stack([np.repeat(np.arange(n), nearest.shape[1]), nearest.ravel()])
    graph = Graph.from_edges(arcs, n).with_directions(arcs)
    starts, ends = graph.entries.T
    across, down = (points[ends] - points[starts]).T
    return graph.with_edge_attributes({"dx": across, "dy": down})
