"""The facts that `describe` prints about a stage, preset, dataset or suite."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from alignarena.benchmark.plan import Plan, ScenarioRun
from alignarena.benchmark.scenario import Scenario
from alignarena.benchmark.suite import Suite
from alignarena.core.alignment import Alignment
from alignarena.core.component import option_text
from alignarena.core.datasets import Pair
from alignarena.core.errors import InputError
from alignarena.core.inputs import INPUTS
from alignarena.core.instance import Instance
from alignarena.core.stages import Between, Preset
from alignarena.core.tracks import Track
from alignarena.metrics.evaluation import Evaluation
from alignarena.registry.entries import Entry

_DECLARED = "pipeline", "group", "citation", "terms", "needs", "uses", "trained_on", "developed_on"
_LIMITS = {"minimum": ">=", "exclusiveMinimum": ">", "maximum": "<=", "exclusiveMaximum": "<"}


def describe(entry: Entry) -> dict[str, Any]:
    """Its description, citation, inputs, memory and options, as far as it has them."""
    offer = entry.value
    paragraphs = (" ".join(part.split()) for part in entry.description.split("\n\n"))
    facts = {"kind": entry.kind, "name": entry.name, "package": entry.package}
    facts |= {"description": "\n".join(paragraphs)}
    if isinstance(offer, Suite):
        return facts | describe_suite(offer)
    facts |= {key: getattr(offer, key) for key in _DECLARED if hasattr(offer, key)}
    if isinstance(offer, Preset):
        return facts
    if hasattr(offer, "memory"):
        facts["memory"] = _memory(offer.model_construct())
    properties = offer.model_json_schema()["properties"]
    options = [_option(name, schema) for name, schema in properties.items()]
    if space := getattr(offer, "search_space", None):
        options = [each | {"tuned_over": _range(space.get(each["option"]))} for each in options]
    return facts | {"options": options}


def describe_suite(suite: Suite) -> dict[str, Any]:
    """Its keys, how much it plans, its experiments by track and group, and its own graphs."""
    plan = Plan.of(suite)
    alike = defaultdict(list)
    for run in chain.from_iterable(plan.experiments.values()):
        alike[run.experiment, run.scenario.track, run.scenario.group].append(run)
    totals = {
        "scenarios": len({run.scenario.key for run in plan.scenario_runs}),
        "pipelines": len(plan.pipelines),
        "trials": len(plan),
    }
    facts = {"kind": suite.kind} | suite.model_dump(mode="json", exclude_defaults=True)
    own_graphs = {name: measure_dataset(name) for name in suite.graphs}
    return facts | {
        "totals": totals,
        "plan": [_planned(runs, plan.divisions[runs[0].scenario.key]) for runs in alike.values()],
        "own_graphs": own_graphs,
    }


def _planned(runs: list[ScenarioRun], division: str) -> dict[str, Any]:
    def each_once(values: Iterable[object]) -> list[object]:
        return list(dict.fromkeys(values))

    return {
        "experiment": runs[0].experiment,
        "track": runs[0].scenario.track,
        "division": division,
        "group": runs[0].scenario.group,
        "datasets": each_once(str(run.scenario.dataset) for run in runs),
        "noise": each_once(run.scenario.noise for run in runs),
        "seed_share": each_once(run.scenario.seed_share for run in runs),
        "tune": each_once(run.tuned for run in runs),
        "trials": runs[0].trials,
        "pipelines": each_once(each.text for run in runs for each in run.pipelines),
    }


def measure_dataset(text: str) -> dict[str, Any]:
    """A dataset's size and inputs, and how much its two graphs overlap before any noise.

    For each graph, `node_overlap` is the share of its nodes that have a true link, and
    `edge_overlap` the share of its edges that the true links carry onto an edge of the other.
    """
    try:
        loaded = Scenario.parse(text).load()
    except InputError as error:
        return {"truth_mnc": None, "not_measured": str(error)}
    pairs = [loaded] if isinstance(loaded, Pair) else loaded
    parts = [Instance(Track().view(p).problem, np.vstack([p.truth, p.seeds])) for p in pairs]
    whole = Instance.union(parts)
    problem, sources = whole.problem, whole.truth[:, 0]
    nodes, edges = [problem.source.n, problem.target.n], [problem.source.m, problem.target.m]
    facts: dict[str, Any] = {"pairs": len(pairs), "nodes": nodes, "edges": edges}
    facts |= {"links": len(sources), "inputs": [name for name in INPUTS if _offers(pairs[0], name)]}
    if len(sources) == 0:
        return facts | dict.fromkeys(("node_overlap", "edge_overlap", "truth_mnc"))
    chosen = np.full(problem.source.n, -1)
    chosen[sources] = whole.truth[:, 1]
    shared_edges = int(problem.conserved(chosen).sum()) // 2
    consistency = Evaluation(problem, Alignment.from_mapping(chosen), whole.truth).consistency
    return facts | {
        "node_overlap": [round(len(sources) / n, 4) for n in nodes],
        "edge_overlap": [round(shared_edges / max(m, 1), 4) for m in edges],
        "truth_mnc": round(float(consistency[sources].mean()), 4),
    }


def _offers(pair: Pair, name: str) -> bool:
    """Whether both graphs have this input, so that a track can show it."""
    try:
        return Track(frozenset(filter(None, [INPUTS[name].group]))).view(pair).problem.has(name)
    except ValueError:
        return False


def plain(value: object) -> str | None:
    """One of those facts as the text of a table's cell."""
    if isinstance(value, list | tuple):
        return ", ".join(map(option_text, value))
    return None if value is None else option_text(value)


def _memory(stage: Any) -> str:
    if not stage.memory(10**5, 10**5):
        return "grows with the input"
    return ", ".join(f"{stage.memory(n, n) / 1e9:,.2f} GB at {n:,} nodes" for n in (10**4, 10**5))


def _range(values: Between | Sequence[Any] | None) -> str | None:
    if isinstance(values, Between):
        return f"{values.low:g} to {values.high:g}" + (", on a log scale" if values.log else "")
    return plain(values)


def _option(name: str, schema: dict[str, Any]) -> dict[str, Any]:
    values = schema.get("anyOf", [schema])[0]
    limits = [f"{sign} {values[key]:.15g}" for key, sign in _LIMITS.items() if key in values]
    return {
        "option": name,
        "default": schema.get("default"),
        "values": values.get("enum")
        or [values.get("format") or values.get("type", "any"), *limits],
        "meaning": schema.get("description", ""),
    }
