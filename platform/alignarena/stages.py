"""The four kinds of stage that a plugin can offer, and presets that combine them."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from alignarena.alignment import Alignment
from alignarena.component import Component
from alignarena.embeddings import Embeddings
from alignarena.graph import Problem


@dataclass(frozen=True)
class Context:
    """What the host lends a stage for one call."""

    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))
    device: str = "cpu"
    report: Callable[[float], None] = lambda share_done: None

    def steps(self, count: int) -> Iterator[int]:
        """`range(count)` that reports progress."""
        for step in range(count):
            yield step
            self.report((step + 1) / count)


class Stage(Component):
    needs: ClassVar[tuple[str, ...]] = ()
    """What the stage cannot run without, beyond the two graphs: "seeds" or "attributes"."""
    uses: ClassVar[tuple[str, ...]] = ()
    """What it takes into account when the problem has it."""

    def memory(self, sources: int, targets: int) -> int:
        """Peak bytes at these node counts. Leave it at 0 if memory grows only with the input."""
        return 0


class Embedder(Stage):
    kind = "embedder"
    shared_space: ClassVar[bool] = False
    """Whether rows of the two embeddings can be compared with no space aligner."""

    @abstractmethod
    def embed(self, problem: Problem, context: Context) -> Embeddings: ...


class SpaceAligner(Stage):
    kind = "aligner"

    @abstractmethod
    def align(self, problem: Problem, embeddings: Embeddings, context: Context) -> Embeddings: ...


class Matcher(Stage):
    kind = "matcher"

    @abstractmethod
    def match(self, problem: Problem, embeddings: Embeddings, context: Context) -> Alignment: ...


class GraphMatcher(Stage):
    """A matcher that works on the graphs alone, and so starts a pipeline by itself."""

    kind = "matcher"

    @abstractmethod
    def match(self, problem: Problem, context: Context) -> Alignment: ...


class Refiner(Stage):
    kind = "refiner"

    @abstractmethod
    def refine(self, problem: Problem, alignment: Alignment, context: Context) -> Alignment: ...


@dataclass(frozen=True)
class Preset:
    """A named pipeline."""

    kind: ClassVar[str] = "preset"
    name: str
    pipeline: str
    description: str
    citation: str = ""
