import re
from pathlib import Path

import pytest

import alignarena as aa

ROOT = Path(__file__).parents[1]
PAGES = {
    page.name: page.read_text("utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page, "python")])
def test_the_python_examples_run(page, capsys):
    exec("\n".join(examples(page, "python")), {"__name__": "example"})
    assert capsys.readouterr().out


def test_the_tutorials_refiner_helps():
    names = {"__name__": "example"}
    exec("\n".join(examples("plugins.md", "python")), names)
    before, after = names["results"].to_frame()["hits_at_1"]
    assert after > before


def test_the_example_suite_is_valid(write):
    suite = aa.Suite.read(write("suite.toml", examples("benchmarks.md", "toml")[0]))
    assert (len(suite.scenarios()), len(suite.contestants())) == (4, 2)


def test_every_stage_and_preset_is_in_the_manual():
    for entry in aa.installed().entries("embedder", "aligner", "matcher", "refiner", "preset"):
        assert f"| `{entry.name}` |" in PAGES["pipelines.md"]
