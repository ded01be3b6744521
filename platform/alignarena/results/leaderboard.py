"""Records, ranked: a table for each scenario, and overall standings for each track."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from alignarena.core.errors import InputError
from alignarena.core.randomness import digest
from alignarena.results.current import Versions, current
from alignarena.results.migrations import replayed_ranked_set
from alignarena.results.ranked_set import RankedSet
from alignarena.results.records import Record, ScenarioKey
from alignarena.results.selection import Selection
from alignarena.results.standings import TrackTable
from alignarena.results.tables import (
    HITS,
    Row,
    ScenarioRecords,
    ScenarioTable,
    has_metric,
    metric_names,
)


@dataclass(frozen=True, repr=False)
class Board:
    """A leaderboard."""

    tables: list[ScenarioTable]
    overall_tables: list[ScenarioTable]
    """Those of the tables that count in their track's overall ranking."""
    further_tables: list[ScenarioTable]
    """Those on current data that do not count there, since they were not declared."""
    outdated: int
    """The number of selected records that are hidden, since their code or data has changed."""
    name_of: Callable[[str], str]
    """What the reader asked to call a thing. The rows have these names already."""
    ranked: RankedSet
    """What the folders rank on, with their `title` and `description`."""

    @classmethod
    def of(
        cls,
        *folders: Sequence[Record],
        ranked: RankedSet | None = None,
        selection: Selection | None = None,
    ) -> Board:
        """Rank the records of one or more folders, on the scenarios and trials of `ranked`."""
        selection = selection or Selection()
        history = [record for own in folders for record in own]
        ranked = ranked or (RankedSet() if selection.takes_all else replayed_ranked_set(history))
        selection.check(history)
        up_to_date = list(map(current, folders))
        stored = selection.of_pipelines(selection.on_instances(history, up_to_date))
        latest = selection.on_instances([r for own in up_to_date for r in own], up_to_date)
        shown = selection.of_pipelines(latest) + stored * selection.outdated
        if not shown:
            raise InputError(
                "these results are all from earlier versions; --outdated shows them"
                if stored
                else "no stored trial passes all of the filters"
            )
        counting = RankedSet.of(shown) if selection.takes_all else ranked
        editions = {record.scenario: record.edition for record in reversed(latest)}
        instances, overall = counting.instances(shown), counting.overall(editions)
        metrics, name_of, divisions = metric_names(shown), selection.name_of, ranked.divisions
        # Any version but the first folder's is marked. One folder's current records have no other.
        usual = Versions(reversed(latest)) if len(folders) > 1 or selection.outdated else None
        tables, counted, further = [], list[ScenarioTable](), list[ScenarioTable]()
        for (scenario, edition), pipelines in sorted(_grouped(shown, usual, name_of).items()):
            records = (record for own in pipelines.values() for record in own.values())
            if selection.metric and not any(has_metric(r, selection.metric) for r in records):
                continue
            dataset, noise = map(name_of, scenario[1:3])
            is_current = editions.get(scenario) == edition
            dataset = dataset if is_current else _marked(dataset, edition)
            asked, division = instances[scenario, edition], divisions.get(scenario, "")
            tables.append(
                ScenarioTable.of(
                    dataset, noise, division, pipelines, asked, metrics, selection.metric
                )
            )
            if is_current:
                (counted if scenario in overall else further).append(tables[-1])
        if not tables:
            raise InputError(f"no trial that passes the filters has a value of {selection.metric}")
        return cls(tables, counted, further, max(len(stored) - len(shown), 0), name_of, ranked)

    @property
    def rows(self) -> list[Row]:
        """The rows of all tables."""
        return [row for table in self.tables for row in table.rows]

    @cached_property
    def tracks(self) -> list[list[ScenarioTable]]:
        """The tables that share a track, a division and a metric: by division, from the largest."""
        tracks = defaultdict(list)
        for table in self.tables:
            tracks[table.first.track, table.first.division, table.first.ranked_by].append(table)
        declared = [*self.ranked.divisions.values(), ""]

        def order(own: list[ScenarioTable]) -> tuple[int, bool, int]:
            return declared.index(own[0].first.division), own[0].first.ranked_by != HITS, -len(own)

        return sorted(tracks.values(), key=order)

    @cached_property
    def standings(self) -> list[TrackTable]:
        """The overall ranking of each of the tracks."""
        counted = set(self.overall_tables)
        tracks = ([table for table in own if table in counted] for own in self.tracks)
        return [TrackTable.of(tables) for tables in tracks if tables]

    @cached_property
    def edition(self) -> str:
        """Names these results for a citation: the day of the newest, and a hash of the scores."""
        newest = max(record.created for row in self.rows for record in row.records)
        scores = [(t.title, r.track, r.name, f"{r.score:.6f}") for t in self.tables for r in t.rows]
        return f"{newest:%Y-%m-%d}-{digest(scores)[:6]}"


def _grouped(
    shown: list[Record], usual: Versions | None, name_of: Callable[[str], str]
) -> dict[tuple[ScenarioKey, str], ScenarioRecords]:
    """By scenario and edition. Of a trial's copies, the first result stands."""
    groups: dict[tuple[ScenarioKey, str], ScenarioRecords] = defaultdict(lambda: defaultdict(dict))
    for record in shown:
        name, instance = name_of(record.pipeline), record.instance_key
        if usual and record not in usual:
            name = _marked(name, record.pipeline_hash)
        own = groups[record.scenario, record.edition][name, record.tuned]
        if instance not in own or (own[instance].status != "ok" and record.status == "ok"):
            own[instance] = record
    return groups


def _marked(name: str, version: str) -> str:
    return f"{name} @{version[:6]}"
