"""Times each command, each Python entry point and each built-in stage, on two sizes of input.

python tests/benchmarks/time_everything.py [start-up] [commands] [python] [stages]
    [--nodes SMALL LARGE] [--timeout SECONDS]

Each line ends with the growth: the power of the input's size by which the time rose. It exits with
1 if `align` on a small pair takes longer than a bare `import torch`.
"""

import argparse
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from functools import partial
from pathlib import Path

from commands import COMMAND, check

import alignarena as aa

# A graph of this many nodes stands beside a results folder with one trial for each NODES_A_TRIAL.
NODES_A_TRIAL = 100
COMMANDS = [
    "--help",
    "list",
    "describe cascade",
    "describe {dataset}",
    "inspect source.txt",
    "align source.txt target.txt --out out.tsv",
    "align source.txt target.txt --out out.tsv --report report.html",
    "score source.txt target.txt truth.txt --truth truth.txt",
    "diff source.txt target.txt --mapping truth.txt --out changes.csv",
    "diff source.txt target.txt --mapping truth.txt --report report.html",
    "instances suite.toml --out new",
    "leaderboard import problems --suite suite.toml --name theirs --out new",
    "run --dataset {dataset} --noise remove:0.1 --pipeline cascade --out new",
    "run --dataset {dataset} --noise remove:0.1 --pipeline cascade --dry-run",
    "leaderboard show results",
    "leaderboard export results --out table.csv",
    "leaderboard build results --out new",
    "leaderboard verify results",
    "leaderboard merge results --out new",
    "leaderboard prune results",
    "plugin new new --kind refiner",
    "plugin check degree",
]
PAIR = "source.txt", "target.txt"
ENTRY_POINTS = {
    "read_graph": lambda _: aa.read_graph("source.txt"),
    "inspect": lambda _: aa.inspect("source.txt"),
    "align": lambda _: aa.align(*PAIR),
    "embed": lambda _: aa.embed(*PAIR, "degree-profile"),
    "score": lambda _: aa.score(*PAIR, "truth.txt", "truth.txt"),
    "diff": lambda _: aa.diff(*PAIR, "truth.txt"),
    "instances": lambda _: aa.instances("suite.toml", "new"),
    "import_mappings": lambda _: aa.import_mappings("problems", "suite.toml", "theirs", "new"),
    "run": lambda dataset: aa.run(datasets=dataset, noise="remove:0.1", pipelines="cascade"),
    "dry_run": lambda dataset: aa.dry_run(datasets=dataset, pipelines="cascade"),
    "Results.load": lambda _: aa.Results.load("results"),
    "Results.leaderboard": lambda _: aa.Results.load("results").leaderboard(),
    "Results.to_frame": lambda _: aa.Results.load("results").to_frame(),
    "export": lambda _: aa.export("results", "table.csv"),
    "build_site": lambda _: aa.build_site("results", "new"),
    "verify": lambda _: aa.verify("results"),
    "merge": lambda _: aa.merge(["results"], "new"),
    "check_stage": lambda _: aa.check_stage("degree"),
}


def dataset_of(nodes):
    return f"powerlaw[nodes={nodes}]"


def write_inputs(nodes):
    """Fill a folder named after the size with a pair of graphs, their truth and some results."""
    Path(str(nodes)).mkdir()
    case = aa.Scenario.parse(dataset_of(nodes), "remove:0.1").instance(0, seed=nodes)
    source, target = case.problem.source, case.problem.target
    truth = case.truth[target.degrees[case.truth[:, 1]] > 0]  # an edge list has no lone nodes
    for name, pairs in (("source", source.edges), ("target", target.edges), ("truth", truth)):
        Path(f"{nodes}/{name}.txt").write_text("".join(f"{u} {v}\n" for u, v in pairs.tolist()))
    Path(f"{nodes}/suite.toml").write_text(f'datasets = "{dataset_of(nodes)}"')
    aa.instances(f"{nodes}/suite.toml", f"{nodes}/problems")
    for source_file in Path(f"{nodes}/problems").rglob("source.txt"):
        source_file.with_name("mapping.tsv").write_text(
            "".join(f"{u}\t{u}\n" for u in range(nodes))
        )
    trials = max(1, nodes // NODES_A_TRIAL // 2)
    settings = {"datasets": "karate", "noise": "remove:0.1", "pipelines": ["random", "degree"]}
    aa.run(trials=trials, jobs=0, out=f"{nodes}/results", **settings)


def seconds_of(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def shell(*words):
    subprocess.run(words, check=True, capture_output=True)


def run_command(command, dataset):
    shell(COMMAND, *command.format(dataset=dataset).split())


def print_row(name, times, sizes):
    """`times` holds seconds, or the reason why there are none."""
    cells = [f"{each:9.3f} s" if isinstance(each, float) else f"{each:>11}" for each in times]
    if all(isinstance(each, float) for each in times):
        cells.append(f"{math.log(times[1] / times[0], sizes[1] / sizes[0]):6.1f}")
    print(f"{name:<72}", *cells, flush=True)


def time_calls(calls, sizes):
    """The first call is not timed, since it imports, compiles and fills the disk's cache."""
    for name, call in calls.items():
        times = []
        for nodes in (sizes[0], *sizes):
            with chdir(str(nodes)):
                shutil.rmtree("new", ignore_errors=True)
                times.append(seconds_of(partial(call, dataset_of(nodes))))
        print_row(name, times[1:], sizes)


def pipeline_around(stage):
    """A pipeline of cheap stages around this one, and its position there."""
    if issubclass(stage, aa.GraphMatcher):
        return stage.name, 0
    return {
        "embedder": (f"{stage.name}+nearest", 0),
        "aligner": (f"degree-profile+{stage.name}+nearest", 1),
        "matcher": (f"degree-profile+{stage.name}", 1),
        "refiner": (f"degree-profile+nearest+{stage.name}", 2),
    }[stage.kind]


class WithAttributes(aa.Dataset):
    """A power-law graph and its copy, with random attributes for the stages that need some."""

    name = "with-attributes"
    nodes: int

    def load(self, rng):
        graph = aa.Scenario.parse(dataset_of(self.nodes)).instance().problem.source
        columns = {"size": rng.rand(graph.n), "kind": rng.choice(list("abcd"), graph.n)}
        return aa.Pair.identity(graph.with_attributes(columns))


def time_stages(sizes, timeout):
    """Each stage's own time as a sweep records it, on a track that has what the stage needs."""
    aa.register(WithAttributes)
    for entry in aa.installed().entries("embedder", "aligner", "matcher", "refiner"):
        stage = entry.value
        if any(option.is_required() for option in stage.model_fields.values()):
            continue
        pipeline, position = pipeline_around(stage)
        try:
            records = aa.run(
                datasets=[f"with-attributes[nodes={nodes}]" for nodes in sizes],
                noise="remove:0.1",
                pipelines=pipeline,
                attributes="attributes" in stage.needs,
                seed_share=0.1 * ("seeds" in stage.needs),
                timeout=timeout,
            ).records
        except aa.InputError as error:
            print(f"{entry.kind} {entry.name}: {error}")
            continue
        times = [r.stage_seconds[position] if r.status == "ok" else r.status for r in records]
        print_row(f"{entry.kind} {entry.name}", times, sizes)


def time_start_up(nodes):
    with chdir(str(nodes)):
        align = partial(run_command, "align source.txt target.txt --out out.tsv", "")
        import_torch = partial(shell, sys.executable, "-c", "import torch")
        rounds = [(seconds_of(align), seconds_of(import_torch)) for _ in range(6)][1:]
    ours, torch = map(statistics.median, zip(*rounds, strict=True))
    finding = f"align takes {ours:.2f} s, or {ours / torch:.2f} times a bare `import torch`"
    return check(ours <= torch, finding)


def main():
    parts = ["start-up", "commands", "python", "stages"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(parts)}; by default all")
    parser.add_argument("--nodes", nargs=2, type=int, default=[1000, 20_000])
    parser.add_argument("--timeout", type=float, default=60, help="for each stage")
    options = parser.parse_args()
    if not set(chosen := options.parts or parts) <= set(parts):
        parser.error(f"the parts are {', '.join(parts)}")
    sizes = options.nodes
    print(f"{os.cpu_count()} cores; {sizes[0]:,} and {sizes[1]:,} nodes")
    for nodes in sizes:
        write_inputs(nodes)
    met = "start-up" not in chosen or time_start_up(sizes[0])
    if "commands" in chosen:
        time_calls({command: partial(run_command, command) for command in COMMANDS}, sizes)
    if "python" in chosen:
        time_calls(ENTRY_POINTS, sizes)
    if "stages" in chosen:
        time_stages(sizes, options.timeout)
    return met


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        sys.exit(0 if main() else 1)
