"""Runs the trials of a suite that are not yet done, and records each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from alignarena.errors import InputError
from alignarena.execution import Progress, Task, identity, silent
from alignarena.instance import Instance
from alignarena.machine import check_device
from alignarena.metrics import evaluate
from alignarena.records import Record, Trial
from alignarena.registry import BUILT_IN, installed
from alignarena.results import Results
from alignarena.store import Store
from alignarena.suite import Suite
from alignarena.sweep.cluster import cluster_lanes
from alignarena.sweep.job import Job
from alignarena.sweep.lanes import Lane, local_lanes, share_out
from alignarena.sweep.plan import Plan, Skipped
from alignarena.sweep.scoring import Judge

SuiteLike = Suite | str | PathLike[str] | None
Folder = str | PathLike[str] | None


def run(
    suite: SuiteLike = None,
    *,
    out: Folder = None,
    device: str = "cpu",
    jobs: int | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    retry_failed: bool = False,
    progress: Progress = silent,
    **settings: Any,
) -> Results:
    """Run a benchmark. With a folder `out`, store each trial there, and skip those that it has.

    `suite` is an installed suite's name or a TOML file. `settings` are the keys of a suite file
    (`datasets`, `noise`, `pipelines`, `trials`, `timeout`, ...), and replace the suite's own.
    `jobs` is the number of worker processes (default 1), or 0 to run in this one with no limits.
    """
    plan = _plan(suite, settings)
    if (jobs or 0) < 0 or (threads is not None and threads < 1):
        raise InputError("--jobs must be at least 0, and --threads at least 1")
    limited = any(heat.limits.timeout or heat.limits.memory for heat in plan.heats)
    if jobs == 0 and (limited or threads or scheduler):
        raise InputError("limits, --threads and --scheduler need workers, so --jobs cannot be 0")
    if scheduler is None:
        check_device(device)
    for heat in plan.heats:  # missing data or an impossible setting stops the run at its start
        progress(f"loading {heat.scenario.dataset}", 0)
        heat.scenario.instance(0, heat.seed)
    for pipeline in plan.pipelines:
        pipeline.warn()

    sweep = _Sweep(plan, None if out is None else Store(Path(out)), retry_failed, progress)
    with (
        cluster_lanes(scheduler, plan.pipelines, jobs, threads)
        if scheduler
        else local_lanes(1 if jobs is None else jobs, threads)
    ) as lanes:
        if sweep.store:
            sweep.store.create()
        share_out(sweep.batches(device), lanes, sweep.do)
    records = [sweep.records[trial] for trial in sweep.order]
    return Results(records, sweep.store.folder if sweep.store else None)


class DryRun(NamedTuple):
    trials: list[tuple[Trial, str]]
    """Each with its state: "to run", "done" or "failed"."""
    skipped: list[Skipped]


def dry_run(
    suite: SuiteLike = None, *, out: Folder = None, retry_failed: bool = False, **settings: Any
) -> DryRun:
    """What `run` would do. It writes nothing."""
    plan = _plan(suite, settings)
    sweep = _Sweep(plan, None if out is None else Store(Path(out)), retry_failed, silent)

    def state(trial: Trial) -> str:
        record = sweep.stored(trial)
        return "to run" if record is None else "done" if record.status == "ok" else "failed"

    trials = [(trial, state(trial)) for _, _, trials in plan.instances() for trial in trials]
    return DryRun(trials, plan.skipped)


def _plan(suite: SuiteLike, settings: dict[str, Any]) -> Plan:
    if not isinstance(suite, Suite):
        suite = Suite() if suite is None else Suite.find(suite)
    plan = Plan.of(suite.changed(**settings))
    if not plan.heats:
        raise InputError(f"nothing to run: {plan.skipped[0].reason}")
    return plan


class _Batch(NamedTuple):
    job: Job
    judge: Judge
    trials: dict[str, Trial]


@dataclass
class _Sweep:
    plan: Plan
    store: Store | None
    retry_failed: bool
    progress: Progress
    order: list[str] = field(default_factory=list)
    records: dict[str, Record] = field(default_factory=dict)

    def stored(self, trial: Trial) -> Record | None:
        """What makes the trial needless. A failure under other limits does not."""
        record = self.store.find(trial) if self.store else None
        if record is None or record.status == "ok":
            return record
        return None if self.retry_failed or record.limits != trial.limits else record

    def batches(self, device: str) -> Iterator[_Batch]:
        for heat, instance, trials in self.plan.instances():
            stream = heat.scenario.stream(trials[0].trial, heat.seed)
            task = Task(instance.problems, stream, device, instance.training)
            judge, groups = Judge(instance, heat.scenario.track), defaultdict(list)
            for pipeline, trial in zip(heat.pipelines, trials, strict=True):
                self.order.append(trial.id)
                if record := self.stored(trial):
                    self.records[trial.id] = self._remeasured(record, instance)
                else:
                    groups[identity(pipeline.stages[:1])].append(pipeline)
            by_text = {trial.pipeline: trial for trial in trials}
            for pipelines in groups.values():
                yield _Batch(Job(task, tuple(pipelines), heat.limits), judge, by_text)

    def _remeasured(self, record: Record, instance: Instance) -> Record:
        """A user's metric may be new or edited. The stored answer is all that it needs."""
        packages = {entry.package for entry in installed().entries("metric")}
        if not (self.store and record.answer and packages - {BUILT_IN}):
            return record
        answer = self.store.alignment(record)
        metrics = record.metrics | evaluate(instance.problem, answer, instance.truth)
        if metrics == record.metrics:
            return record
        return self.store.save(record.model_copy(update={"metrics": metrics}), answer)

    def do(self, lane: Lane, batch: _Batch) -> None:
        total, numbers = len(self.plan), dict[str, int]()

        def report(pipeline: str, share_done: float) -> None:
            trial, number = (
                batch.trials[pipeline],
                numbers.setdefault(pipeline, len(self.records) + 1),
            )
            doing = f"{number}/{total} {trial.dataset} {trial.noise} {pipeline}"
            self.progress(doing, (len(self.records) + share_done) / total)

        for outcome in lane(batch.job, report):
            record = batch.judge.record(batch.trials[outcome.pipeline], outcome)
            if self.store and outcome.failure:
                self.store.save_failure(record, outcome.failure.log)
            elif self.store and (answer := outcome.alignments[-1]):
                record = self.store.save(record, answer)
            self.records[record.id] = record
