import numpy as np
import pytest

import alignarena as aa
from alignarena.benchmark.plan import Plan

RING = "".join(f"n{u} n{(u + 1) % 12}\n" for u in range(12))


def links(nodes):
    return "".join(f"n{u}\tn{u}\n" for u in nodes)


def scenarios(suite, **settings):
    return [run.scenario for run in Plan.of(aa.Suite.find(suite), **settings).scenario_runs]


@pytest.fixture
def with_seeds(write):
    write("ring.txt", RING)
    write("ids.csv", "node,id\n" + "".join(f"n{u},{u}\n" for u in range(12)))
    write("truth.tsv", links(range(1, 12)))
    write("seeds.tsv", links([2, 0, 1]))
    return write(
        "suite.toml",
        """
        pipelines = "random"
        attributes = true
        [graphs.mine]
        source = "ring.txt"
        target = "ring.txt"
        source_attributes = "ids.csv"
        target_attributes = "ids.csv"
        truth = "truth.tsv"
        seeds = "seeds.tsv"
        """,
    )


@pytest.mark.parametrize(("noise", "test_links"), [("none", 9), ("drop-nodes:0.3", 6)])
def test_a_file_of_seeds_is_given_in_every_trial_and_is_not_scored(with_seeds, noise, test_links):
    (scenario,) = scenarios(with_seeds, noise=noise)
    assert (scenario.track, scenario.group) == ("both", "real")
    for trial in range(3):
        instance = scenario.instance(trial)
        problem = instance.problem
        for graph, nodes in zip((problem.source, problem.target), problem.seeds.T, strict=True):
            assert sorted(graph.attributes["id"][nodes]) == [0, 1, 2]
        assert len(instance.truth) == test_links
        assert not np.isin(instance.truth[:, 0], problem.seeds[:, 0]).any()


def test_a_share_of_seeds_adds_to_the_file(with_seeds):
    instance = scenarios(with_seeds, seed_share=0.34)[0].instance()
    assert (len(instance.problem.seeds), len(instance.truth)) == (6, 6)


@pytest.mark.parametrize(
    ("seeds", "message"), [("n3\tn4\n", "another counterpart"), (links(range(12)), "none is left")]
)
def test_seeds_that_do_not_fit_the_truth_are_refused(with_seeds, write, seeds, message):
    write("seeds.tsv", seeds)
    with pytest.raises(aa.InputError, match=message):
        scenarios(with_seeds)[0].instance()


def test_a_named_list_stands_for_its_members():
    suite = aa.Suite(
        lists={"floors": ["random", "degree"], "all": ["@floors", "faq"], "small": "karate"},
        experiments={"one": {"datasets": ["@small", "florentine"], "pipelines": ["goat", "@all"]}},
    )
    ((_, part),) = suite.parts()
    assert part.pipelines == ["goat", "random", "degree", "faq"]
    assert part.datasets == ["karate", "florentine"]
    with pytest.raises(aa.InputError, match="unknown list '@floor': did you mean '@floors'"):
        suite.changed(pipelines="@floor").parts()


def test_a_track_keeps_its_part_of_a_suite():
    whole = Plan.of(aa.Suite.find("standard"))
    part = Plan.of(aa.Suite.find("standard"), track="attributes+seeds")
    assert part.name == whole.name
    assert part.scenario_runs == [
        run for run in whole.scenario_runs if run.scenario.track == "both"
    ]
    with pytest.raises(aa.InputError, match="unknown track of this suite 'seeds'"):
        scenarios("quick", track="seeds")


def test_describe_gives_a_suite_as_tables(cli, with_seeds):
    lines = cli("describe", "standard").out.splitlines()
    assert max(map(len, lines)) <= 130
    assert {"structure track, copies", "seeds track, small real pairs"} <= set(lines)
    words = " ".join(cli("describe", with_seeds).out.split())
    assert "scenarios 1 pipelines 1 trials 1 both track" in words
    assert "real mine 1 list 1 list 1 random graphs mine" in words
    assert "node_overlap 1.0, 1.0" in words
