"""One scenario's table: a row for each pipeline, ranked on the declared instances."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import fsum
from statistics import mode
from typing import Any, Generic, TypeVar

import numpy as np

from alignarena.results.ranking import Place, Ranking
from alignarena.results.records import InstanceKey, Record
from alignarena.results.statistics import Estimate, collapses

HITS = "hits_at_1"
COSTS = ("seconds", "cpu_seconds", "peak_memory_mb")
"""These can be ranked by as a metric is, but less is better, and a failed trial has none."""
_WITHOUT_TRUTH = ("go_similarity", "s3")
"""A scenario with no true links is ranked by the first of these that it has."""
ScenarioRecords = dict[tuple[str, int], dict[InstanceKey, Record]]
"""The records of one scenario, by pipeline and tuning budget, and then by instance."""


def row_name(pipeline: str, tuned: int) -> str:
    """What tables and figures call a pipeline, so that tuned and default rows stand apart."""
    return f"{pipeline} (tuned {tuned})" if tuned else pipeline


@dataclass(frozen=True, repr=False, kw_only=True)
class Summary:
    """What a scenario's `Row` and a track's `Standing` both say of a pipeline."""

    track: str
    division: str
    """The part of the track that has an overall ranking of its own, if the suite declares one."""
    pipeline: str
    tuned: int
    """The number of settings that tuning tried, or 0 for a pipeline that ran as it was given."""
    rank: int | None
    """None if the pipeline did not run all of the declared trials."""
    rank_range: tuple[int, int] | None
    """The ranks that the paired tests cannot rule out. One trial gives none, and no interval."""
    interval: tuple[float, float] | None
    """The 95% t interval of the score."""
    sd: float | None
    """The standard deviation of a trial's score."""
    ranked_by: str
    """The metric that is the score: `hits_at_1`, unless the scenario has no true links."""
    score: float
    """The mean of that metric. A failed trial scores 0, and has no time or memory."""
    trials: int
    failed: int
    collapses: int
    """The trials that scored under half of their scenario's best one, and over 0.1 less."""
    trained_on: bool
    """Whether the pipeline declares that it was trained on this data."""
    developed_on: bool
    imported: bool
    seconds: float | None
    cpu_seconds: float | None
    tuning_seconds: float | None
    machine: str
    """Where the times were measured. Those of different machines cannot be compared."""
    peak_memory_mb: float | None
    records: list[Record] = field(compare=False)
    """The trials that these figures come from."""

    @property
    def name(self) -> str:
        """The pipeline's text, and its tuning budget if it has one."""
        return row_name(self.pipeline, self.tuned)

    @property
    def has_result(self) -> bool:
        """Whether any of its trials finished."""
        return self.failed < self.trials

    def order(self) -> tuple[float, float, str]:
        """A key for sorting: by rank, and then those with none by score."""
        return self.rank or np.inf, -round(self.score, 12), self.name

    def to_dict(self) -> dict[str, Any]:
        """As `leaderboard show --json` prints it: flat, with the score under its metric's name."""
        fields = {name: value for name, value in vars(self).items() if name != "records"}
        metrics = {HITS: None, self.ranked_by: fields.pop("score")} | fields.pop("metrics", {})
        return fields | {name: value for name, value in metrics.items() if name not in fields}


@dataclass(frozen=True, repr=False, kw_only=True)
class Row(Summary):
    """One pipeline in one scenario."""

    dataset: str
    noise: str
    seed_share: float
    group: str
    """The kind of scenario: "real", "sealed", "copy" or "generated"."""
    worst: float
    """The score of its worst trial."""
    ceiling: float | None
    """The scenario's symmetry ceiling. If it varies by instance, the upper end of its interval."""
    reasons: list[str]
    metrics: dict[str, float | None]

    @property
    def hits(self) -> float | None:
        """Mean Hits@1, or None if the scenario has no true links."""
        return self.metrics[HITS]

    def __repr__(self) -> str:
        where = scenario_title(self.dataset, self.noise, self.seed_share, self.track)
        failed = f", {self.failed} of {self.trials} trials failed" if self.failed else ""
        result = f"{self.ranked_by} {self.score:.3f}, rank {self.rank}{failed}"
        return f"<Row {self.name} on {where}: {result}>"


AnyRow = TypeVar("AnyRow", bound=Summary)


@dataclass(frozen=True, eq=False)
class RankedTable(Generic[AnyRow]):
    """Rows from the best, and then those with no rank. `ranking` has their scores and tests."""

    rows: list[AnyRow]
    ranking: Ranking

    @property
    def first(self) -> AnyRow:
        """The top row, which also says what the track, the metric and any scenario are."""
        return self.rows[0]

    @cached_property
    def ranked(self) -> dict[str, AnyRow]:
        """The rows that have a rank, by name."""
        return {row.name: row for row in self.rows if row.rank}

    def is_close(self, row: AnyRow, best: AnyRow) -> bool:
        """Whether a test cannot tell the row from the best one."""
        is_tested = self.ranking.is_tested and row.has_result
        return is_tested and self.ranking.verdict(best.name, row.name) == 0


@dataclass(frozen=True, eq=False)
class ScenarioTable(RankedTable[Row]):
    """A pipeline is ranked if it ran all of the scenario's declared instances."""

    trials: int
    """The number of declared instances."""
    further_trials: int
    """The number of records on other instances, which count nowhere."""

    @classmethod
    def of(
        cls,
        dataset: str,
        noise: str,
        division: str,
        pipelines: ScenarioRecords,
        declared: set[InstanceKey],
        metrics: Sequence[str],
        ranked_by: str | None = None,
    ) -> ScenarioTable:
        """`dataset` and `noise` are the names to show."""
        # Only instances that someone ran in a version that is shown can be asked of the others.
        asked = sorted(declared & {instance for own in pipelines.values() for instance in own})
        counted = {key: [own[i] for i in asked if i in own] for key, own in pipelines.items()}
        complete = [key for key, own in counted.items() if own and len(own) == len(asked)]
        counted = {key: own or list(pipelines[key].values()) for key, own in counted.items()}
        everything = [record for own in counted.values() for record in own]
        ranked_by = ranked_by or _ranked_by(everything)
        is_cost = ranked_by in COSTS
        scores = {key: _scores(own, ranked_by) for key, own in counted.items()}
        ceiling = _ceiling([r for key in complete or counted for r in counted[key]])
        ranking = Ranking.of(
            {row_name(*key): scores[key] for key in complete if len(scores[key]) == len(asked)},
            ceiling if ranked_by == HITS else None,
            sign=-1 if is_cost else 1,
        )
        # A failure scores 0 only in the metrics that its scenario has.
        measured = [m for m in metrics if any(r.metrics.get(m) is not None for r in everything)]
        measured += [] if is_cost else [ranked_by]
        rows = [
            Row(
                dataset=dataset,
                noise=noise,
                division=division,
                pipeline=key[0],
                **ranking.places.get(row_name(*key), Place())._asdict(),
                ranked_by=ranked_by,
                score=_mean(scores[key]) or 0.0,
                worst=(max if is_cost else min)(scores[key], default=0.0),
                collapses=0 if is_cost else collapses(scores[key]),
                ceiling=ceiling,
                metrics=dict.fromkeys(metrics) | _means(own, measured),
                records=own,
                **_declarations(own[-1]),
                **_effort(own),
            )
            for key, own in counted.items()
        ]
        further = sum(map(len, pipelines.values())) - len(everything)
        return cls(sorted(rows, key=Row.order), ranking, len(asked), further)

    @property
    def title(self) -> str:
        """The dataset, with its noise and seed share."""
        return scenario_title(self.first.dataset, self.first.noise, self.first.seed_share)

    @property
    def full_title(self) -> str:
        """With the track, which tells it from every other scenario."""
        return f"{self.title} ({self.first.track} track)"


def metric_names(records: Iterable[Record]) -> list[str]:
    """Every metric that any of the records has, in alphabetical order."""
    return sorted({HITS}.union(*(record.metrics for record in records)))


def has_metric(record: Record, name: str) -> bool:
    """Whether this metric or cost was measured in the trial."""
    return (getattr(record, name) if name in COSTS else record.metrics.get(name)) is not None


def scenario_title(dataset: str, noise: str, seed_share: float, track: str = "") -> str:
    """As in "arenas, remove:0.1, seed share 0.2 (seeds track)"."""
    parts = [dataset, noise != "none" and noise, seed_share and f"seed share {seed_share}"]
    return ", ".join(map(str, filter(None, parts))) + (f" ({track} track)" if track else "")


def _mean(values: Sequence[Any]) -> float | None:
    """None if there is no value, or if one of them is None."""
    return fsum(values) / len(values) if values and None not in values else None


def _ranked_by(records: Sequence[Record]) -> str:
    if any(record.metric(HITS) is not None for record in records):
        return HITS
    measured = {name for record in records for name in record.metrics}
    return next((name for name in _WITHOUT_TRUTH if name in measured), _WITHOUT_TRUTH[-1])


def _scores(records: list[Record], metric: str) -> list[float]:
    if metric in COSTS:
        return [getattr(r, metric) for r in records if r.status == "ok" and has_metric(r, metric)]
    return [record.metric(metric) or 0.0 for record in records]


def _ceiling(records: list[Record]) -> float | None:
    """An optimal method's mean is above the mean of a few instances' ceilings half of the time."""
    ceilings = {record.instance: record.ceiling for record in records if record.ceiling}
    if not ceilings:
        return None
    return min(1.0, Estimate.of([np.array([list(ceilings.values())])]).interval[0, 1].item())


def _means(records: list[Record], metrics: list[str]) -> dict[str, float | None]:
    # For a result, `metric` is a look-up, and calling it would take half of a large board's time.
    values = [map(r.metrics.get if r.status == "ok" else r.metric, metrics) for r in records]
    return dict(zip(metrics, map(_mean, zip(*values, strict=True)), strict=True))


def _declarations(record: Record) -> dict[str, Any]:
    """What all the records of a row say alike."""
    return {
        "track": record.track,
        "seed_share": record.seed_share,
        "group": record.group,
        "tuned": record.tuned,
        "trained_on": record.data[0].name in record.trained_on,
        "developed_on": record.data[0].name in record.developed_on,
        "imported": record.imported,
    }


def _machine(record: Record) -> str:
    where = record.environment.machine + ", not isolated" * record.in_process
    return "" if record.imported else where


def _effort(records: list[Record]) -> dict[str, Any]:
    """A row's counts of trials, and its time on the machine that ran most of them."""
    finished = [record for record in records if record.status == "ok"]
    timed = finished or records
    machines = list(map(_machine, timed))
    machine = mode(machines)
    timed = [record for record, own in zip(timed, machines, strict=True) if own == machine]
    return {
        "trials": len(records),
        "failed": len(records) - len(finished),
        "reasons": sorted({record.reason for record in records if record.reason}),
        "seconds": _mean([record.seconds for record in timed]),
        "cpu_seconds": _mean([record.cpu_seconds for record in timed]),
        "tuning_seconds": _mean([record.tuning.seconds for record in timed if record.tuning]),
        "machine": machine,
        "peak_memory_mb": max(filter(None, (r.peak_memory_mb for r in finished)), default=None),
    }
