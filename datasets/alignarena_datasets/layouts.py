"""How each publisher lays out a pair."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from alignarena import Graph, Pair, read_graph
from alignarena_datasets import keypoints


def _edge_lists(*paths: Path) -> Pair:
    """One graph to be copied, or two in which the same id is the same node."""
    read = [read_graph(path, header=False) for path in paths]
    # An edge list leaves out its isolated nodes, so each graph gets the nodes of both.
    ids = np.unique(np.concatenate([np.array(each.ids, int) for each in read]))
    edges = [np.searchsorted(ids, np.array(each.ids, int))[each.graph.edges] for each in read]
    return Pair.identity(*(Graph.from_edges(pairs, len(ids)) for pairs in edges))


def _acm_dblp(path: Path) -> Pair:
    with np.load(path) as data:
        source, target = (
            Graph.from_edges(data[f"edge_index{side}"].T, len(data[f"x{side}"])).with_attributes(
                _columns(data[f"x{side}"])
            )
            for side in (1, 2)
        )
        return Pair(source, target, np.vstack([data["pos_pairs"], data["test_pairs"]]))


def _matlab(names: tuple[str, str], truth_columns: list[int], path: Path) -> Pair:
    data: dict[str, Any] = scipy.io.loadmat(path)
    source, target = (
        read_graph(data[name]).graph.with_attributes(_columns(data.get(f"{name}_node_feat")))
        for name in names
    )
    truth = data["gnd"].astype(int)[:, truth_columns] - 1
    if names == ("phone", "email"):  # here alone, the publisher's seeds are not among `gnd`
        truth = np.vstack([truth, np.argwhere(scipy.sparse.csr_array(data["H"]).T.toarray())])
    return Pair(source, target, truth)


def _dbp15k(
    names: Path, ids1: Path, ids2: Path, triples1: Path, triples2: Path, links: Path
) -> Pair:
    words = dict(json.loads(names.read_text("utf-8")))
    node, graphs = np.zeros(max(words) + 1, int), []
    for ids, triples in ((ids1, triples1), (ids2, triples2)):
        entities = np.loadtxt(ids, int, comments=None, delimiter="\t", usecols=0, encoding="utf-8")
        node[entities] = np.arange(len(entities))
        arcs = node[np.loadtxt(triples, int, usecols=(0, 2))]
        graph = Graph.from_edges(arcs, len(entities)).with_directions(arcs)
        graphs.append(graph.with_attributes({"name": [" ".join(words[e]) for e in entities]}))
    return Pair(graphs[0], graphs[1], node[np.loadtxt(links, int)])


def _columns(matrix: Any) -> dict[str, Any]:
    if matrix is None:
        return {}
    columns = scipy.sparse.csr_array(matrix).toarray().T
    return {f"a{position}": column for position, column in enumerate(columns)}


LAYOUTS: dict[str, Callable[..., Pair | list[Pair]]] = {
    "edge-lists": _edge_lists,
    "acm-dblp": _acm_dblp,
    "douban": partial(_matlab, ("offline", "online"), [1, 0]),
    "foursquare-twitter": partial(_matlab, ("foursquare", "twitter"), [0, 1]),
    "phone-email": partial(_matlab, ("phone", "email"), [0, 1]),
    "dbp15k": _dbp15k,
    "keypoints": keypoints.read_pairs,
}
