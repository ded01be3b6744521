"""One-to-one assignment on a sparse set of candidates."""

import numpy as np
import scipy

from alignarena.alignment import NONE, Alignment
from alignarena.graph import Ints

_RESOLUTION = 2**30


def assign_sparse(alignment: Alignment, n_targets: int) -> Ints:
    """The one-to-one choice among the candidates with the highest total score; -1 for none."""
    n = len(alignment.chosen)
    rows, places = np.nonzero(alignment.candidates != NONE)
    # Whole numbers: with fractions, SciPy's solver can loop on differences as small as rounding.
    gains = 2 + np.round(alignment.scores[rows, places].astype(np.float64) * _RESOLUTION)
    # Each source has a private column for "no target", so that a full matching exists.
    where = (
        np.append(rows, np.arange(n)),
        np.append(alignment.candidates[rows, places], n_targets + np.arange(n)),
    )
    matrix = scipy.sparse.csr_array((np.append(gains, np.ones(n)), where), (n, n_targets + n))
    _, columns = scipy.sparse.csgraph.min_weight_full_bipartite_matching(matrix, maximize=True)
    return np.where(columns < n_targets, columns, NONE)
