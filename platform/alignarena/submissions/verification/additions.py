"""Whether a folder only adds results to the one that it started from."""

import filecmp
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from alignarena.results import submission
from alignarena.results.current import current
from alignarena.results.leaderboard import Board
from alignarena.results.ranked_set import RankedSet
from alignarena.results.records import Record
from alignarena.results.store import RANKED

_REWRITTEN = {Path("README.md"), Path(RANKED)}  # a submission may write these again


def added(records: Sequence[Record], before: Sequence[Record]) -> list[Record]:
    """The records that the base does not hold."""
    known = {record.key: record for record in before}
    return [record for record in records if known.get(record.key) != record]


def changed_files(folder: Path, base: Path) -> Iterator[str]:
    """The base's files must stay as they are, and each new file must be part of a submission."""
    ours, theirs = _files(folder), _files(base)
    allowed = {
        file.relative_to(folder)
        for each in submission.Submission.all_in(folder)
        for file in (each.records_file, each.answers_file)
    }
    for name in sorted(ours | theirs):
        if (folder / name).is_symlink():
            yield f"{folder / name} is a link, which a submission may not hold"
        elif name not in ours:
            yield f"{folder / name} was deleted, but a submission may only add results"
        elif name not in theirs | allowed | _REWRITTEN:
            yield f"{folder / name} is not one of the two files that `merge` writes"
        elif name in theirs - _REWRITTEN and not filecmp.cmp(folder / name, base / name, False):
            yield f"{folder / name} was changed, but a submission may only add results"


def changed_results(
    records: Sequence[Record], ranked: RankedSet, before: Sequence[Record], original: RankedSet
) -> Iterator[str]:
    """New files could still override a record, or push it off the leaderboard as outdated."""
    shown = {record.key: record for record in current(records)}
    lost = {r.pipeline: r for r in current(before) if shown.get(r.key) != r}
    for record in lost.values():
        yield f"{record} is no longer shown as it was, but a submission may only add results"
    for record in {r.pipeline: r for r in added(records, before) if r.key not in shown}.values():
        yield f"{record} is already outdated: prune the results before you merge them"
    if (ranked.title, ranked.description) != (original.title, original.description):
        yield "the submission changes the leaderboard's title or description"
    if not lost and not _scores(before, original).items() <= _scores(records, ranked).items():
        yield "the submission changes the trials or scenarios that other pipelines are ranked on"


def _scores(records: Sequence[Record], ranked: RankedSet) -> dict[object, object]:
    """For each row: its score, whether it is ranked, and the scenarios of its overall mean."""
    board = Board.of(records, ranked=ranked)
    overall = defaultdict(set)
    for table in board.overall_tables:
        overall[table.first.track, table.first.division].add(table.title)
    return {
        (row.track, table.title, row.name): (
            row.score,
            row.rank is None,
            overall[row.track, row.division],
        )
        for table in board.tables
        for row in table.rows
    }


def _files(folder: Path) -> set[Path]:
    paths = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return {path.relative_to(folder) for path in paths}
