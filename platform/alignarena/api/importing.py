"""Scores mappings that were made elsewhere, from the folders that `instances` wrote."""

import logging
import os
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from alignarena.api.results import Results
from alignarena.benchmark.refreshing import refresh
from alignarena.benchmark.runner import trial_of
from alignarena.benchmark.scoring import Scorer
from alignarena.benchmark.suite import Suite
from alignarena.core.alignment import DEPTH, Alignment
from alignarena.core.errors import InputError
from alignarena.core.problem import Problem
from alignarena.core.progress import Progress, silent
from alignarena.core.randomness import digest
from alignarena.engine.failures import Failure
from alignarena.engine.job import Outcome
from alignarena.engine.machine import describe_machine
from alignarena.io.access import FilePath
from alignarena.io.pairs.mappings import read_mapping
from alignarena.results import answers
from alignarena.results.paths import without_paths
from alignarena.results.reading import Reader
from alignarena.results.records import Limits, Record, Setting
from alignarena.results.store import Store
from alignarena.submissions.instance_folders import (
    MAPPING,
    InstanceFolder,
    instance_folders,
    plan_of,
)

log = logging.getLogger(__name__)

_LONGEST_NAME, _LONGEST_REASON = 100, 300


def import_mappings(
    folder: FilePath,
    suite: Suite | FilePath,
    name: str,
    out: FilePath,
    description: str = "",
    progress: Progress = silent,
    **settings: Any,
) -> Results:
    """Score the `mapping.tsv` in each folder of an instance, and add them to `out` as a row.

    `suite` and `settings` are those that `instances` was given. A mapping that is missing or
    cannot be read is a failed trial. Other mappings under the same `name` outdate the earlier ones.
    """
    root, store, plan = Path(folder), Store(out), plan_of(suite, settings)
    _check_name(name, store)
    if not root.is_dir():
        raise InputError(f"{root} is not a folder")
    scored, expected = [], set[Path]()
    for each in instance_folders(plan, progress, "scoring"):
        scored.append(_scored(each, root, name))
        expected.update(each.problems)
    if not any((root / path).is_dir() for path in expected):
        raise InputError(
            f"{root} holds none of this suite's instances, such as {min(expected)}: "
            "give the suite, seed and data that `instances` was given"
        )
    if strays := {file.parent.relative_to(root) for file in root.rglob(MAPPING)} - expected:
        log.warning("%d mappings are for no instance of this suite: %s", len(strays), min(strays))

    version = digest([answer and answers.name_of(answers.pack(answer)) for _, answer in scored])[:8]
    method = Setting(
        kind="matcher", name=name, options={}, package="", version=version, description=description
    )
    store.create()
    records = []
    for record, answer in scored:
        record = without_paths(replace(record, stages=[method], plan=plan.name))
        if answer is None:
            store.save_failure(record)
        records.append(store.save(record, answer) if answer else record)
    return Results(refresh(store, records, progress, plan), store.folder, plan.declared(records))


def _check_name(name: str, store: Store) -> None:
    if not (name.isprintable() and name == name.strip() and 0 < len(name) <= _LONGEST_NAME):
        raise InputError(f"a row's name must be one line of 1 to {_LONGEST_NAME} characters")
    if any(r.pipeline == name and not r.imported for r, _ in store.copies(Reader())):
        raise InputError(f"{store.folder} holds a pipeline {name} that ran: choose another name")


def _scored(folder: InstanceFolder, root: Path, name: str) -> tuple[Record, Alignment | None]:
    trial = trial_of(folder.planned, folder.trial, folder.instance)
    trial = replace(trial, pipeline=name, imported=True, tuned=0, limits=Limits())
    machine, answer = describe_machine("cpu", 1, 1), None
    try:
        parts = [_read(root, path, problem) for path, problem in folder.problems.items()]
    except InputError as error:
        reason = str(error).replace(f"{root}{os.sep}", "")[:_LONGEST_REASON]
        outcome = Outcome(name, machine, Failure("crashed", reason))
    else:
        answer = Alignment.stacked(parts, [each.target.n for each in folder.instance.problems])
        outcome = Outcome(name, machine, alignments=[answer])
    return Scorer(folder.instance, trial.track).record(trial, outcome), answer


def _read(root: Path, folder: Path, problem: Problem) -> Alignment:
    file = root / folder / MAPPING
    # A link could point at the organiser's truth, or bring a line of the suite into a reason.
    if not file.is_file() or file.resolve() != root.resolve() / folder / MAPPING:
        raise InputError(f"{MAPPING} is {'a link' if file.is_file() else 'missing'}")
    return read_mapping(file, problem).pinned(problem.seeds).top(DEPTH)
