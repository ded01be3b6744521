from itertools import permutations

import numpy as np
import ot
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from alignarena import Context, Embeddings, Problem
from alignarena_plugins import Greedy, Hungarian, Nearest, Sinkhorn
from support import random_graph, run_once


@st.composite
def point_sets(draw, largest=30):
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    rows = [rng.normal(size=(draw(st.integers(1, largest)), 12)) for _ in range(2)]
    return [each / np.linalg.norm(each, axis=1, keepdims=True) for each in rows]


def match(matcher, x, y):
    return matcher.match(
        Problem(random_graph(len(x)), random_graph(len(y))), Embeddings(x, y), Context()
    )


@given(point_sets())
def test_nearest_agrees_with_brute_force(points):
    assert (match(Nearest(), *points).chosen == cdist(*points).argmin(1)).all()


@given(point_sets())
def test_csls_is_the_papers_formula(points):
    cosines = points[0] @ points[1].T
    hubness = np.sort(cosines, axis=0)[-3:].mean(0)
    assert (match(Nearest(csls=3), *points).chosen == (2 * cosines - hubness).argmax(1)).all()


@given(point_sets())
def test_greedy_takes_pairs_in_order_of_distance(points):
    cost, expected = cdist(*points), np.full(len(points[0]), -1)
    for u, v in zip(*np.unravel_index(cost.argsort(axis=None), cost.shape), strict=True):
        if expected[u] < 0 and v not in expected:
            expected[u] = v
    assert (match(Greedy(k=2), *points).chosen == expected).all()


@given(point_sets(largest=5))
def test_hungarian_agrees_with_brute_force(points):
    cost = cdist(*points, "sqeuclidean")
    wide = cost if len(cost) <= len(cost.T) else cost.T
    best = min(wide[range(len(wide)), p].sum() for p in permutations(range(len(wide.T)), len(wide)))
    alignment = match(Hungarian(k=1), *points)
    assert alignment.is_one_to_one
    assert np.isclose(cost[alignment.matched, alignment.chosen[alignment.matched]].sum(), best)


@given(point_sets())
def test_sinkhorn_scores_are_pots_plan(points):
    cost = cdist(*points, "sqeuclidean")
    n, m = cost.shape
    plan = ot.sinkhorn(np.ones(n), np.full(m, n / m), cost, 0.2 * cost.mean())
    scores = match(Sinkhorn(reg=0.2, k=30), *points).to_sparse(m).toarray()
    np.testing.assert_allclose(scores, plan, atol=2e-3)


@pytest.mark.parametrize("matcher", ["greedy", "hungarian"])
def test_seeds_leave_no_node_of_a_one_to_one_matcher_unmatched(matcher):
    record = run_once(f"degree-profile+{matcher}", noise=["remove:0.3"], seed_share=0.5)
    assert record.metrics["coverage"] == 1
