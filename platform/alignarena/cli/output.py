"""Results go to stdout and progress to stderr. Users' text is never read as markup."""

import json
import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text


class Notes(logging.Handler):
    """Looks up stderr each time, since a progress bar redirects it to print above itself."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr)


def note(text: str) -> None:
    sys.stderr.write(cell(text).plain + "\n")  # in one piece, since lanes write side by side


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def cell(value: object) -> Text:
    text = "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
    return Text("\n".join(map(_printable, text.split("\n"))))


def _printable(text: str) -> str:
    return "".join(mark if mark.isprintable() else repr(mark)[1:-1] for mark in text)


def print_table(
    rows: Iterable[Sequence[object]], headers: Sequence[str] = (), title: str = ""
) -> None:
    table = Table(
        box=box.SIMPLE_HEAD if headers else None,
        show_header=bool(headers),
        show_edge=False,
        pad_edge=False,
        collapse_padding=bool(headers),
    )
    rows = list(rows)
    for position in range(len(headers or rows[0])):
        table.add_column(cell(headers[position] if headers else ""), overflow="fold")
    for row in rows:
        table.add_row(*map(cell, row))
    console = Console(width=None if sys.stdout.isatty() else 200)
    if title:
        console.print(cell(title), style="bold")
    console.print(table)


def print_sheet(title: str, header: list[str], rows: list[list[str]], notes: list[str]) -> None:
    """Plain columns. Rich would take a millisecond for each row of a large leaderboard."""
    lines = [[_printable(text) for text in line] for line in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    table = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
    print(_printable(title), *table, *map(_printable, notes), "", sep="\n")


def print_fields(fields: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(fields)
    else:
        print_table(fields.items())


@contextmanager
def progress_bar(log_lines: bool = False) -> Iterator[Callable[[str, float], None]]:
    """A bar on a terminal. Elsewhere a line for each step, if asked, and otherwise nothing."""
    if not sys.stderr.isatty():
        note_once = cache(note)
        yield lambda doing, _: note_once(doing) if log_lines else None
        return
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = BarColumn(20), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(
        *columns, console=Console(stderr=True), transient=True, refresh_per_second=4
    ) as bar:
        task = bar.add_task("", total=1)
        yield lambda doing, share: bar.update(task, description=doing, completed=share)
