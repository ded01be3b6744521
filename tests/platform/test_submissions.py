import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

import alignarena as aa
from alignarena.metrics.measuring import evaluate
from alignarena.results import answers
from alignarena.results.store import Store
from alignarena.submissions.trimming import trimmed
from support import Crash, random_graph, run

SETTINGS = {"datasets": "karate", "noise": "remove:0.2", "trials": 2}


def files(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_submission_is_two_files_that_count_nothing_twice_and_keep_the_logs():
    aa.register(Crash)
    run(out="a", pipelines=["degree", "random"], **SETTINGS)
    run(out="b", pipelines=["degree", "crash"], **SETTINGS)
    first, again = (aa.merge(["a", "b"], "both") for _ in range(2))
    assert (first.added, again.added, len(first.files)) == (6, 0, 2)
    assert set(files("both")) == {*map(Path, first.files), Path("both/ranked.json")}
    frame = pd.read_json(first.files[0], lines=True)
    assert frame.groupby("status").size().to_dict() == {"crashed": 2, "ok": 4}
    assert (aa.verify("both").checked, aa.verify("both").problems) == (6, [])
    results = aa.Results.load("both")
    failure = next(record for record in results.records if record.status == "crashed")
    assert "Traceback" in results.log(failure).read_text()


def test_a_run_resumes_from_submissions_and_loose_records():
    for pipeline in ("degree", "random"):
        run(out=pipeline, pipelines=pipeline, **SETTINGS)
        aa.merge([pipeline], "out")
    before = aa.Results.load("out").records
    for _ in range(2):
        after = run(out="out", pipelines=["degree", "random"], **SETTINGS | {"trials": 3}).records
        assert all(record in after for record in before)
        assert len(list(Path("out/records").iterdir())) == 2
    assert (aa.verify("out").checked, aa.verify("out").problems) == (6, [])


def test_merging_in_an_older_run_moves_no_score():
    run(out="older", datasets="florentine", pipelines="random")
    run(out="older", pipelines="random", **SETTINGS | {"seed": 1})
    before = run(out="out", pipelines="degree", **SETTINGS).overall()
    aa.merge(["out", "older"], "packed")
    aa.merge(["older"], "out")
    aa.merge(["out"], "repacked")
    for folder in ("out", "packed", "repacked"):
        assert aa.Results.load(folder).overall(pipelines="degree") == before


def test_a_result_takes_the_place_of_a_failure():
    (result,) = run(out="a", datasets="karate", pipelines="degree").records
    Store("b").create()
    Store("b").save_failure(replace(result, status="crashed", answer=None))
    assert [aa.merge([folder], "out").added for folder in "bab"] == [1, 1, 0]
    assert aa.Results.load("out").records == [result]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"metrics": {"mrr": 0.99}}, "mrr is"),
        ({"instance": "0"}, "other data"),
        ({"edition": "0", "seed": 1}, "other data"),
    ],
)
def test_a_conflict_is_reported_and_nothing_is_written(cli, change, message):
    (record,) = run(out="a", datasets="karate", pipelines="degree").records
    Store("b").create()
    Store("b").save_record(replace(record, **change))
    ran = cli("leaderboard", "merge", "a", "b", "--out", "both", "--json")
    assert (ran.status, message in ran.out, Path("both").exists()) == (1, True, False)


def test_trimming_shrinks_the_answers_and_builds_each_instance_once(monkeypatch):
    run(out="full", pipelines=["degree-profile+nearest", "regal+assign"], **SETTINGS)
    built, build = [], aa.Scenario.instance
    monkeypatch.setattr(aa.Scenario, "instance", lambda *a: built.append(a[1:]) or build(*a))
    aa.merge(["full"], "slim", trim=True)
    assert built == [(0, 0), (1, 0)]
    full, slim = (aa.Results.load(folder) for folder in ("full", "slim"))
    for before in full.records:
        (after,) = (record for record in slim.records if record.id == before.id)
        kept = (slim.alignment(after).candidates >= 0).sum()
        assert kept < (full.alignment(before).candidates >= 0).sum() / 2
    assert aa.verify("slim").problems == []


@given(st.integers(0, 10**6))
def test_trimming_changes_no_metric(seed):
    """With ties, unmatched nodes, nodes with no true link, and chosen links that are not best."""
    rng, problem = np.random.default_rng(seed), aa.Problem(random_graph(12), random_graph(12))
    best = aa.Alignment.from_matrix(rng.integers(0, 4, (12, 12)), k=10)
    chosen = best.candidates[np.arange(12), rng.integers(0, 10, 12) * rng.integers(0, 2, 12)]
    answer = aa.Alignment(best.candidates, best.scores, np.where(rng.random(12) < 0.2, -1, chosen))
    truth = np.column_stack([rng.permutation(12), rng.permutation(12)])[:9]
    stored = answers.unpack(answers.pack_trimmed(trimmed(answer, truth)), "a file")
    assert evaluate(problem, stored, truth) == evaluate(problem, answer, truth)


@pytest.mark.parametrize("targets", [[-1, -1], [0, -1, 255, 256], [65_535, 65_536, 2**31 - 1]])
def test_a_trimmed_answer_is_stored_whole(targets):
    answer = trimmed(aa.Alignment.from_mapping(targets), np.array([[0, 0]]))
    assert answers.unpack(answers.pack_trimmed(answer), "a file").chosen.tolist() == targets


@pytest.fixture(scope="module")
def submitted(tmp_path_factory):
    root = tmp_path_factory.mktemp("submitted")
    run(out=root / "rival", pipelines="degree", **SETTINGS)
    run(out=root / "mine", pipelines="random", **SETTINGS)
    aa.merge([root / "rival"], root / "base")
    shutil.copytree(root / "base", root / "out")
    aa.merge([root / "mine"], root / "out")
    aa.export(root / "out", root / "out/README.md")
    return root


def test_only_what_a_submission_adds_is_checked(submitted, cli):
    ran = cli("leaderboard", "verify", submitted / "out", "--base", submitted / "base")
    assert (ran.status, ran.out.strip()) == (0, "2 trials checked, 0 run again, 0 problems")


def submit(change):
    """A later submission with a changed copy of each of the base's records."""
    store = Store("out")
    store.submit((change(record), store.files(record)) for record in Store("base").records())


def outdate(record):
    later = record.created.replace(year=record.created.year + 1)
    return replace(record, created=later, stages=[replace(record.stages[0], version="9")])


def edit_the_ranked_set(old, new):
    file = Path("out/ranked.json")
    file.write_text(file.read_text().replace(old, new))


def link_to_the_base():
    file = min(Path("out/submissions").iterdir())
    file.unlink()
    file.symlink_to(Path("base/submissions", file.name).resolve())


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda: [file.unlink() for file in Path("out").glob("*/0001*")], "was deleted"),
        (lambda: min(Path("out").glob("*/0001*")).write_bytes(b""), "was changed"),
        (lambda: submit(lambda record: replace(record, stage_seconds=[9.0])), "no longer shown"),
        (lambda: submit(outdate), "no longer shown"),
        (lambda: Path("out/index.html").touch(), "not one of the two files"),
        (lambda: edit_the_ranked_set('"0": 2', '"0": 1'), "other pipelines are ranked on"),
        (lambda: edit_the_ranked_set('"title": ""', '"title": "Mine"'), "title or description"),
        (link_to_the_base, "is a link"),
    ],
)
def test_a_submission_may_only_add_results(submitted, cli, spoil, message):
    shutil.copytree(submitted, ".", dirs_exist_ok=True)
    spoil()
    ran = cli("leaderboard", "verify", "out", "--base", "base")
    assert (ran.status, message in ran.out) == (1, True)


def test_the_stored_layout_of_a_trimmed_answer():
    arrays = {
        "counts": [2, 0, 1],
        "high": [1, 0, 0],
        "low": [4, 7, 9],
        "scores": [0.5, 0.25, 0.125],
    }
    np.savez("answer.npz", **arrays)
    answer = answers.unpack(Path("answer.npz").read_bytes(), "a file")
    assert answer.candidates[:, :2].tolist() == [[260, 9], [-1, -1], [7, -1]]
    assert answer.scores[:, :2].tolist() == [[0.5, 0.125], [0, 0], [0.25, 0]]
    assert answer.chosen.tolist() == [260, -1, 7]
