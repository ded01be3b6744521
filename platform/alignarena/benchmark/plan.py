"""From a suite to the scenarios and pipelines that it asks for."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, NamedTuple, TypeVar

from alignarena.benchmark.own_graphs import register_graphs
from alignarena.benchmark.scenario import SWITCHES, Scenario
from alignarena.benchmark.search_spaces import spelled_out
from alignarena.benchmark.suite import Suite
from alignarena.core.component import Component, option_text, parse_term
from alignarena.core.errors import InputError, unknown
from alignarena.core.randomness import digest
from alignarena.core.stages import GraphMatcher
from alignarena.registry.entries import STAGE_KINDS, installed
from alignarena.registry.pipeline import OrderError, Pipeline
from alignarena.results.ranked_set import RankedSet
from alignarena.results.records import Limits, Record, ScenarioKey

log = logging.getLogger(__name__)

_NO_STAGE = "none"
_SCENARIO_KEYS = ("noise", "seed_share", *SWITCHES, "trained")
_DECLARING_KEYS = ("datasets", *_SCENARIO_KEYS, "seed", "trials")

Part = TypeVar("Part", bound=Component)


class Skipped(NamedTuple):
    """A pipeline that the plan leaves out, everywhere or on one track."""

    pipeline: str
    reason: str


@dataclass
class ScenarioRun:
    """The pipelines that meet the instances of one scenario and seed, with one tuning budget."""

    scenario: Scenario
    seed: int
    trials: int
    limits: Limits
    pipelines: list[Pipeline]
    tuned: int = 0
    experiment: str = ""

    def parts(self) -> list[ScenarioRun]:
        """The whole run, or under tuning a run for each pipeline.

        The cache of warmed-up processes cannot hold the settings of several pipelines.
        """
        if not self.tuned:
            return [self]
        return [replace(self, pipelines=[each]) for each in self.pipelines]


@dataclass
class Plan:
    """All that a suite asks for, checked and with nothing twice. Making one loads no data."""

    suite: Suite
    scenario_runs: list[ScenarioRun] = field(default_factory=list)
    experiments: dict[str, list[ScenarioRun]] = field(default_factory=dict)
    """All that each experiment asks for, with what an earlier one has asked for too."""
    skipped: list[Skipped] = field(default_factory=list)
    name: str = ""
    """Names the set of scenarios and trials on which the leaderboard ranks this run."""
    divisions: dict[ScenarioKey, str] = field(default_factory=dict)
    _scenarios: dict[ScenarioKey, Scenario] = field(default_factory=dict)

    @classmethod
    def of(cls, suite: Suite, *, with_pipelines: bool = True, **settings: Any) -> Plan:
        """The plan of a suite in which `settings` replace some keys.

        Without pipelines, it has only the scenarios of its `experiments`, and nothing to run.
        """
        if settings.get("datasets"):  # a suite's divisions are those of its own datasets
            settings.setdefault("division", "")
        changed = suite.changed(**settings)
        plan, parts = cls(changed), changed.parts()
        register_graphs(changed.graphs)
        picks = any(settings.get(key) for key in ("datasets", "pipelines", "matchers"))
        for experiment, (where, part) in zip(changed.experiments or [""], parts, strict=True):
            with _errors_under(where):
                pipelines = plan._pipelines(part) if with_pipelines else []
                scenarios = _scenarios(part)
                _check_options(part, pipelines, scenarios, picks and not settings.get("options"))
                plan._add(experiment, part, pipelines, scenarios)
        tracks = {scenario.track for scenario in plan._scenarios.values()}
        if absent := set(changed.track) - tracks:
            raise unknown("track of this suite", min(absent), tracks)
        plan.skipped = list(dict.fromkeys(plan.skipped))
        keeps_scenarios = all(settings.get(key) is None for key in (*_DECLARING_KEYS, "graphs"))
        plan.name = digest(_declared_by(suite) if keeps_scenarios else plan._contents())[:8]
        return plan

    @property
    def pipelines(self) -> list[Pipeline]:
        """Each pipeline of the plan, once."""
        by_text = {each.text: each for planned in self.scenario_runs for each in planned.pipelines}
        return list(by_text.values())

    def declared(self, records: Sequence[Record]) -> RankedSet:
        """The set that a run of this plan declares, given its records."""
        return RankedSet.of(records, self.name).divided(self.divisions)

    def __len__(self) -> int:
        return sum(planned.trials * len(planned.pipelines) for planned in self.scenario_runs)

    def _contents(self) -> Sequence[object]:
        """Each pipeline with each scenario that it meets, in a fixed order."""
        return sorted(
            (planned.scenario.key, planned.seed, planned.trials, planned.tuned, pipeline.text)
            for planned in self.scenario_runs
            for pipeline in planned.pipelines
        )

    def _add(
        self, experiment: str, suite: Suite, pipelines: list[Pipeline], scenarios: list[Scenario]
    ) -> None:
        # Experiments share a scenario, and so the first instance that it keeps.
        scenarios = [self._scenarios.setdefault(each.key, each) for each in scenarios]
        for each in scenarios:
            if (other := self.divisions.setdefault(each.key, suite.division)) != suite.division:
                where = f"{each.dataset} on the {each.track} track"
                raise InputError(f"division: an earlier experiment has {where} in {other!r}")
        limits = Limits(timeout=suite.timeout, memory=suite.memory and int(suite.memory))
        for tuned in suite.tune:
            spelled = list(map(spelled_out, pipelines)) if tuned else pipelines
            for scenario, seed in product(filter(suite.keeps, scenarios), suite.seed):
                suited = [each for each in spelled if self._suits(each, scenario)]
                run = ScenarioRun(scenario, seed, suite.trials, limits, suited, tuned, experiment)
                self.experiments.setdefault(experiment, []).append(run)
                self._add_run(run)

    def _add_run(self, run: ScenarioRun) -> None:
        """Add those of its pipelines that no earlier experiment has planned there."""
        earlier = [
            r for r in self.scenario_runs if r.scenario is run.scenario and r.seed == run.seed
        ]
        if any(each.trials != run.trials for each in earlier):
            raise InputError(f"trials: {run.scenario.dataset} has another number elsewhere")
        texts = {p.text for each in earlier if each.tuned == run.tuned for p in each.pipelines}
        if new := {p.text: p for p in run.pipelines if p.text not in texts}:
            self.scenario_runs.append(replace(run, pipelines=list(new.values())))

    def _pipelines(self, suite: Suite) -> list[Pipeline]:
        """Those that the suite names, and the possible combinations of its lists of stages."""
        with _errors_under("pipelines"):
            pipelines = list(map(Pipeline.parse, suite.pipelines))
        for text in _combinations(suite):
            try:
                pipelines.append(Pipeline.parse(text))
            except OrderError as error:
                self.skipped.append(Skipped(text, error.reason))
        if not pipelines:
            raise InputError("nothing to run: give a --pipeline, or stages that make one")
        return [varied for pipeline in pipelines for varied in _varied(pipeline, suite)]

    def _suits(self, pipeline: Pipeline, scenario: Scenario) -> bool:
        """Whether the track shows all that the pipeline needs. If not, it is noted as skipped."""
        for stage in pipeline.stages:
            for need in (need for need in stage.needs if not scenario.shown.shows(need)):
                reason = f"{stage.name} needs {need}, which the {scenario.track} track hides"
                self.skipped.append(Skipped(pipeline.text, reason))
                return False
        return True


@contextmanager
def _errors_under(key: str) -> Iterator[None]:
    """Start the message of any error with the part of the suite that it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{key}: {error}" if key else str(error)) from None


def _check_options(
    suite: Suite, pipelines: list[Pipeline], scenarios: list[Scenario], is_partial: bool
) -> None:
    """Options that nothing takes are a mistake, unless the run has left out what they are for."""
    used = {stage.name for each in pipelines for stage in each.stages}
    idle = suite.options.keys() - used - {each.dataset.name for each in scenarios}
    if idle and pipelines:
        if not is_partial:
            raise InputError(f"options: {unknown('stage or dataset of this run', min(idle), used)}")
        log.warning("this run has no %s, so the suite's options for it are not used", min(idle))


def _declared_by(suite: Suite) -> list[object]:
    """What decides a whole suite's scenarios and trials, whichever pipelines run on them."""
    datasets = {entry.name for entry in installed().entries("dataset")}
    return [
        [getattr(part, key) for key in _DECLARING_KEYS]
        + [{name: values for name, values in part.options.items() if name in datasets}]
        for _, part in suite.parts()
    ]


def _scenarios(suite: Suite) -> list[Scenario]:
    if not (texts := suite.datasets or list(suite.graphs)):
        raise InputError("nothing to run on: give a suite, such as quick, or a --dataset")
    with _errors_under("datasets"):
        named = [Scenario.parse(text).dataset for text in texts]
    datasets = [str(each) for dataset in named for each in _settings_of(dataset, suite)]
    choices = product(datasets, *(getattr(suite, key) for key in _SCENARIO_KEYS))
    with _errors_under("noise"):
        return [
            Scenario.parse(dataset, **dict(zip(_SCENARIO_KEYS, values, strict=True)))
            for dataset, *values in choices
        ]


def _combinations(suite: Suite) -> list[str]:
    """The text of each combination of the suite's embedders, aligners, matchers and refiners."""
    lists = {kind: getattr(suite, f"{kind}s") for kind in STAGE_KINDS}
    if not any(lists.values()):
        return []
    if not suite.matchers:
        raise InputError("a combination of stages needs a --matcher")
    graph_matchers = set()  # these start a pipeline, with no embedder or aligner
    for kind, texts in lists.items():
        for text in (text for text in texts if text != _NO_STAGE or kind == "matcher"):
            with _errors_under(f"{kind}s"):
                name, options = parse_term(text)
                stage = installed().find(name, kind).value.with_options(options)
            graph_matchers |= {text} if isinstance(stage, GraphMatcher) else set()
    combinations = product(*(texts or [_NO_STAGE] for texts in lists.values()))
    used = (stages[2:] if stages[2] in graph_matchers else stages for stages in combinations)
    return ["+".join(stage for stage in stages if stage != _NO_STAGE) for stages in used]


def _varied(pipeline: Pipeline, suite: Suite) -> list[Pipeline]:
    """The pipeline with each combination of the values that the suite lists for its options."""
    if not any(stage.name in suite.options for stage in pipeline.stages):
        return [pipeline]
    choices = product(*(_settings_of(stage, suite) for stage in pipeline.stages))
    return [replace(pipeline, text="+".join(map(str, each)), stages=each) for each in choices]


def _settings_of(component: Part, suite: Suite) -> list[Part]:
    """A stage or dataset with each combination of the values that the suite lists for it."""
    lists, own = suite.options.get(component.name, {}), component.model_dump(exclude_unset=True)
    with _errors_under("options"):
        return [
            component.with_options(own | dict(zip(lists, map(option_text, values), strict=True)))
            for values in product(*lists.values())
        ]
