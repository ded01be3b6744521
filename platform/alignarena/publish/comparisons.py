"""Sheets that follow one pipeline, or one family of methods, through the scenarios."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from alignarena.publish.sheets import Cell, Line, Name, Number, Sheet
from alignarena.publish.text import inputs_of, interval, label, number, track_title
from alignarena.results.tables import Row, ScenarioTable


def results_of(pipeline: str, tables: Sequence[ScenarioTable]) -> Sheet:
    """One pipeline's row in those scenarios of a track that it ran."""
    first = tables[0].first
    rows = {table: row for table in tables for row in table.rows if row.name == pipeline}
    lines: list[Line] = [
        {
            "scenario": Name(table.title, scenario=table),
            label(row.ranked_by): Number.score(row),
            "rank": f"{row.rank} of {len(table.ranked)}" if row.rank else "not ranked",
            "95% interval": interval(row.interval),
            "time (s)": number(row.seconds, 2),
            "failed": f"{row.failed} of {row.trials}",
        }
        for table, row in rows.items()
    ]
    notes = [f"Given {inputs_of(first.track)}."]
    return Sheet(f"Results: {track_title(first)}", notes, lines, results=list(rows.values()))


def families(tables: Sequence[ScenarioTable]) -> list[Sheet]:
    """A sheet for each two families of a track, with each scenario's best pipeline of both.

    Only pipelines tuned on one budget meet, since defaults favour the method tuned by hand.
    """
    lines = defaultdict(list)
    for table in tables:
        for best in _best_of_families(table):
            for first, second in combinations(sorted(best), 2):
                verdict = table.ranking.verdict(best[first].name, best[second].name)
                ahead = {1: first, 0: "cannot tell", -1: second}[verdict * table.ranking.is_tested]
                line: dict[str, Cell] = {"scenario": Name(table.title, scenario=table)}
                line["ahead"] = Name(ahead)
                for family in (first, second):
                    line[f"best {family}"] = Name(best[family].name, best[family])
                    line[f"{family} score"] = Number.score(best[family])
                lines[first, second].append(line)
    metric, track = label(tables[0].first.ranked_by), track_title(tables[0].first)
    note = (
        "The best pipeline of each family among those tuned on one budget, and the verdict of the "
        "corrected paired test. A pipeline belongs to the family of its last stage that has one."
    )
    return [
        Sheet(f"{metric} of {first} against {second}: {track}", [note], own)
        for (first, second), own in lines.items()
    ]


def _best_of_families(table: ScenarioTable) -> list[dict[str, Row]]:
    """For each tuning budget, the best row of each family."""
    best: dict[int, dict[str, Row]] = defaultdict(dict)
    for row in table.ranked.values():
        declared = [stage.family for stage in row.records[0].stages if stage.family]
        if declared and row.tuned and row.has_result:
            best[row.tuned].setdefault(declared[-1], row)
    return list(best.values())
