"""Markdown, CSV, LaTeX and BibTeX."""

import csv
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

import alignarena as aa
from alignarena.publish.contents import Contents
from alignarena.publish.exports import exported
from alignarena.results.records import Tuning
from alignarena_plugins.citations import cite
from made_up import NASTY, one_run, published, setting, stored, trials

SNEAKY = "sneaky[motto=<b>$x^$ `id` a|b]"
LONG = "deepwalk[k=128]+wasserstein-procrustes+nearest+graduated-assignment"
ENTRY = r"@article{own2020, author={M{\"u}ller, A.}, title={One; two}, journal={J}, year=2020}"
KEY = r"@\w+\{(\w+),"
ARTICLE = r"""\documentclass[twocolumn]{article}\usepackage{booktabs}
\begin{document}See Table~\ref{tab:overall-structure-track}.\input{tables}
\bibliographystyle{plain}\bibliography{references}\end{document}"""
MISFIT = re.compile("Overfull.*|.*too large.*|.*undefined.*|.*multiply.*")
needs_latex = pytest.mark.skipif(
    not shutil.which("pdflatex"), reason="needs pdflatex, bibtex and booktabs"
)


@pytest.fixture
def folder():
    close = [0.9, 0.8] * 4
    cited = {"best": ENTRY, "tied": "Ann and Bob, A Title, Venue 2019; their code", SNEAKY: NASTY}
    scores = {"best": close, "tied": [*close[:0:-1], 0.85], SNEAKY: [None] * 8, LONG: [0.1] * 8}
    records = [
        record
        for noise in ("remove:0.1", "remove:0.2")
        for name, own in scores.items()
        for record in trials(
            name,
            own,
            noise=noise,
            stages=[setting(name.partition("+")[0], citation=cited.get(name, ""))],
            **{"reason": NASTY} if name == SNEAKY else {},
        )
    ]
    return stored(records, "out")


def bibliography_of(*citations):
    stages = [setting("a", citation=citation) for citation in citations]
    aa.export(stored(trials("a", [1], stages=stages), tempfile.mkdtemp(dir=".")), "x.bib")
    return Path("x.bib").read_text()


def built_in_citations():
    offers = (entry.value for entry in aa.installed().entries() if entry.package == "alignarena")
    return {getattr(offer, "citation", "") for offer in offers} - {""}


def compile_paper():
    """What the last run of pdflatex printed. BibTeX must have no complaint."""
    latex = ["pdflatex", "-draftmode", "-interaction=nonstopmode", "-halt-on-error", "paper"]
    for command in (latex, ["bibtex", "paper"], latex, latex):
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout
    assert not re.findall("Warning.*", Path("paper.blg").read_text())
    return done.stdout


def test_the_exports_keep_text_as_text(cli, folder):
    for suffix in ("md", "csv", "tex", "bib"):
        assert cli("leaderboard", "export", folder, "--out", f"x.{suffix}").status == 0
    rows = list(csv.DictReader(Path("x.csv").read_text().splitlines()))
    assert [float(row["hits_at_1"]) for row in rows] == pytest.approx([0.85, 0.84375, 0.1, 0] * 2)
    assert {row["reasons"] for row in rows} == {"", "'" + NASTY}
    assert r"sneaky\[motto=&lt;b>\$x^\$ \`id\` a\|b\] | failed" in Path("x.md").read_text()
    assert r"\textless{}b\textgreater{}\$x\textasciicircum{}\$" in Path("x.tex").read_text()
    bibliography = Path("x.bib").read_text()
    assert r"\input" not in bibliography
    assert ENTRY in bibliography


def test_plain_text_is_one_note_whose_key_depends_on_it_alone():
    text = "Änn and Bob, A Title, Venue 2019; their code of 2021"
    alone = bibliography_of(text).split("\n\n")[0]
    assert re.match(r"@misc\{ann2019-\w{4},\n  note = \{(.*)\},", alone)[1] == text
    among_others = bibliography_of("Ann 2019", text, " ", "")
    assert alone in among_others
    assert among_others.count("@") == 3


def test_a_work_that_is_cited_twice_is_written_once():
    both = ENTRY.replace("One; two", "One; Two") + "\n@misc{other, title={Other}}"
    assert re.findall(KEY, bibliography_of(ENTRY, both)) == ["own2020", "other", "alignarena"]


def test_the_built_in_citations_are_bibtex_with_one_text_for_each_key():
    citations = built_in_citations()
    written = bibliography_of(*citations)
    assert written.count(cite("alignarena")[:-1] + "  note = {Results of edition") == 1
    for citation in citations:
        for entry in set(re.split(r"\s+(?=@)", citation.strip())) - {cite("alignarena")}:
            assert entry.startswith("@")
            assert entry in written  # which holds one entry for each key
            fields = set(re.findall(r"(\w+) = ", entry))
            assert {"author", "title"} <= fields, entry
            assert "year" in fields or r"\url" in entry, entry  # a web page may have no date


@pytest.mark.parametrize(
    "citation",
    [
        r"@misc{a, title={\input{x}}}",
        "@misc{a, title={^^5cinput}}",
        "@misc{a, title={open}",
        "@misc{a, title={x}} @preamble{a, b}",
    ],
)
def test_a_broken_or_active_bibtex_entry_becomes_a_note(citation):
    assert r"note = {@misc\textbraceleft{}a" in bibliography_of(citation)


def test_the_csv_has_a_column_for_each_option_that_varies():
    records = one_run({"a+b": [0.3], "a[k=2]+b": [0.2], "c": [0.1]})
    chosen = Tuning(chosen="c[k=7]", origin="copies", seconds=1, tried={}, options=[{"k": 7}])
    aa.export(stored(records + trials("c", [0], tuned=3, tuning=chosen), "out"), "x.csv")
    rows = csv.DictReader(Path("x.csv").read_text().splitlines())
    assert [name for name in rows.fieldnames if "." in name] == ["a.k", "c.k"]
    rows = list(rows)
    assert [rows[0][kind] for kind in ("embedder", "matcher")] == ["none", "a+b"]
    assert [(row["rank"], row["a.k"], row["c.k"]) for row in rows] == [
        ("1", "1", ""),
        ("2", "2", ""),
        ("3", "", "1"),
        ("4", "", "7"),
    ]


def test_one_table_has_a_label_citations_and_the_best_in_bold(cli, folder):
    export = "leaderboard", "export", folder, "--out", "x.tex", "--table"
    assert cli(*export, "d-remove-0.1-structure-track").status == 0
    table = Path("x.tex").read_text()
    assert re.findall(r"\\label\{(.*)\}", table) == ["tab:d-remove-0.1-structure-track"]
    assert re.findall(r"\\text(bf|it)\{(.*?)\}", table) == [("bf", "0.850"), ("it", "0.844")]
    assert r"best \cite{own2020}" in table
    assert "did you mean 'overall-structure-track'" in cli(*export, "overall-structure-trak").err


@pytest.fixture
def study():
    records = one_run(
        {"ours[k=2]": [0.8, 0.9, 1.0]}, "xy", "p", trained_on=["x"], developed_on=["y"]
    )
    records += one_run({"theirs": [0.5, 0.601, 0.699]}, "x", "p")
    records += one_run({"theirs": [0.9, 0.9, 1.0]}, "y", "p")
    records += one_run({"far": [0.1] * 3}, "x", "p", imported=True, stage_seconds=[])
    return stored(records, "study")


def main_table(cli, folder, *flags):
    ran = cli("leaderboard", "export", folder, "--table", "main", "--out", "x.md", *flags)
    assert ran.status == 0, ran.err
    *_, caption, table = Path("x.md").read_text().split("\n\n")
    return caption, [
        line.strip("| ").split(" | ") for line in table.splitlines() if "--" not in line
    ]


def test_the_main_table_has_methods_by_datasets_and_explains_its_marks(cli, study):
    caption, table = main_table(cli, study, "--rename", "ours[k=2]=Ours", "--rename", "x=X=1")
    assert table == [
        ["method", "X=1", "y", "mean"],
        ["Ours", "**0.900** ± 0.100‡", "*0.900* ± 0.100†", "**0.900** ± 0.071†‡"],
        ["theirs", "0.600 ± 0.100", "**0.933** ± 0.058", "0.767 ± 0.058"],
        ["far", "0.100 ± 0.000§", "-", "-"],
    ]
    meanings = "Bold: the best", "Italic: a test", "† .* developed", "‡ .* trained", "§ .* imported"
    assert re.search(".*".join(["standard deviation over 3 trials", "A dash", *meanings]), caption)


def test_a_renamed_stage_has_its_name_in_every_pipeline(cli):
    folder = stored(one_run({"a": [0.3], "a+b": [0.2], "c+b[k=2]": [0.1], "c+b": [0]}), "out")
    _, table = main_table(cli, folder, *"--rename a=A --rename b[k=2]=B2 --rename c+b=Ours".split())
    assert [line[0] for line in table[1:]] == ["A", "A+b", "c+B2", "Ours"]


def test_the_main_table_loses_no_column_and_counts_what_it_leaves_out(cli):
    folder = stored(one_run({"a": [0.1, 0.1], "b": [0.3, None]}, ["mean", "method"]), "out")
    caption, (header, line) = main_table(cli, folder, "--metric", "seconds")
    assert header == ["method", "mean (structure track)", "method (structure track)", "mean"]
    assert (line[0], "Left out: 1 pipeline" in caption) == ("a", True)


def test_a_latex_heading_or_name_that_has_room_is_plain_text():
    aa.export(stored(trials("a+b", [0.5], "a-wide-heading"), "out"), "x.tex", "main")
    assert "method & a-wide-heading \\\\\n\\midrule\na+b & " in Path("x.tex").read_text()


def test_the_main_table_in_another_metric_or_in_seconds(cli, study):
    assert main_table(cli, study, "--metric", "mnc")[1][1][1] == "**0.450** ± 0.050‡"
    caption, table = main_table(cli, study, "--metric", "seconds")
    assert [line[:2] for line in table[1:]] == [
        ["theirs", "**0.700** ± 0.100"],
        [r"ours\[k=2\]", "1.000 ± 0.100‡"],
    ]
    assert "Times on CPU" in caption


@pytest.mark.parametrize(
    ("suffix", "start"), [("pdf", b"%PDF"), ("svg", b"<?xml"), ("png", b"\x89PNG")]
)
def test_one_figure_by_name(cli, study, suffix, start):
    flags = "--figure", "accuracy-time", "--highlight", "ours[k=2]", "--rename", "ours[k=2]=Ours"
    assert cli("leaderboard", "export", study, "--out", f"x.{suffix}", *flags).status == 0
    content = Path(f"x.{suffix}").read_bytes()
    assert content.startswith(start)
    assert suffix != "svg" or content.count(b">Ours<") == 2  # in the legend, and at its point


@pytest.mark.parametrize(
    ("flags", "error"),
    [
        ("x.pdf", "go together"),
        ("x.tex --figure accuracy-time", "go together"),
        ("x.tex --highlight theirs", "needs a --figure"),
        ("x.csv --table main", "ends in .md or .tex"),
        ("x.pdf --figure curve", "accuracy-degree, accuracy-time, mnc-degree, scenario-time"),
        ("x.pdf --figure accuracy-time --metric seconds", "unknown figure"),
        ("x.pdf --figure accuracy-tim", "did you mean 'accuracy-time'"),
        ("x.pdf --figure accuracy-time --highlight their", "did you mean 'theirs'"),
        ("x.pdf --figure accuracy-time --highlight far", "no point for far"),
        ("x.tex --metric mmc", "did you mean 'mnc'"),
        ("x.tex --metric cpu_seconds", "has a value of cpu_seconds"),
        ("x.tex --rename theirs", "write OLD=NEW"),
        ("x.tex --rename their=T", "did you mean 'theirs'"),
        ("x.tex --rename theirs=far", "two different things 'far'"),
    ],
)
def test_a_bad_export_says_why_and_writes_nothing(cli, study, flags, error):
    ran = cli("leaderboard", "export", study, "--out", *flags.split())
    assert (ran.status, error in " ".join(ran.err.split())) == (2, True), ran.err
    assert not list(Path().glob("x.*"))


@needs_latex
def test_the_tables_and_citations_compile_and_fit_two_columns(folder, write):
    marked = {"track": "seeds", "imported": True, "trained_on": ["-0"], "developed_on": ["-0"]}
    wide = {f"{'WM' * 25}_{i}+{LONG}": [i / 70, 0.5] for i in range(16)}
    stored(one_run(wide, [f"{'Wide' * i}-{i}" for i in range(9)], **marked), folder)
    aa.export(folder, "tables.tex")
    aa.export(folder, "references.bib")
    write("paper.tex", ARTICLE)
    assert not MISFIT.findall(compile_paper())
    assert Path("paper.bbl").read_text().count(r"\bibitem") == 4


@needs_latex
def test_every_published_table_fits_two_columns(write):
    contents = Contents(published())
    for name in ("tables.tex", "references.bib"):
        Path(name).write_bytes(exported(contents, Path(name).suffix))
    write("paper.tex", ARTICLE.replace("structure-track", "structure-track-small-real-pairs"))
    assert not MISFIT.findall(compile_paper())


@needs_latex
def test_the_built_in_citations_compile(write):
    written = bibliography_of(*built_in_citations())
    write("references.bib", written)
    write("tables.tex", r"\nocite{*}")
    write("paper.tex", ARTICLE)
    compile_paper()
    assert Path("paper.bbl").read_text().count(r"\bibitem") == len(re.findall(KEY, written))
