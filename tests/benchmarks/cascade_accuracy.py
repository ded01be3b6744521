"""Hits@1 and confidence of `cascade` on the public pairs. Exits with 1 on a missed target.

python tests/benchmarks/cascade_accuracy.py
"""

import sys
import tempfile

import numpy as np

import alignarena as aa

TRACKS = {
    "structure": {},
    "attributes": {"attributes": True},
    "seeds": {"seed_share": 0.2},
    "both": {"attributes": True, "seed_share": 0.2},
}
# dataset, noise, track, trials, target
TARGETS = [
    ("arenas", "remove:0.05", "structure", 10, 0.955),
    ("arenas", "remove:0.1", "structure", 10, 0.945),
    ("arenas", "remove:0.25", "structure", 10, 0.91),
    ("netscience", "remove:0.1", "structure", 10, 0.66),
    ("euroroad", "remove:0.05", "structure", 10, 0.82),
    ("yeast-5", "none", "structure", 10, 0.835),
    ("yeast-25", "none", "structure", 10, 0.77),
    ("school-80", "none", "structure", 10, 0.995),
    ("voles-80", "none", "structure", 10, 0.92),
    ("hamsterster", "remove:0.1", "structure", 10, 0.645),
    ("ppi", "remove:0.1", "structure", 3, 0.935),
    ("facebook", "remove:0.1", "structure", 3, 0.9),
    ("power-grid", "remove:0.05", "structure", 3, 0.85),
    ("acm-dblp", "none", "structure", 3, 0.42),
    ("enron", "remove:0.1", "structure", 3, 0.5),
    ("acm-dblp", "none", "attributes", 3, 0.72),
    ("douban", "none", "attributes", 3, 0.52),
    ("dbp15k-zh", "none", "attributes", 1, 0.95),
    ("acm-dblp", "none", "seeds", 3, 0.63),
    ("foursquare-twitter", "none", "seeds", 3, 0.32),
    ("phone-email", "none", "seeds", 3, 0.35),
    ("acm-dblp", "none", "both", 3, 0.79),
    ("douban", "none", "both", 3, 0.7),
]


def confident_links(results, scenario):
    """For each test link whose source has a score above 0.9, whether it was found."""
    for record in results.records:
        sources, targets = scenario.instance(record.trial).truth.T
        alignment = results.alignment(record)
        yield from (alignment.chosen[sources] == targets)[alignment.confidence[sources] > 0.9]


if __name__ == "__main__":
    met, confident = [], []
    print("| dataset | noise | track | Hits@1 | target | seconds | right above 0.9 |")
    for dataset, noise, track, trials, target in TARGETS:
        with tempfile.TemporaryDirectory() as folder:
            plan = {"datasets": [dataset], "noise": [noise], "trials": trials, **TRACKS[track]}
            results = aa.run(jobs=0, pipelines=["cascade"], out=folder, **plan)
            right = list(
                confident_links(results, aa.Scenario.parse(dataset, noise, **TRACKS[track]))
            )
        (row,) = results.leaderboard()
        hits = row.metrics["hits_at_1"]
        met.append(hits >= target)
        confident += right if track == "structure" else []
        figures = f"{hits:.3f} | {target}{'' if met[-1] else ', missed'} | {row.seconds:.2f}"
        print(f"| {dataset} | {noise} | {track} | {figures} | {np.mean(right):.3f} |", flush=True)
    print(f"right above 0.9, over the structure pairs: {np.mean(confident):.3f} (target 0.95)")
    sys.exit(0 if all(met) and np.mean(confident) >= 0.95 else 1)
