"""The stored form of one trial. Later releases must open it whole: see docs/results.md."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from alignarena.randomness import digest

FORMAT = 1


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Environment(_Stored):
    python: str
    packages: dict[str, str]
    system: str
    cpu: str
    threads: int
    memory_mb: int
    device: str


class Setting(_Stored):
    """A stage, dataset or noise model, with all of its options and where it came from."""

    kind: str
    name: str
    options: dict[str, Any]
    package: str
    version: str


class Record(_Stored):
    format: int = FORMAT
    created: datetime
    track: str
    dataset: str
    noise: str
    seed_share: float
    seed: int
    trial: int
    instance: str
    data: list[Setting]
    pipeline: str
    stages: list[Setting]
    environment: Environment
    status: Literal["ok", "refused", "crashed"]
    reason: str | None = None
    metrics: dict[str, float | None] = {}
    stage_seconds: list[float] = []
    peak_memory_mb: float | None = None
    answer: str | None = Field(None, pattern=r"^[0-9a-f]{32}$")

    def metric(self, name: str) -> float | None:
        """A failed trial scores 0."""
        return self.metrics.get(name) if self.status == "ok" else 0.0

    @property
    def seconds(self) -> float | None:
        return sum(self.stage_seconds) if self.status == "ok" else None

    @property
    def scenario(self) -> tuple[str, str, str, float]:
        return self.track, self.dataset, self.noise, self.seed_share

    @property
    def contestant(self) -> str:
        """Tells apart pipelines that share a name but differ in options or plugin version."""
        return digest(self.pipeline, [stage.model_dump() for stage in self.stages])

    @property
    def id(self) -> str:
        return digest(self.scenario, self.seed, self.trial, self.instance, self.contestant)[:32]
