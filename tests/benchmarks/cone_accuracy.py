"""Mean Hits@1 of the CONE-Align pipelines over five trials. Exits with 1 on a missed target.

python tests/benchmarks/cone_accuracy.py
"""

import sys

import alignarena as aa

TARGETS = [
    ("cone-align-fullbatch", "arenas", 0.05, 0.93),
    ("cone-align-fullbatch", "arenas", 0.1, 0.88),
    ("cone-align-fullbatch", "arenas", 0.25, 0.76),
    ("cone-align-fullbatch", "ppi", 0.1, 0.86),
    ("cone-align+refina", "arenas", 0.1, 0.94),
]


def meets(pipeline, dataset, level, target):
    results = aa.run(
        jobs=0, datasets=[dataset], noise=[f"remove:{level}"], pipelines=[pipeline], trials=5
    )
    hits = results.to_frame()["hits_at_1"]
    print(
        f"{pipeline} on {dataset}, remove:{level}: {hits.mean():.3f} "
        f"({hits.min():.3f} to {hits.max():.3f}; target {target})",
        flush=True,
    )
    return hits.mean() >= target


if __name__ == "__main__":
    met = [meets(*case) for case in TARGETS]
    sys.exit(0 if all(met) else 1)
