"""A static site from folders of results. It makes no outside request, and holds no record."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import lru_cache
from importlib.resources import files
from itertools import count, repeat
from multiprocessing import get_context
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from alignarena.core.progress import Progress, silent
from alignarena.core.randomness import digest
from alignarena.engine.machine import cores
from alignarena.io.access import FilePath
from alignarena.publish import citations, comparisons, exports, figures, rankings, sheets, text
from alignarena.publish.commands import commands
from alignarena.publish.contents import Contents
from alignarena.publish.exports.latex import latex
from alignarena.publish.gallery import Gallery, Picture
from alignarena.publish.loading import Filters, Folders, read_board
from alignarena.publish.pages import page
from alignarena.publish.site_folder import write_site
from alignarena.registry.entries import installed
from alignarena.results.leaderboard import Board
from alignarena.results.records import Record, Setting
from alignarena.results.standings import TrackTable
from alignarena.results.tables import Row, ScenarioTable

_LEAST_SHARE = 10
"""The fewest figures that are worth a process of their own."""


def build_site(
    folder: Folders, out: FilePath, progress: Progress = silent, **filters: Unpack[Filters]
) -> Path:
    """Write the site of one or more folders of results, and return its front page.

    It replaces only an earlier build's files. The filters are those of `Results.leaderboard`.
    """
    write_site(Path(out), dict(_Site(read_board(folder, **filters)).files(progress)))
    return Path(out, "index.html")


class _Site:
    """The templates see this object as `site`."""

    def __init__(self, board: Board) -> None:
        self.board, self.contents = board, Contents(board)
        self.gallery, self.numbers = Gallery(self.contents), count()
        self.drawings: dict[str, figures.Drawing] = {}
        self.downloads = {
            s.title: f"tables/{_file_name(s.title)}.tex" for s in self.contents.sheets
        }
        self.datasets: dict[str, list[ScenarioTable]] = defaultdict(list)
        self.pipelines: dict[str, Row] = {}
        for table in (table for tables in board.tracks for table in tables):
            self.datasets[table.first.dataset].append(table)
            self.pipelines |= {row.name: row for row in table.rows}

    def files(self, progress: Progress) -> Iterator[tuple[str, bytes]]:
        """Each one's path and content."""
        for name in ("style.css", "site.js"):
            yield name, (files("alignarena.publish") / "templates" / name).read_bytes()
        for suffix in exports.FORMATS:
            yield f"leaderboard{suffix}", exports.exported(self.contents, suffix)
        for sheet in self.contents.sheets:
            yield self.downloads[sheet.title], latex([sheet]).encode()
        for name in ("index.html", "main.html", "noise.html", "stages.html", "head-to-head.html"):
            yield name, self._page(name)
        for kind, names in {"dataset": [*self.datasets], "pipeline": [*self.pipelines]}.items():
            yield from ((_page_of(kind, k), self._page(f"{kind}.html", title=k)) for k in names)
        rendered = zip(self.drawings, _rendered(list(self.drawings.values())), strict=True)
        for done, (path, (svg, pdf)) in enumerate(rendered):
            progress("drawing the figures", done / len(self.drawings))
            yield from {f"{path}.svg": svg, f"{path}.pdf": pdf}.items()

    def headlines(self) -> list[TrackTable]:
        """The rankings that lead the front page: those of real pairs, if there are any."""
        real = [t for t in self.board.standings if t.first.group_means.keys() & {"real", "sealed"}]
        return real or self.board.standings

    def figure(self, picture: Picture) -> str:
        """Has the picture drawn, and gives its path without the suffix."""
        path = f"figures/{_file_name(picture.title)}"
        self.drawings[path] = picture.draw
        return path

    def duels(self) -> dict[str, Any]:
        """The head-to-head page gets finished text, so that it rounds nothing a second time."""
        scenarios = [
            {
                "title": f"{table.title} ({text.track_title(table.first)})",
                "address": _address(table),
                "names": table.ranking.names,
                "scores": [str(sheets.Number.score(table.ranked[k])) for k in table.ranking.names],
                "p": [list(map(_p_as_text, row)) for row in table.ranking.p.tolist()],
                "ahead": table.ranking.ahead.astype(int).tolist(),
            }
            for tables in self.board.tracks
            for table in tables
        ]
        leaders = [row.name for each in self.board.standings for row in each.rows][:2]
        return {"scenarios": scenarios, "leaders": leaders}

    def _page(self, template: str, **values: str) -> bytes:
        return page(template, site=self, **_HELPERS, **values).encode()


def _rendered(drawings: list[figures.Drawing]) -> Iterator[list[bytes]]:
    """Each as SVG and PDF. This is most of a build's time, so a large site uses several cores."""
    formats, workers = (repeat("svg"), repeat("pdf")), min(cores(), len(drawings) // _LEAST_SHARE)
    if workers < 2 or sys.platform != "linux":  # elsewhere a fork is unsafe, or there is none
        yield from map(figures.render, drawings, *formats)
    else:
        with ProcessPoolExecutor(workers, get_context("fork")) as pool:
            yield from pool.map(figures.render, drawings, *formats)


@lru_cache(maxsize=4096)  # every link asks for one
def _file_name(title: str) -> str:
    """Readable, and different for any two titles."""
    return f"{text.slug(title)[:50].strip('-.')}-{digest(title)[:6]}"


def _page_of(kind: str, name: str) -> str:
    return f"{kind}-{_file_name(name)}.html"


def _address(table: ScenarioTable) -> str:
    return f"{_page_of('dataset', table.first.dataset)}#{_file_name(table.full_title)}"


def _p_as_text(p: float) -> str:
    return text.BLANK if np.isnan(p) else "<0.001" if p < 0.001 else text.number(p)


def _description(part: Setting | Record) -> str:
    """Of a stage, dataset or noise, or of a record's preset. Earlier formats stored none."""
    if part.description:
        return part.description
    if isinstance(part, Setting):
        key = part.kind, part.name, part.package
    else:
        key = "preset", part.pipeline.partition("+")[0], part.stages[0].package
    own = (e for e in installed().entries(key[0]) if (e.kind, e.name, e.package) == key)
    return next((entry.description.partition("\n\n")[0] for entry in own), "")


_HELPERS: dict[str, Any] = {
    "citations": citations,
    "comparisons": comparisons,
    "rankings": rankings,
    "text": text,
    "address": _address,
    "anchor": _file_name,
    "page_of": _page_of,
    "commands": commands,
    "description": _description,
    "formats": exports.FORMATS,
    "marks": sheets.MARKS,
    "score": sheets.Number.score,
}
