"""Runs one pipeline on one problem, and measures it."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from alignarena.admission import admit
from alignarena.alignment import Alignment
from alignarena.embeddings import Embeddings
from alignarena.graph import Graph, Problem, as_links
from alignarena.machine import peak_memory
from alignarena.pipeline import Pipeline
from alignarena.randomness import instance_stream, stage_stream
from alignarena.stages import Context, Embedder, GraphMatcher, Matcher, Refiner, SpaceAligner, Stage

log = logging.getLogger(__name__)

Progress = Callable[[str, float], None]
"""Takes what is being done, and the share of the whole that is finished."""

_rehearsed: set[object] = set()


def silent(doing: str, share_done: float) -> None:
    """The progress reporter that shows nothing."""


@dataclass(frozen=True)
class Outcome:
    alignment: Alignment
    stage_seconds: list[float]
    peak_memory_mb: float


def execute(
    pipeline: Pipeline,
    problem: Problem,
    stream: Sequence[object],
    device: str = "cpu",
    progress: Progress = silent,
) -> Outcome:
    """`stream` holds the names that each stage's random generator derives from."""
    admit(pipeline, problem, device)
    _rehearse(pipeline, problem, device, progress)
    with peak_memory() as peak:
        alignment, seconds = _run_stages(pipeline, problem, stream, device, progress)
    return Outcome(alignment, seconds, peak.megabytes)


def _rehearse(pipeline: Pipeline, problem: Problem, device: str, progress: Progress) -> None:
    """Run once on a toy problem, so that imports and compilation stay out of the timed run."""
    key = repr(pipeline.stages), device, problem.has("seeds"), tuple(problem.source.attributes)
    if key in _rehearsed:
        return
    _rehearsed.add(key)
    progress("loading", 0)
    if pipeline.compares_separate_spaces:
        log.warning(
            "%s compares embeddings from separate spaces; add an aligner such as "
            "wasserstein-procrustes after the embedder",
            pipeline.text,
        )
    graph = Graph.from_edges(instance_stream("rehearsal").randint(32, size=(96, 2)), 32)
    columns = problem.source.attributes.items()
    graph = graph.with_attributes({name: np.resize(column, 32) for name, column in columns})
    toy = Problem(graph, graph, as_links([(0, 0), (1, 1), (2, 2)] if problem.has("seeds") else []))
    with suppress(Exception):  # a stage is judged on the real problem alone
        _run_stages(pipeline, toy, ["rehearsal"], device, silent)


def _run_stages(
    pipeline: Pipeline, problem: Problem, stream: Sequence[object], device: str, progress: Progress
) -> tuple[Alignment, list[float]]:
    def report(position: int, share_done: float) -> None:
        progress(pipeline.stages[position].name, (position + share_done) / len(pipeline.stages))

    result: Any = None
    seconds = []
    for position, stage in enumerate(pipeline.stages):
        rng = stage_stream(*stream, position, stage.name)
        report(position, 0)
        start = time.perf_counter()
        result = _apply(stage, problem, result, Context(rng, device, partial(report, position)))
        seconds.append(time.perf_counter() - start)
        result = _accept(stage, problem, result)
    return result, seconds


def _apply(stage: Stage, problem: Problem, given: Any, context: Context) -> object:
    match stage:
        case Embedder():
            return stage.embed(problem, context)
        case SpaceAligner():
            return stage.align(problem, given, context)
        case Matcher():
            return stage.match(problem, given, context)
        case GraphMatcher():
            return stage.match(problem, context)
        case Refiner():
            return stage.refine(problem, given, context)
    raise TypeError(f"{stage.name} is not one of the kinds of stage")


def _accept(stage: Stage, problem: Problem, result: object) -> Embeddings | Alignment:
    expected = Embeddings if isinstance(stage, Embedder | SpaceAligner) else Alignment
    if not isinstance(result, expected):
        raise TypeError(f"{stage.name} returned {type(result).__name__}, not {expected.__name__}")
    result.check_fits(problem)
    if isinstance(result, Alignment):
        return result.pinned(problem.seeds)
    return result
