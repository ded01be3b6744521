"""Pipelines as text: stage names joined by `+`, with options in brackets."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from alignarena.component import parse_term, split_terms
from alignarena.errors import InputError
from alignarena.registry import installed
from alignarena.stages import Embedder, GraphMatcher, Matcher, Preset, Refiner, SpaceAligner, Stage

DEFAULT_PIPELINE = "cone-align-fullbatch+refina+assign"
_KINDS = ("embedder", "aligner", "matcher", "refiner", "preset")
_MAY_FOLLOW = {
    "embedder": (SpaceAligner, Matcher),
    "aligner": (Matcher,),
    "matcher": (Refiner,),
    "refiner": (Refiner,),
}


@dataclass(frozen=True)
class Pipeline:
    """Stages in a possible order. `text` is the standard spelling, with presets left by name."""

    text: str
    stages: tuple[Stage, ...]

    def __post_init__(self) -> None:
        if fault := self._order_fault():
            raise InputError(
                f"{self.text}: {fault}. The order is embedder, aligner (optional), matcher, "
                "then any refiners"
            )

    @classmethod
    def parse(cls, text: str) -> Pipeline:
        terms = list(_terms(text, within=()))
        stages = tuple(stage for _, group in terms for stage in group)
        return cls("+".join(spelling for spelling, _ in terms), stages)

    @property
    def compares_separate_spaces(self) -> bool:
        first = self.stages[0]
        separate = isinstance(first, Embedder) and not first.shared_space
        return separate and not isinstance(self.stages[1], SpaceAligner)

    def _order_fault(self) -> str | None:
        first, last = self.stages[0], self.stages[-1]
        if not isinstance(first, Embedder | GraphMatcher):
            return f"the {first.kind} {first.name} cannot come first; try 'cone-align' as a start"
        for before, after in pairwise(self.stages):
            if isinstance(after, GraphMatcher):
                return f"{after.name} works on the graphs alone, so it must come first"
            if not isinstance(after, _MAY_FOLLOW[before.kind]):
                return (
                    f"the {after.kind} {after.name} cannot follow the {before.kind} {before.name}"
                )
        if isinstance(last, Embedder | SpaceAligner):
            return f"it has no matcher; try '{self.text}+nearest'"
        return None


def _terms(text: str, within: tuple[str, ...]) -> Iterator[tuple[str, list[Stage]]]:
    """Each term's standard spelling and its stages. `within` names the presets being expanded."""
    for name, options in map(parse_term, split_terms(text)):
        offer = installed().find(name, *_KINDS, what="stage or preset").value
        if not isinstance(offer, Preset):
            stage = offer.with_options(options)
            yield str(stage), [stage]
        elif options:
            raise InputError(f"{name} is a preset; set options on its stages: {offer.pipeline}")
        elif name in within:
            raise InputError(f"the preset {name} contains itself")
        else:
            yield name, [s for _, group in _terms(offer.pipeline, (*within, name)) for s in group]
