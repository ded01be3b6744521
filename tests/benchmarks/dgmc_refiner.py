"""`dgmc` with no labels, after each kind of matcher. Exits with 1 on a missed target.

python tests/benchmarks/dgmc_refiner.py
"""

import sys
from statistics import fmean

from commands import check

import alignarena as aa

# start, edges removed from arenas, least Hits@1, least gain
TARGETS = [
    ("cone-align", 0.1, 0.9, 0),
    ("cone-align", 0.25, 0, 0.25),
    *(
        (start, 0.1, 0, 0)
        for start in [
            "cone-align-fullbatch",
            "netmf+wasserstein-procrustes+sinkhorn",
            "netmf+wasserstein-procrustes+greedy",
            "netmf+wasserstein-procrustes+hungarian",
            *("regal", "grampa", "final", "isorank", "netalign", "degree", "cascade"),
        ]
    ),
]


def meets(start, level, least_hits, least_gain):
    settings = {"datasets": "arenas", "noise": f"remove:{level}", "trials": 3}
    records = aa.run(pipelines=f"{start}+dgmc", jobs=0, **settings).records
    before, after = (fmean(r.stage_scores[end].hits_at_1 for r in records) for end in (-2, -1))
    seconds = fmean(record.seconds for record in records)
    return check(
        after >= max(least_hits, before + least_gain) and seconds < 30,
        f"{start}, remove:{level}: {before:.3f} to {after:.3f}, in {seconds:.1f} s in all",
    )


if __name__ == "__main__":
    met = [meets(*target) for target in TARGETS]
    sys.exit(0 if all(met) else 1)
