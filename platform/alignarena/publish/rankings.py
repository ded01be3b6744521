"""The rankings as sheets: of a track, of a scenario, and of methods by datasets."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import mode

from alignarena.publish.sheets import Line, Name, Number, Sheet, filled
from alignarena.publish.text import BLANK, counted, inputs_of, interval, label, number, track_title
from alignarena.results.leaderboard import Board
from alignarena.results.standings import TIE, Standing, TrackTable
from alignarena.results.statistics import LEVEL
from alignarena.results.tables import COSTS, HITS, AnyRow, RankedTable, Row, ScenarioTable, Summary

_MOST_METHODS = 25
"""With more, the main table keeps only those that ran all of its scenarios."""
_DETAILS = {"#", "possible ranks", "share of trials won", "mean rank", "CPU seconds", "peak MB"}
_DETAILS |= {"Hits@10", "edge correctness", "MNC"}


def all_overall(board: Board) -> list[Sheet]:
    """The sheets of every track."""
    return [sheet for table in board.standings for sheet in overall(board, table)]


def all_scenarios(board: Board) -> list[Sheet]:
    """The sheets of every scenario, track by track."""
    return [sheet for tables in board.tracks for table in tables for sheet in scenario(table)]


def caveat(board: Board) -> str:
    """What no interval shows. A page says it once."""
    trials = max(mode(table.trials for table in board.tables), 1)
    return (
        f"Intervals and tests speak of new trials of these scenarios, not of new datasets. "
        f"{counted(trials, 'trial')} cannot rule out a rare collapse: one that strikes "
        f"{1 - LEVEL ** (1 / trials):.0%} of instances goes unseen 1 time in {1 / LEVEL:.0f}."
    )


def overall(board: Board, table: TrackTable) -> list[Sheet]:
    """A track's ranking, and then the pipelines that did not run all of it."""
    best, scenarios = table.first, table.scenarios
    groups = list(best.group_means) if len(best.group_means) > 1 else []
    notes = [f"Given {inputs_of(best.track)}."]
    notes += _notes(table, scenarios, counted(len(scenarios), "scenario"))
    if groups:
        notes.append(f"Each kind of scenario has its own mean: {', '.join(groups)}.")
    if len(table.ranked) > 1:
        notes.append("Wins, ties and losses count scenarios, against the best.")
        notes.append(f"A tie is within {TIE}.")
    others = [(each.first.track, each.first.division) for each in board.further_tables]
    if further := others.count((best.track, best.division)):
        notes.append(f"Not counted: {counted(further, 'further scenario')}.")

    def columns(row: Standing) -> Line:
        return {
            **{group: number(row.group_means.get(group)) for group in groups},
            "wins-ties-losses": "-".join(map(str, row.wins_ties_losses.get(best.name, [BLANK]))),
            "share of trials won": number(row.probability_of_improvement.get(best.name), 2),
            "mean rank": number(row.mean_rank, 1),
        }

    # Their means are left out, since readers would compare them with those over all scenarios.
    def ran(row: Standing) -> Line:
        return {"scenarios": f"{row.scenarios} of {len(scenarios)}"}

    ranked = _ranked(f"Overall: {track_title(best)}", notes, table, scenarios, columns)
    why = "These did not run every scenario in full. Their results are with the scenarios."
    return filled([ranked, _unranked(ranked, why, table, ran)])


def scenario(table: ScenarioTable) -> list[Sheet]:
    """A scenario's ranking, and then the pipelines that did not run all of its trials."""
    metric = table.first.ranked_by
    beside = {"hits_at_10" if metric == HITS else "edge_correctness", "mnc"} - {metric}
    notes = _notes(table, [table], counted(table.trials, "trial"))
    if table.further_trials:
        notes.append(f"Not counted: {counted(table.further_trials, 'further trial')}.")

    def columns(row: Row) -> Line:
        means = row.metrics if row.has_result else {}
        return {
            "sd": number(row.sd),
            **{label(name): number(means.get(name)) for name in sorted(beside)},
            "worst trial": "failed" if row.failed else number(row.worst),
        }

    def ran(row: Row) -> Line:
        return {label(metric): Number.score(row), "trials": str(row.trials)}

    ranked = _ranked(table.full_title, notes, table, [table], columns)
    why = "These did not run all of the declared trials, so their means are on other instances."
    *sheets, last = filled([ranked, _unranked(ranked, why, table, ran)])
    footnotes = [f"{row.name} failed: {reason}" for row in table.rows for reason in row.reasons]
    return [*sheets, replace(last, footnotes=footnotes)]


def main(scenarios: Sequence[ScenarioTable]) -> Sheet:
    """Methods by datasets, for scenarios of one track and metric. The last column is their mean."""
    track = TrackTable.of(scenarios)
    first, rows = track.first, [row for row in track.rows if row.scenarios]
    shown = list(track.ranked.values()) if track.ranked and len(rows) > _MOST_METHODS else rows
    names = {row.name for row in shown}

    def column(table: RankedTable[AnyRow]) -> dict[str, Number]:
        own = [row for row in table.ranked.values() if row.name in names]
        return {row.name: _emphasised(row, own[0], table, with_sd=True) for row in own}

    titles = [t.full_title if t.title in ("method", "mean") else t.title for t in scenarios]
    columns = dict(zip(titles, map(column, scenarios), strict=True))
    columns |= {"mean": column(track)} if len(scenarios) > 1 else {}
    lines: list[Line] = [
        {"method": Name(row.name, row), **{k: v.get(row.name, BLANK) for k, v in columns.items()}}
        for row in shown
    ]
    fewest, most = min(t.trials for t in scenarios), max(t.trials for t in scenarios)
    trials = f"{fewest} to " * (fewest < most) + counted(most, "trial")
    notes = [
        f"Given {inputs_of(first.track)}.",
        f"Mean {label(first.ranked_by)}{' ± standard deviation' * (most > 1)} over {trials}.",
        *failure_note(track.rows),
    ]
    if len(shown) > len(track.ranked):
        notes.append("A dash: it did not run every trial.")
    if left_out := len(track.rows) - len(shown):
        notes.append(f"Left out: {counted(left_out, 'pipeline')} with only some of these results.")
    if first.ranked_by in COSTS:
        notes.append(_machines(shown)[1])
    return Sheet(f"Main results: {track_title(first)}", notes, lines, scenarios)


def failure_note(rows: Sequence[Summary]) -> list[str]:
    """The sentence on failed trials, if any counts in these rows' scores."""
    counts = any(row.failed and row.ranked_by not in COSTS for row in rows)
    return ["A failed trial counts 0."] * counts


def _emphasised(row: AnyRow, best: AnyRow, table: RankedTable[AnyRow], with_sd: bool) -> Number:
    if row.rank == best.rank:
        return Number.score(row, "best", with_sd)
    return Number.score(row, "close" if table.is_close(row, best) else "", with_sd)


def _notes(table: RankedTable[AnyRow], scenarios: Sequence[ScenarioTable], over: str) -> list[str]:
    notes = [f"Mean {label(table.first.ranked_by)} over {over}.", *failure_note(table.rows)]
    if (ceiling := table.ranking.ceiling) and round(ceiling, 3) < 1:
        notes.append(f"No method can expect more than {number(ceiling)}, the symmetry ceiling.")
    if not table.ranking.is_tested:
        notes += ["The order is untested, since a test needs 2 trials."] * (len(table.ranked) > 1)
    elif single := sum(each.trials == 1 for each in scenarios):
        notes.append(f"Taken as fixed: {counted(single, 'scenario')} with one trial.")
    return notes


def _machines(rows: Sequence[Summary]) -> tuple[dict[str, str], str]:
    """What follows a time from each machine, and the note that says which that is."""
    machines = sorted({row.machine for row in rows} - {""})
    marks = {name: f" ({i})" * (len(machines) > 1) for i, name in enumerate(machines, 1)}
    start = "Times on" if len(machines) == 1 else "Compare times only within one machine:"
    return marks, f"{start} {'; '.join(name + mark for name, mark in marks.items())}."


def _ranked(
    title: str,
    notes: list[str],
    table: RankedTable[AnyRow],
    scenarios: Sequence[ScenarioTable],
    columns: Callable[[AnyRow], Line],
) -> Sheet:
    """The columns that every ranking has, around its own."""
    metric, rows = label(table.first.ranked_by), list(table.ranked.values())
    machines, times = _machines(rows)

    def line(row: AnyRow) -> Line:
        rest = {
            "95% interval": interval(row.interval),
            "possible ranks": " to ".join(map(str, sorted(set(row.rank_range or [])))) or BLANK,
            **columns(row),
            "collapses": str(row.collapses) if row.rank_range else BLANK,
            "seconds": number(row.seconds, 2) + machines.get(row.machine, ""),
            "CPU seconds": number(row.cpu_seconds, 2),
            "tuning seconds": number(row.tuning_seconds, 2),
            "peak MB": number(row.peak_memory_mb, 0),
            "failed": _failed(row),
        }
        rest.pop(metric, None)  # a cost can be the score
        score = _emphasised(row, rows[0], table, with_sd=False)
        return {"#": str(row.rank), "pipeline": Name(row.name, row), metric: score, **rest}

    all_zero = {k for k in ("collapses", "failed") if not any(getattr(row, k) for row in rows)}
    notes = [*notes, times] if machines else notes
    details = _DETAILS - {metric} | all_zero
    return Sheet(title, notes, list(map(line, rows)), scenarios, rows, details)


def _unranked(
    ranked: Sheet, why: str, table: RankedTable[AnyRow], columns: Callable[[AnyRow], Line]
) -> Sheet:
    rows = sorted((row for row in table.rows if not row.rank), key=lambda row: row.name)
    lines = [{"pipeline": Name(r.name, r), **columns(r), "failed": _failed(r)} for r in rows]
    return Sheet(f"{ranked.title}, not ranked", [why], lines, ranked.scenarios, rows)


def _failed(row: Summary) -> str:
    return f"{row.failed} of {row.trials}" if row.failed else "0"
