"""The overall ranking of a track, across its declared scenarios."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean, median, mode
from typing import Any

import numpy as np

from alignarena.results.ranking import Place, Ranking
from alignarena.results.statistics import shares_won
from alignarena.results.tables import RankedTable, Row, ScenarioTable, Summary

TIE = 0.01
"""In a count of wins, ties and losses, two means this close are level."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Standing(Summary):
    """One pipeline across a track. Its score is the mean over scenarios, and a time the median."""

    scenarios: int
    """The number of declared scenarios in which it ran every declared trial."""
    group_means: dict[str, float]
    """The mean score over the scenarios of each group."""
    mean_rank: float | None = None
    probability_of_improvement: dict[str, float] = field(default_factory=dict)
    """For each ranked rival, the share of trials won, as a mean over the scenarios."""
    wins_ties_losses: dict[str, list[int]] = field(default_factory=dict)
    """For each ranked rival, the scenarios in which its mean is higher, level and lower."""

    def __repr__(self) -> str:
        result = f"{self.ranked_by} {self.score:.3f}, rank {self.rank}"
        return f"<Standing {self.name} on the {self.track} track: {result}>"


@dataclass(frozen=True, eq=False)
class TrackTable(RankedTable[Standing]):
    """The scenarios of one track, division and metric. Each weighs the same."""

    scenarios: Sequence[ScenarioTable]

    @classmethod
    def of(cls, scenarios: Sequence[ScenarioTable]) -> TrackTable:
        """A pipeline is ranked if it is ranked in all of the scenarios."""
        ranking = Ranking.across([table.ranking for table in scenarios])
        comparisons = _comparisons(ranking) if ranking.names else {}
        by_name: dict[str, list[Row]] = defaultdict(list)
        for row in (row for table in scenarios for row in table.rows):
            by_name[row.name].append(row)
        rows = [
            _standing(own, ranking.places.get(name, Place()), comparisons.get(name, {}))
            for name, own in by_name.items()
        ]
        return cls(sorted(rows, key=Standing.order), ranking, scenarios)


def _comparisons(ranking: Ranking) -> dict[str, dict[str, Any]]:
    """For each ranked pipeline, the fields that compare it with the others scenario by scenario."""
    names, scenarios = ranking.names, [ranking.sign * scores for scores in ranking.scenarios]
    means = np.column_stack([scores.mean(axis=1) for scores in scenarios])
    mean_ranks = len(names) + 0.5 - shares_won(means).sum(axis=1)
    shares = np.mean(list(map(shares_won, scenarios)), axis=0)
    wins = ((means[:, None] - means).round(9) > TIE).sum(axis=-1)
    tallies = np.stack([wins, len(scenarios) - wins - wins.T, wins.T], axis=-1)

    def by_rival(row: int, values: np.ndarray) -> dict[str, Any]:
        return {k: v for k, v in zip(names, values[row].tolist(), strict=True) if k != names[row]}

    return {
        name: {
            "mean_rank": mean_ranks[row].item(),
            "probability_of_improvement": by_rival(row, shares),
            "wins_ties_losses": by_rival(row, tallies),
        }
        for row, name in enumerate(names)
    }


def _standing(rows: list[Row], place: Place, comparisons: dict[str, Any]) -> Standing:
    first, machine = rows[0], mode(row.machine for row in rows)
    timed = [row for row in rows if row.machine == machine]
    groups = sorted({row.group for row in rows} - {""})
    return Standing(
        track=first.track,
        division=first.division,
        pipeline=first.pipeline,
        tuned=first.tuned,
        **place._asdict(),
        ranked_by=first.ranked_by,
        score=fmean(row.score for row in rows),
        trials=sum(row.trials for row in rows),
        failed=sum(row.failed for row in rows),
        collapses=sum(row.collapses for row in rows),
        trained_on=any(row.trained_on for row in rows),
        developed_on=any(row.developed_on for row in rows),
        imported=any(row.imported for row in rows),
        seconds=_median([row.seconds for row in timed]),
        cpu_seconds=_median([row.cpu_seconds for row in timed]),
        tuning_seconds=_median([row.tuning_seconds for row in timed]),
        machine=machine,
        peak_memory_mb=max(filter(None, (row.peak_memory_mb for row in rows)), default=None),
        records=[record for row in rows for record in row.records],
        scenarios=sum(row.rank is not None for row in rows),
        group_means={own: fmean(row.score for row in rows if row.group == own) for own in groups},
        **comparisons,
    )


def _median(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None
