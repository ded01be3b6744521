"""The scenarios and trials that a folder's pipelines are ranked on.

The first run into a folder declares them. A later run or merge adds to them only where it has
every pipeline whose score would change, so that it cannot move the score of a pipeline outside it.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from alignarena.results.current import on_current_data
from alignarena.results.records import InstanceKey, Record, ScenarioKey

Pipelines = Mapping[ScenarioKey, set[tuple[str, int]]]
"""For each scenario, the text and tuning budget of some pipelines, in any version."""
Divisions = Mapping[ScenarioKey, str]


class RankedScenario(Struct, frozen=True, forbid_unknown_fields=True):
    """One scenario of the set."""

    track: str
    dataset: str
    noise: str
    seed_share: float
    trials: dict[str, Annotated[int, Meta(ge=1)]]
    """How many count, for each random seed."""
    overall: bool = True
    """Whether it counts in an overall ranking."""
    plan: str = ""
    """The plan of the run that added it."""
    division: str = ""
    """Scenarios share a mean only within one division of a track."""

    @property
    def key(self) -> ScenarioKey:
        """As a record's `scenario` gives it."""
        return self.track, self.dataset, self.noise, self.seed_share

    @property
    def league(self) -> tuple[str, str]:
        """The track and the division, which together have one overall ranking."""
        return self.track, self.division


class RankedSet(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """The content of a folder's `ranked.json`. The title and description are a suite's."""

    title: str = ""
    description: str = ""
    scenarios: list[RankedScenario] = []

    @classmethod
    def of(cls, records: Iterable[Record], plan: str = "") -> RankedSet:
        """Every scenario and trial of these records."""
        trials: dict[ScenarioKey, Counter[str]] = defaultdict(Counter)
        for record in records:
            own, seed = trials[record.scenario], str(record.seed)
            own[seed] = max(own[seed], record.trial + 1)
        scenarios = [RankedScenario(*key, dict(own), plan=plan) for key, own in trials.items()]
        return cls(scenarios=scenarios)

    @property
    def divisions(self) -> Divisions:
        """That of each scenario, in the order in which they were declared."""
        return {each.key: each.division for each in self.scenarios}

    def divided(self, divisions: Divisions) -> RankedSet:
        """The set with each scenario in the division that is named for it, if any is."""
        moved = [replace(s, division=divisions.get(s.key) or s.division) for s in self.scenarios]
        return replace(self, scenarios=moved)

    def instances(
        self, records: Sequence[Record]
    ) -> dict[tuple[ScenarioKey, str], set[InstanceKey]]:
        """Those that count, by scenario and edition. A trial's first record gives its instance."""
        trials = {
            (r.scenario, r.edition, r.seed, r.trial): r for r in reversed(self._counted(records))
        }
        instances = defaultdict(set)
        for record in trials.values():
            instances[record.scenario, record.edition].add(record.instance_key)
        return instances

    def overall(self, shown: Iterable[ScenarioKey]) -> set[ScenarioKey]:
        """Those of these scenarios that count overall. On a track where none does, all do."""
        shown = set(shown)
        counted = shown & {each.key for each in self.scenarios if each.overall}
        tracks = {track for track, *_ in counted}
        return counted | {key for key in shown if key[0] not in tracks}

    def extended(self, offered: RankedSet, new: Sequence[Record], held: Pipelines) -> RankedSet:
        """The set once `new` records, which were ranked on `offered`, have joined those `held`."""
        scenarios, complete = {each.key: each for each in self.scenarios}, offered._complete(new)
        first_plans = {each.league: each.plan for each in reversed(self.scenarios)}
        ranked = self._ranked_overall(held)
        for offer in offered.scenarios:
            ran, old = complete[offer.key], scenarios.get(offer.key)
            league = (old or offer).league
            # All runs of the suite that declared the ranking count as one.
            declares = bool(offer.plan) and offer.plan == first_plans.get(league)
            if old and not declares and not ran >= held.get(offer.key, set()):
                continue
            overall = offer.overall and (declares or ran >= ranked.get(league, set()))
            old = old or replace(offer, overall=False)
            trials = dict(Counter(old.trials) | Counter(offer.trials))  # the larger of each
            scenarios[offer.key] = replace(old, trials=trials, overall=old.overall or overall)
        return replace(self if self.scenarios else offered, scenarios=list(scenarios.values()))

    def _counted(self, records: Iterable[Record]) -> list[Record]:
        """The records of the set's trials. In a scenario that it does not list, all count."""
        trials = {each.key: each.trials for each in self.scenarios}
        return [
            r
            for r in records
            if r.scenario not in trials or r.trial < trials[r.scenario].get(str(r.seed), 0)
        ]

    def _complete(self, records: Sequence[Record]) -> Pipelines:
        """The pipelines that ran all of a scenario's trials."""
        ran = defaultdict(set)
        for r in self._counted(records):
            ran[r.scenario, (r.pipeline, r.tuned)].add((r.seed, r.trial))
        sizes = {each.key: sum(each.trials.values()) for each in self.scenarios}
        complete = defaultdict(set)
        for (scenario, pipeline), trials in ran.items():
            if len(trials) == sizes.get(scenario):
                complete[scenario].add(pipeline)
        return complete

    def _ranked_overall(self, held: Pipelines) -> dict[tuple[str, str], set[tuple[str, int]]]:
        """For each league, the pipelines that have results in all of its scenarios that count."""
        ranked: dict[tuple[str, str], set[tuple[str, int]]] = {}
        for each in self.scenarios:
            if each.overall and (present := held.get(each.key)):
                ranked[each.league] = ranked.get(each.league, present) & present
        return ranked


def pipelines_of(records: Sequence[Record]) -> Pipelines:
    """The pipelines that have any record on each scenario's current data."""
    pipelines = defaultdict(set)
    for record in on_current_data(records):
        pipelines[record.scenario].add((record.pipeline, record.tuned))
    return pipelines


def joined(folders: Iterable[tuple[Sequence[Record], RankedSet]]) -> RankedSet:
    """The set of several folders or runs, each with its records. Earlier ones come first."""
    parts = list(folders)
    ranked = parts[0][1] if parts else RankedSet()
    held: dict[ScenarioKey, set[tuple[str, int]]] = defaultdict(set)
    for (earlier, _), (records, own) in pairwise(parts):
        for scenario, pipelines in pipelines_of(earlier).items():
            held[scenario] |= pipelines
        ranked = ranked.extended(own, records, held)
    return ranked
