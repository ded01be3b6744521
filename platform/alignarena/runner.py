"""Runs every pipeline of a suite on every instance, and records each trial."""

import logging
from datetime import UTC, datetime
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

from alignarena.alignment import Alignment
from alignarena.component import Component
from alignarena.errors import Refusal
from alignarena.execution import Progress, execute, silent
from alignarena.leaderboard import Results
from alignarena.machine import check_device, describe_machine
from alignarena.metrics import DEPTH, evaluate
from alignarena.pipeline import Pipeline
from alignarena.records import Record, Setting
from alignarena.registry import installed
from alignarena.scenario import Instance, Scenario
from alignarena.store import Store
from alignarena.suite import Suite

log = logging.getLogger(__name__)


def run(
    suite: Suite | str | PathLike[str] | None = None,
    *,
    out: str | PathLike[str] | None = None,
    device: str = "cpu",
    progress: Progress = silent,
    **settings: Any,
) -> Results:
    """Run a benchmark, and store each trial in the folder `out` if there is one.

    `suite` is an installed suite's name or a TOML file. `settings` are the keys of a suite file
    (`datasets`, `noise`, `pipelines`, `trials`, ...), and replace the suite's own.
    """
    if not isinstance(suite, Suite):
        suite = Suite() if suite is None else Suite.find(suite)
    suite = suite.changed(**settings)
    scenarios, pipelines = suite.scenarios(), suite.contestants()
    check_device(device)
    for scenario in scenarios:  # missing data or an impossible setting stops the run at its start
        progress(f"loading {scenario.dataset}", 0)
        scenario.instance(0, suite.seed)
    store = None if out is None else Store(Path(out))
    if store:
        store.create()

    records: list[Record] = []
    total = len(scenarios) * suite.trials * len(pipelines)
    for scenario, trial in product(scenarios, range(suite.trials)):
        instance = scenario.instance(trial, suite.seed)
        for pipeline in pipelines:
            doing = f"{scenario.dataset} {scenario.noise} {pipeline.text}"
            progress(f"{len(records) + 1}/{total} {doing}", len(records) / total)
            record, alignment = _run_trial(scenario, trial, suite.seed, instance, pipeline, device)
            records.append(store.save(record, alignment) if store else record)
    return Results(records, store.folder if store else None)


def _run_trial(
    scenario: Scenario, trial: int, seed: int, instance: Instance, pipeline: Pipeline, device: str
) -> tuple[Record, Alignment | None]:
    facts: dict[str, Any] = {
        "created": datetime.now(UTC),
        "track": scenario.track,
        "dataset": str(scenario.dataset),
        "noise": scenario.noise,
        "seed_share": scenario.seed_share,
        "seed": seed,
        "trial": trial,
        "instance": instance.sha256,
        "data": [_setting(part) for part in (scenario.dataset, *scenario.noises)],
        "pipeline": pipeline.text,
        "stages": [_setting(stage) for stage in pipeline.stages],
        "environment": describe_machine(device),
    }
    try:
        outcome = execute(pipeline, instance.problem, scenario.stream(trial, seed), device)
    except Refusal as refusal:
        return Record(**facts, status="refused", reason=str(refusal)), None
    except (Exception, SystemExit) as error:
        log.exception("%s crashed on %s", pipeline.text, scenario.dataset)
        return Record(**facts, status="crashed", reason=f"{type(error).__name__}: {error}"), None
    alignment = outcome.alignment.top(DEPTH)
    record = Record(
        **facts,
        status="ok",
        metrics=evaluate(instance.problem, alignment, instance.truth),
        stage_seconds=outcome.stage_seconds,
        peak_memory_mb=outcome.peak_memory_mb,
    )
    return record, alignment


def _setting(component: Component) -> Setting:
    entry = installed().find(component.name, component.kind)
    return Setting(
        kind=entry.kind,
        name=entry.name,
        options=component.model_dump(mode="json"),
        package=entry.package,
        version=entry.version,
    )
