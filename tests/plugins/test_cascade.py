"""`cascade` and `belief-propagation` as their users meet them."""

from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import scipy

import alignarena as aa
from alignarena import Alignment, Context, Graph, Problem
from alignarena_datasets.connectomes import two_worms
from alignarena_plugins.cascade import SparseConsensus, threads
from support import graph, instance, run_once

PAIRS = Path(__file__).with_name("pairs")


def cascade(problem):
    """The preset that ships, on the problem's own numbering."""
    embedder, matcher, *refiners = aa.Pipeline.default().stages
    context = Context()
    alignment = matcher.match(problem, embedder.embed(problem, context), context)
    for refiner in refiners:
        alignment = refiner.refine(problem, alignment, context)
    return alignment


def shuffled(source, target):
    """The problem, and each source's true target, which had the same number."""
    problem, sources, targets = Problem(source, target).shuffled(np.random.RandomState(0))
    return problem, np.column_stack([sources, targets])


def thinned(g, share, seed):
    return g.with_edges(g.edges[np.random.default_rng(seed).random(g.m) >= share])


def noisy_twice(whole, share, seed):
    return shuffled(thinned(whole, share, 2 * seed), thinned(whole, share, 2 * seed + 1))


def hits(alignment, truth):
    return np.mean(alignment.chosen[truth[:, 0]] == truth[:, 1])


@pytest.mark.parametrize(
    ("dataset", "noise"),
    [
        ("powerlaw[nodes=1000]", "remove:0.2"),
        ("block-model[nodes=200]", "add:0.2"),
        ("powerlaw", "drop-nodes:0.2"),
        ("erdos-renyi[nodes=200,degree=6]", "rewire:0.25"),
        ("regular[nodes=100,degree=8]", "swap:0.15"),
    ],
)
def test_it_aligns_generated_graphs_and_knows_that_it_has(dataset, noise):
    case = instance(dataset, noise)
    found = cascade(case.problem)
    assert hits(found, case.truth) > 0.95
    assert found.confidence[found.matched].mean() > 0.9


@pytest.mark.parametrize(
    ("pipeline", "dataset"),
    [
        ("belief-propagation", "erdos-renyi[nodes=150,degree=6]"),
        ("degree-profile+greedy+belief-propagation", "erdos-renyi[nodes=150,degree=6]"),
        ("belief-propagation[max_messages=0]", "erdos-renyi[nodes=150,degree=40]"),
    ],
)
def test_belief_propagation_starts_or_refines_on_graphs_of_different_sizes(pipeline, dataset):
    record = run_once(pipeline, dataset, noise=["drop-nodes:0.05+rewire:0.1"])
    assert record.metrics["hits_at_1"] > 0.95


def test_the_rounds_keep_a_good_start_that_profiles_could_not_find():
    case = instance("regular[degree=4]", "swap:0.02")
    start = Alignment.from_mapping(np.where(np.arange(500) < 300, case.truth[:, 1], -1))
    assert hits(SparseConsensus().refine(case.problem, start, Context()), case.truth) > 0.99


def test_the_number_of_threads_does_not_change_the_answer(monkeypatch):
    problem, answers = instance("powerlaw[nodes=200,degree=4]", "rewire:0.35").problem, []
    monkeypatch.setattr(threads, "_LEAST_WORK", 100)
    for count in (1, 3):
        monkeypatch.setattr(threads.numba, "get_num_threads", lambda count=count: count)
        answers.append(cascade(problem))
    assert np.array_equal(answers[0].chosen, answers[1].chosen)
    assert np.array_equal(answers[0].scores, answers[1].scores)


@pytest.mark.parametrize(
    ("copied", "best_score"),
    [
        (nx.path_graph(200), 1 / 2),
        (nx.grid_2d_graph(9, 12, periodic=True), 1 / 108),
        (nx.hypercube_graph(6), 1 / 64),
        (nx.disjoint_union_all(map(nx.cycle_graph, [4, 5, 5, 6, 10])), 1 / 30),
        (nx.line_graph(nx.complete_graph(8)), 1 / 28),  # strongly regular
        (nx.balanced_tree(3, 4), 1),
        (nx.random_regular_graph(3, 200, seed=0), 1),
    ],
)
def test_two_copies_conserve_every_edge_and_a_free_choice_scores_low(copied, best_score):
    problem, truth = shuffled(graph(copied), graph(copied))
    found = cascade(problem)
    assert problem.conserved(found.chosen).all()
    assert found.confidence.max() == pytest.approx(best_score)
    sure = truth[found.confidence[truth[:, 0]] > 0.9]
    assert (found.chosen[sure[:, 0]] == sure[:, 1]).all()


def test_nodes_that_cannot_be_told_apart_are_matched_and_score_low():
    g = nx.powerlaw_cluster_graph(100, 3, 0.3, seed=0)
    g.add_edges_from([(0, "a"), (0, "b"), (1, "c"), (1, "d"), ("c", "d")])
    g.add_edges_from((2, f"leaf {i}") for i in range(60))
    result = aa.align(g, nx.restricted_view(g, [], [next(iter(g.edges(5)))]))
    assert len(result.mapping) == len(set(result.mapping.values())) == len(g)
    assert max(result.scores[node] for node in "abcd") <= 0.5
    assert result.scores["leaf 0"] <= 1 / 59
    assert all(result.mapping[node] == node and result.scores[node] > 0.9 for node in range(100))


@pytest.mark.parametrize(
    "make",
    [
        lambda seed: nx.gnp_random_graph(25, 0.4, seed),
        lambda seed: nx.gnm_random_graph(100, 300, seed),
        lambda seed: nx.random_labeled_tree(150, seed=seed),
        lambda seed: nx.powerlaw_cluster_graph(120, 3, 0.3, seed),
        lambda seed: nx.watts_strogatz_graph(150, 6, 0.1, seed),
    ],
)
def test_unrelated_graphs_get_low_scores(make):
    found = cascade(shuffled(graph(make(0)), graph(make(1)))[0])
    assert found.confidence[found.matched].mean() < 0.2
    assert np.mean(found.confidence > 0.9) < 0.02


def test_it_is_not_sure_which_way_round_a_noisy_mirror_image_is():
    half = nx.powerlaw_cluster_graph(80, 3, 0.3, seed=0)
    whole = graph(nx.cartesian_product(half, nx.path_graph(2)))
    problem, _ = noisy_twice(whole, 0.05, 0)
    found = cascade(problem)
    assert problem.conserved(found.chosen).mean() > 0.9
    assert found.confidence.max() < 0.9


@pytest.mark.parametrize("seed", range(8))
def test_a_mirror_image_that_one_search_would_miss_is_allowed_for(seed):
    whole = graph(nx.cartesian_product(nx.gnp_random_graph(22, 0.55, seed), nx.path_graph(2)))
    assert cascade(noisy_twice(whole, 0.05, seed)[0]).confidence.max() < 0.9


def test_of_two_near_mirror_images_it_takes_the_likelier_and_expects_it_to_be_right():
    half = nx.powerlaw_cluster_graph(80, 3, 0.3, seed=0)
    lopsided = thinned(graph(nx.cartesian_product(half, nx.path_graph(2))), 0.03, 9)
    problem, truth = noisy_twice(lopsided, 0.08, 0)
    found = cascade(problem)
    assert hits(found, truth) > 0.95
    assert 0.7 < found.confidence.mean() < 0.9


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "whole",
    [
        nx.triangular_lattice_graph(12, 24),
        nx.grid_2d_graph(12, 18),
        nx.random_geometric_graph(200, 0.12, seed=0),
    ],
    ids=["triangles", "squares", "geometric"],
)
def test_confident_links_are_right_where_many_mappings_fit(whole, seed):
    problem, truth = noisy_twice(graph(whole), 0.12, seed)
    found = cascade(problem)
    sure = truth[found.confidence[truth[:, 0]] > 0.9]
    assert np.sum(found.chosen[sure[:, 0]] != sure[:, 1]) <= 0.1 * len(sure)


def test_worms_that_a_search_aligns_partly_mirrored_come_out_one_way_round(public_data):
    animals = (public_data / f"witvliet/witvliet_2020_{number}.json" for number in (2, 7))
    pair = two_worms(*animals)
    problem, truth = shuffled(pair.source, pair.target)
    found = cascade(problem)
    assert hits(found, truth) > 0.85
    assert found.tied
    assert np.mean(found.confidence > 0.9) < 0.2  # only the cells on the mirror's axis


def test_nodes_that_have_no_counterpart_are_left_unmatched():
    shared = nx.powerlaw_cluster_graph(200, 4, 0.3, seed=0)
    source = nx.disjoint_union(shared, nx.empty_graph(50))
    target = nx.disjoint_union(shared, nx.complete_graph(50))
    mapping = aa.align(source, target, seeds={node: node for node in range(40)}).mapping
    assert mapping == {node: node for node in range(200)}


@pytest.mark.parametrize(
    ("name", "files", "attributes"),
    [
        ("names", ["names-a-edges.csv", "names-b-edges.csv"], ["a-nodes.csv", "b-nodes.csv"]),
        ("weighted", ["weighted-a.csv", "weighted-b.csv"], []),
    ],
)
def test_names_or_weights_decide_where_the_plain_graphs_cannot(name, files, attributes):
    keys = "source_attributes", "target_attributes"
    given = {key: PAIRS / f"{name}-{file}" for key, file in zip(keys, attributes, strict=False)}
    result = aa.align(*(PAIRS / file for file in files), **given)
    truth = (PAIRS / f"{name}-truth.csv").read_text().split()[1:]
    assert result.mapping == dict(line.split(",") for line in truth)
    assert result.expected_accuracy > 0.9


def test_a_similarity_turns_a_path_the_right_way_round():
    scores = [("a", 3, 310), ("a", 0, 28.5), ("b", 2, 150), ("d", 0, 99)]
    mapping = aa.align(nx.path_graph("abcd"), nx.path_graph(4), similarity=scores).mapping
    assert mapping == {"a": 3, "b": 2, "c": 1, "d": 0}


def test_a_mesh_is_grown_again_from_its_right_part():
    case = instance("mesh[nodes=1500]", "remove:0.1")
    assert hits(cascade(case.problem), case.truth) > 0.95


def with_input(name, case, noise):
    """The problem with one more input, which is a hidden truth plus this much noise."""
    problem, rng = case.problem, np.random.default_rng(0)
    hidden, of_edges = (
        rng.normal(size=(problem.source.n, 3)),
        rng.normal(size=(problem.source.n,) * 2),
    )
    sides, rows = [], []
    for g, origin in (
        (problem.source, np.arange(len(hidden))),
        (problem.target, np.argsort(case.truth[:, 1])),
    ):
        rows.append(hidden[origin] + noise * rng.normal(size=hidden.shape))
        values = (of_edges - of_edges.T)[*origin[g.edges].T] + noise * rng.normal(size=g.m)
        arcs = np.where(values[:, None] > 0, g.edges, g.edges[:, ::-1])
        unit = 1000 ** len(sides)
        sides.append(
            {
                "attributes": g.with_attributes(dict(zip("xyz", rows[-1].T, strict=True))),
                "weights": g.with_edge_data(weights=unit * np.abs(values)),
                "directions": Graph.from_edges(arcs, g.n, directed=True),
                "types": g.with_edge_data(types=np.abs(2 * values).astype(int).clip(max=4)),
            }.get(name, g)
        )
    if name != "similarity":
        return Problem(*sides)
    scores = 1 / scipy.spatial.distance.cdist(*rows)
    return replace(problem, similarity=scores * (scores > np.quantile(scores, 0.95)))


INPUTS = ["attributes", "weights", "directions", "types", "similarity"]


@pytest.mark.parametrize("name", INPUTS)
def test_each_input_aligns_what_the_plain_graphs_cannot(name):
    case = instance("regular[nodes=120,degree=6]", "swap:0.4")
    assert hits(cascade(with_input(name, case, noise=0.1)), case.truth) > 0.8


def test_the_plain_graphs_cannot_align_that_pair():
    case = instance("regular[nodes=120,degree=6]", "swap:0.4")
    assert hits(cascade(case.problem), case.truth) < 0.2


@pytest.mark.parametrize("name", INPUTS)
def test_a_meaningless_input_does_no_harm(name):
    case = instance("powerlaw[nodes=150,degree=6]", "remove:0.2")
    junk = with_input(name, case, noise=100)
    assert hits(cascade(junk), case.truth) > hits(cascade(case.problem), case.truth) - 0.03


@pytest.mark.parametrize(
    ("dataset", "settings", "least"),
    [
        ("arenas", {"noise": ["remove:0.1"]}, 0.945),
        ("asoiaf", {"attributes": True}, 0.9),
        ("worm-herm", {"edge_data": True}, 0.73),
    ],
)
def test_accuracy_on_public_graphs(public_data, dataset, settings, least):
    assert run_once("cascade", dataset, **settings).metrics["hits_at_1"] >= least


def test_a_record_keeps_what_the_verdict_claimed():
    results = aa.run(
        datasets="karate", noise="remove:0.2", seed_share=0.2, pipelines="cascade", jobs=0, out="o"
    )
    (record,) = results.records
    seeds = aa.Scenario.of(record).instance().problem.seeds
    scores = np.delete(results.alignment(record).confidence, seeds[:, 0])
    claim = {"links": np.count_nonzero(scores), "expected_right": scores.sum()}
    assert record.logged[-1] == [pytest.approx(claim, abs=0.02)]
