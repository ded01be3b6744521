"""The commands that run a benchmark and show its results."""

from __future__ import annotations

from itertools import groupby
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import alignarena as aa
from alignarena.cli.output import AsJson, Device, print_json, print_table, progress_bar

_SHOWN = {"hits_at_1": "Hits@1", "hits_at_10": "Hits@10", "mnc": "MNC"}
_UNRANKED = "no rank, since it ran with other --trials or another --seed than the rest"
_PRODUCT = "Every combination of stages (each repeatable; `none` leaves the stage out)"
Stages = Annotated[list[str] | None, Option(rich_help_panel=_PRODUCT)]


def run(
    suite: Annotated[
        str | None, Argument(help="A suite's name or a TOML file. Options replace its settings.")
    ] = None,
    out: Annotated[Path, Option(help="The folder to add the results to.")] = Path("results"),
    dataset: Annotated[list[str] | None, Option(help="Repeatable.")] = None,
    noise: Annotated[list[str] | None, Option(help="Such as remove:0.1. Repeatable.")] = None,
    pipeline: Annotated[list[str] | None, Option(help="Repeatable.")] = None,
    embedder: Stages = None,
    aligner: Stages = None,
    matcher: Stages = None,
    refiner: Stages = None,
    trials: Annotated[int | None, Option(help="Instances of each scenario.")] = None,
    seed: Annotated[int | None, Option(help="Seed of the random draws.")] = None,
    seed_share: Annotated[float | None, Option(help="Share of links given as seeds.")] = None,
    attributes: Annotated[
        bool | None, Option(help="Whether pipelines see node attributes.")
    ] = None,
    device: Device = "cpu",
    as_json: AsJson = False,
) -> None:
    """Run pipelines on datasets, store every trial, and rank them."""
    with progress_bar(log_lines=True) as progress:
        results = aa.run(
            suite,
            out=out,
            device=device,
            progress=progress,
            datasets=dataset,
            noise=noise,
            pipelines=pipeline,
            embedders=embedder,
            aligners=aligner,
            matchers=matcher,
            refiners=refiner,
            trials=trials,
            seed=seed,
            seed_share=seed_share,
            attributes=attributes,
        )
    rows = results.leaderboard()
    _print_leaderboard(rows, as_json)
    if any(row.failed for row in rows):
        raise Exit(1)


def show(
    folder: Annotated[Path, Argument(help="A folder that `run` wrote.")], as_json: AsJson = False
) -> None:
    """Print the ranked table of a folder of results."""
    _print_leaderboard(aa.Results.load(folder).leaderboard(), as_json)


def _print_leaderboard(rows: list[aa.Row], as_json: bool) -> None:
    if as_json:
        print_json([row.to_dict() for row in rows])
        return
    headers = ["#", "pipeline", *_SHOWN.values(), "seconds", "trials", "failed"]
    for title, group in groupby(rows, _title):
        ranked = list(group)
        print_table(map(_cells, ranked), headers, title)
        notes = [(f"{row.pipeline}:", reason) for row in ranked for reason in row.reasons]
        notes += [(f"{row.pipeline}:", _UNRANKED) for row in ranked if row.rank is None]
        if notes:
            print_table(notes)
        print()


def _title(row: aa.Row) -> str:
    seeds = f", seed share {row.seed_share}" if row.seed_share else ""
    return f"{row.dataset}, noise {row.noise}, track {row.track}{seeds}"


def _cells(row: aa.Row) -> list[object]:
    figures = [row.metrics.get(name) for name in _SHOWN]
    return [row.rank, row.pipeline, *figures, row.seconds, row.trials, row.failed]
