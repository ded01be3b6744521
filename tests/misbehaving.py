"""A plugin file with every fault that a sweep must survive. It loads no torch, and so is quick."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import alignarena as aa


def leave_mark(name, content=""):
    with Path(name).open("a") as file:
        file.write(f"{content}\n")


class Guess(aa.GraphMatcher):
    """A random mapping, after a pause."""

    name = "guess"
    pause: float = 0

    def match(self, problem, context):
        if context.purpose == "answer":
            leave_mark("calls", os.getpid())
            time.sleep(self.pause)
        return aa.Alignment.from_mapping(
            context.rng.integers(problem.target.n, size=problem.source.n)
        )


class Jiggle(aa.Refiner):
    name = "jiggle"
    nodes: int = 1

    def refine(self, problem, alignment, context):
        chosen = alignment.chosen.copy()
        chosen[: self.nodes] = context.rng.integers(problem.target.n, size=self.nodes)
        return aa.Alignment.from_mapping(chosen)


class Fault(aa.Refiner):
    name = "fault"
    how: str
    always: bool = False

    def refine(self, problem, alignment, context):
        if context.purpose == "rehearsal" and not self.always:
            return alignment
        print("last words")
        return getattr(self, f"_{self.how}")(alignment)

    def _raise(self, alignment):
        if not Path("mended").exists():
            raise KeyError("oops")
        return alignment

    def _hang(self, alignment):
        for own_session in (False, True):
            sleep = [sys.executable, "-c", "import time; time.sleep(600)"]
            leave_mark("children", subprocess.Popen(sleep, start_new_session=own_session).pid)
        leave_mark("children", os.getpid())
        while True:
            ctypes.PyDLL(None).sleep(600)  # native code that holds the interpreter's lock

    def _segfault(self, alignment):
        ctypes.string_at(0)

    def _exit(self, alignment):
        os._exit(3)

    def _killed(self, alignment):
        os.kill(os.getpid(), signal.SIGKILL)

    def _hog(self, alignment):
        time.sleep(600 * np.ones(10**8).max())

    def _child_hog(self, alignment):
        subprocess.run([sys.executable, "-c", "import time; a = b'x' * 8 * 10**8; time.sleep(600)"])

    def _nan(self, alignment):
        return aa.Alignment.from_weights(alignment.candidates, alignment.scores * np.nan)

    def _malformed(self, alignment):
        return "done"
