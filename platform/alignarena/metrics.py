"""The metrics. They register through an entry point, like any plugin's."""

from __future__ import annotations

import logging
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import scipy

from alignarena.alignment import NONE, Alignment
from alignarena.component import Component
from alignarena.graph import Floats, Ints, Problem, as_links
from alignarena.hookspecs import hookimpl
from alignarena.registry import installed

log = logging.getLogger(__name__)

DEPTH = 10
"""Every pipeline is scored on this many candidates, so that keeping more gains nothing."""


@dataclass(frozen=True)
class Evaluation:
    """What a metric is computed from. `truth` has no seed links, and is empty when unknown."""

    problem: Problem
    alignment: Alignment
    truth: Ints

    def expected(self, gain: Callable[[Ints], Floats]) -> Floats:
        """For each true link, the mean of `gain(rank)` over the ranks that its tie spans.

        The chosen target ranks first, with whatever ties with it, and the others follow by score.
        A link that is no candidate, or whose source is unmatched, gains 0.
        """
        sources, targets = self.truth.T
        candidates, scores = self.alignment.candidates[sources], self.alignment.scores[sources]
        keys = np.where(scores == self.alignment.confidence[sources, None], np.inf, scores)
        keys[candidates == NONE] = -np.inf
        is_true = (candidates == targets[:, None]) & self.alignment.matched[sources, None]
        true_key = np.where(is_true, keys, -np.inf).max(axis=1, keepdims=True)
        above, tied = (keys > true_key).sum(axis=1), (keys == true_key).sum(axis=1)
        running = np.append(0, np.cumsum(gain(np.arange(1, keys.shape[1] + 1))))
        mean_gain = (running[above + tied] - running[above]) / np.maximum(tied, 1)
        return np.where(is_true.any(axis=1), mean_gain, 0)

    def hits(self, k: int) -> Floats:
        return self.expected(lambda rank: (rank <= k).astype(float))

    @cached_property
    def mapping(self) -> scipy.sparse.csr_array[np.float32, tuple[int, int]]:
        """The chosen links as a 0/1 source-by-target matrix."""
        chosen, matched = self.alignment.chosen, self.alignment.matched
        parts = np.ones(matched.sum(), np.float32), chosen[matched], np.append(0, matched.cumsum())
        return scipy.sparse.csr_array(parts, shape=(len(chosen), self.problem.target.n))

    @cached_property
    def consistency(self) -> Floats:
        """Each source node's matched neighbourhood consistency."""
        images = self.problem.source.adjacency @ self.mapping
        neighbours = self.mapping @ self.problem.target.adjacency
        common = images.multiply(neighbours).count_nonzero(axis=1)
        either = (images + neighbours).count_nonzero(axis=1)
        both_isolated = (either == 0) & (self.problem.source.degrees == 0)
        return np.where(both_isolated, 1, common / np.maximum(either, 1)) * self.alignment.matched

    @cached_property
    def edge_counts(self) -> tuple[int, int, int]:
        """Conserved source edges, target edges that they land on, target edges among the images."""
        source, target = self.problem.source, self.problem.target
        landings = (self.mapping.T @ source.adjacency @ self.mapping).multiply(target.adjacency)
        is_image = self.mapping.sum(axis=0) > 0
        induced = is_image[target.edges].all(axis=1).sum()
        return int(landings.sum(dtype=np.float64)) // 2, landings.nnz // 2, int(induced)


class Metric(Component):
    """A figure for which higher is better. A failed trial scores 0."""

    kind = "metric"
    needs_truth: ClassVar[bool] = True

    @abstractmethod
    def measure(self, evaluation: Evaluation) -> float: ...


class HitsAt1(Metric):
    """Share of the true links that were chosen. A tie of t candidates earns 1/t."""

    name = "hits_at_1"

    def measure(self, evaluation: Evaluation) -> float:
        return evaluation.hits(1).mean()


class HitsAt10(Metric):
    """Share of the true links that are among their node's first 10 candidates."""

    name = "hits_at_10"

    def measure(self, evaluation: Evaluation) -> float:
        return evaluation.hits(10).mean()


class MeanReciprocalRank(Metric):
    """Mean of 1/rank of the true links, with 0 beyond rank 10."""

    name = "mrr"

    def measure(self, evaluation: Evaluation) -> float:
        return evaluation.expected(lambda rank: 1 / rank).mean()


class Precision(Metric):
    """Share of the chosen links that are true, among those with an end that the truth names."""

    name = "precision"

    def measure(self, evaluation: Evaluation) -> float:
        alignment, (sources, targets) = evaluation.alignment, evaluation.truth.T
        judged = np.isin(alignment.chosen, targets)
        judged[sources] = alignment.matched[sources]
        return _share(evaluation.hits(1).sum(), judged.sum())


class Coverage(Metric):
    """Share of the source nodes, seeds aside, that were given a target."""

    name = "coverage"
    needs_truth = False

    def measure(self, evaluation: Evaluation) -> float:
        matched = np.delete(evaluation.alignment.matched, evaluation.problem.seeds[:, 0])
        return _share(matched.sum(), len(matched))


class NeighbourhoodConsistency(Metric):
    """Mean Jaccard similarity of the images of a node's neighbours and its image's neighbours."""

    name = "mnc"
    needs_truth = False
    citation = "Chen, Heimann, Vahedian and Koutra, CIKM 2020"

    def measure(self, evaluation: Evaluation) -> float:
        return evaluation.consistency.mean()


class EdgeCorrectness(Metric):
    """Share of the source edges that land on a target edge."""

    name = "edge_correctness"
    needs_truth = False

    def measure(self, evaluation: Evaluation) -> float:
        conserved, _, _ = evaluation.edge_counts
        return _share(conserved, evaluation.problem.source.m)


class InducedConservedStructure(Metric):
    """Share of the target edges among matched nodes that a source edge lands on."""

    name = "ics"
    needs_truth = False

    def measure(self, evaluation: Evaluation) -> float:
        _, covered, induced = evaluation.edge_counts
        return _share(covered, induced)


class SymmetricSubstructureScore(Metric):
    """Target edges landed on, over the source edges and the other edges among matched targets."""

    name = "s3"
    needs_truth = False

    def measure(self, evaluation: Evaluation) -> float:
        _, covered, induced = evaluation.edge_counts
        return _share(covered, evaluation.problem.source.m + induced - covered)


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


@hookimpl
def alignarena_metrics() -> list[type[Metric]]:
    return [
        HitsAt1,
        HitsAt10,
        MeanReciprocalRank,
        Precision,
        Coverage,
        NeighbourhoodConsistency,
        EdgeCorrectness,
        InducedConservedStructure,
        SymmetricSubstructureScore,
    ]


def evaluate(
    problem: Problem, alignment: Alignment, truth: Ints | None = None
) -> dict[str, float | None]:
    """Every installed metric. Those that need the truth are None without it."""
    links = as_links([] if truth is None else truth)
    links = links[~np.isin(links[:, 0], problem.seeds[:, 0])]
    return measure_all(Evaluation(problem, alignment.top(DEPTH), links))


def measure_all(evaluation: Evaluation) -> dict[str, float | None]:
    values: dict[str, float | None] = {}
    for entry in installed().entries("metric"):
        metric = installed().find(entry.name, "metric").value()
        known = len(evaluation.truth) > 0 or not metric.needs_truth
        values[entry.name] = _measure(metric, evaluation) if known else None
    return values


def _measure(metric: Metric, evaluation: Evaluation) -> float | None:
    """A faulty metric is not the pipeline's failure, and must not cost the run its results."""
    try:
        return float(np.asarray_chkfinite(metric.measure(evaluation)))
    except Exception as error:
        log.warning("the metric %s failed: %r", metric.name, error)
        return None
