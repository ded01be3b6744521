"""Results go to stdout and progress to stderr. Users' text is never read as markup."""

import json
import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Device = Annotated[str, typer.Option(help="cpu, cuda or cuda:N.")]


class Notes(logging.Handler):
    """Looks up stderr each time, since a progress bar redirects it to print above itself."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def cell(value: object) -> Text:
    text = "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
    return Text("".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text))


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


def print_fields(fields: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(fields)
    else:
        print_table(fields.items())


@contextmanager
def progress_bar(log_lines: bool = False) -> Iterator[Callable[[str, float], None]]:
    """A bar on a terminal. Elsewhere a line for each step, if asked, and otherwise nothing."""
    if not sys.stderr.isatty():
        yield lambda doing, _: print(doing, file=sys.stderr) if log_lines else None
        return
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = BarColumn(20), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(
        *columns, console=Console(stderr=True), transient=True, refresh_per_second=4
    ) as bar:
        task = bar.add_task("", total=1)
        yield lambda doing, share: bar.update(task, description=doing, completed=share)
