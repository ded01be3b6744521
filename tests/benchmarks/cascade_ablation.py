"""What each part of `cascade` adds, and where it fails: mean Hits@1 over five trials.

python tests/benchmarks/cascade_ablation.py
"""

import alignarena as aa

START = "degree-profile+nearest"
VARIANTS = {
    "`cascade`": "cascade",
    "no consensus": f"{START}+assign",
    "sparse RefiNA in its place": f"{START}+refina[sparse=true]+assign",
    "no profiles in the score": f"{START}+sparse-consensus[profile=0]",
    "no damping": f"{START}+sparse-consensus[damping=0]",
    "4 candidates": f"{START}+sparse-consensus[k=4]",
    "10 rounds": f"{START}+sparse-consensus[rounds=10]",
    "no skipping": f"{START}+sparse-consensus[skip_settled=false]",
    "from `cone-align`": "cone-align+sparse-consensus",
}
SCENARIOS = [
    ("arenas", "remove:0.25"),
    ("euroroad", "remove:0.05"),
    ("yeast-25", "none"),
    ("erdos-renyi[nodes=1000,degree=6]", "two-sided:0.1"),
    ("block-model[nodes=1000]", "rewire:0.15"),
    ("powerlaw[nodes=1000,degree=6]", "drop-nodes:0.3+add:0.1"),
]
LIMITS = [
    ("arenas", ["remove:0.5", "remove:0.7", "rewire:0.3", "rewire:0.5"]),
    ("erdos-renyi[nodes=2000]", ["two-sided:0.05", "two-sided:0.1", "two-sided:0.2"]),
    ("erdos-renyi[nodes=20000]", ["remove:0.05", "remove:0.15"]),
    ("regular[nodes=2000]", ["none", "remove:0.05", "remove:0.2"]),
    ("regular[nodes=2000,degree=4]", ["none", "remove:0.05"]),
    ("small-world[nodes=2000,degree=4,rewired=0.05]", ["remove:0.02", "remove:0.2"]),
]


def measure(pipeline, dataset, noise, trials=5):
    results = aa.run(jobs=0, datasets=[dataset], noise=[noise], pipelines=[pipeline], trials=trials)
    return results.leaderboard()[0].metrics


if __name__ == "__main__":
    for label, pipeline in VARIANTS.items():
        hits = [f"{measure(pipeline, *scenario)['hits_at_1']:.3f}" for scenario in SCENARIOS]
        print(f"| {label} | {' | '.join(hits)} |", flush=True)
    for dataset, noises in LIMITS:
        for noise in noises:
            found = measure("cascade", dataset, noise, trials=3)
            figures = f"{found['hits_at_1']:.3f} | {found['edge_correctness']:.2f}"
            print(f"| `{dataset}` | `{noise}` | {figures} |", flush=True)
