"""Records, ranked."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import asdict, dataclass, replace
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

from alignarena.alignment import Alignment
from alignarena.errors import InputError
from alignarena.records import Record
from alignarena.store import Store

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Row:
    """One pipeline in one scenario. A failed trial scores 0, and has no time or memory."""

    track: str
    dataset: str
    noise: str
    seed_share: float
    pipeline: str
    rank: int | None
    trials: int
    failed: int
    reasons: list[str]
    seconds: float | None
    peak_memory_mb: float | None
    metrics: dict[str, float | None]

    def to_dict(self) -> dict[str, Any]:
        fields = asdict(self)
        return fields | {k: v for k, v in fields.pop("metrics").items() if k not in fields}


@dataclass(frozen=True)
class Results:
    records: list[Record]
    folder: Path | None = None

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> Results:
        return cls(Store(Path(folder)).records(), Path(folder))

    def alignment(self, record: Record) -> Alignment:
        """What the pipeline answered, in the node numbers of that trial's instance."""
        if self.folder is None:
            raise InputError("alignments are kept only by a run that has an `out` folder")
        return Store(self.folder).alignment(record)

    def leaderboard(self) -> list[Row]:
        """Rows by scenario, and within each by falling Hits@1."""
        names = self._metric_names()
        ordered = sorted(self.records, key=lambda record: (record.scenario, record.pipeline))
        scenarios = _groups(ordered, lambda record: record.scenario)
        return [row for records in scenarios for row in _ranked(records, names)]

    def to_frame(self) -> pd.DataFrame:
        """One row for each trial. A failed one scores 0, as on the leaderboard."""
        import pandas as pd

        columns = {"track", "dataset", "noise", "seed_share", "seed", "trial", "pipeline"}
        columns |= {"status", "reason", "peak_memory_mb"}
        names = self._metric_names()
        return pd.DataFrame(
            record.model_dump(include=columns)
            | {"seconds": record.seconds}
            | {name: record.metric(name) for name in names}
            for record in self.records
        )

    def _metric_names(self) -> list[str]:
        return sorted({name for record in self.records for name in record.metrics} | {"hits_at_1"})


def _groups(records: Iterable[Record], key: Callable[[Record], Hashable]) -> list[list[Record]]:
    groups = defaultdict(list)
    for record in records:
        groups[key(record)].append(record)
    return list(groups.values())


def _ranked(records: list[Record], metrics: list[str]) -> list[Row]:
    """Ranks the pipelines that met the most common set of instances. Equals share a rank."""
    groups = _groups(records, lambda record: record.contestant)
    met = [frozenset((r.seed, r.trial, r.instance) for r in group) for group in groups]
    common = max(met, key=lambda instances: (met.count(instances), len(instances)))
    rows = [
        (_summary(group, metrics), own == common) for group, own in zip(groups, met, strict=True)
    ]
    rows.sort(key=lambda entry: (not entry[1], -_hits(entry[0])))
    scores = [_hits(row) for row, ranked in rows if ranked]
    return [
        replace(row, rank=1 + scores.index(_hits(row))) if ranked else row for row, ranked in rows
    ]


def _hits(row: Row) -> float:
    return round(row.metrics["hits_at_1"] or 0, 12)


def _summary(records: list[Record], metrics: list[str]) -> Row:
    def mean(name: str) -> float | None:
        values = [record.metric(name) for record in records]
        known = [value for value in values if value is not None]
        return fmean(known) if len(known) == len(values) else None

    seconds = [record.seconds for record in records if record.seconds is not None]
    return Row(
        *records[0].scenario,
        pipeline=records[0].pipeline,
        rank=None,
        trials=len(records),
        failed=sum(record.status != "ok" for record in records),
        reasons=sorted({record.reason for record in records if record.reason}),
        seconds=fmean(seconds) if seconds else None,
        peak_memory_mb=max((r.peak_memory_mb for r in records if r.peak_memory_mb), default=None),
        metrics={name: mean(name) for name in metrics},
    )
