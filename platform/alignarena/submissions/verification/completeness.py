"""Whether any trial is missing, or does not belong."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from alignarena.benchmark.plan import Plan
from alignarena.core.errors import InputError
from alignarena.registry.pipeline import Pipeline
from alignarena.results.paths import hide_folders
from alignarena.results.ranked_set import RankedSet
from alignarena.results.records import Record, ScenarioKey
from alignarena.results.tables import row_name, scenario_title

_Place = tuple[ScenarioKey, int]
"""A scenario and a seed."""
_Series = tuple[ScenarioKey, int, str, int]
"""A scenario, a seed, a pipeline's text and its tuning budget."""


def gaps(records: Sequence[Record]) -> Iterator[str]:
    """The pipelines that lack some of the trials that their own records speak of."""
    for own in _by_series(records).values():
        planned = max(max(record.trials, record.trial + 1) for record in own)
        if missing := sorted(set(range(planned)) - {record.trial for record in own}):
            first = replace(own[0], trial=missing[0])
            yield f"{first} is missing ({len(missing)} of {planned} are)"


def against_plan(plan: Plan, records: Sequence[Record]) -> Iterator[str]:
    """What a suite asks for and is not there, and what is there from outside the suite."""
    series = _by_series(records)
    runs = [run for own in plan.experiments.values() for run in own]
    sizes = {(run.scenario.key, run.seed): run.trials for run in runs}
    spellings = {text: _respelled(text) for text in {record.pipeline for record in records}}
    stored = {(r.scenario, r.seed, r.trial, spellings[r.pipeline], r.tuned) for r in records}
    for planned in plan.scenario_runs:
        scenario, seed = planned.scenario.key, planned.seed
        for pipeline in planned.pipelines:
            asked = hide_folders(pipeline.text), planned.tuned
            if any((scenario, seed, n, *asked) not in stored for n in range(planned.trials)):
                yield f"{pipeline.text} is missing trials of {_title(scenario)}"
    for (scenario, seed, *_), own in series.items():
        if len(own) != sizes.get((scenario, seed)):
            yield f"{own[0]}: its scenario, seed or number of trials is not the suite's"
    yield from _half_experiments(plan, series)


def left_out(ranked: RankedSet, plan: Plan) -> Iterator[str]:
    """The suite's scenarios that the ranked set does not count in full. It is an editable file."""
    runs = [run for own in plan.experiments.values() for run in own]
    sizes = {(run.scenario.key, str(run.seed)): run.trials for run in runs}
    listed, divisions = {each.key: each for each in ranked.scenarios}, ranked.divisions
    overall = ranked.overall(scenario for scenario, _ in sizes)
    for (scenario, seed), trials in sizes.items():
        counted = listed[scenario].trials.get(seed, 0) if scenario in listed else trials
        if scenario not in overall or counted < trials:
            yield f"the ranking leaves out trials of {_title(scenario)}"
        found, wanted = divisions.get(scenario, ""), plan.divisions[scenario]
        if found != wanted:
            yield f"{_title(scenario)} is ranked in the division {found!r}, and not in {wanted!r}"


def _title(scenario: ScenarioKey) -> str:
    return scenario_title(*scenario[1:], track=scenario[0])


def _respelled(text: str) -> str:
    """A stored text may name an option at a value that has since become the default."""
    try:
        return Pipeline.parse(text).text
    except InputError:
        return text


def _half_experiments(plan: Plan, series: Mapping[_Series, list[Record]]) -> Iterator[str]:
    """A pipeline may choose among the experiments and tracks, but not among their scenarios."""
    units: dict[tuple[str, str, int], set[_Place]] = defaultdict(set)
    for name, runs in plan.experiments.items():
        for run in runs:
            units[name, run.scenario.track, run.tuned].add((run.scenario.key, run.seed))
    ran: dict[tuple[str, int], set[_Place]] = defaultdict(set)
    for scenario, seed, pipeline, tuned in series:
        ran[pipeline, tuned].add((scenario, seed))
    for (pipeline, tuned), places in ran.items():
        lacking: dict[str, set[_Place]] = {}
        for place in sorted(places):
            holders = {key: own for key, own in units.items() if place in own}
            holders = {key: own for key, own in holders.items() if key[2] == tuned} or holders
            if holders and not any(own <= places for own in holders.values()):
                (name, *_), own = min(holders.items(), key=lambda each: len(each[1] - places))
                lacking[name] = own - places
        for name, missing in lacking.items():
            whole = f"the experiment {name}" if name else "the suite"
            first = _title(min(missing)[0])
            yield f"{row_name(pipeline, tuned)} ran only a part of {whole}: it lacks {first}"


def _by_series(records: Sequence[Record]) -> dict[_Series, list[Record]]:
    series = defaultdict(list)
    for record in records:
        series[record.scenario, record.seed, record.pipeline, record.tuned].append(record)
    return series
