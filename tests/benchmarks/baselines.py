"""The baselines beside their peers' figures, and their speed. Exits with 1 on a missed target.

python tests/benchmarks/baselines.py [LIBAM_PYTHON]

docs/cone-align.md says how to make libam's environment.
"""

import sys
import tempfile
from statistics import median

from commands import Files, check, libam

import alignarena as aa

WITHOUT_A_TARGET = [
    *("struc2vec+nearest", "final", "isorank", "netalign"),
    *("faq", "gromov-wasserstein", "degree", "random"),
]
# pipeline, dataset, noise, seed share, trials, target
TARGETS = [
    ("fugal", "arenas", "remove:0.1", 0, 3, 0.92),
    ("fugal", "yeast-5", "none", 0, 10, 0.82),
    ("faq-convex", "yeast-25", "none", 0, 2, 0.72),
    ("regal", "arenas", "remove:0.05", 0, 5, 0.46),
    ("grampa", "arenas", "remove:0.05", 0, 5, 0.75),
    ("parrot", "acm-dblp", "none", 0.2, 1, 0.58),
    ("node2vec+procrustes+nearest", "arenas", "remove:0.05", 0.2, 1, 0.1),
    ("deepwalk+procrustes+nearest", "arenas", "remove:0.05", 0.2, 1, 0),
    ("rwr+nearest", "arenas", "remove:0.05", 0.2, 1, 0),
    *((pipeline, "arenas", "remove:0.05", 0, 5, 0) for pipeline in WITHOUT_A_TARGET),
]


def accuracy():
    for pipeline, dataset, noise, share, trials, target in TARGETS:
        settings = {"datasets": dataset, "noise": noise, "seed_share": share, "trials": trials}
        (row,) = aa.run(pipelines=pipeline, jobs=0, **settings).leaderboard()
        finding = f"{pipeline} on {dataset}, {noise}: {row.hits:.3f} in {row.seconds:.1f} s"
        yield check(row.hits >= target, f"{finding} (target {target})")


def speed(files, libam_python):
    fugal, faq = (files.align(pipeline)["seconds"] for pipeline in ("fugal", "faq"))
    yield check(fugal <= 2.4 * faq, f"fugal {fugal:.1f} s, SciPy's FAQ {faq:.1f} s")
    for name in ("regal", "grampa") if libam_python else ():
        runs = [(files.align(name), libam(libam_python, name, files)) for _ in range(3)]
        ours, theirs = (median(run["seconds"] for run in side) for side in zip(*runs, strict=True))
        yield check(ours <= theirs, f"{name} {ours:.2f} s, libam's {theirs:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        met = [*speed(Files("arenas", scratch), "".join(sys.argv[1:])), *accuracy()]
    sys.exit(0 if all(met) else 1)
