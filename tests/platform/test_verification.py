import copy
import gzip
import re
import shutil
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import ClassVar

import msgspec
import pytest
from cachetools import cached
from msgspec.structs import asdict, replace

import alignarena as aa
from alignarena.benchmark.scoring import Scorer
from alignarena.registry.entries import Entry
from alignarena.results.records import Limits, to_json
from alignarena.results.store import Store
from alignarena.submissions.verification import pipelines, rescoring
from support import Constant, Crash, run, run_once

SETTINGS = {"datasets": "karate", "noise": "remove:0.2"}
DOCS = Path(__file__).parents[2] / "docs/results.md"


def refile(old, new):
    """As a careful forger would, under the name that the edited record ought to have."""
    store = Store("out")
    store.record_file(old.label).unlink()
    store.save_record(new)


def as_failure(record, status="crashed", **changes):
    asked = {name: getattr(record, name) for name in aa.Trial.__struct_fields__}
    kept = {name: getattr(record, name) for name in ("created", "environment", "presets")}
    return aa.Record(**asked | kept | changes, status=status, reason="it stopped")


def spelled_out(value):
    """With the fields that are at their defaults too."""
    if isinstance(value, msgspec.Struct):
        value = asdict(value)
    if isinstance(value, dict):
        return {name: spelled_out(part) for name, part in value.items()}
    return list(map(spelled_out, value)) if isinstance(value, list | tuple) else value


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(part, (*path, key))
    else:
        yield path, value


def nudged(path, value):
    """A small change that leaves the value plausible."""
    special = {"ok": "crashed", "crashed": "refused"} if path == ("status",) else {}
    if isinstance(value, datetime):
        return value + timedelta(seconds=1)
    if isinstance(value, str):
        return special.get(value, value[:-1] + ("1" if value.endswith("0") else "0"))
    if isinstance(value, float):
        return value * 0.99 if value else 0.01
    return not value if isinstance(value, bool) else (value or 0) + 1


def passes(fields):
    shutil.rmtree("out/records")
    with suppress(msgspec.ValidationError, aa.InputError):
        Store("out").save_record(msgspec.json.decode(to_json(fields), type=aa.Record))
        return not aa.verify("out").problems
    Store("out").create()
    return False


def test_an_edit_to_any_field_fails_unless_the_docs_take_it_on_trust(monkeypatch):
    # Nothing is edited but the record, so the versions need to be taken only once.
    settings = cached({}, lambda pipeline: pipeline.text)(pipelines.installed_settings)
    monkeypatch.setattr(pipelines, "installed_settings", settings)
    monkeypatch.setattr(rescoring, "own_metric_versions", cached({})(rescoring.own_metric_versions))

    @aa.register
    class Tunable(aa.Refiner):
        name = "tunable"
        search_space: ClassVar = {"steps": (1, 2)}
        trained_on = developed_on = ("karate",)
        steps: int = 1

        def refine(self, problem, alignment, context):
            context.log(loss=1)
            return alignment

    aa.register(aa.Preset("mine", "degree-profile+nearest", ""))

    @aa.register
    class Quarter(aa.Metric):
        name = "quarter"
        needs_scores = False

        def measure(self, evaluation):
            return 0.25

    (ran,) = run(out="out", pipelines="mine+tunable", tune=2, **SETTINGS).records
    limits, later = Limits(timeout=60.0, memory=10**11), ran.created + timedelta(days=1)
    result = replace(ran, limits=limits, reused=later, files_read=[{}, {}, {"w.npy": "0"}])
    plain = replace(run_once("degree", out="out"), plan="")
    tried, unnoticed = set(), set()
    for record, names in (
        (result, aa.Record.__struct_fields__),
        (as_failure(plain), ["status", "reason"]),
        (plain, ["migrated_from"]),
    ):
        fields = spelled_out(record)
        assert passes(fields)
        for path, value in (leaf for name in names for leaf in leaves(fields[name], (name,))):
            edited = holder = copy.deepcopy(fields)
            for key in path[:-1]:
                holder = holder[key]
            holder[path[-1]] = nudged(path, value)
            tried.add(path[0])
            if passes(edited):
                unnoticed.add(".".join(key for key in path if isinstance(key, str)) + ".")
    section = DOCS.read_text().split("### Taken on trust")[1].split("\n## ")[0]
    cells = " ".join(re.findall(r"^\| (.*?) \|", section, re.M))
    trusted = tuple(f"{name}." for name in re.findall(r"`(.*?)`", cells))
    assert tried == set(aa.Record.__struct_fields__)
    assert {name for name in unnoticed if not name.startswith(trusted)} == set()
    assert {name for name in trusted if not any(u.startswith(name) for u in unnoticed)} == set()


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("honest")
    run(out=folder, pipelines="regal+assign", **SETTINGS)
    return folder


@pytest.fixture
def record(honest):
    shutil.copytree(honest, "out")
    return Store("out").records()[0]


def without(metrics, name):
    return {other: value for other, value in metrics.items() if other != name}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (lambda r: {"created": r.created + timedelta(days=9)}, "in the future"),
        (lambda r: {"status": "timeout", "reason": "slow"}, "what only a result has: answer"),
        (lambda r: {"metrics": without(r.metrics, "s3")}, "s3 is stored as None"),
        (lambda r: {"metrics": r.metrics | {"made_up": 1.0}}, "made_up is stored as 1.0"),
        (lambda r: {"pipeline": "random"}, "does not fit its stages"),
        (lambda r: {"pipeline": "my-method"}, "does not fit its stages"),
        (lambda r: {"pipeline": "xnetmf[hops=3]+nearest+assign"}, "does not fit its stages"),
        (
            lambda r: {
                "pipeline": "cone-align+assign",
                "presets": {"cone-align": r.presets["regal"]},
            },
            "does not fit its stages",
        ),
        (lambda r: {"stage_seconds": r.stage_seconds[:1]}, "3 stages, but 1 entries"),
        (lambda r: {"stage_scores": r.stage_scores[1:]}, "3 stages, but 2 entries"),
        (lambda r: {"stage_seconds": [-1.0, 1.0, 1.0]}, "cannot take -1 s"),
        (lambda r: {"limits": Limits(timeout=1e-9)}, "but its limit was"),
        (lambda r: {"limits": Limits(memory=10**7)}, "peak memory"),
        (lambda r: {"peak_memory_mb": 1e9}, "peak memory"),
        (lambda r: {"peak_memory_mb": 0.0}, "peak memory"),
        (lambda r: {"by_degree": []}, "degree bands"),
        (lambda r: {"answer": None}, "no alignment"),
        (lambda r: {"trials": 2}, "trial 1 is missing"),
    ],
)
def test_an_impossible_record_fails(record, cli, changes, message):
    refile(record, replace(record, **changes(record)))
    ran = cli("leaderboard", "verify", "out", "--json")
    assert (ran.status, message in ran.out) == (1, True), ran.out


def test_an_answer_of_another_size_fails_and_is_not_trimmed(record):
    Store("out").save(record, aa.Alignment.from_mapping([0]))
    assert "does not fit its instance" in aa.verify("out").problems[0]
    with pytest.raises(aa.InputError, match="does not fit its instance"):
        aa.merge(["out"], "slim", trim=True)
    assert not Path("slim").exists()


def test_a_record_under_another_name_fails(record):
    shutil.copy(Store("out").record_file(record.label), "out/records/copy.json")
    assert ["was copied" in problem for problem in aa.verify("out").problems] == [True]


def test_a_line_that_was_deleted_from_a_submission_fails():
    run(out="loose", pipelines=["degree", "random"], **SETTINGS)
    file = Path(aa.merge(["loose"], "out").files[0])
    file.write_bytes(gzip.compress(gzip.decompress(file.read_bytes()).splitlines()[0]))
    assert "hold 1 of the 2 trials" in aa.verify("out").problems[0]


def test_a_built_in_metric_from_a_later_release_is_not_missed(record):
    later = type("Later", (aa.Metric,), {"name": "later", "measure": lambda self, evaluation: 1})
    aa.installed().add(Entry(later, "alignarena", "9"))
    assert aa.verify("out").problems == []


def test_honest_results_verify_with_no_plugin_installed(cli):
    aa.register(Constant), aa.register(Crash)
    run(out="out", pipelines=["constant", "crash"], **SETTINGS)
    for name in ("constant", "crash"):
        del aa.installed()._entries["matcher", name, "(local)"]
    ran = cli("leaderboard", "verify", "out")
    assert (ran.status, ran.out.strip()) == (0, "2 trials checked, 0 run again, 0 problems")


def test_a_suite_shows_what_is_missing_altogether_and_what_does_not_belong(write):
    run(out="out", datasets=["karate", "florentine"], pipelines="degree")
    suite = write("suite.toml", 'datasets = "karate"\npipelines = ["degree", "random"]')
    missing, foreign = aa.verify("out", suite).problems
    assert missing.startswith("random is missing trials")
    assert foreign.startswith("degree on florentine")


def test_a_pipeline_may_choose_among_experiments_but_not_run_half_of_one(write):
    experiments = {
        "pair": 'datasets = ["karate", "florentine"]',
        "single": 'datasets = "southern-women"',
        "tuned": 'datasets = "karate"\ntune = 2',
    }
    tables = (f"[experiments.{name}]\n{keys}\n" for name, keys in experiments.items())
    suite = write("suite.toml", 'pipelines = "degree"\n' + "".join(tables))
    run(suite, out="out")
    run(suite, out="out", pipelines="random", only=["single", "tuned"])
    assert aa.verify("out", suite).problems == []
    run(out="out", pipelines="random", datasets="karate")
    (problem,) = aa.verify("out", suite).problems
    assert problem.startswith("random ran only a part of the experiment pair")
    assert "florentine" in problem


def test_a_suites_pipeline_is_found_after_its_option_has_become_the_default(write):
    suite = write("s.toml", 'datasets = "karate"\npipelines = "constant[k=2]"')
    for default in (1, 2):
        fields = {"name": "constant", "k": default, "__annotations__": {"k": int}}
        aa.register(type("Constant", (Constant,), fields | {"__module__": __name__}))
        if default == 1:
            run(suite, out="out")
        assert aa.verify("out", suite).problems == []


@pytest.mark.parametrize(("old", "new"), [('"0": 2', '"0": 1'), ("true", "false")])
def test_a_suite_must_be_ranked_in_full(write, old, new):
    suite = write("s.toml", 'datasets = ["karate", "florentine"]\npipelines = "degree"\ntrials = 2')
    run(suite, out="out")
    write("out/ranked.json", Path("out/ranked.json").read_text().replace(old, new, 1))
    (problem,) = aa.verify("out", suite).problems
    assert problem.startswith("the ranking leaves out trials of karate (structure track)")


def test_only_a_rerun_catches_a_forged_mapping_or_a_forged_failure():
    aa.register(Crash)
    mine, rival, _ = run(out="out", pipelines=["random", "degree", "crash"], **SETTINGS).records
    instance = aa.Scenario.of(mine).instance()
    truth = aa.Alignment.from_mapping(instance.truth[instance.truth[:, 0].argsort(), 1])
    scores = Scorer(instance, "structure").scores(truth)
    scores["stage_scores"] = [replace(mine.stage_scores[0], hits_at_1=1.0)]
    Store("out").save(replace(mine, **scores), truth)
    refile(rival, as_failure(rival, "timeout", limits=Limits(timeout=60.0)))
    assert aa.verify("out").problems == []
    forged_failure, forged_mapping = sorted(aa.verify("out", rerun=5).problems)
    assert "timeout, but it finished when run again" in forged_failure
    assert "stored as 1.000, but is" in forged_mapping


@pytest.mark.parametrize("pipeline", ["program[command=touch mark]", "degree+dgmc[save=mark]"])
def test_a_rerun_does_not_obey_a_record_that_names_a_program_or_a_file(record, pipeline):
    refile(record, replace(record, pipeline=pipeline))
    assert "run it yourself" in aa.verify("out", rerun=1).problems[-1]
    assert not Path("mark").exists()
