"""The commands that show what is installed."""

from __future__ import annotations

from typing import Annotated, Any

from typer import Argument

import alignarena as aa
from alignarena.cli.output import AsJson, print_json, print_table

_KINDS = "embedder, aligner, matcher, refiner, preset, dataset, noise, metric or suite."
_LIMITS = {"minimum": ">=", "exclusiveMinimum": ">", "maximum": "<=", "exclusiveMaximum": "<"}


def list_installed(
    kind: Annotated[str | None, Argument(help=_KINDS)] = None, as_json: AsJson = False
) -> None:
    """List the installed stages, presets, datasets, noise models, metrics and suites."""
    entries = aa.installed().entries(*([kind.removesuffix("s")] if kind else []))
    rows = [
        _heading(entry) | {"description": entry.description.split("\n")[0]} for entry in entries
    ]
    if as_json:
        print_json(rows)
    else:
        columns = ["kind", "name", "description"]
        print_table(([row[column] for column in columns] for row in rows), columns)


def describe(
    name: Annotated[str, Argument(help="A name from `list`.")], as_json: AsJson = False
) -> None:
    """Show the description, options and citation of anything in `list`."""
    found = [_heading(entry) | _details(entry) for entry in aa.installed().find_all(name)]
    if as_json:
        print_json(found[0] | {"namesakes": found[1:]})
        return
    for facts in found:
        options = facts.pop("options", [])
        print_table((key, _plain(value)) for key, value in facts.items() if value)
        if options:
            print()
            print_table(([_plain(v) for v in row.values()] for row in options), list(options[0]))


def _heading(entry: aa.Entry) -> dict[str, Any]:
    return {"kind": entry.kind, "name": entry.name, "package": entry.package}


def _details(entry: aa.Entry) -> dict[str, Any]:
    offer = entry.value
    paragraphs = (" ".join(part.split()) for part in entry.description.split("\n\n"))
    facts: dict[str, Any] = {"description": "\n".join(paragraphs)}
    if isinstance(offer, aa.Suite):
        return offer.model_dump() | facts
    for key in ("pipeline", "citation", "terms", "needs", "uses"):
        if hasattr(offer, key):
            facts[key] = getattr(offer, key)
    if isinstance(offer, aa.Preset):
        return facts
    if hasattr(offer, "memory"):
        facts["memory"] = _memory(offer.model_construct())
    properties = offer.model_json_schema()["properties"]
    return facts | {"options": [_option(name, schema) for name, schema in properties.items()]}


def _memory(stage: Any) -> str:
    if not stage.memory(10**5, 10**5):
        return "grows with the input"
    return ", ".join(f"{stage.memory(n, n) / 1e9:,.2f} GB at {n:,} nodes" for n in (10**4, 10**5))


def _option(name: str, schema: dict[str, Any]) -> dict[str, Any]:
    limits = [f"{sign} {schema[key]}" for key, sign in _LIMITS.items() if key in schema]
    return {
        "option": name,
        "default": schema.get("default"),
        "values": schema.get("enum") or [schema.get("type", "any"), *limits],
        "meaning": schema.get("description", ""),
    }


def _plain(value: object) -> str | None:
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value))
    return None if value is None else str(value).lower() if isinstance(value, bool) else str(value)
