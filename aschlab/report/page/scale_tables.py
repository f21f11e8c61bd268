"""Builds an entry's leaderboard, its table of who beat whom, and its reliability."""

import pandas as pd

from aschlab.evaluation.analysis.findings import GROUP_TABLES, Entry
from aschlab.evaluation.analysis.frames import labels_in
from aschlab.report.formatting import MISSING, column_name, level, span
from aschlab.report.page.tabular import Cell, Table, label_columns, tabulate, with_interval

_CAPTIONS = {
    "ratings": (
        "The leaderboard: Bradley-Terry strengths in log odds, allowing for role, with 95% confidence "
        "intervals. Their mean is 0. A lead of 1 means winning 73% of games."
    ),
    "reliability": "Cronbach's alpha, with Feldt's 95% confidence interval.",
}


def scale_tables(entry: Entry) -> list[Table]:
    rated = column_name(entry.analysis.rating or "")
    tables = [_with_interval(entry, "ratings", "rating", {"level": rated}, ["games"])]
    tables += [_who_beat_whom(entry, rated)] if len(entry.meetings) else []
    return [*tables, _with_interval(entry, "reliability", "alpha", {}, ["n", "questions"])]


def _with_interval(entry: Entry, name: str, value: str, words: dict[str, str], counts: list[str]) -> Table:
    frame: pd.DataFrame = getattr(entry, name)
    rows = list(frame.to_dict("records"))
    labels = label_columns(rows, labels_in(frame, GROUP_TABLES[name]))
    labels += [(title, [level(row[column]) for row in rows]) for column, title in words.items()]
    numbers = with_interval(
        value.capitalize(), [span(row[value], row["low"], row["high"], False) for row in rows]
    )
    numbers += [
        (one.capitalize() if one[1:] else one, [(f"{row[one]:,}", "") for row in rows]) for one in counts
    ]
    return tabulate(
        f"{entry.analysis.measure}-{name}", _CAPTIONS[name], labels, numbers, frame, list(frame["note"])
    )


def _who_beat_whom(entry: Entry, rated: str) -> Table:
    frame, cells = entry.meetings, dict[tuple[str, ...], dict[str, Cell]]()
    names = [*labels_in(frame, GROUP_TABLES["meetings"]), "level"]
    for row in frame.to_dict("records"):
        own = cells.setdefault(tuple(level(row[name]) for name in names), {})
        own[level(row["opponent"])] = (f"{row['won']}-{row['drawn']}-{row['lost']}", "")
    titles = [*map(column_name, names[:-1]), rated]
    return tabulate(
        f"{entry.analysis.measure}-meetings",
        "Who beat whom: the games that each row won, drew and lost against each column.",
        [(title, [key[place] for key in cells]) for place, title in enumerate(titles)],
        [
            (opponent, [own.get(opponent, (MISSING, "")) for own in cells.values()])
            for opponent in dict.fromkeys(key[-1] for key in cells)
        ],
        frame,
    )
