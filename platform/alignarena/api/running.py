"""Running a benchmark from Python."""

from __future__ import annotations

import logging
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from alignarena.api.results import Results
from alignarena.benchmark.plan import Plan, Skipped
from alignarena.benchmark.refreshing import refresh
from alignarena.benchmark.runner import Sweep
from alignarena.benchmark.search_spaces import open_space
from alignarena.benchmark.suite import Suite
from alignarena.core.errors import InputError
from alignarena.core.progress import Progress, silent
from alignarena.engine.cluster import cluster_lanes
from alignarena.engine.lanes import local_lanes, share_out
from alignarena.engine.machine import can_fork, check_device
from alignarena.registry.modules import note_imports
from alignarena.results.records import Limits, Trial
from alignarena.results.store import Store

log = logging.getLogger(__name__)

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
    debug: bool = False,
    progress: Progress = silent,
    **settings: Any,
) -> Results:
    """Run a benchmark, and return the records of its trials.

    `suite` is an installed suite's name or a TOML file. `settings` are the keys of a suite file
    (`datasets`, `graphs`, `noise`, `pipelines`, `track`, `trials`, `tune`, ...), and replace the
    suite's own. With a folder `out`, each trial is stored there, and those that it already holds
    are skipped; `retry_failed` runs the failed ones again.

    `jobs` is the number of worker processes (default 1), each with `threads` threads. With
    `jobs=0`, or on a system with no fork, the stages run in this process, with no limits. `debug`
    does that too, and lets a stage's exception through to a debugger. `scheduler` is the address of
    a Dask scheduler. Outside events that keep stopping a trial raise `InterruptedError`.

    >>> results = run(datasets="karate", pipelines=["degree", "random"], trials=2, jobs=0)
    >>> [record.pipeline for record in results.records]
    ['degree', 'random', 'degree', 'random']
    """
    sweep = _sweep(suite, settings, out, jobs, scheduler, debug, retry_failed, progress)
    plan, store = sweep.plan, sweep.store
    if not plan.scenario_runs:
        raise InputError(f"nothing to run: {plan.skipped[-1].reason}")
    if threads is not None and threads < 1:
        raise InputError("--threads must be at least 1")
    if scheduler is None:
        check_device(device)
    for planned in plan.scenario_runs:  # so that missing data stops the run at its start
        progress(f"loading {planned.scenario.dataset}", 0)
        _ = planned.scenario.first_instance
    _warn(plan)

    with (
        cluster_lanes(scheduler, plan.pipelines, jobs, threads)
        if scheduler
        else local_lanes(0 if sweep.in_process else jobs or 1, threads, debug)
    ) as lanes:
        if store:
            store.create()
        try:
            share_out(sweep.batches(device), lanes, sweep.run)
        finally:
            note_imports()  # stages that ran in this process have imported their modules by now
    records = refresh(store, sweep.records, progress, plan) if store else sweep.records
    return Results(records, store.folder if store else None, plan.declared(records))


class DryRun(NamedTuple):
    """What `run` would do."""

    trials: list[tuple[Trial, str]]
    """Each trial with its state: "to run", "done" or "failed"."""
    skipped: list[Skipped]
    """The pipelines that are left out, each with the reason."""


def dry_run(
    suite: SuiteLike = None,
    *,
    out: Folder = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    retry_failed: bool = False,
    debug: bool = False,
    **settings: Any,
) -> DryRun:
    """List the trials that `run` would do with these arguments. It runs and writes nothing."""
    sweep = _sweep(suite, settings, out, jobs, scheduler, debug, retry_failed)

    def state(trial: Trial) -> str:
        record = sweep.stored(trial)
        return "to run" if record is None else "done" if record.status == "ok" else "failed"

    trials = [(trial, state(trial)) for _, _, trials in sweep.instances() for trial in trials]
    return DryRun(trials, sweep.plan.skipped)


def _sweep(
    suite: SuiteLike,
    settings: dict[str, Any],
    out: Folder,
    jobs: int | None,
    scheduler: str | None,
    debug: bool,
    retry_failed: bool,
    progress: Progress = silent,
) -> Sweep:
    if (jobs or 0) < 0:
        raise InputError("--jobs must be at least 0")
    in_process = jobs == 0 or (debug and jobs is None)
    has_limits = settings.get("timeout") or settings.get("memory")
    if in_process and (scheduler or (has_limits and can_fork())):
        raise InputError("limits and --scheduler need workers: leave out --jobs 0 and --debug")
    in_process |= not (scheduler or can_fork())
    name = suite.name if isinstance(suite, Suite) else str(suite or "")
    if not isinstance(suite, Suite):
        suite = Suite() if suite is None else Suite.find(suite)
    plan = Plan.of(suite, **settings)
    if in_process:
        _switch_limits_off(plan)
    store = None if out is None else Store(Path(out))
    return Sweep(plan, name, store, in_process, retry_failed, progress)


def _switch_limits_off(plan: Plan) -> None:
    if not can_fork():
        log.warning("this system has no fork, so the trials run in this process: limits are off")
    elif any(planned.limits != Limits() for planned in plan.scenario_runs):
        log.warning("the trials run in this process, so the suite's limits are off")
    for planned in plan.scenario_runs:
        planned.limits = Limits()


def _warn(plan: Plan) -> None:
    """Say where the run will do less than the user may expect."""
    for pipeline in plan.pipelines:
        pipeline.warn()
    for skipped in plan.skipped:
        log.warning("skipping %s: %s", *skipped)
    tuned = [each for planned in plan.scenario_runs if planned.tuned for each in planned.pipelines]
    for text in dict.fromkeys(p.text for p in tuned if not any(map(open_space, p.stages))):
        log.warning("%s has no option left for tuning to change, so it runs as it is", text)
