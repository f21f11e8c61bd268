"""The result of a run, as the terminal shows it."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from aschlab.cli.terminal import dollars, say, say_table
from aschlab.core.questions import spell
from aschlab.evaluation.report import headline
from aschlab.evaluation.results import Results
from aschlab.evaluation.statistics import Entry
from aschlab.results.tables import Run

DRY_RUN = "DRY RUN: the answers are random, from no model. These numbers mean nothing."

_MOST_ROWS = 30
_MOST_ENTRIES = 6

Number = Callable[..., str]


def print_summary(run: Run) -> None:
    results, findings = run.results, run.findings
    say(f"\n{results.study['name']}: {results.study.get('question', '')}".rstrip(": "), "bold")
    if results.provenance["dry_run"]:
        say(DRY_RUN, "bold yellow")
    say(_counts(results))
    if sentence := headline(results, findings):
        say(sentence)
    for entry in findings.entries[:_MOST_ENTRIES]:
        _print_entry(entry)
    if len(findings.entries) > _MOST_ENTRIES:
        say(f"\n{len(findings.entries) - _MOST_ENTRIES} more analyses are in the report.")
    say()
    for check in findings.checks:
        if check.bites:
            say(f"Check - {check.title}: {check.sentence}", "yellow")
    for error, count in results.trials["error"].value_counts().head(2).items():
        say(f"Invalid ({count:,} like this): {error}", "yellow")


def _counts(results: Results) -> str:
    counts, usage = results.trials["status"].value_counts(), results.usage
    trials = ", ".join(f"{counts[one]:,} {one}" for one in ("done", "invalid", "unfinished") if one in counts)
    if usage.empty:
        return f"Trials: {trials}. No model was called."
    cost = None if usage["cost"].isna().any() else float(usage["cost"].sum())
    cached = f", {int(total):,} cached tokens" if (total := usage["cached_tokens"].fillna(0).sum()) else ""
    models = ", ".join(usage["model"].unique())
    return f"Trials: {trials}. {usage['calls'].sum():,} calls to {models}{cached}, cost {dollars(cost)}."


def _print_entry(entry: Entry) -> None:
    say(f"\n{entry.analysis.title or entry.analysis.measure}", "bold")
    number = _formatter(entry)
    groups = [*entry.by, *(["category"] if entry.kind == "text" else [])]
    if not entry.estimates.empty:
        _print_estimates(entry, groups, number)
    if not entry.contrasts.empty:
        _print_contrasts(entry, groups, number)
    for test in entry.tests.head(_MOST_ROWS // 3).to_dict("records"):
        where = ", ".join(str(part) for part in (test["term"], test["within"]) if part)
        found = (
            "" if pd.isna(test["p"]) else f"{test['symbol']} = {test['statistic']:.3f}, p {_p(test['p'])}. "
        )
        say(f"{test['test']} ({where}): {found}{test['note']}".rstrip())
    notes = [*entry.notes, *entry.estimates["note"], *entry.contrasts["note"]]
    for text in list(dict.fromkeys(filter(None, notes)))[:4]:
        say(f"Note: {text}", "dim")


def _print_estimates(entry: Entry, groups: list[str], number: Number) -> None:
    humans = [one for one in entry.analysis.human if one.value is not None]
    columns: dict[str, Callable[[Any], str]] = {
        "n": lambda row: f"{row['n']:,}",
        str(entry.estimates["statistic"].iloc[0]): lambda row: number(row["estimate"]),
        "95% interval": lambda row: _interval(row, number),
    }
    if entry.estimates["missing"].any():
        columns["missing"] = lambda row: f"{row['missing']:,}"
    if entry.analysis.chance is not None:
        columns["chance"] = lambda row: f"{number(row['chance'])} (p {_p(row['chance_p'])})"
    if humans:
        columns["people"] = lambda row: "; ".join(
            f"{number(one.value)} ({one.source})" for one in humans if one.fits(row)
        )
    _print_rows(entry.estimates, groups, columns)


def _print_contrasts(entry: Entry, groups: list[str], number: Number) -> None:
    control = ", ".join(spell(label) for label in entry.analysis.control.values())
    columns: dict[str, Callable[[Any], str]] = {
        f"against {control}": lambda row: number(row["difference"], signed=True),
        "95% interval": lambda row: _interval(row, number, signed=True),
        "p (Holm)": lambda row: _p(row["p_holm"]).removeprefix("= "),
    }
    say()
    _print_rows(entry.contrasts, groups, columns)


def _print_rows(frame: pd.DataFrame, groups: list[str], columns: dict[str, Callable[[Any], str]]) -> None:
    rows = [
        [*(spell(row[name]) for name in groups), *(cell(row) for cell in columns.values())]
        for row in frame.head(_MOST_ROWS).to_dict("records")
    ]
    say_table([*groups, *columns], rows, left=len(groups))
    if len(frame) > _MOST_ROWS:
        say(f"... and {len(frame) - _MOST_ROWS:,} more rows in the report.", "dim")


def _formatter(entry: Entry) -> Number:
    def number(value: Any, signed: bool = False) -> str:
        sign = "+" if signed else ""
        if pd.isna(value):
            return "n/a"
        if entry.kind == "number":
            return f"{value:{sign},.0f}" if 1000 <= abs(value) < 1e15 else f"{value:{sign}.3g}"
        return f"{100 * value:{sign}.1f}{' pts' if signed else '%'}"

    return number


def _interval(row: Any, number: Number, signed: bool = False) -> str:
    if pd.isna(row["low"]) or pd.isna(row["high"]):
        return "not estimable"
    return " to ".join(number(row[end], signed).removesuffix(" pts") for end in ("low", "high"))


def _p(p: Any) -> str:
    return "n/a" if pd.isna(p) else "< 0.001" if p < 0.001 else f"= {p:.3f}"
