"""Prints a run's results in the terminal."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from aschlab.cli.terminal import DRY_RUN, say, say_table
from aschlab.core.amounts import dollars
from aschlab.core.questions import spell
from aschlab.evaluation.analysis.findings import COEFFICIENTS, GROUP_TABLES, LIKENESS, WORDINGS, Entry
from aschlab.evaluation.analysis.frames import labels_in
from aschlab.evaluation.analysis.inputs import Results
from aschlab.evaluation.checks.attrition import DROP_OUTS
from aschlab.report.figures.groups import measure_name
from aschlab.report.formatting import MISSING, amount, estimate_span, known, p_value, percent, span
from aschlab.report.page import headline
from aschlab.report.page.comparison import ReportedStudy, studies_of
from aschlab.report.page.entry_tables import ended
from aschlab.report.page.participants import flow
from aschlab.report.page.references import values_cited
from aschlab.report.savings import looks_in_words, savings
from aschlab.results.run import Run
from aschlab.statistics.methods import Method

_MOST_ROWS = 16
_MOST_TESTS = 4
_MOST_LINES = 50
_MOST_ENTRIES = 6

Number = Callable[..., tuple[str, str]]
Columns = dict[str, Callable[[Any], str]]
"""Each heading, with the function that writes a row's cell."""


def print_summary(run: Run) -> None:
    results, findings = run.results, run.findings
    say(f"\n{results.study['name']}: {results.study.get('question', '')}".rstrip(": "), "bold")
    if results.provenance["dry_run"]:
        say(DRY_RUN, "bold yellow")
    say(" ".join(filter(None, (_counts(results), savings(results), looks_in_words(results)))))
    if results.with_people:
        say(flow(results))
    if sentence := headline(results, findings):
        say(sentence)
    if results.provenance["plan"]:
        changes = results.provenance["plan"]["changes"]
        say(f"Frozen plan: {'; '.join(changes[:3]) or 'no change'}{'; and more' * (len(changes) > 3)}.")
    entries, lines = sorted(findings.entries, key=lambda entry: not entry.analysis.headline), 0
    while entries and (not lines or lines + _height(entries[0]) <= _MOST_LINES):
        lines += _height(entries[0])
        _print_entry(entries.pop(0))
    if entries:
        say(f"\n{len(entries)} more {'analyses are' if entries[1:] else 'analysis is'} in the report.")
    if len(results.factors.get("model", ())) > 1:
        _print_between(studies_of([(results, findings)])[0], "models")
    for check in findings.checks:
        if check.name == DROP_OUTS and len(check.detail):
            _print_attrition(check.detail)
    say()
    for check in findings.checks:
        if check.flagged:
            say(f"Check - {check.title}: {check.sentence}", "yellow")
    for status, word in (("invalid", "Invalid"), ("done", "Ended early")):
        errors = results.trials.loc[results.trials["status"] == status, "error"]
        for error, count in errors.value_counts().head(2).items():
            say(f"{word} ({count:,} like this): {error}", "yellow")


def _print_attrition(cells: pd.DataFrame) -> None:
    say("\nAttrition by cell", "bold")
    columns: Columns = {
        "began": lambda row: f"{row['began']:,}",
        "finished": lambda row: f"{row['finished']:,}",
        "dropped out": lambda row: f"{row['dropped_out']:,} ({percent(row['dropped_share'])})",
        "cut short": lambda row: f"{row['cut_short']:,}",
    }
    _print_rows(cells, ["cell"], columns)


def _height(entry: Entry) -> int:
    """About how many lines an entry takes."""
    tables = [getattr(entry, name) for name in GROUP_TABLES if name != "meetings"]
    return (
        2
        + sum(min(len(table), _MOST_ROWS) + 3 for table in tables if len(table))
        + min(len(entry.tests), _MOST_TESTS)
    )


def print_between_runs(runs: list[Run]) -> None:
    """Print the contrasts between runs of one study."""
    for study in studies_of([(run.results, run.findings) for run in runs]) if len(runs) > 1 else ():
        if study.runs[1:]:
            _print_between(study, "runs")


def _print_between(study: ReportedStudy, what: str) -> None:
    entries = sorted(study.between.values(), key=lambda entry: not entry.analysis.headline)
    for entry in entries[:_MOST_ENTRIES]:
        say(f"\n{study.name}, between {what}: {_heading(entry)}", "bold")
        _print_contrasts(entry, _groups(entry, entry.by), _formatter(entry))


def _heading(entry: Entry) -> str:
    title = entry.analysis.title or entry.analysis.regress or measure_name(entry)
    return title + " (exploratory)" * (entry.planned is False)


def _counts(results: Results) -> str:
    counts, usage = results.trials["status"].value_counts(), results.usage
    trials = ", ".join(f"{counts[one]:,} {one}" for one in ("done", "invalid", "unfinished") if one in counts)
    trials = trials or "none"
    if usage.empty:
        return f"Trials: {trials}. No model was called."
    cost = None if usage["cost"].isna().any() else float(usage["cost"].sum())
    cached = f", {int(total):,} cached tokens" if (total := usage["cached_tokens"].fillna(0).sum()) else ""
    models = ", ".join(usage["model"].unique())
    return f"Trials: {trials}. {usage['calls'].sum():,} calls to {models}{cached}, cost {dollars(cost)}."


def _print_entry(entry: Entry) -> None:
    say(f"\n{_heading(entry)}", "bold")
    number = _formatter(entry)
    groups = _groups(entry, entry.by)
    _print_scale(entry, "ratings", "rating", "games")
    if not entry.estimates.empty and entry.ratings.empty:
        _print_estimates(entry, groups, number)
    if not entry.contrasts.empty:
        _print_contrasts(entry, groups, number)
    if not entry.wordings.empty:
        say()
        named = [*_groups(entry, labels_in(entry.wordings, WORDINGS)), "wording"]
        _print_rows(entry.wordings, named, _difference_columns("difference", "difference", number))
    if not entry.coefficients.empty:
        columns = _difference_columns(
            "log odds" if entry.analysis.family == "logit" else "estimate", "estimate", number
        )
        named = [*labels_in(entry.coefficients, COEFFICIENTS), "term"]
        _print_rows(entry.coefficients, named, columns | _equivalence(entry))
    if not entry.likeness.empty:
        _print_likeness(entry, number)
    _print_scale(entry, "reliability", "alpha", "n")
    crowded = entry.tests.groupby("test")["test"].transform("size") > _MOST_TESTS
    for name, count in entry.tests.loc[crowded, "test"].value_counts(sort=False).items():
        say(f"{name}: {count:,} results are in the report.")
    for test in entry.tests[~crowded].to_dict("records"):
        where = ", ".join(str(part) for part in (test["term"], test["within"]) if part)
        statistic = f"{test['symbol']} = {test['statistic']:.3f}, " if known(test["statistic"]) else ""
        found = "" if pd.isna(test["p"]) else f"{statistic}{_p(test['p'])}. "
        say(f"{test['test']} ({where}): {found}{test['note']}".rstrip())
    tables = (
        entry.estimates,
        entry.contrasts,
        entry.coefficients,
        entry.likeness,
        entry.ratings,
        entry.reliability,
    )
    notes = [entry.analysis.note, *entry.notes, *(note for table in tables for note in table["note"])]
    for text in list(dict.fromkeys(filter(None, notes)))[:4]:
        say(f"Note: {text}", "dim")


def _print_scale(entry: Entry, name: str, value: str, count: str) -> None:
    if len(frame := getattr(entry, name)):
        columns: Columns = {
            count: lambda row: f"{row[count]:,}",
            value: lambda row: _written(False, row, value)[0],
            "95% interval": lambda row: _written(False, row, value)[1] or "not estimable",
        }
        if name != "ratings":  # which come first
            say()
        _print_rows(frame, [*labels_in(frame, GROUP_TABLES[name]), *["level"] * ("level" in frame)], columns)


def _groups(entry: Entry, by: list[str]) -> list[str]:
    return [*by, "category"] if entry.kind == "text" else by


def _print_estimates(entry: Entry, groups: list[str], number: Number) -> None:
    humans = [one.reference for one in values_cited(entry) if one.human]
    statistic, rate = str(entry.estimates["statistic"].iloc[0]), entry.kind != "number"
    title = "probability" if entry.expected and statistic == "rate" else statistic
    columns: Columns = {
        "n": lambda row: f"{row['n']:,}",
        title: lambda row: estimate_span(row, rate)[0],
        "95% interval": lambda row: estimate_span(row, rate)[1] or "not estimable",
    }
    if entry.estimates["scripted"].any():
        columns["played by"] = lambda row: "scripts" if row["scripted"] is True else ""
    if entry.analysis.rank:
        columns = {"rank": lambda row: amount(row["ranked_as"], False), **columns}
    if entry.estimates["missing"].any():
        columns["missing"] = lambda row: f"{row['missing']:,}"
    if entry.estimates["worst_low"].notna().any():
        columns["worst case"] = lambda row: number(row, "estimate", "worst_")[1]
    if entry.analysis.event:
        columns[entry.analysis.event] = ended
    elif entry.analysis.censored and (top := entry.estimates["top_value"].max()) == top:
        columns["censored"] = lambda row: f"{row['n_censored']:,.0f}"
        columns[f"reached {top:g}"] = lambda row: _with_interval(
            *_written(True, row, "reached_top", "reached_")
        )
    if entry.estimates["n_labeled"].notna().any():
        columns["corrected by raters"] = lambda row: _with_interval(
            *number(row, "corrected_estimate", "corrected_")
        )
    if entry.analysis.chance is not None:
        columns["chance"] = lambda row: f"{amount(row['chance'], rate)} ({_p(row['chance_p'])})"
    if humans:
        columns["people"] = lambda row: "; ".join(
            amount(one.value, rate) + f" ({one.source})" * (0 < len(one.source) <= 24)
            for one in humans
            if one.fits(row)
        )
    _print_rows(entry.estimates, groups, columns)


def _print_contrasts(entry: Entry, groups: list[str], number: Number) -> None:
    control = ", ".join(spell(label) for label in entry.analysis.control.values())
    shift = "shift " * any(Method.SHIFT in str(method) for method in entry.contrasts["method"])
    columns = _difference_columns(f"{shift}against {control}", "difference", number)
    if len(entry.contrasts) > 1:
        columns["p (Holm)"] = lambda row: p_value(row["p_holm"])
    if entry.contrasts["worst_low"].notna().any():
        columns["worst case"] = lambda row: number(row, "difference", "worst_", True)[1]
    if entry.contrasts["first_difference"].notna().any():
        columns["on first answers"] = lambda row: _with_interval(
            *number(row, "first_difference", "first_", True)
        )
    if not entry.contrasts["robust"].all():
        columns["robust"] = lambda row: {True: "yes", False: "no"}.get(row["robust"], "")
    if entry.contrasts["corrected_difference"].notna().any():
        columns["corrected by raters"] = lambda row: _with_interval(
            *number(row, "corrected_difference", "corrected_", True)
        )
    say()
    _print_rows(entry.contrasts, groups, columns | _equivalence(entry))


def _print_likeness(entry: Entry, number: Number) -> None:
    columns = _difference_columns("against people", "difference", number) | _equivalence(entry)
    columns["spread ratio"] = lambda row: (
        MISSING if pd.isna(row["spread_ratio"]) else f"{row['spread_ratio']:.2f}"
    )
    columns["distance"] = lambda row: f"{row['distance']:.3g}"
    named = _groups(entry, labels_in(entry.likeness, LIKENESS))
    say()
    _print_rows(
        entry.likeness,
        [*named, "human_source"] if entry.likeness["human_source"].nunique() > 1 else named,
        columns,
    )


def _difference_columns(title: str, name: str, number: Number) -> Columns:
    return {
        title: lambda row: number(row, name, difference=True)[0],
        "95% interval": lambda row: number(row, name, difference=True)[1] or "not estimable",
        "p": lambda row: p_value(row["p"]),
    }


def _equivalence(entry: Entry) -> Columns:
    if (margin := entry.analysis.equivalent) is None:
        return {}
    return {f"p (within ±{margin:g})": lambda row: p_value(row["p_equivalent"])}


def _print_rows(frame: pd.DataFrame, groups: list[str], columns: Columns) -> None:
    rows = [
        [*(spell(row[name]) for name in groups), *(cell(row) for cell in columns.values())]
        for row in frame.head(_MOST_ROWS).to_dict("records")
    ]
    say_table([*groups, *columns], rows, left=len(groups))
    if len(frame) > _MOST_ROWS:
        say(f"... and {len(frame) - _MOST_ROWS:,} more rows in the report.", "dim")


def _formatter(entry: Entry) -> Number:
    """Writes an estimate and its interval as the report does."""
    return partial(_written, entry.kind != "number" and entry.analysis.family != "logit")


def _written(rate: bool, row: Any, name: str, prefix: str = "", difference: bool = False) -> tuple[str, str]:
    value, interval = span(row.get(name), row[f"{prefix}low"], row[f"{prefix}high"], rate, difference)
    return f"{value} pts" if rate and difference and value != MISSING else value, interval


def _with_interval(value: str, interval: str) -> str:
    return f"{value} ({interval})" if interval else value


def _p(p: Any) -> str:
    return f"p {p_value(p)}" if known(p) and p < 0.001 else f"p = {p_value(p)}"
