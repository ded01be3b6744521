"""The records of a run, or of a folder."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from alignarena.core.alignment import Alignment
from alignarena.core.errors import InputError
from alignarena.io.access import FilePath
from alignarena.publish.loading import Filters, board_of
from alignarena.publish.text import counted
from alignarena.results.leaderboard import Board
from alignarena.results.ranked_set import RankedSet
from alignarena.results.records import Record
from alignarena.results.selection import AnyNames
from alignarena.results.standings import Standing
from alignarena.results.store import Store
from alignarena.results.tables import Row

if TYPE_CHECKING:  # pandas and Matplotlib are slow to load, and a run needs neither
    import zipfile

    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Results:
    """The trials of a benchmark, as `run` returns them or `Results.load` reads them."""

    records: list[Record]
    folder: Path | None = None
    declared: RankedSet | None = None
    """What one run declared, if these are exactly its trials. All of them are then ranked on."""

    @classmethod
    def load(cls, folder: FilePath) -> Results:
        """Read every record of a folder that `run` or `merge` wrote."""
        return cls(Store(Path(folder)).records(), Path(folder))

    def alignment(self, record: Record) -> Alignment:
        """What the pipeline answered, in the node numbers of that trial's instance."""
        return self._store.alignment(record)

    def printed(self, record: Record) -> str:
        """What a trial printed. For a failed one, its reason and traceback too."""
        path = self._store.log(record)
        return path.read_text(encoding="utf-8") if path.exists() else ""

    def log(self, record: Record) -> Path | zipfile.Path | None:
        """The file that `printed` reads, or None if these results have no folder."""
        return self._store.log(record) if self.folder else None

    def leaderboard(self, **filters: Unpack[Filters]) -> list[Row]:
        """A row for each pipeline in each scenario, by scenario and then by rank.

        `pipelines`, `datasets` and `tracks` keep only those named. `suite` ranks on a suite's
        trials, `all_trials=True` on every stored one, and `outdated=True` adds earlier versions.
        `metric` ranks by another metric, and `rename` gives pipelines and datasets other names.
        """
        return self.board(**filters).rows

    def overall(
        self, against: FilePath | None = None, **filters: Unpack[Filters]
    ) -> list[Standing]:
        """A row for each pipeline in each track. The filters are those of `leaderboard`.

        `against` is a folder of results to rank these among, on the trials that both have.
        """
        return [row for each in self.board(against, **filters).standings for row in each.rows]

    def board(self, against: FilePath | None = None, **filters: Unpack[Filters]) -> Board:
        """The tables behind `leaderboard` and `overall`, with each trial's scores and the tests."""
        if against is not None:
            filters["shared_trials"] = True
            theirs = (store := Store(against)).records()
            return board_of(theirs, self.records, ranked=store.ranked(theirs), **filters)
        filters.setdefault("all_trials", self.declared is not None)
        ranked = self._store.ranked(self.records) if self.folder else self.declared
        return board_of(self.records, ranked=ranked, **filters)

    def to_frame(self) -> pd.DataFrame:
        """A row for each trial. A failed one scores 0, as on the leaderboard.

        Each kind of stage has a column, and so has each option that takes several values, named as
        in `netmf.dim`.
        """
        from alignarena.results.frames import trial_frame

        return trial_frame(self.records)

    def logged(self) -> pd.DataFrame:
        """A row for each call of `context.log`: its trial, `stage`, `call` number and values."""
        from alignarena.results.frames import logged_frame

        return logged_frame(self.records)

    def figures(self, highlight: AnyNames = None, **filters: Unpack[Filters]) -> dict[str, Figure]:
        """The site's figures as Matplotlib figures, by title. `highlight` marks pipelines."""
        from alignarena.publish.contents import Contents
        from alignarena.publish.figures import drawn
        from alignarena.publish.gallery import Gallery

        gallery = Gallery(Contents(self.board(**filters)), highlight)
        return {picture.title: drawn(picture.draw) for picture in gallery.all()}

    def __repr__(self) -> str:
        records = self.records
        pipelines = counted(len({(r.pipeline, r.tuned) for r in records}), "pipeline")
        scenarios = counted(len({r.scenario for r in records}), "scenario")
        failed = sum(record.status != "ok" for record in records)
        counts = f"{counted(len(records), 'trial')} of {pipelines} in {scenarios}, {failed} failed"
        return f"<Results: {counts}{f', stored in {self.folder}' if self.folder else ''}>"

    @cached_property
    def _store(self) -> Store:
        if self.folder is None:
            raise InputError(
                "alignments and output are kept only by a run that has an `out` folder"
            )
        return Store(self.folder)
