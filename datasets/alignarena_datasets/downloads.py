"""Finds a public file: in `ALIGNARENA_DATA`, then in the cache, then at its address."""

import os
from dataclasses import dataclass
from pathlib import Path

from alignarena import InputError


@dataclass(frozen=True)
class PublicFile:
    path: str
    sha256: str
    url: str

    def fetch(self) -> Path:
        import pooch

        data = os.environ.get("ALIGNARENA_DATA")
        if data and (own := Path(data).expanduser() / self.path).is_file():
            if pooch.file_hash(own) != self.sha256:
                raise InputError(f"{own} is not the published file, whose SHA-256 is {self.sha256}")
            return own
        cache = os.environ.get("ALIGNARENA_CACHE") or pooch.os_cache("alignarena")
        cached = Path(cache).expanduser() / self.path
        try:
            pooch.retrieve(self.url, self.sha256, cached.name, cached.parent)
        except OSError as error:
            raise self._missing(f"could not be fetched ({type(error).__name__})", cached) from None
        except ValueError:
            raise self._missing("came with the wrong SHA-256, and was discarded", cached) from None
        return cached

    def _missing(self, what_happened: str, cached: Path) -> InputError:
        return InputError(
            f"{self.path} {what_happened}. Download {self.url} and save it as {cached}, "
            f"or as {self.path} in the folder that ALIGNARENA_DATA names"
        )
