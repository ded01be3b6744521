"""The public graphs and pairs that `catalogue.toml` lists."""

import tomllib
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from alignarena import Dataset, Pair
from alignarena_datasets.downloads import PublicFile
from alignarena_datasets.layouts import LAYOUTS


class _Public(Dataset):
    files: ClassVar[tuple[PublicFile, ...]]
    layout: ClassVar[str]

    def load(self, rng: np.random.RandomState) -> Pair:
        return _read(self.layout, tuple(file.fetch() for file in self.files))


@lru_cache(maxsize=4)
def _read(layout: str, paths: tuple[Path, ...]) -> Pair:
    return LAYOUTS[layout](*paths)


def catalogue() -> list[type[Dataset]]:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    files = {path: PublicFile(path, **where) for path, where in listed["files"].items()}

    def define(name: str, facts: dict[str, Any]) -> type[Dataset]:
        class Listed(_Public):
            pass

        Listed.name, Listed.__doc__ = name, facts["description"]
        Listed.citation, Listed.terms = facts["credit"], facts["terms"]
        Listed.files = tuple(files[path] for path in facts["files"])
        Listed.layout = facts.get("layout", "edge-lists")
        return Listed

    return [define(name, facts) for name, facts in listed["datasets"].items()]
