"""Runs the installed command on an instance, in a process of its own, as a user would."""

import json
import os
import subprocess
import sys
from pathlib import Path

import scipy.io

import alignarena as aa

COMMAND = Path(sys.executable).with_name("alignarena")


def check(met, finding):
    print(finding, "" if met else "MISSED", flush=True)
    return met


def libam(python, method, files):
    return last_json(python, Path(__file__).with_name("libam_peer.py"), method, *files.graphs)


def last_json(*command, **environment):
    done = subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True, env=os.environ | environment
    )
    return json.loads(done.stdout[done.stdout.rindex("{") :])


class Files:
    """A dataset with a tenth of its edges removed, as Matrix Market files in `folder`."""

    def __init__(self, dataset, folder):
        self.instance = aa.Scenario.parse(dataset, "remove:0.1").instance()
        self.graphs = [Path(folder, f"{dataset}-{side}.mtx") for side in ("source", "target")]
        self.mapping = Path(folder, f"{dataset}.tsv")
        problem = self.instance.problem
        for path, graph in zip(self.graphs, (problem.source, problem.target), strict=True):
            scipy.io.mmwrite(path, graph.adjacency, field="pattern", symmetry="symmetric")

    def align(self, pipeline, **environment):
        command = COMMAND, "align", *self.graphs
        options = "--pipeline", pipeline, "--out", self.mapping, "--json"
        return last_json(*command, *options, **environment)

    def hits(self):
        truth = {str(u + 1): str(v + 1) for u, v in self.instance.truth.tolist()}
        return aa.score(*self.graphs, self.mapping, truth)["hits_at_1"]
