"""Brings a whole folder of results up to date at the end of a run."""

import logging
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from alignarena.benchmark.plan import Plan
from alignarena.benchmark.rebuilding import by_instance, scorer_of, stored_evaluation
from alignarena.benchmark.remeasuring import outdated_metrics, remeasured, without_metrics
from alignarena.benchmark.scoring import own_metric_versions
from alignarena.core.errors import InputError
from alignarena.core.progress import Progress
from alignarena.results.current import current, last_asked_for
from alignarena.results.damage import Survey
from alignarena.results.ranked_set import pipelines_of
from alignarena.results.records import Record
from alignarena.results.store import Store

log = logging.getLogger(__name__)


def refresh(
    store: Store, records: Sequence[Record], progress: Progress, plan: Plan
) -> list[Record]:
    """The run's records, after these steps on its folder.

    Damaged files that the run has made up for are repaired. The versions and data that it asked
    for become the current ones, and its trials join the ranked set where they may. Every result is
    measured with any metric that is new or edited.
    """
    Survey(store).repair()
    stored = {record.key: record for record in store.records()}
    for record in _made_current(list(stored.values()), records):
        store.save_record(record)
        stored[record.key] = record
    _extend_ranked_set(store, plan, list(stored.values()), records)
    for record in _measured_again(store, list(stored.values()), progress):
        store.save_record(record)
        stored[record.key] = record
    # A failure under tighter limits stays this run's record, although the folder has a result.
    return [stored.get(each.key, each) if each.status == "ok" else each for each in records]


def _made_current(stored: list[Record], asked_for: Sequence[Record]) -> list[Record]:
    """A run that goes back to an earlier version reuses its records, which then count again."""
    keys = {record.key for record in asked_for}
    if keys <= {record.key for record in current(stored)}:
        return []
    # Another machine's clock may be ahead of this one.
    now = max(datetime.now(UTC), max(map(last_asked_for, stored)) + timedelta(microseconds=1))
    return [replace(record, reused=now) for record in stored if record.key in keys]


def _extend_ranked_set(
    store: Store, plan: Plan, stored: list[Record], asked_for: Sequence[Record]
) -> None:
    held, suite = pipelines_of(stored), plan.suite
    ranked = store.ranked(stored).divided(plan.divisions)
    ranked = ranked.extended(plan.declared(asked_for), asked_for, held)
    if suite.title or (suite.description and not ranked.title):
        ranked = replace(ranked, title=suite.title, description=suite.description)
    store.save_ranked(ranked)


def _measured_again(store: Store, stored: list[Record], progress: Progress) -> Iterator[Record]:
    versions = own_metric_versions()
    outdated = [record for record in stored if outdated_metrics(record, versions)]
    unmeasured, trimmed = [], 0
    for group in by_instance(outdated, progress, "measuring"):
        scorer = None
        for record in group:
            wanted = outdated_metrics(record, versions)
            try:
                scorer = scorer or scorer_of(record)
                new = remeasured(record, stored_evaluation(store, record, scorer), wanted)
            except InputError as error:  # the value of another version must not pass for this one's
                unmeasured.append(f"{record}: {error}")
                new = without_metrics(record, wanted)
            trimmed += new.trimmed and any(new.metrics.get(name, 0) is None for name in wanted)
            if new != record:
                yield new
    if unmeasured:
        log.warning("%d results lack a new or edited metric; %s", len(unmeasured), unmeasured[0])
    if trimmed:
        advice = "If it reads only the chosen links and the ranks, set its needs_scores = False"
        log.warning("%d results lack a metric, as their answers were trimmed. %s", trimmed, advice)
