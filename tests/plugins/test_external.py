import shlex
import sys
from pathlib import Path

import pytest

import alignarena as aa
from support import Numbered, run_once

SCRIPT = """
import csv, sys
source, target, out = sys.argv[1:4]
print("chatter")
rows = [{tuple(row[1:]): row[0] for row in list(csv.reader(open(f)))[1:]} for f in (source, target)]
open(out, "w").writelines(f"{rows[0][key]} {rows[1][key]}\\n" for key in rows[0])
open("arguments", "w").write(repr(sys.argv[4:]))
"""
PYTHON = shlex.quote(sys.executable)


def test_a_program_joins_through_files_and_no_shell(write, capfd):
    aa.register(Numbered)
    write("by attributes.py", SCRIPT)
    command = f"{PYTHON} 'by attributes.py' {{source_attributes}} {{target_attributes}}"
    command += " {out} n={source_nodes} ; $HOME >x"
    settings = {"dataset": "numbered", "attributes": True, "noise": "remove:0.1"}
    record = run_once(f"program[command={command}]+assign", **settings)
    assert record.metrics["hits_at_1"] == 1
    assert Path("arguments").read_text() == repr(["n=200", ";", "$HOME", ">x"])
    assert "chatter" not in capfd.readouterr().out
    write("by attributes.py", SCRIPT + "# edited")
    assert run_once(record.pipeline, **settings).id != record.id


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("./absent", "cannot start"),
        (f"{PYTHON} -c exit(4)", "status 4"),
        (f"{PYTHON} -c pass", "must write"),
    ],
)
def test_a_failing_program_is_a_failed_trial(command, reason):
    assert reason in run_once(f"program[command={command}]").reason


def test_the_edge_lists_and_seeds_are_written_as_documented():
    assert run_once("program[command=cp {seeds} {out}]", seed_share=0.5).metrics["coverage"] == 0
    assert run_once("program[command=cp {source} {out}]").status == "ok"
