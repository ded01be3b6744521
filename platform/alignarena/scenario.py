"""From a dataset, its noise and a trial number to the instance that every pipeline meets."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import ClassVar

import numpy as np
from pydantic import Field

from alignarena.component import Component, parse_term, split_terms
from alignarena.errors import InputError
from alignarena.graph import Graph, Ints, Problem, as_links
from alignarena.instance import Instance, Split
from alignarena.randomness import instance_stream
from alignarena.records import Trial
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
    def load(self, rng: np.random.RandomState) -> Pair | Sequence[Pair]:
        """One pair, or a collection of pairs that are scored together."""

    def training(self, rng: np.random.RandomState) -> Sequence[Pair]:
        """The training split, which must share no link with what `load` gives."""
        return ()

    @property
    def has_split(self) -> bool:
        return type(self).training is not Dataset.training


class Noise(Component):
    kind = "noise"
    level: float = Field(ge=0, le=1, description="How much noise, as a share")

    @abstractmethod
    def apply(self, pair: Pair, rng: np.random.RandomState) -> Pair: ...

    def __str__(self) -> str:
        return f"{self.name}:{self.level}"


@dataclass(frozen=True)
class Scenario:
    """A dataset under some noise, and what the pipelines get to see beyond the graphs."""

    dataset: Dataset
    noises: tuple[Noise, ...] = ()
    seed_share: float = 0.0
    attributes: bool = False
    trained: bool = False
    """Whether they see the training split, and with it any attributes."""

    @classmethod
    def parse(
        cls,
        dataset: str,
        noise: str = NO_NOISE,
        seed_share: float = 0.0,
        attributes: bool = False,
        trained: bool = True,
    ) -> Scenario:
        """`trained` has effect only on a dataset that has a training split."""
        name, options = parse_term(dataset)
        noises = () if noise == NO_NOISE else tuple(map(_parse_noise, split_terms(noise)))
        data = installed().find(name, "dataset").value.with_options(options)
        return cls(data, noises, seed_share, attributes, trained and data.has_split)

    @classmethod
    def of(cls, record: Trial) -> Scenario:
        """The scenario that a stored trial ran in."""
        shown = record.track in ("attributes", "both"), record.track == "trained"
        return cls.parse(record.dataset, record.noise, record.seed_share, *shown)

    @property
    def noise(self) -> str:
        return "+".join(map(str, self.noises)) or NO_NOISE

    @property
    def track(self) -> str:
        if self.trained:
            return "trained"
        if self.attributes:
            return "both" if self.seed_share else "attributes"
        return "seeds" if self.seed_share else "structure"

    @property
    def key(self) -> tuple[str, str, str, float]:
        return self.track, str(self.dataset), self.noise, self.seed_share

    @cached_property
    def edition(self) -> str:
        """The same for every seed and trial, and another when the data or its code has changed."""
        return self.instance().sha256[:8]

    def stream(self, trial: int | str, seed: int) -> tuple[object, ...]:
        """The names that this trial's random draws derive from."""
        return seed, str(self.dataset), self.noise, trial

    def instance(self, trial: int = 0, seed: int = 0) -> Instance:
        # The noise has no say in a generated graph, so the points of a noise curve are paired.
        loaded = self.dataset.load(instance_stream(seed, str(self.dataset), trial))
        stream = self.stream(trial, seed)
        if isinstance(loaded, Pair):
            instance = self._disguised(loaded, stream)
        else:
            instance = Instance.union(self._all_disguised(loaded, stream))
        return replace(instance, training=_split(self, seed)) if self.trained else instance

    def _all_disguised(self, pairs: Sequence[Pair], stream: Sequence[object]) -> list[Instance]:
        return [self._disguised(pair, (*stream, number)) for number, pair in enumerate(pairs)]

    def _disguised(self, pair: Pair, stream: Sequence[object]) -> Instance:
        """With the track's attributes, the noise, the seeds and random labels."""
        if not (self.attributes or self.trained):
            graphs = pair.source, pair.target
            source, target = (g.with_attributes({}).with_edge_attributes({}) for g in graphs)
            pair = Pair(source, target, pair.truth)
        elif not (self.trained or pair.source.attributes or pair.source.edge_attributes):
            raise InputError(f"{self.dataset} has no attributes")
        for position, noise in enumerate(self.noises):
            pair = noise.apply(pair, instance_stream(*stream, "noise", position))
        links = instance_stream(*stream, "seeds").permutation(pair.truth)
        count = max(1, round(self.seed_share * len(links))) if self.seed_share else 0
        seeds, truth = np.split(links, [count])
        if len(truth) == 0:
            raise InputError(f"{self.dataset} with noise {self.noise} has no link left to score")
        instance = Instance(Problem(pair.source, pair.target, seeds), truth)
        return instance.shuffled(instance_stream(*stream, "labels"))


@lru_cache(maxsize=8)
def _split(scenario: Scenario, seed: int) -> Split:
    """It is the same in every trial, so that a model is trained once."""
    pairs = scenario.dataset.training(instance_stream(seed, str(scenario.dataset), "training"))
    return Split.of(scenario._all_disguised(pairs, scenario.stream("training", seed)))


def _parse_noise(text: str) -> Noise:
    name, colon, level = map(str.strip, text.partition(":"))
    model = installed().find(name, "noise").value
    if not colon:
        raise InputError(f"the noise {name} needs a level, as in {name}:0.1")
    return model.with_options({"level": level})
