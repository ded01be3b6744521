"""Prints the tables of docs/findings.md that the leaderboard itself does not have.

python tests/benchmarks/findings.py [FOLDER]
"""

import sys
from pathlib import Path

import pandas as pd
from scipy.stats import spearmanr

import alignarena as aa
from alignarena.publish.citations import own_stages
from alignarena.publish.text import track_title

REAL = ("real", "sealed")


def best_rival(table):
    """The best untuned row that has no stage of ours."""
    return next(row for row in table.ranked.values() if not row.tuned and not own_stages(row))


def leads(board):
    """`cascade` against the best rival of each overall ranking."""
    for table in board.standings:
        ours, rival = table.ranked["cascade"], best_rival(table)
        yield {
            "ranking": track_title(ours),
            "scenarios": len(table.scenarios),
            "cascade": ours.score,
            "rival": rival.name,
            "its score": rival.score,
            "verdict": table.ranking.verdict(ours.name, rival.name),
            "wins-ties-losses": ours.wins_ties_losses[rival.name],
            "seconds": (round(ours.seconds, 2), round(rival.seconds, 2)),
            "pretrained-consensus": table.ranked["pretrained-consensus"].score,
        }


def scenarios(board):
    """`cascade` against the rival that is best in each scenario, and the claim of its verdict."""
    for table in (table for table in board.tables if table.first.hits is not None):
        ours, rival = table.ranked["cascade"], best_rival(table)
        trials = [record for record in ours.records if record.status == "ok"]
        claims = pd.DataFrame([call for record in trials for call in record.logged[-1]]).sum()
        right = sum((record.metric("hits_at_1") or 0) * record.size.links for record in trials)
        yield {
            "scenario": table.full_title,
            "group": ours.group,
            "cascade": ours.score,
            "rival": rival.name,
            "its score": rival.score,
            "lead": ours.score - rival.score,
            "expected": claims["expected_right"] / claims["links"],
            "right": right / claims["links"],
        }


def rank_correlations(board):
    """Spearman's, between the pipelines' means in two divisions of the structure track."""
    tables = {t.first.division: t.ranked for t in board.standings if t.first.track == "structure"}
    real = tables["small real pairs"]
    for division in ("copies", "generated graphs", "medium real pairs"):
        other = tables[division]
        names = sorted(real.keys() & other.keys() - {"random", "degree"})
        scores = ([table[name].score for name in names] for table in (real, other))
        yield {"division": division, "pipelines": len(names), "rho": spearmanr(*scores).statistic}


def tuning_gains(board):
    """What tuning adds to each pipeline, in each scenario."""
    for table in board.tables:
        for row in (row for row in table.rows if row.tuned):
            gain = row.score - table.ranked[row.pipeline].score
            yield {"pipeline": row.pipeline, "group": row.group, "gain": gain}


def show(title, frame):
    print(f"\n{title}\n{pd.DataFrame(frame).round(3).to_string()}")


if __name__ == "__main__":
    folder = sys.argv[1] if sys.argv[1:] else Path(__file__).parents[2] / "leaderboard"
    board = aa.Results.load(folder).board()
    show("Overall", leads(board))
    each = pd.DataFrame(scenarios(board)).query("group in @REAL").sort_values(["group", "lead"])
    show("Scenarios", each)
    outcomes = pd.cut(each["lead"], [-1, -0.01, 0.01, 1], labels=["loss", "tie", "win"])
    show("Against each scenario's best rival", pd.crosstab(each["group"], outcomes))
    errors = (each["expected"] - each["right"]).groupby(each["group"])
    within = ("within 0.1", lambda error: (error.abs() <= 0.1).sum())
    size = ("mean size", lambda error: error.abs().mean())
    show("The verdict's error", errors.agg(["count", within, size, "min", "max"]))
    show("Ranks on the small real pairs, against other divisions", rank_correlations(board))
    gains = pd.DataFrame(tuning_gains(board))
    show("Tuning", gains.pivot_table("gain", "pipeline", "group", ["mean", "count"], margins=True))
