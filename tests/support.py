"""Graphs and stages that several test files use."""

import networkx as nx
import numpy as np

import alignarena as aa
from alignarena_plugins import DegreeProfile


def graph(nx_graph):
    return aa.read_graph(nx_graph).graph


def random_graph(n, density=0.2, seed=0):
    return graph(nx.gnp_random_graph(n, density, seed=seed))


def dense(g):
    return g.adjacency.toarray().astype(float)


def instance(dataset="powerlaw[nodes=150]", noise="remove:0.05", seed_share=0.0):
    return aa.Scenario.parse(dataset, noise, seed_share).instance()


def run_once(pipeline, dataset="karate", **settings):
    (record,) = aa.run(datasets=[dataset], pipelines=[pipeline], **settings).records
    return record


class Constant(aa.GraphMatcher):
    """Scores every pair the same."""

    name = "constant"

    def match(self, problem, context):
        return aa.Alignment.from_matrix(np.ones((problem.source.n, problem.target.n)))


class Identity(aa.GraphMatcher):
    """Bets that node i is node i."""

    name = "identity"

    def match(self, problem, context):
        return aa.Alignment.from_mapping(np.arange(problem.source.n) % problem.target.n)


class Crash(aa.GraphMatcher):
    name = "crash"

    def match(self, problem, context):
        raise RuntimeError("[bold]boom[/oops]")


class Numbered(aa.Dataset):
    """A graph and its copy, in which the attributes give each node away."""

    name = "numbered"

    def load(self, rng):
        g = graph(nx.powerlaw_cluster_graph(200, 5, 0.3, seed=0))
        # They follow the structure, as the convex start of wasserstein-procrustes assumes.
        rows = DegreeProfile().embed(aa.Problem(g, g), aa.Context()).source
        return aa.Pair.identity(g.with_attributes({f"a{i}": rows[:, i] for i in range(6)}))
