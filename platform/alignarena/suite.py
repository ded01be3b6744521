"""A benchmark's plan: which pipelines meet which scenarios, and how often."""

from __future__ import annotations

import tomllib
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from alignarena.component import parse_term
from alignarena.errors import InputError, invalid, unknown
from alignarena.files.access import read_text
from alignarena.pipeline import Pipeline
from alignarena.registry import installed
from alignarena.scenario import NO_NOISE, Scenario
from alignarena.stages import GraphMatcher

_METHOD_KEYS = ("pipelines", "embedders", "aligners", "matchers", "refiners")
_NO_STAGE = "none"


class Suite(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    kind: ClassVar[str] = "suite"
    name: str = ""
    description: str = ""
    datasets: list[str] = []
    noise: list[str] = Field([NO_NOISE], min_length=1)
    seed_share: float = Field(0.0, ge=0, lt=1)
    attributes: bool = False
    trials: int = Field(1, ge=1)
    seed: int = 0
    pipelines: list[str] = []
    embedders: list[str] = []
    aligners: list[str] = []
    matchers: list[str] = []
    refiners: list[str] = []

    @classmethod
    def read(cls, path: str | PathLike[str]) -> Suite:
        try:
            return cls._checked({"name": Path(path).stem} | tomllib.loads(read_text(path)), path)
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{path}: {error}") from None

    @classmethod
    def find(cls, name: str | PathLike[str]) -> Suite:
        """A path that ends in .toml, or else the name of an installed suite."""
        if Path(name).suffix.lower() == ".toml":
            return cls.read(name)
        return installed().find(str(name), "suite").value

    @classmethod
    def _checked(cls, fields: dict[str, Any], origin: object) -> Suite:
        for key in fields:
            if key not in cls.model_fields:
                raise InputError(f"{origin}: {unknown('key', key, cls.model_fields)}")
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise invalid(origin, error) from None

    def changed(self, **settings: Any) -> Suite:
        """With the settings that are not None. Any choice of methods replaces all of its own."""
        given = {key: value for key, value in settings.items() if value is not None}
        replaced = set(_METHOD_KEYS) if given.keys() & _METHOD_KEYS else set()
        return self._checked(self.model_dump(exclude=replaced) | given, "run")

    def scenarios(self) -> list[Scenario]:
        if not self.datasets:
            raise InputError("nothing to run on: give a suite, such as quick, or a --dataset")
        parsed = (
            Scenario.parse(dataset, noise, self.seed_share, self.attributes)
            for dataset, noise in product(self.datasets, self.noise)
        )
        return list({(str(each.dataset), each.noise): each for each in parsed}.values())

    def contestants(self) -> list[Pipeline]:
        """The pipelines, then every combination of the lists of stages."""
        parsed = map(Pipeline.parse, [*self.pipelines, *self._combinations()])
        if distinct := list({pipeline.text: pipeline for pipeline in parsed}.values()):
            return distinct
        raise InputError("nothing to run: give a --pipeline, such as cone-align, or its stages")

    def _combinations(self) -> list[str]:
        lists = (self.embedders, self.aligners, self.matchers, self.refiners)
        if not any(lists):
            return []
        if not self.matchers:
            raise InputError("a product of stages needs a --matcher, such as nearest")
        texts = []
        for stages in product(*(choices or [_NO_STAGE] for choices in lists)):
            matcher = installed().find(parse_term(stages[2])[0], "matcher").value
            used = stages[2:] if issubclass(matcher, GraphMatcher) else stages
            texts.append("+".join(stage for stage in used if stage != _NO_STAGE))
        return texts
