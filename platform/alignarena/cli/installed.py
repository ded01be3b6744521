"""The commands that show what is installed."""

from __future__ import annotations

from textwrap import TextWrapper
from typing import Annotated, Any

from typer import Argument

import alignarena as aa
from alignarena.cli.options import AsJson, Plugins
from alignarena.cli.output import print_json, print_table

_KINDS = (
    "List only one kind: "
    "embedder, aligner, matcher, refiner, preset, dataset, noise, metric or suite."
)
_SUITE_FACTS = "kind", "name", "package", "title", "description"
_PLAN_COLUMNS = "experiment", "group", "datasets", "noise", "seed_share", "tune", "trials"
_UNSET = "", ["none"], [0]


def list_installed(
    kind: Annotated[str | None, Argument(help=_KINDS)] = None,
    plugin: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """List the installed stages, presets, datasets, noise models, metrics and suites."""
    entries = aa.installed().entries(*([kind.removesuffix("s")] if kind else []))
    rows = [
        {
            "kind": e.kind,
            "name": e.name,
            "package": e.package,
            "description": e.description.split("\n")[0],
        }
        for e in entries
    ]
    if as_json:
        print_json(rows)
    elif rows:
        columns = ["kind", "name", "description"]
        print_table(([row[column] for column in columns] for row in rows), columns)


def describe(
    name: Annotated[str, Argument(help="Any name that `alignarena list` shows, or a suite file.")],
    plugin: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Show the description, options and citation of anything that `list` names.

    For a dataset, also load it and show its size, its inputs and how much its graphs overlap.
    For a suite, show what it runs.
    """
    from alignarena.api import description

    if name.lower().endswith(".toml"):
        found = [description.describe_suite(aa.Suite.read(name))]
    else:
        found = [
            description.describe(entry)
            | (description.measure_dataset(name) if entry.kind == "dataset" else {})
            for entry in aa.installed().find_all(name.partition("[")[0])
        ]
    if as_json:
        print_json(found[0] | {"namesakes": found[1:]})
        return
    for facts in found:
        if facts["kind"] == "suite":
            _print_suite(facts)
            continue
        options, citation = facts.pop("options", []), facts.pop("citation", "")
        _print_facts(facts)
        if options:
            print()
            rows = (list(map(description.plain, row.values())) for row in options)
            print_table(rows, list(options[0]))
        if citation:  # with nothing beside it, so that it can be copied
            print()
            print_table([[citation]], ["citation"])


def _print_facts(facts: dict[str, Any]) -> None:
    from alignarena.api.description import plain

    print_table((key, plain(value)) for key, value in facts.items() if value or value == 0)


def _print_suite(facts: dict[str, Any]) -> None:
    """Its totals, a table for each track, and then each distinct list of pipelines once."""
    limits = {"timeout": (1, "s"), "memory": (1e9, "GB")}
    spelled = {k: f"{facts[k] / size:g} {unit}" for k, (size, unit) in limits.items() if k in facts}
    _print_facts({key: facts.get(key) for key in _SUITE_FACTS} | spelled | facts["totals"])
    plan = facts["plan"]
    lists = dict.fromkeys(tuple(row["pipelines"]) for row in plan)
    names = {texts: f"list {number}" for number, texts in enumerate(lists, 1)}
    print()
    for track, division in dict.fromkeys((row["track"], row["division"]) for row in plan):
        rows = [row for row in plan if (row["track"], row["division"]) == (track, division)]
        shown = [key for key in _PLAN_COLUMNS if any(row[key] not in _UNSET for row in rows)]
        table = ([*(_stacked(r[key]) for key in shown), names[tuple(r["pipelines"])]] for r in rows)
        title = f"{track} track" + f", {division}" * bool(division)
        print_table(table, [*shown, "pipelines"], title=title)
    wrap = TextWrapper(80, break_on_hyphens=False, break_long_words=False)
    print_table((name, wrap.fill(", ".join(texts))) for texts, name in names.items())
    for name, measured in facts["own_graphs"].items():
        print()
        _print_facts({"graphs": name} | measured)


def _stacked(value: object) -> str:
    return "\n".join(map(str, value)) if isinstance(value, list) else str(value)
