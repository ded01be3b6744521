"""The stored form of a pipeline's answer: NumPy arrays in a file that is named by its content."""

import hashlib
import io
import zipfile
from collections.abc import Mapping

import numpy as np

from alignarena.core.alignment import DEPTH, NONE, Alignment
from alignarena.io.access import MAX_FILE_BYTES, NPZ_FAULTS, parsing


def pack(alignment: Alignment) -> bytes:
    """With the chosen target first, column by column and in few bytes, since that packs best."""
    ordered, file = alignment.top(alignment.candidates.shape[1]), io.BytesIO()
    smallest = np.min_scalar_type(-1 - max(int(ordered.candidates.max()), 0))
    halved = ordered.scores.astype(np.float16)
    np.savez_compressed(
        file,
        candidates=np.asfortranarray(ordered.candidates, smallest),
        scores=np.asfortranarray(halved if (halved == ordered.scores).all() else ordered.scores),
        matched=ordered.matched,
    )
    return file.getvalue()


def pack_trimmed(alignment: Alignment) -> bytes:
    """Only the candidates that are present, which a trimmed answer has for matched nodes alone.

    Their high bytes take few values, so they pack far better apart from the low ones.
    """
    ordered, file = alignment.top(alignment.candidates.shape[1]), io.BytesIO()
    present = ordered.candidates.T != NONE
    high, low = np.divmod(ordered.candidates.T[present], 256)
    np.savez_compressed(
        file,
        counts=present.sum(axis=0, dtype=np.uint8),
        high=high.astype(np.min_scalar_type(high.max(initial=0))),
        low=low.astype(np.uint8),
        scores=ordered.scores.T[present].astype(np.float16),
    )
    return file.getvalue()


def unpack(content: bytes, origin: str) -> Alignment:
    """The alignment in a file's content. An error names the `origin`."""
    with (
        parsing(origin, "an alignment", *NPZ_FAULTS),
        zipfile.ZipFile(io.BytesIO(content)) as parts,
        np.load(io.BytesIO(content), allow_pickle=False) as arrays,
    ):
        if sum(part.file_size for part in parts.infolist()) > MAX_FILE_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_FILE_BYTES // 10**9} GB")
        if "counts" in arrays:
            return _unpack_trimmed(arrays)
        candidates, scores = arrays["candidates"], arrays["scores"]
        return Alignment(candidates, scores, np.where(arrays["matched"], candidates[:, 0], NONE))


def _unpack_trimmed(arrays: Mapping[str, np.ndarray]) -> Alignment:
    present = np.arange(DEPTH)[:, None] < arrays["counts"]
    candidates, scores = np.full(present.shape, NONE, np.int32), np.zeros(present.shape, np.float32)
    candidates[present] = 256 * arrays["high"].astype(int) + arrays["low"]
    scores[present] = arrays["scores"]
    return Alignment(candidates.T, scores.T, candidates[0])


def name_of(content: bytes) -> str:
    """The name that an answer with this content is stored under."""
    return hashlib.sha256(content).hexdigest()[:32]
