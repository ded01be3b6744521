"""What a benchmark is asked to do: which pipelines meet which scenarios, and how often."""

from __future__ import annotations

import tomllib
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ByteSize,
    ConfigDict,
    Field,
    ValidationError,
    create_model,
)

from alignarena.benchmark.own_graphs import AS_LIST, Names, OwnGraphs
from alignarena.benchmark.scenario import NO_NOISE, SWITCHES, Scenario
from alignarena.core.errors import InputError, invalid, unknown
from alignarena.core.tracks import Track
from alignarena.io.access import read_text
from alignarena.registry.entries import installed
from alignarena.results.records import MAX_TRIALS

_METHOD_KEYS = {"pipelines", "embedders", "aligners", "matchers", "refiners"}
_LEAST_MEMORY = 10**7  # a smaller limit is surely a number whose unit was forgotten
_MOST_SETTINGS = 10_000

Value = TypeVar("Value")
OneOrMore = Annotated[list[Value], Field(min_length=1), AS_LIST]
TrackName = Annotated[str, AfterValidator(lambda name: str(Track.parse(name)))]


if TYPE_CHECKING:

    class _Switches: ...

else:  # a key for each group of inputs that a track can show
    _Switches = create_model("Switches", **dict.fromkeys(SWITCHES, (OneOrMore[bool], [False])))


class Suite(_Switches, BaseModel):
    """A benchmark. Its fields are the keys of a suite file, which docs/benchmarks.md lists."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    kind: ClassVar[str] = "suite"
    name: str = ""
    title: str = ""
    description: str = ""
    lists: dict[str, Names] = {}
    """Among the datasets, noise, pipelines or stages, "@NAME" stands for the list of that name."""
    datasets: Names = []
    noise: OneOrMore[str] = [NO_NOISE]
    seed_share: OneOrMore[Annotated[float, Field(ge=0, lt=1)]] = [0.0]
    trained: OneOrMore[bool] = [True]
    track: Annotated[list[TrackName], AS_LIST] = []
    """If there are any, only the scenarios on these tracks run."""
    division: str = ""
    """Scenarios share an overall mean only within one division of a track."""
    seed: OneOrMore[int] = [0]
    trials: int = Field(1, ge=1, le=MAX_TRIALS)
    pipelines: Names = []
    embedders: Names = []
    aligners: Names = []
    matchers: Names = []
    refiners: Names = []
    options: dict[str, dict[str, OneOrMore[bool | int | float | str]]] = {}
    tune: OneOrMore[Annotated[int, Field(ge=0, le=_MOST_SETTINGS)]] = [0]
    timeout: float | None = Field(None, gt=0)
    memory: ByteSize | None = Field(None, ge=_LEAST_MEMORY)
    graphs: dict[str, OwnGraphs] = {}
    experiments: dict[str, dict[str, Any]] = {}
    """Each replaces some of the keys above. If there are any experiments, only they run."""

    @classmethod
    def read(cls, path: str | PathLike[str]) -> Suite:
        """Read a TOML file. The paths of its own graphs start from its folder."""
        try:
            suite = cls._checked({"name": Path(path).stem} | tomllib.loads(read_text(path)), path)
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{path}: {error}") from None
        graphs = {name: files.within(Path(path).parent) for name, files in suite.graphs.items()}
        return suite.model_copy(update={"graphs": graphs})

    @classmethod
    def find(cls, name: str | PathLike[str]) -> Suite:
        """Read a path that ends in .toml, or else give the installed suite of this name."""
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

    def changed(self, only: list[str] | None = None, **settings: Any) -> Suite:
        """The suite with these keys replaced, in every experiment. A None leaves its key alone.

        `only` keeps the named experiments, and drops the others.
        """
        given = {key: value for key, value in settings.items() if value is not None}
        if wrong := set(only or ()) - self.experiments.keys():
            raise unknown("experiment", min(wrong), self.experiments)
        kept = {k: _merged(v, given) for k, v in self.experiments.items() if not only or k in only}
        return self._checked(_merged(dict(self) | {"experiments": kept}, given), "run")

    def parts(self) -> list[tuple[str, Suite]]:
        """Each experiment as a whole suite, with the name that its errors start with."""
        parts = []
        for name, own in self.experiments.items():
            where = f"{self.name}: experiments.{name}"
            if misplaced := own.keys() & {"graphs", "lists", "experiments"}:
                raise InputError(f"{where}: {min(misplaced)} belongs at the top of the file")
            fields = _merged(dict(self) | {"experiments": {}}, own)
            parts.append((where, self._checked(fields, where)))
        return [(where, part._spelled_out(where)) for where, part in parts or [(self.name, self)]]

    def keeps(self, scenario: Scenario) -> bool:
        """Whether the scenario is on a track that is to run."""
        return not self.track or scenario.track in self.track

    def _spelled_out(self, where: str) -> Suite:
        """The suite with each "@NAME" replaced by its list, which may use the lists above it."""
        lists: dict[str, list[str]] = {}

        def spelled_out(names: list[str]) -> list[str]:
            if wrong := {name for name in names if name.startswith("@")} - lists.keys():
                raise InputError(f"{where or 'run'}: {unknown('list', min(wrong), lists)}")
            return [each for name in names for each in lists.get(name, [name])]

        for name, names in self.lists.items():
            lists[f"@{name}"] = spelled_out(names)
        keys = "datasets", "noise", *_METHOD_KEYS
        return self.model_copy(update={key: spelled_out(getattr(self, key)) for key in keys})


def _merged(fields: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """The fields with these changes. Any choice of pipelines or stages replaces all old ones."""
    replaced = _METHOD_KEYS if changes.keys() & _METHOD_KEYS else set()
    return {key: value for key, value in fields.items() if key not in replaced} | changes
