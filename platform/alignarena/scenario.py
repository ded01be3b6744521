"""From a dataset, its noise and a trial number to the instance that every pipeline meets."""

from __future__ import annotations

import hashlib
import json
from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import Field

from alignarena.component import Component, parse_term, split_terms
from alignarena.errors import InputError
from alignarena.graph import Graph, Ints, Problem, as_links, relabel_links
from alignarena.randomness import instance_stream
from alignarena.registry import installed

NO_NOISE = "none"


@dataclass(frozen=True, eq=False)
class Pair:
    """Two graphs and their true links, as (source, target) rows. Stages never see one."""

    source: Graph
    target: Graph
    truth: Ints

    def __post_init__(self) -> None:
        object.__setattr__(self, "truth", as_links(self.truth))
        for nodes, graph in zip(self.truth.T, (self.source, self.target), strict=True):
            if len(np.unique(nodes)) < len(nodes) or ((nodes < 0) | (nodes >= graph.n)).any():
                raise ValueError("the truth must link nodes of the two graphs, each at most once")

    @classmethod
    def identity(cls, source: Graph, target: Graph | None = None) -> Pair:
        """Node i is node i. With one graph, the pair is that graph and its copy."""
        nodes = np.arange(source.n)
        return cls(source, target or source, np.column_stack([nodes, nodes]))


class Dataset(Component):
    kind = "dataset"
    terms: ClassVar[str] = ""
    """The licence or terms of use of the data."""

    @abstractmethod
    def load(self, rng: np.random.RandomState) -> Pair: ...


class Noise(Component):
    kind = "noise"
    level: float = Field(ge=0, le=1, description="How much noise, as a share")

    @abstractmethod
    def apply(self, pair: Pair, rng: np.random.RandomState) -> Pair: ...

    def __str__(self) -> str:
        return f"{self.name}:{self.level}"


@dataclass(frozen=True, eq=False)
class Instance:
    """A problem, and the links that it is scored on. The seeds are not among those."""

    problem: Problem
    truth: Ints

    @property
    def sha256(self) -> str:
        source, target = self.problem.source, self.problem.target
        checksum = hashlib.sha256(f"{source.n} {target.n}".encode())
        for pairs in (source.edges, target.edges, self.problem.seeds, self.truth):
            checksum.update(f" {len(pairs)} ".encode() + pairs.astype("<i8").tobytes())
        for name, column in (*source.attributes.items(), *target.attributes.items()):
            checksum.update(json.dumps([name, column.tolist()]).encode())
        return checksum.hexdigest()


@dataclass(frozen=True)
class Scenario:
    """A dataset under some noise, and what the pipelines get to see beyond the graphs."""

    dataset: Dataset
    noises: tuple[Noise, ...] = ()
    seed_share: float = 0.0
    attributes: bool = False

    @classmethod
    def parse(
        cls, dataset: str, noise: str = NO_NOISE, seed_share: float = 0.0, attributes: bool = False
    ) -> Scenario:
        name, options = parse_term(dataset)
        noises = () if noise == NO_NOISE else tuple(map(_parse_noise, split_terms(noise)))
        return cls(
            installed().find(name, "dataset").value.with_options(options),
            noises,
            seed_share,
            attributes,
        )

    @property
    def noise(self) -> str:
        return "+".join(map(str, self.noises)) or NO_NOISE

    @property
    def track(self) -> str:
        if self.attributes:
            return "both" if self.seed_share else "attributes"
        return "seeds" if self.seed_share else "structure"

    def _seed_count(self, links: int) -> int:
        return max(1, round(self.seed_share * links)) if self.seed_share else 0

    def stream(self, trial: int, seed: int) -> tuple[object, ...]:
        """The names that this trial's random draws derive from."""
        return seed, str(self.dataset), self.noise, trial

    def instance(self, trial: int = 0, seed: int = 0) -> Instance:
        # The noise has no say in a generated graph, so the points of a noise curve are paired.
        pair = self.dataset.load(instance_stream(seed, str(self.dataset), trial))
        if not self.attributes:
            pair = Pair(
                pair.source.with_attributes({}), pair.target.with_attributes({}), pair.truth
            )
        elif not pair.source.attributes:
            raise InputError(f"{self.dataset} has no attributes")
        stream = self.stream(trial, seed)
        for position, noise in enumerate(self.noises):
            pair = noise.apply(pair, instance_stream(*stream, "noise", position))
        links = instance_stream(*stream, "seeds").permutation(pair.truth)
        seeds, truth = np.split(links, [self._seed_count(len(links))])
        if len(truth) == 0:
            raise InputError(f"{self.dataset} with noise {self.noise} has no link left to score")
        problem = Problem(pair.source, pair.target, seeds)
        problem, sources, targets = problem.shuffled(instance_stream(*stream, "labels"))
        return Instance(problem, relabel_links(truth, sources, targets))


def _parse_noise(text: str) -> Noise:
    name, colon, level = map(str.strip, text.partition(":"))
    model = installed().find(name, "noise").value
    if not colon:
        raise InputError(f"the noise {name} needs a level, as in {name}:0.1")
    return model.with_options({"level": level})
