"""The public graphs and pairs that `catalogue.toml` lists."""

import tomllib
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from alignarena import Dataset, Graph, Pair, read_graph
from alignarena_datasets.downloads import PublicFile


class _EdgeLists(Dataset):
    """One graph to be copied, or two in which the same id is the same node."""

    files: ClassVar[tuple[PublicFile, ...]]

    def load(self, rng: np.random.RandomState) -> Pair:
        return _read(tuple(file.fetch() for file in self.files))


@lru_cache(maxsize=4)
def _read(paths: tuple[Path, ...]) -> Pair:
    read = [read_graph(path, header=False) for path in paths]
    # An edge list leaves out its isolated nodes, so each graph gets the nodes of both.
    ids = np.unique(np.concatenate([np.array(each.ids, int) for each in read]))
    edges = [np.searchsorted(ids, np.array(each.ids, int))[each.graph.edges] for each in read]
    return Pair.identity(*(Graph.from_edges(pairs, len(ids)) for pairs in edges))


def catalogue() -> list[type[Dataset]]:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    files = {path: PublicFile(path, **where) for path, where in listed["files"].items()}

    def define(name: str, facts: dict[str, Any]) -> type[Dataset]:
        class Listed(_EdgeLists):
            pass

        Listed.name, Listed.__doc__ = name, facts["description"]
        Listed.citation, Listed.terms = facts["credit"], facts["terms"]
        Listed.files = tuple(files[path] for path in facts["files"])
        return Listed

    return [define(name, facts) for name, facts in listed["datasets"].items()]
