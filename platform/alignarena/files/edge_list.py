"""Edge lists: one edge a line, with or without a header, weights and further columns."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from alignarena.errors import InputError
from alignarena.files.access import FilePath
from alignarena.files.tables import (
    Row,
    column_names,
    field_at,
    find_delimiter,
    named_ends,
    number,
    split_rows,
)
from alignarena.labelled import LabelledGraph

_COMMENT_MARKS = ("#", "%")
_ATTRIBUTES = re.compile(r"([ \t,;])\{(?:'.*)?\}[ \t]*$", re.MULTILINE)
_WEIGHT = re.compile(r"'weight': (?:np\.\w+\()?([-+.\deE]+)")


def parse_edge_list(path: FilePath, text: str, header: bool | None) -> LabelledGraph:
    lines = _ATTRIBUTES.sub(_weight_alone, text).split("\n")
    comments = [line.strip() for line in lines if line.lstrip().startswith(_COMMENT_MARKS)]
    lines = ["" if line.lstrip().startswith(_COMMENT_MARKS) else line for line in lines]
    delimiter = find_delimiter(lines)

    def rows() -> Iterator[Row]:
        return split_rows(path, lines, delimiter)

    if (first := next(rows(), None)) is None:
        raise InputError(f"{path} holds no edges")
    _refuse_matrix(path, first, rows)
    if header is None:
        header = _is_header(path, first, rows)
    ends, weight = _columns(first.fields) if header else ((0, 1), 2)

    names: list[str] = []
    absent: list[bool] = []
    width = None
    for row in islice(rows(), int(header), None):
        pair = field_at(row, ends[0]), field_at(row, ends[1])
        if not all(pair):
            raise InputError(f"{path}, line {row.line}: an edge needs two node ids: {row.fields}")
        width = width or len(row.fields)
        if delimiter == " " and len(row.fields) != width:
            raise InputError(
                f"{path}, line {row.line}: {len(row.fields)} fields, but earlier lines have "
                f"{width}. Give one edge a line, quote ids that hold spaces, start titles with #"
            )
        names += pair
        absent.append(number(field_at(row, weight)) == 0)

    ids = sorted(set(names))  # sorted, so that the order of the lines does not matter
    _refuse_commented_ids(path, ids, comments)
    index = {name: position for position, name in enumerate(ids)}
    entries = np.fromiter(map(index.__getitem__, names), np.int64, len(names))
    facts = {"format": "edge list", "header": first.fields if header else None}
    return LabelledGraph.from_entries(ids, entries, absent, **facts, comment_lines=len(comments))


def _weight_alone(attributes: re.Match[str]) -> str:
    """NetworkX writes `u v {'weight': 2.0, ...}`, which becomes `u v 2.0`."""
    weight = _WEIGHT.search(attributes[0])
    return attributes[1] + (weight[1] if weight else "1")


def _columns(header: list[str]) -> tuple[tuple[int, int], int | None]:
    names = column_names(header)
    first = 0 if names[0] else 1  # a first column with no name is a data frame's index
    weight = next((i for i, name in enumerate(names) if name in ("weight", "weights", "w")), None)
    return named_ends(header) or (first, first + 1), weight


def _is_header(path: FilePath, first: Row, rows: Callable[[], Iterator[Row]]) -> bool:
    if len(first.fields) < 2:
        return False
    ends, named = first.fields[:2], named_ends(first.fields) is not None
    numeric = [number(field) is not None for field in first.fields]
    if not ends[0]:
        return True
    if all(numeric[:2]):
        if not _counts_the_rest(ends, rows):
            return False
    elif any(name in ends for row in islice(rows(), 1, None) for name in row.fields[:2]):
        if not named:
            return False
    elif named or _heads_numbers(numeric, list(islice(rows(), 1, 200))):
        return True
    elif any(numeric) or next(islice(rows(), 1, None), None) is None:
        return False
    raise InputError(
        f"{path}, line {first.line}: cannot tell whether {first.fields} is a header or an edge. "
        "Pass --header or --no-header"
    )


def _heads_numbers(is_numeric: list[bool], body: list[Row]) -> bool:
    """Whether the first row has text above a column of numbers."""
    text_columns = [column for column, numeric in enumerate(is_numeric) if not numeric]
    return bool(body) and any(
        all(number(field_at(row, column)) is not None for row in body) for column in text_columns
    )


def _counts_the_rest(ends: list[str], rows: Callable[[], Iterator[Row]]) -> bool:
    """Whether the first row may be `nodes edges`, as some tools write."""
    nodes, edges = (int(end) if end.isdigit() and len(end) < 10 else 0 for end in ends)
    body = [row.fields[:2] for row in islice(rows(), 1, edges + 2)]
    return len(body) == edges > 0 and len({name for pair in body for name in pair}) == nodes


def _refuse_matrix(path: FilePath, first: Row, rows: Callable[[], Iterator[Row]]) -> None:
    """An adjacency matrix would otherwise read as the one edge between "0" and "1"."""
    width = len(first.fields)
    body = list(islice(rows(), 1, width + 2))
    square = width > 2 and len(body) in (width - 1, width)
    if square and all(number(field) in (0, 1) for row in body for field in row.fields[1:]):
        raise InputError(f"{path} looks like an adjacency matrix: save it as Matrix Market")


def _refuse_commented_ids(path: FilePath, ids: list[str], comments: list[str]) -> None:
    marks = {name[0] for name in ids} & set(_COMMENT_MARKS)
    for comment in comments:
        if comment[0] in marks and comment[1:2].strip():
            raise InputError(
                f"{path}: some ids start with {comment[0]}, so {comment!r} may be an edge or a "
                'comment. Put such ids in "quotes"'
            )
