"""Splits delimited text into rows, and finds the columns that name a link's two ends."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from alignarena.errors import InputError
from alignarena.files.access import FilePath

_NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_IS_NUMBER = re.compile(_NUMBER)
# Lines that spaces divide, although they hold a tab or a decimal comma.
_SPACED = re.compile(rf"{_NUMBER}(\s+{_NUMBER})+|[^\s,;]+ +[^\s,;]+ +-?\d+,\d+")
_END_NAMES = [
    re.compile(rf"(?:{names})(?:node)?(?:id|name)?")
    for names in ("source|src|from", "target|tgt|dst|dest|destination|to")
]


class Row(NamedTuple):
    line: int
    fields: list[str]


def number(field: str) -> float | None:
    return float(field.replace(",", ".")) if _IS_NUMBER.fullmatch(field) else None


def find_delimiter(lines: Sequence[str]) -> str:
    """The first of tab, semicolon and comma that divides most lines, or else the space."""
    sample = list(islice(filter(None, map(str.strip, lines)), 200))
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in sample if not _SPACED.fullmatch(line)]
    for delimiter in "\t;,":
        if sum(delimiter in line for line in unquoted) > len(sample) / 2:
            return delimiter
    return " "


def split_rows(path: FilePath, lines: Sequence[str], delimiter: str) -> Iterator[Row]:
    """The rows that hold anything, without padding or trailing empty fields."""
    spaced = (line.replace("\t", " ") if delimiter == " " else line for line in lines)
    reader = csv.reader(spaced, delimiter=delimiter, skipinitialspace=True)
    line = 0
    try:
        for line, raw in enumerate(reader, 1):
            if reader.line_num != line:
                raise csv.Error("a quotation mark is not closed on its line")
            fields = [field.strip() for field in raw]
            while fields and not fields[-1]:
                fields.pop()
            if fields:
                yield Row(line, fields)
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: {error}") from None


def column_names(fields: Sequence[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", field).lower() for field in fields]


def named_ends(fields: Sequence[str]) -> tuple[int, int] | None:
    """The source and target columns, if these fields are a header that names both."""
    names = column_names(fields)
    sources, targets = ([i for i, n in enumerate(names) if end.fullmatch(n)] for end in _END_NAMES)
    return (sources[0], targets[0]) if sources and targets else None


def field_at(row: Row, column: int | None) -> str:
    return row.fields[column] if column is not None and column < len(row.fields) else ""
