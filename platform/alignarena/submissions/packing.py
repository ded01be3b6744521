"""Prepares each trial for a submission: measures edited metrics again, and trims its answer."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from alignarena.benchmark.rebuilding import by_instance, scorer_of, stored_evaluation
from alignarena.benchmark.remeasuring import (
    needs_scores,
    outdated_metrics,
    remeasured,
    without_metrics,
)
from alignarena.benchmark.scoring import Scorer
from alignarena.core.errors import InputError
from alignarena.core.progress import Progress
from alignarena.results import answers
from alignarena.results.paths import hide_folders
from alignarena.results.records import Record, TrialKey
from alignarena.results.store import Store, answer_path, log_path
from alignarena.results.submission import Packed
from alignarena.submissions.conflicts import Copy
from alignarena.submissions.trimming import trimmed

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Packer:
    """It makes an instance only if a trial needs it, and then once."""

    metric_versions: Mapping[str, str]
    """The users' metrics that are installed."""
    trim: bool

    def edited_metrics(self, record: Record) -> dict[str, str]:
        """The installed versions of the metrics that the record has in another version."""
        outdated = outdated_metrics(record, self.metric_versions)
        return {name: v for name, v in outdated.items() if name in record.metric_versions}

    def entries(self, copies: Mapping[TrialKey, Copy], progress: Progress) -> Iterator[Packed]:
        """An entry for each copy. `copies` has them by their records' keys."""
        left_whole = 0
        for group in by_instance((copy.record for copy in copies.values()), progress, "packing"):
            scorer = self._scorer(group)
            for record in group:
                entry = self._entry(record, copies[record.key].store, scorer)
                left_whole += bool(scorer and self._is_to_trim(entry[0]))
                yield entry
        if left_whole:
            log.warning(
                "%d answers were not trimmed: a metric of theirs is not installed, "
                "or does not set needs_scores = False",
                left_whole,
            )

    def _is_to_trim(self, record: Record) -> bool:
        return self.trim and record.status == "ok" and not record.trimmed

    def _scorer(self, group: list[Record]) -> Scorer | None:
        if not any(self._is_to_trim(record) or self.edited_metrics(record) for record in group):
            return None
        try:
            return scorer_of(group[0])
        except InputError as error:
            log.warning("%s: not trimmed or measured again, since %s", group[0], error)
            return None

    def _entry(self, record: Record, store: Store, scorer: Scorer | None) -> Packed:
        files, edited = store.files(record), self.edited_metrics(record)
        if text := files.get(log_path(record)):  # a traceback must not publish the user's name
            files[log_path(record)] = hide_folders(text.decode(errors="replace")).encode()
        if record.reason:
            record = replace(record, reason=hide_folders(record.reason))
        if scorer is None or record.status != "ok":
            return without_metrics(record, edited), files
        evaluation = stored_evaluation(store, record, scorer)
        if edited:
            record = remeasured(record, evaluation, edited)
        if self._is_to_trim(record) and not any(map(needs_scores, record.metric_versions)):
            del files[answer_path(record)]
            packed = answers.pack_trimmed(trimmed(evaluation.alignment, evaluation.truth))
            record = replace(record, answer=answers.name_of(packed), trimmed=True)
            files[answer_path(record)] = packed
        return record, files
