"""Reads a graph from whatever form the user has it in."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from alignarena.errors import InputError
from alignarena.files.access import read_text
from alignarena.files.edge_list import parse_edge_list
from alignarena.files.matrix_market import parse_matrix_market
from alignarena.labelled import LabelledGraph

_OTHER_SUFFIXES = {".gexf", ".gml", ".graphml", ".gw", ".json", ".net", ".sif", ".xml"}


def read_graph(given: Any, header: bool | None = None) -> LabelledGraph:
    """`given` is a path, a NetworkX graph, or a SciPy or NumPy adjacency matrix.

    `header` says whether an edge list starts with one, where that cannot be told from the file.
    """
    if isinstance(given, str | os.PathLike):
        return _read_file(Path(given), header)
    if hasattr(given, "edges") and hasattr(given, "nodes"):
        return LabelledGraph.from_networkx(given)
    is_matrix = scipy.sparse.issparse(given) or isinstance(given, np.ndarray)
    if is_matrix and given.ndim == 2:
        return LabelledGraph.from_matrix(given, range(given.shape[0]))
    raise InputError(f"a graph is a path, a NetworkX graph or a matrix, not {type(given).__name__}")


def _read_file(path: Path, header: bool | None) -> LabelledGraph:
    suffix = path.suffix.lower()
    if suffix in _OTHER_SUFFIXES:
        raise InputError(f"{path}: cannot read {suffix} files; save an edge list or Matrix Market")
    text = read_text(path)
    if suffix == ".mtx" or text[:100].lstrip("% \n").lower().startswith("matrixmarket"):
        return parse_matrix_market(path, text)
    return parse_edge_list(path, text, header)
