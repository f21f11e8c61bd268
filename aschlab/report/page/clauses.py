"""Words the results that are no contrast: a ranking, how many rows came to an event, and exact answers."""

from collections.abc import Mapping
from typing import Any

from aschlab.evaluation.analysis.findings import RATINGS, Entry
from aschlab.evaluation.analysis.frames import labels_in, records
from aschlab.evaluation.analysis.phrases import phrase
from aschlab.report.export import plain
from aschlab.report.figures.groups import (
    Row,
    is_rate,
    key_of,
    measure_name,
    quantity,
    restriction,
    split,
    within,
)
from aschlab.report.formatting import amount, estimate_span, known, level, listing, model_name, placed, span

MOST_GROUPS, MOST_RANKS = 4, 8


def where_played(entry: Entry, group: Mapping[Any, Any], scripted: Any) -> str:
    """Say where a result holds. Scripted players' is called so, lest it pass for the model's."""
    where = placed(group, entry.words)
    return f"{where} (scripted)".strip() if scripted and "script" not in where else where


def group_of(entry: Entry, columns: list[str], row: Row) -> str:
    return where_played(entry, {name: row[name] for name in columns}, plain(row["scripted"]))


def ranking(entry: Entry, columns: list[str], rows: list[Row]) -> str:
    """Each league's order with its estimates. The group that `headline` names gets its interval."""
    column = next(name for name in columns if name.removeprefix("by.") == entry.analysis.rank)
    others, rate = [name for name in columns if name != column], is_rate(entry)
    marked = entry.analysis.headline.get(column) if isinstance(entry.analysis.headline, dict) else None

    def place(row: Row) -> str:
        label = plain(row[column])
        name = level(phrase(entry.words, column, label) or label).removeprefix("for ")
        name = model_name(name) if column == "model" else name.replace("_", " ")
        value, interval = estimate_span(row, rate)
        extra = f"; 95% CI {interval}" if interval and within(row, {column: marked}) else ""
        return f"{row['ranked_as']:.0f}. {name} ({value}{extra})"

    leagues = list(split(rows, others).values())
    said: list[str] = []
    for league in leagues[:MOST_GROUPS]:
        shown = [row for n, row in enumerate(league) if n < MOST_RANKS or within(row, {column: marked})]
        more = f", and {len(league) - len(shown):,} more" * (len(shown) < len(league))
        where = placed({name: league[0][name] for name in others}, entry.words)
        opening = (
            f"{where[:1].upper()}{where[1:]} it was"
            if said
            else f"{_subject(entry)} {where}".strip() + " was"
        )
        said.append(f"{opening}: {', '.join(map(place, shown))}{more}")
    said += [f"The tables give {len(leagues) - MOST_GROUPS:,} more"] * (len(leagues) > MOST_GROUPS)
    if any(plain(row["scripted"]) for row in rows):
        own = [level(row[column]) for row in leagues[0] if not plain(row["scripted"])]
        names = listing(
            level(phrase(entry.words, column, label) or label).removeprefix("for ") for label in own
        )
        said.append(f"All but {names} are scripted" if own else "All are scripted")
    return ". ".join(said)


def leaders(entry: Entry) -> list[str]:
    """The top of each leaderboard of an entry with a `rating`."""
    others, said = labels_in(entry.ratings, RATINGS), []
    rows = [row for row in records(entry.ratings) if known(row["rating"])]
    for board in list(split(rows, others).values())[:MOST_GROUPS]:
        spans = [
            (level(row["level"]), *span(row["rating"], row["low"], row["high"], False, True)) for row in board
        ]
        places = [
            f"{name} {value}" + f" (95% CI {ends})" * bool(ends) for name, value, ends in spans[:MOST_RANKS]
        ]
        where = placed({name: board[0][name] for name in others}, entry.words)
        said.append(f"{f'The ratings {where}'.strip()}, in log odds, were {listing(places)}.")
    return said


def _subject(entry: Entry) -> str:
    kept = restriction(entry)
    return f"the ranking by {quantity(entry)}{f' ({kept})' * bool(kept)}"


def events(entry: Entry, columns: list[str], chosen: list[Row], rows: list[Row]) -> str:
    """Such as: all 4 settled, in 17 rounds on average; none of the 4 controls did."""
    control, event = entry.analysis.control, level(entry.analysis.event)
    rest = [name for name in columns if name.removeprefix("by.") not in control]
    treated = [row for row in chosen if not (control and within(row, control))] or chosen
    said: list[str] = []
    for row in treated[:MOST_GROUPS]:
        where = " ".join(filter(None, [restriction(entry), group_of(entry, columns, row)]))
        clause = f"{where}, " * bool(where) + _count(entry, row, "", event)
        for base in split(rows, rest)[key_of(row, rest)] if control else ():
            if within(base, control) and base is not row:
                where = where_played(entry, control, plain(base["scripted"])).removeprefix("for ")
                clause += f"; {_count(entry, base, ' controls', 'did')} ({where})"
        said.append(clause[0].upper() + clause[1:] if said else clause)
    return ". ".join(
        said + [f"The tables give {len(treated) - MOST_GROUPS:,} more"] * (len(treated) > MOST_GROUPS)
    )


def _count(entry: Entry, row: Row, noun: str, verb: str) -> str:
    count, ended, unit = row["n"], int(row["n"] - row["n_censored"]), measure_name(entry)
    if not ended:
        within_ = f" within {amount(row['estimate'], False)} {unit}" if known(row["estimate"]) else ""
        return f"none of the {count:,}{noun} {verb}{within_}"
    value = span(row["estimate"], row["low"], row["high"], False)[0]
    typical = "at the median" if entry.analysis.statistic == "median" else "on average"
    if ended == count:
        return f"all {count:,}{noun} {verb}, in {value} {unit} {typical}"
    return f"{ended:,} of the {count:,}{noun} {verb}, so it takes at least {value} {unit} {typical}"


def hyper_accuracy(rows: list[Row]) -> str:
    """Say in how many groups nearly everyone gave the exact answer, where the entry knows the truth."""
    if not (flags := [flag for row in rows if (flag := plain(row["hyper_accurate"])) is not None]):
        return ""
    return (
        f". In {sum(flags):,} of {len(flags):,} groups, the middle half of the answers were all exactly right"
    )
