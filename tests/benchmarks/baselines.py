"""Measures the figures of docs/methods.md. Exits with 1 if one is over .03 below the page's.

python tests/benchmarks/baselines.py [PIPELINE_OR_DATASET ...]

With arguments, it runs only the rows that have all of those names.
"""

import sys

from commands import check

import alignarena as aa

SEEDS, ATTRIBUTES, EDGE_DATA = {"seed_share": 0.2}, {"attributes": True}, {"edge_data": True}
SPARSE = "erdos-renyi[degree=4]", {"noise": "rewire:0.15"}


def removed(share):
    return {"noise": f"remove:{share}"}


# pipeline, dataset, settings, trials, the page's Hits@1
ROWS = [
    ("cone-align-fullbatch", "arenas", removed(0.1), 5, 0.901),
    ("cone-align-fullbatch", "ppi", removed(0.1), 1, 0.881),
    ("cone-align+refina", "arenas", removed(0.1), 3, 0.957),
    ("cone-align+refina", *SPARSE, 10, 0.305),
    ("cone-align+graduated-assignment", *SPARSE, 10, 0.743),
    ("deepwalk+procrustes+nearest", "arenas", removed(0.05) | SEEDS, 1, 0.881),
    ("node2vec+procrustes+nearest", "arenas", removed(0.05) | SEEDS, 1, 0.880),
    ("rwr+nearest", "arenas", removed(0.05) | SEEDS, 1, 0.847),
    ("struc2vec+nearest", "arenas", removed(0.05), 5, 0.343),
    ("isorank", "arenas", removed(0.05), 5, 0.425),
    ("grampa", "arenas", removed(0.05), 5, 0.942),
    ("fugal", "arenas", removed(0.1), 3, 0.942),
    ("fugal", "yeast-5", {}, 10, 0.818),
    ("faq", "arenas", removed(0.05), 5, 0.966),
    ("faq", "witvliet-7-8", EDGE_DATA, 10, 0.938),
    ("faq-convex", "yeast-25", {}, 2, 0.726),
    ("goat", *SPARSE, 10, 0.466),
    ("gromov-wasserstein", "mesh", removed(0.2), 10, 0.433),
    ("gromov-wasserstein", "mice", EDGE_DATA, 1, 1),
    ("s-gwl", "euroroad", removed(0.1), 3, 0.631),
    ("s-gwl", "arenas", removed(0.1), 1, 0.962),
    ("s-gwl[leaf=600]", "arenas", removed(0.1), 1, 0.584),
    ("parrot", "phone-email", SEEDS, 3, 0.357),
    ("parrot", "asoiaf", SEEDS | ATTRIBUTES, 10, 0.911),
    ("parrot", "acm-dblp", SEEDS, 1, 0.595),
    ("joena", "phone-email", SEEDS, 5, 0.399),
    ("joena", "foursquare-twitter", SEEDS, 1, 0.283),
    ("joena", "douban", SEEDS | ATTRIBUTES, 1, 0.665),
    ("joena", "asoiaf", SEEDS | ATTRIBUTES, 10, 0.887),
    ("joena", "acm-dblp", SEEDS | ATTRIBUTES, 1, 0.742),
    ("bright", "acm-dblp", SEEDS | ATTRIBUTES, 1, 0.674),
    ("slotalign", "asoiaf", ATTRIBUTES, 3, 0.944),
    ("slotalign", "douban", ATTRIBUTES, 1, 0.430),
    ("slotalign", "acm-dblp", ATTRIBUTES, 1, 0.674),
    ("lightea", "srprs", EDGE_DATA | {"seed_share": 0.3}, 1, 0.419),
    ("percolation", "srprs", EDGE_DATA | {"seed_share": 0.3}, 1, 0.264),
]


def holds(pipeline, dataset, settings, trials, figure):
    results = aa.run(pipelines=pipeline, datasets=dataset, trials=trials, jobs=0, **settings)
    hits = results.to_frame()["hits_at_1"]
    finding = f"{hits.mean():.3f} ({hits.min():.3f} to {hits.max():.3f})"
    return check(hits.mean() >= figure - 0.03, f"{pipeline} on {dataset} {settings}: {finding}")


if __name__ == "__main__":
    held = [holds(*row) for row in ROWS if set(sys.argv[1:]) <= set(row[:2])]
    sys.exit(0 if all(held) else 1)
