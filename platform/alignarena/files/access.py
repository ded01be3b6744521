"""Opening files with clear errors, and writing them whole or not at all."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from alignarena.errors import InputError

FilePath = str | os.PathLike[str]
MAX_FILE_BYTES = 2 * 10**9


@contextmanager
def opening(path: FilePath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except UnicodeDecodeError:
        raise _not_utf8(path) from None


def _not_utf8(path: FilePath) -> InputError:
    return InputError(f"{path} is not UTF-8 text: unpack it if it is packed, or save it as UTF-8")


def read_text(path: FilePath) -> str:
    with opening(path):
        if Path(path).stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 10**9} GB")
        text = Path(path).read_text("utf-8-sig")
    if "\0" in text:
        raise _not_utf8(path)
    return text


def check_output(path: FilePath, inputs: Iterable[object] = ()) -> None:
    """Fail before the work, not after it."""
    out = Path(path)
    if not out.resolve().parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {out.parent}")
    if out.exists() and not out.is_file():
        raise InputError(f"cannot write {path}: it is not a regular file")
    for given in inputs:
        is_file = isinstance(given, str | os.PathLike) and Path(given).exists()
        if is_file and out.exists() and out.samefile(str(given)):
            raise InputError(f"cannot write {path}: it is one of the inputs")


def write_atomically(path: FilePath, content: bytes) -> None:
    check_output(path)
    final = Path(path).resolve()
    draft = final.with_name(f".{uuid.uuid4().hex}.tmp")
    with opening(path):
        try:
            with draft.open("xb") as file:
                if final.exists():
                    draft.chmod(final.stat().st_mode)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)
