"""Times `cone-align` beside libam's CONE on the same instances. Exits with 1 on a missed target.

python tests/benchmarks/cone_speed.py LIBAM_PYTHON

docs/cone-align.md says how to make libam's environment.
"""

import statistics
import sys
import tempfile

from commands import Files, libam

# dataset: (least speed-up, runs of each side)
TARGETS = {"arenas": (6, 5), "ppi": (10, 1)}
MEMORY_LIMIT_MB = 1500


def compare(dataset, libam_python, folder):
    least, runs = TARGETS[dataset]
    files, ours, theirs = Files(dataset, folder), [], []
    for _ in range(runs):  # in turns, so that a busy spell of the machine slows both
        ours.append(files.align("cone-align"))
        theirs.append(libam(libam_python, "cone", files))

    our_hits = files.hits()
    their_hits = statistics.fmean(theirs[0]["chosen"][u] == v for u, v in files.instance.truth)
    our_time, their_time = (statistics.median(r["seconds"] for r in rs) for rs in (ours, theirs))
    memory = max(run["peak_memory_mb"] for run in ours)
    print(
        f"{dataset}: cone-align {our_time:.2f} s, Hits@1 {our_hits:.3f}, {memory} MB; "
        f"libam {their_time:.2f} s, Hits@1 {their_hits:.3f}; "
        f"{their_time / our_time:.1f} times as fast (target {least})",
        flush=True,
    )
    return their_time / our_time >= least and memory <= MEMORY_LIMIT_MB


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        met = [compare(dataset, sys.argv[1], scratch) for dataset in TARGETS]
    sys.exit(0 if all(met) else 1)
