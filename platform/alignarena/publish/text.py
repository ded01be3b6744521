"""How figures and names are written, so that they read the same in every table and page."""

import re
from collections.abc import Sequence

from alignarena.results.tables import HITS, Summary

BLANK = "-"
_LABELS = {
    "hits_at_1": "Hits@1",
    "hits_at_10": "Hits@10",
    "mrr": "MRR",
    "mnc": "MNC",
    "s3": "S3",
    "ics": "ICS",
    "edge_correctness": "edge correctness",
    "go_similarity": "GO similarity",
    "cpu_seconds": "CPU seconds",
    "peak_memory_mb": "peak MB",
}
_INPUTS = {
    "attributes": "node attributes",
    "edge-data": "edge weights, directions or types",
    "seeds": "some known links",
    "similarity": "scores for candidate pairs",
}
_TEX = {mark: "\\" + mark for mark in "&%$#_"} | {
    "\\": r"\textbackslash{}",
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "±": r"$\pm$",
    "†": r"$\dagger$",
    "‡": r"$\ddagger$",
    "§": r"$\mathsection$",
}


def number(value: float | None, digits: int = 3) -> str:
    """A rounded figure, or a dash."""
    return BLANK if value is None else f"{value:z.{digits}f}"


def interval(ends: Sequence[float] | None) -> str:
    """A range of scores."""
    return BLANK if ends is None else " to ".join(map(number, ends))


def counted(count: int, noun: str) -> str:
    """As in "1 trial" and "5 trials"."""
    return f"{count} {noun}{'s' * (count != 1)}"


def label(metric: str) -> str:
    """The name of a metric as papers write it."""
    return _LABELS.get(metric, metric)


def track_title(row: Summary) -> str:
    """Tells a track's tables from those of the same track that have another division or metric."""
    metric = label(row.ranked_by) * (row.ranked_by != HITS)
    return ", ".join(filter(None, [f"{row.track} track", row.division, metric]))


def inputs_of(track: str) -> str:
    """What the pipelines of a track were given, in a reader's words."""
    from alignarena.core.tracks import Track  # it loads SciPy's matrices, which `show` can skip

    shown = Track.parse(track)
    given = ["solved pairs to train on"] * shown.trained
    given += [_INPUTS.get(group, group) for group in sorted(shown.groups)]
    return " and ".join(given) or "only the two graphs"


def slug(text: str) -> str:
    """The text in lower case, with only letters, digits, decimal points and single hyphens."""
    return "-".join(re.findall(r"[a-z0-9]+(?:\.\d+)*", text.lower()))


def one_line(text: str) -> str:
    """With a space in place of each control character."""
    return "".join(mark if mark.isprintable() else " " for mark in text)


def as_tex(text: str) -> str:
    """TeX that prints the text. Nothing in it becomes a command."""
    return "".join(_TEX.get(mark, mark) for mark in one_line(text))
