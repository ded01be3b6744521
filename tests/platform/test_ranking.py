"""Which trials a leaderboard ranks on, and which rows it shows."""

import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import alignarena as aa
from made_up import MACHINE, one_run, published, stored, trials
from support import run

SCORES = st.sampled_from([None, 0.0, 0.3, 0.7, 1.0])


@st.composite
def runs(draw, names):
    """The arguments of `one_run`."""
    count = draw(st.integers(1, 3))
    scores = st.lists(SCORES, min_size=count, max_size=count)
    return {
        "scores": draw(st.dictionaries(st.sampled_from(names), scores, min_size=1)),
        "datasets": draw(st.lists(st.sampled_from("xyz"), min_size=1, unique=True)),
        "seed": draw(st.integers(0, 1)),
        "version": draw(st.sampled_from("1112")),
    }


def scores_of(name, records):
    board = aa.Results(records).board()
    overall = [row.score for each in board.standings for row in each.rows if row.name == name]
    return overall, [(row.dataset, row.trials, row.score) for row in board.rows if row.name == name]


def ranks(records, **filters):
    return {r.name: (r.rank, round(r.score, 3)) for r in aa.Results(records).overall(**filters)}


@settings(max_examples=50)
@given(st.lists(runs("abc"), min_size=1, max_size=4), st.lists(runs("bcd"), min_size=1, max_size=3))
@example(
    [{"scores": {"a": [0.3], "b": [1.0]}}, {"scores": {"a": [0.3, 0.7]}, "datasets": "dy"}],
    [{"scores": {"b": [1.0, 1.0]}, "datasets": "dy"}],
)
def test_adding_records_changes_no_other_pipelines_score(earlier, later):
    before = [record for arguments in earlier for record in one_run(**arguments)]
    added = [record for arguments in later for record in one_run(**arguments)]
    assert scores_of("a", before + added) == scores_of("a", before)


@pytest.mark.parametrize("plan", ["a suite", ""], ids=["format 2", "format 1"])
def test_an_extra_trial_or_dataset_changes_nothing(plan, cli):
    first = one_run({"a": [0.9, 0.7], "b": [0.5, None]}, "xy", plan)
    extra = one_run({"a": [0.9, 0.7, 0.0]}, "x", plan and "more")[2:]
    extra += one_run({"b": [1.0]}, "z", plan and "other")
    assert aa.Results(first + extra).overall() == aa.Results(first).overall()
    assert ranks(first + extra) == {"a": (1, 0.8), "b": (2, 0.25)}
    shown = cli("leaderboard", "show", stored(first + extra, "out"), "--overall")
    assert ("1 further scenario" in shown.out, "--all-trials" in shown.err) == (True, True)
    assert ranks(first + extra, datasets="x", pipelines="a", all_trials=True) == {"a": (1, 0.533)}


def test_a_run_of_all_pipelines_adds_to_the_declared_trials():
    records = one_run({"a": [1.0], "b": [0.5]}, "x")
    records += one_run({"a": [1.0, 0.0], "b": [0.5, 0.7]}, "xy")
    assert ranks(records) == {"a": (2, 0.5), "b": (1, 0.6)}


def test_skipping_a_hard_dataset_gives_no_rank_and_crashing_counts_zero(cli):
    records = one_run({"a": [0.9], "skips": [1.0], "crashes": [1.0]}, "x", "suite")
    records += one_run({"a": [0.3], "crashes": [None]}, "y", "suite")
    assert ranks(records) == {"a": (1, 0.6), "crashes": (2, 0.5), "skips": (None, 1.0)}
    ranked, apart = cli("leaderboard", "show", stored(records, "out"), "--overall").out.split(
        "not ranked"
    )
    assert "skips" not in ranked
    assert "skips     1 of 2" in apart
    assert "crashes   failed" in cli("leaderboard", "show", "out").out


def test_the_overall_row_counts_scenarios_trials_and_groups(cli):
    records = one_run({"a": [0.9, 0.9], "b": [0.1, 0.9]}, "x", "suite", group="real")
    records += one_run({"a": [0.4, 0.4], "b": [0.5, 0.2]}, "y", "suite", group="copy")
    records += one_run({"a": [0.2, 0.2], "b": [0.3, 0.3]}, "z", "suite", group="copy")
    a, b = json.loads(cli("leaderboard", "show", stored(records, "out"), "--overall", "--json").out)
    assert (a["hits_at_1"], a["mean_rank"], b["mean_rank"]) == pytest.approx((0.5, 4 / 3, 5 / 3))
    assert a["probability_of_improvement"] == {"b": pytest.approx((0.75 + 0.5 + 0) / 3)}
    assert (a["wins_ties_losses"], b["wins_ties_losses"]) == ({"b": [2, 0, 1]}, {"a": [1, 0, 2]})
    assert a["group_means"] == pytest.approx({"real": 0.9, "copy": 0.3})
    assert (a["collapses"], b["collapses"]) == (0, 2)
    row = json.loads(cli("leaderboard", "show", "out", "--json").out)[1]
    assert (row["group"], row["worst"], row["sd"]) == ("real", 0.1, pytest.approx(0.32**0.5))
    assert cli("leaderboard", "show", "out").out.count("2 trials cannot rule out a rare") == 1


# These have too few trials for a corrected test, as docs/findings.md says.
UNDECIDED = {
    "high-school-days, seed share 0.1 (edge-data+seeds track)",
    "high-school-days, seed share 0.1 (seeds track)",
    "hospital, seed share 0.1 (edge-data+seeds track)",
    "sms-facebook, seed share 0.1 (seeds track)",
    "travian, seed share 0.1 (edge-data+seeds track)",
    "triples-dy (edge-data track)",
}


def test_no_other_published_table_ties_its_best_with_its_worst_across_a_wide_gap():
    board = published()
    for each in [*(t for t in board.tables if t.full_title not in UNDECIDED), *board.standings]:
        best, *_, worst = (row for row in each.rows if row.rank)
        if best.rank_range and best.score - worst.score > 0.05:
            assert each.ranking.verdict(best.name, worst.name) == 1, best
    for row in (row for row in board.rows if row.interval and row.ceiling):
        lucky_mean = row.score + 1e-9  # luck can lift a mean above the ceiling
        assert row.interval[1] <= max(row.ceiling, lucky_mean)


def test_the_published_edition_marks_what_cascade_was_developed_on():
    rows = [row for row in published().rows if row.dataset != "pascal-pf"]
    marks = {(row.group, row.developed_on) for row in rows if row.pipeline == "cascade"}
    assert marks >= {("real", True), ("sealed", False)}
    assert not marks & {("real", False), ("sealed", True)}


def test_only_current_code_and_data_are_shown_unless_asked(cli):
    records = one_run({"a": [0.1], "b": [0.2]}, edition="before")
    records += one_run({"a": [None], "b": [0.5]}) + one_run({"a": [0.9]}, version="2")
    assert ranks(records) == {"a": (1, 0.9), "b": (2, 0.5)}
    assert "3 results of earlier code" in cli("leaderboard", "show", stored(records, "out")).err
    rows = json.loads(cli("leaderboard", "show", "out", "--outdated", "--json").out)
    assert sorted((row["dataset"], row["pipeline"][:3], row["hits_at_1"]) for row in rows) == [
        ("d", "a", 0.9),
        ("d", "a @", 0),
        ("d", "b", 0.5),
        ("d @before", "a @", 0.1),
        ("d @before", "b", 0.2),
    ]


def test_tuned_and_default_rows_stand_apart(cli):
    records = one_run({"a": [0.2]}) + one_run({"a": [0.6]}, tuned=12)
    for flags in ([], ["--overall"]):
        rows = json.loads(cli("leaderboard", "show", stored(records, "out"), "--json", *flags).out)
        assert [(r["pipeline"], r["tuned"], r["hits_at_1"]) for r in rows] == [
            ("a", 12, 0.6),
            ("a", 0, 0.2),
        ]
    assert "a (tuned 12)" in cli("leaderboard", "show", "out").out


def test_a_scenario_without_true_links_has_no_hits(cli):
    records = one_run({"a": [0.9], "b": [0.1], "c": [None]}, plan="suite")
    for name, go in (("a", 0.2), ("b", 0.4)):
        records += trials(
            name,
            [0],
            "proteins",
            plan="suite",
            metrics={"go_similarity": go, "s3": 1 - go},
            by_degree=[],
        )
    records += trials("c", [None], "proteins", plan="suite", metrics={"hits_at_1": None})
    results = aa.Results(records)
    rows = results.leaderboard(datasets="proteins")
    assert [(r.name, r.score, r.hits) for r in rows] == [
        ("b", 0.4, None),
        ("a", 0.2, None),
        ("c", 0, None),
    ]
    assert [(r.ranked_by, r.score) for r in results.overall() if r.name == "a"] == [
        ("hits_at_1", 0.9),
        ("go_similarity", 0.2),
    ]
    frame = results.to_frame().query("pipeline == 'c'")
    assert frame[["hits_at_1", "go_similarity"]].fillna(-1).to_numpy().tolist() == [
        [0, -1],
        [-1, 0],
    ]
    assert (
        "Hits@1"
        not in cli("leaderboard", "show", stored(records, "out"), "--dataset", "proteins").out
    )


def test_an_author_sees_their_rank_beside_published_results(cli):
    stored(one_run({"mine": [0.5, 0.5, 1.0]}, "xyz") + trials("a", [0.4], "x", version="2"), "mine")
    stored(one_run({"a": [0.9, 0.9], "b": [0.1, 0.1]}, "xy"), "published")

    def shown(*flags):
        ran = cli("leaderboard", "show", "published", "mine", "--overall", "--json", *flags)
        return [(r["rank"], r["pipeline"][:4].strip(), r["hits_at_1"]) for r in json.loads(ran.out)]

    assert [row for row in shown() if row[0]] == [(1, "a", 0.9), (2, "mine", 0.5), (3, "b", 0.1)]
    assert shown("--pipeline", "mine", "--pipeline", "b") == [(1, "mine", 0.5), (2, "b", 0.1)]
    mistyped = cli("leaderboard", "show", "published", "--track", "structur")
    assert (mistyped.status, "did you mean 'structure'" in mistyped.err) == (2, True)
    empty = cli("leaderboard", "show", "published", "mine", "--pipeline", "b", "--dataset", "z")
    assert (empty.status, "passes all of the filters" in empty.err) == (2, True)


def test_an_author_is_ranked_on_the_trials_that_they_could_afford(cli):
    stored(one_run({"a": [0.9, 0.7, 0.0], "b": [0.1, 0.1, 1.0]}, "xyz"), "published")
    stored(one_run({"mine": [0.5, 0.5]}, "xw"), "mine")
    show = "leaderboard", "show", "published", "--overall", "--json", "--shared-trials"
    rows = json.loads(cli(*show, "mine").out)
    assert [(r["rank"], r["pipeline"], r["hits_at_1"], r["trials"]) for r in rows] == [
        (1, "a", 0.8, 2),
        (2, "mine", 0.5, 2),
        (3, "b", 0.1, 2),
    ]
    assert "share no trial" in cli(*show, stored(trials("mine", [1], "w"), "apart")).err


def test_a_run_says_where_it_would_rank(cli):
    run(out="published", datasets=["karate", "florentine"], pipelines="degree", trials=3)
    mine = "--dataset", "karate", "--pipeline", "random", "--trials", 2, "--jobs", 0
    rows = json.loads(cli("run", *mine, "--against", "published", "--json").out)
    assert [(row["pipeline"], row["rank"], row["trials"]) for row in rows] == [
        ("degree", 1, 2),
        ("random", 2, 2),
    ]


def test_a_suite_can_be_named_as_the_declared_set(write):
    run(out="out", datasets="florentine", pipelines="random")
    suite = write("s.toml", 'datasets = ["karate"]\ntrials = 2\npipelines = ["degree"]')
    run(suite, out="out", trials=3)
    results = aa.Results.load("out")
    assert [row.name for row in results.overall()] == ["random"]
    assert [(row.name, row.trials) for row in results.overall(suite=suite)] == [("degree", 2)]


def test_times_from_unlike_machines_are_never_averaged():
    first, *rest = trials("a", [0.1, 0.2, 0.4])
    moved = replace(first, environment=replace(MACHINE, threads=99), stage_seconds=[1000.0])
    (row,) = aa.Results([moved, *rest]).leaderboard()
    assert (row.seconds, row.machine) == (pytest.approx(0.4), MACHINE.machine)


DIVIDED = """
pipelines = ["degree", "random"]
experiments.small = {division = "small", datasets = ["karate", "florentine"]}
experiments.large = {division = "large", datasets = "les-miserables", pipelines = "degree"}
"""


@pytest.mark.parametrize("out", [None, "out"])
def test_each_division_of_a_track_has_its_own_mean(write, out):
    results = run(write("s.toml", DIVIDED), out=out)
    hits = {(row.dataset, row.name): row.score for row in results.leaderboard()}
    assert {(row.division, row.name): row.score for row in results.overall() if row.rank} == {
        ("small", "degree"): pytest.approx(
            (hits["karate", "degree"] + hits["florentine", "degree"]) / 2
        ),
        ("small", "random"): pytest.approx(
            (hits["karate", "random"] + hits["florentine", "random"]) / 2
        ),
        ("large", "degree"): hits["les-miserables", "degree"],
    }


def test_only_a_run_that_names_a_division_moves_a_scenario(write, cli):
    def divisions():
        return {row.dataset: row.division for row in aa.Results.load("out").leaderboard()}

    suite = write("s.toml", DIVIDED)
    for experiment in ("small", "large"):
        run(suite, only=[experiment], out=experiment)
        aa.merge([experiment], "out")
    run(datasets="karate", pipelines=["degree", "random"], division="mine", out="mine")
    aa.merge(["mine"], "out")
    run(suite, datasets="karate", out="out")
    assert divisions() == {"karate": "small", "florentine": "small", "les-miserables": "large"}
    assert "Overall: structure track, large" in cli("leaderboard", "show", "out", "--overall").out
    assert aa.verify("out", suite).problems == []
    write("s.toml", DIVIDED.replace('"large"', '"novels"'))
    (problem,) = aa.verify("out", suite).problems
    assert "in the division 'large', and not in 'novels'" in problem
    run(suite, trials=2, out="out")
    assert divisions()["les-miserables"] == "novels"


def test_a_scenario_is_in_one_division(write):
    suite = write("s.toml", DIVIDED.replace("les-miserables", "karate"))
    with pytest.raises(aa.InputError, match="has karate on the structure track in 'small'"):
        aa.dry_run(suite)
