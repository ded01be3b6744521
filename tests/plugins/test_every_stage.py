"""What must hold for every built-in stage, on awkward graphs."""

from itertools import product

import networkx as nx
import pytest
import torch

import alignarena as aa
from support import Numbered, run_once

KARATE = nx.karate_club_graph()
AWKWARD = {
    "smaller source": (KARATE.subgraph(range(12)), KARATE),
    "smaller target": (KARATE, KARATE.subgraph(range(12))),
    "one edge": (nx.path_graph(2), nx.path_graph(2)),
    "isolated nodes": (nx.disjoint_union(KARATE, nx.empty_graph(400)), KARATE),
    "many components": (nx.caveman_graph(120, 3), nx.caveman_graph(110, 3)),
    "a hub that underflows a plain Sinkhorn": (nx.star_graph(500), nx.wheel_graph(450)),
    "complete": (nx.complete_graph(20), nx.complete_graph(20)),
}
# Between them, these hold every stage and each of its forms.
PIPELINES = [
    "cone-align+refina+assign",
    "cone-align-fullbatch",
    "cascade",
    "attributes+nearest+refina[sparse=true]",
    "spectral+procrustes+sinkhorn",
    "spectral[dim=4]+wasserstein-procrustes+greedy",
    "netmf+procrustes+hungarian",
    "degree-profile+nearest[csls=10]",
]


def names(kind):
    return [entry.name for entry in aa.installed().entries(kind)]


def test_the_pipelines_hold_every_stage():
    used = {stage.name for text in PIPELINES for stage in aa.Pipeline.parse(text).stages}
    assert used == {
        n for kind in ("embedder", "aligner", "matcher", "refiner") for n in names(kind)
    }


@pytest.mark.parametrize("pipeline", PIPELINES)
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_graphs_are_aligned(pipeline, case):
    source, target = AWKWARD[case]
    given = {} if pipeline == "cascade" else {"seeds": {0: 0}}
    if pipeline.startswith("attributes"):
        given |= {"source_attributes": {0: {"a": 1}}, "target_attributes": {1: {"a": "x"}}}
    result = aa.align(source, target, pipeline, **given)
    assert len(result.mapping) >= min(len(source), len(target), 20) / 2
    assert set(result.mapping) <= set(source)
    assert set(result.mapping.values()) <= set(target)
    assert all(0 <= score <= 1 for score in result.scores.values())


@pytest.mark.parametrize(
    "stages",
    list(product(*map(names, ["embedder", "aligner", "matcher", "refiner"]))),
    ids="+".join,
)
def test_every_combination_aligns_a_copy(stages):
    aa.register(Numbered)
    record = run_once("+".join(stages), "numbered", seed_share=0.7, attributes=True)
    assert record.metrics["hits_at_1"] > 0.25  # chance is 0.005


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("pipeline", PIPELINES)
def test_cuda_scores_like_the_cpu(pipeline):
    aa.register(Numbered)
    settings = {"dataset": "numbered", "seed_share": 0.2, "attributes": True}
    cpu, cuda = (run_once(pipeline, device=device, **settings) for device in ("cpu", "cuda"))
    assert cuda.metrics["hits_at_1"] == pytest.approx(cpu.metrics["hits_at_1"], abs=0.05)
