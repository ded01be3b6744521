"""The last step of the embedders that factorise a matrix."""

import numpy as np

from alignarena import Floats


def unit_rows(factor: Floats, dim: int) -> Floats:
    """Rows of unit length, padded with zeros to `dim` columns.

    A node that the factors miss, such as an isolated one, holds only rounding noise, and gets 0.
    """
    lengths = np.linalg.norm(factor, axis=1, keepdims=True)
    rows = factor / np.where(lengths > 1e-4 * lengths.max(), lengths, np.inf)
    return np.pad(rows, [(0, 0), (0, dim - rows.shape[1])])
