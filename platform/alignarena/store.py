"""A folder of results: `records/ID.json` for each trial, and its alignment in `answers/`."""

import hashlib
import io
import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from alignarena.alignment import Alignment
from alignarena.errors import InputError, invalid
from alignarena.files.access import opening, write_atomically
from alignarena.records import FORMAT, Record


@dataclass(frozen=True)
class Store:
    folder: Path

    def create(self) -> None:
        with opening(self.folder):
            for part in ("records", "answers"):
                (self.folder / part).mkdir(parents=True, exist_ok=True)

    def save(self, record: Record, alignment: Alignment | None) -> Record:
        """The answer goes first and is named by its content, so a record never lacks its own."""
        path = self.folder / "records" / f"{record.id}.json"
        if alignment is None and path.exists() and _read_record(path).status == "ok":
            return record  # a failure, say for lack of memory today, must not erase a result
        if alignment is not None:
            packed = io.BytesIO()
            np.savez_compressed(packed, **asdict(alignment))
            answer = hashlib.sha256(packed.getvalue()).hexdigest()[:32]
            write_atomically(self.folder / "answers" / f"{answer}.npz", packed.getvalue())
            record = record.model_copy(update={"answer": answer})
        text = record.model_dump_json(indent=1) + "\n"
        write_atomically(path, text.encode())
        return record

    def records(self) -> list[Record]:
        paths = sorted((self.folder / "records").glob("[!.]*.json"))
        if not paths:
            raise InputError(f"{self.folder} holds no results; `alignarena run --out` writes them")
        return [_read_record(path) for path in paths]

    def alignment(self, record: Record) -> Alignment:
        if record.answer is None:
            raise InputError(f"this trial has no alignment: {record.reason}")
        path = self.folder / "answers" / f"{record.answer}.npz"
        with opening(path), np.load(path, allow_pickle=False) as arrays:
            return Alignment(**arrays)


def _read_record(path: Path) -> Record:
    with opening(path):
        text = path.read_text("utf-8")
    try:
        fields = json.loads(text)
        if fields["format"] > FORMAT:
            raise InputError(
                f"{path} is in format {fields['format']}; upgrade alignarena to read it"
            )
        return Record.model_validate(fields)
    except ValidationError as error:
        raise invalid(path, error) from None
    except (json.JSONDecodeError, KeyError, TypeError):
        raise InputError(f"{path} is not an alignarena record") from None
