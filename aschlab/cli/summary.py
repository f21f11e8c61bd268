"""Prints a run's results in the terminal."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from aschlab.cli.terminal import DRY_RUN, dollars, say, say_table
from aschlab.core.questions import spell
from aschlab.evaluation.figures.groups import measure_name
from aschlab.evaluation.report import headline
from aschlab.evaluation.report.comparison import studies_of
from aschlab.evaluation.report.participants import flow
from aschlab.evaluation.report.references import values_cited
from aschlab.evaluation.results import Results
from aschlab.evaluation.statistics import Entry
from aschlab.evaluation.statistics.attrition import DROP_OUTS
from aschlab.evaluation.statistics.findings import COEFFICIENTS, LIKENESS, WORDINGS
from aschlab.evaluation.statistics.frames import labels_in
from aschlab.results.tables import Run

_MOST_ROWS = 16
_MOST_TESTS = 4
_MOST_LINES = 50
_MOST_ENTRIES = 6

Number = Callable[..., str]
Columns = dict[str, Callable[[Any], str]]
"""Each heading, with the function that writes a row's cell."""


def print_summary(run: Run) -> None:
    results, findings = run.results, run.findings
    say(f"\n{results.study['name']}: {results.study.get('question', '')}".rstrip(": "), "bold")
    if results.provenance["dry_run"]:
        say(DRY_RUN, "bold yellow")
    say(_counts(results))
    if results.served:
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
    for check in findings.checks:
        if check.name == DROP_OUTS and len(check.detail):
            _print_attrition(check.detail)
    say()
    for check in findings.checks:
        if check.bites:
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
        "dropped out": lambda row: f"{row['dropped_out']:,} ({row['dropped_share']:.0%})",
        "cut short": lambda row: f"{row['cut_short']:,}",
    }
    _print_rows(cells, ["cell"], columns)


def _height(entry: Entry) -> int:
    """About how many lines an entry takes."""
    tables = (entry.estimates, entry.contrasts, entry.wordings, entry.coefficients, entry.likeness)
    return (
        2
        + sum(min(len(table), _MOST_ROWS) + 3 for table in tables if len(table))
        + min(len(entry.tests), _MOST_TESTS)
    )


def print_between_runs(runs: list[Run]) -> None:
    """Print the contrasts between runs of one study."""
    for study in studies_of([(run.results, run.findings) for run in runs]) if len(runs) > 1 else ():
        for entry in list(study.between.values())[:_MOST_ENTRIES]:
            say(f"\n{study.name}, between runs: {entry.analysis.title or entry.analysis.measure}", "bold")
            _print_contrasts(entry, _groups(entry, entry.by), _formatter(entry))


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
    say(f"\n{entry.analysis.title or entry.analysis.regress or measure_name(entry)}", "bold")
    number = _formatter(entry)
    groups = _groups(entry, entry.by)
    if not entry.estimates.empty:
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
    crowded = entry.tests.groupby("test")["test"].transform("size") > _MOST_TESTS
    for name, count in entry.tests.loc[crowded, "test"].value_counts(sort=False).items():
        say(f"{name}: {count:,} results are in the report.")
    for test in entry.tests[~crowded].to_dict("records"):
        where = ", ".join(str(part) for part in (test["term"], test["within"]) if part)
        found = (
            "" if pd.isna(test["p"]) else f"{test['symbol']} = {test['statistic']:.3f}, p {_p(test['p'])}. "
        )
        say(f"{test['test']} ({where}): {found}{test['note']}".rstrip())
    tables = (entry.estimates, entry.contrasts, entry.coefficients, entry.likeness)
    notes = [entry.analysis.note, *entry.notes, *(note for table in tables for note in table["note"])]
    for text in list(dict.fromkeys(filter(None, notes)))[:4]:
        say(f"Note: {text}", "dim")


def _groups(entry: Entry, by: list[str]) -> list[str]:
    return [*by, "category"] if entry.kind == "text" else by


def _print_estimates(entry: Entry, groups: list[str], number: Number) -> None:
    humans = [one.reference for one in values_cited(entry) if one.human]
    statistic = str(entry.estimates["statistic"].iloc[0])
    columns: Columns = {
        "n": lambda row: f"{row['n']:,}",
        "probability" if entry.expected and statistic == "rate" else statistic: lambda row: number(
            row["estimate"]
        ),
        "95% interval": lambda row: _interval(row, number),
    }
    if entry.analysis.rank:
        columns = {"rank": lambda row: _plain(row["ranked_as"]), **columns}
    if entry.estimates["missing"].any():
        columns["missing"] = lambda row: f"{row['missing']:,}"
    if entry.estimates["worst_low"].notna().any():
        columns["worst case"] = lambda row: _interval(row, number, prefix="worst_")
    if entry.analysis.censored and (top := entry.estimates["top_value"].max()) == top:
        columns["censored"] = lambda row: f"{row['n_censored']:,.0f}"
        columns[f"reached {top:g}"] = lambda row: _with_interval(row, "reached_top", "reached_", _percent)
    if entry.estimates["n_labeled"].notna().any():
        columns["corrected by raters"] = lambda row: _with_interval(
            row, "corrected_estimate", "corrected_", number
        )
    if entry.analysis.chance is not None:
        columns["chance"] = lambda row: f"{number(row['chance'])} (p {_p(row['chance_p'])})"
    if humans:
        columns["people"] = lambda row: "; ".join(
            number(one.value) + f" ({one.source})" * (0 < len(one.source) <= 24)
            for one in humans
            if one.fits(row)
        )
    _print_rows(entry.estimates, groups, columns)


def _print_contrasts(entry: Entry, groups: list[str], number: Number) -> None:
    control = ", ".join(spell(label) for label in entry.analysis.control.values())
    columns: Columns = {
        f"against {control}": lambda row: number(row["difference"], signed=True),
        "95% interval": lambda row: _interval(row, number, signed=True),
        "p": lambda row: _p(row["p"]).removeprefix("= "),
    }
    if len(entry.contrasts) > 1:
        columns["p (Holm)"] = lambda row: _p(row["p_holm"]).removeprefix("= ")
    if entry.contrasts["worst_low"].notna().any():
        columns["worst case"] = lambda row: _interval(row, number, signed=True, prefix="worst_")
    if entry.contrasts["corrected_difference"].notna().any():
        columns["corrected by raters"] = lambda row: _with_interval(
            row, "corrected_difference", "corrected_", number, signed=True
        )
    say()
    _print_rows(entry.contrasts, groups, columns | _equivalence(entry))


def _print_likeness(entry: Entry, number: Number) -> None:
    columns = _difference_columns("against people", "difference", number) | _equivalence(entry)
    columns["spread ratio"] = lambda row: (
        "n/a" if pd.isna(row["spread_ratio"]) else f"{row['spread_ratio']:.2f}"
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
        title: lambda row: number(row[name], signed=True),
        "95% interval": lambda row: _interval(row, number, signed=True),
        "p": lambda row: _p(row["p"]).removeprefix("= "),
    }


def _equivalence(entry: Entry) -> Columns:
    if (margin := entry.analysis.equivalent) is None:
        return {}
    return {f"p (within ±{margin:g})": lambda row: _p(row["p_equivalent"]).removeprefix("= ")}


def _print_rows(frame: pd.DataFrame, groups: list[str], columns: Columns) -> None:
    rows = [
        [*(spell(row[name]) for name in groups), *(cell(row) for cell in columns.values())]
        for row in frame.head(_MOST_ROWS).to_dict("records")
    ]
    say_table([*groups, *columns], rows, left=len(groups))
    if len(frame) > _MOST_ROWS:
        say(f"... and {len(frame) - _MOST_ROWS:,} more rows in the report.", "dim")


def _formatter(entry: Entry) -> Number:
    return _plain if entry.kind == "number" or entry.analysis.family == "logit" else _percent


def _plain(value: Any, signed: bool = False) -> str:
    sign = "+" if signed else ""
    if pd.isna(value):
        return "n/a"
    return f"{value:{sign},.0f}" if 1000 <= abs(value) < 1e15 else f"{value:{sign}.3g}"


def _percent(value: Any, signed: bool = False) -> str:
    if pd.isna(value):
        return "n/a"
    return f"{100 * value:+.1f} pts" if signed else f"{100 * value:.1f}%"


def _interval(row: Any, number: Number, signed: bool = False, prefix: str = "") -> str:
    ends = [row[f"{prefix}low"], row[f"{prefix}high"]]
    if any(map(pd.isna, ends)):
        return "" if prefix else "not estimable"
    return " to ".join(number(end, signed).removesuffix(" pts") for end in ends)


def _with_interval(row: Any, name: str, prefix: str, number: Number, signed: bool = False) -> str:
    interval = _interval(row, number, signed, prefix)
    return number(row[name], signed) + (f" ({interval})" if interval else "")


def _p(p: Any) -> str:
    return "n/a" if pd.isna(p) else "< 0.001" if p < 0.001 else f"= {p:.3f}"
