import copy
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

import alignarena as aa
from alignarena.cli import main

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

PUBLIC_DATA = os.environ.get("ALIGNARENA_DATA")


@pytest.fixture(autouse=True)
def _isolated(monkeypatch, tmp_path):
    """No test sees another's plugins, the user's cache or the working folder."""
    registry = aa.installed()
    monkeypatch.setattr(registry, "_entries", copy.copy(registry._entries))
    monkeypatch.setenv("ALIGNARENA_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("ALIGNARENA_DATA", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def public_data(monkeypatch, request):
    if not PUBLIC_DATA:
        pytest.skip("needs the public graphs: set ALIGNARENA_DATA")
    folder = request.config.invocation_params.dir / PUBLIC_DATA
    monkeypatch.setenv("ALIGNARENA_DATA", str(folder))
    return folder


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = Path(tmp_path, name)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capsys):
    def invoke(*arguments):
        monkeypatch.setattr(sys, "argv", ["alignarena", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Ran(stopped.value.code, *capsys.readouterr())

    return invoke


@pytest.fixture(params=["kernels", "torch"])
def backend(request, monkeypatch):
    """Also runs, on CPU tensors, the torch operations that a GPU would use."""
    if request.param == "torch":
        monkeypatch.setattr("alignarena.numerics.compiled.runs_on", lambda tensor: False)
