"""Combines several runs: runs of a study side by side, and studies in an overview."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from aschlab.evaluation.analysis.between_runs import between_runs, join_runs
from aschlab.evaluation.analysis.findings import Entry, Findings
from aschlab.evaluation.analysis.inputs import PEOPLE, Results
from aschlab.report.export import plain
from aschlab.report.figures.groups import (
    Cited,
    Row,
    is_rate,
    measure_name,
    real,
    rows_of,
    short_names,
    within,
)
from aschlab.report.formatting import (
    amount,
    column_name,
    in_words,
    level,
    model_name,
    number,
    p_value,
    span,
)
from aschlab.report.page.entry_tables import robust_column
from aschlab.report.page.references import values_cited
from aschlab.report.page.tabular import Cell, Table, tabulate

FEWEST_ON_RADAR = 5

_GROUP_TABLES = ("estimates", "contrasts", "coefficients", "likeness", "wordings")


@dataclass(frozen=True)
class ReportedRun:
    label: str  # its models, and its number where that alone tells it from another run of the study
    results: Results
    findings: Findings
    models: dict[str, str]  # each level of its `model` factor -> the name that the report gives it


@dataclass(frozen=True)
class ReportedStudy:
    name: str
    runs: list[ReportedRun]
    entries: list[Entry]  # with `model` among their columns where there are several runs
    between: dict[str, Entry]  # by `asked_in`: the entry's contrasts between its runs


def studies_of(pairs: Sequence[tuple[Results, Findings]]) -> list[ReportedStudy]:
    by_name: dict[str, list[tuple[Results, Findings]]] = {}
    for pair in pairs:
        by_name.setdefault(level(pair[0].study.get("name", "study")), []).append(pair)
    named = {name: _named(own) for name, own in by_name.items()}
    return [ReportedStudy(name, runs, _merged(runs), _between(runs)) for name, runs in named.items()]


def asked_in(entry: Entry) -> str:
    """A key that is the same for entries that ask the same of different runs."""
    return entry.analysis.model_dump_json()


def _between(runs: list[ReportedRun]) -> dict[str, Entry]:
    """Compare each entry's groups in later runs with those in the first run that has the entry."""
    asking: dict[str, dict[int, Entry]] = {}
    for index, run in enumerate(runs):
        for entry in run.findings.entries:
            if not entry.analysis.regress and entry.estimates["n"].sum():
                asking.setdefault(asked_in(entry), {})[index] = entry
    found, joined = {}, {}
    for key, entries in asking.items():
        if len(entries) < 2:
            continue
        if (places := tuple(entries)) not in joined:
            joined[places] = join_runs([(runs[index].results, runs[index].models) for index in places])
        entry = between_runs(joined[places], entries[places[0]].analysis)
        if len(entry.contrasts):
            found[key] = entry
    return found


def spec_of(models: dict[str, Any], name: str) -> str:
    """Find the spec behind a model's name, following any `like`."""
    model = models.get(name)
    for _ in models:
        if not isinstance(model, dict):
            break
        model = model.get("spec") or models.get(model.get("like", ""))
    return model if isinstance(model, str) else ""


def _subjects(results: Results) -> list[str]:
    """List the models that a run tests, without its judges and encoders."""
    if "model" in results.factors:
        return [level(label) for label in results.factors["model"]]
    if results.with_people:
        return [PEOPLE]
    used = list(results.provenance.get("models") or {})
    subject = spec_of(results.study.get("models") or {}, "subject")
    if subject in used or (subject and "{" not in subject and not used):
        return [subject]
    talkers = set(results.usage.loc[results.usage["kind"] != "embed", "model"])
    return [" + ".join(model_name(spec) for spec in used if spec in talkers or not talkers) or "no model"]


def _named(pairs: list[tuple[Results, Findings]]) -> list[ReportedRun]:
    subjects = [_subjects(results) for results, _ in pairs]
    short = short_names(spec for own in subjects for spec in own)
    called = [
        {spec: _with_partners(results, short[spec]) if results.with_people else short[spec] for spec in own}
        for (results, _), own in zip(pairs, subjects, strict=True)
    ]
    uses = Counter(name for own in called for name in own.values())
    runs = []
    for index, ((results, findings), own) in enumerate(zip(pairs, called, strict=True), 1):
        names = {spec: name + (f" (run {index})" if uses[name] > 1 else "") for spec, name in own.items()}
        runs.append(ReportedRun(", ".join(names.values()), results, findings, names))
    return runs


def _with_partners(results: Results, subject: str) -> str:
    """Name a run of people, with the models that had seats of their own."""
    if subject != PEOPLE:  # a level of the factor `model`
        return f"{PEOPLE} with {subject}"
    models = dict.fromkeys(model_name(role["model"]) for role in results.roles if role["part"] == "seat")
    seated = results.answers["player"].isin(["model", "autogen"]).any()
    return f"{PEOPLE} with {' + '.join(models)}" if models and seated else PEOPLE


def _merged(runs: list[ReportedRun]) -> list[Entry]:
    """Merge the entries that ask the same of different runs."""
    alike: dict[tuple[str, int], list[Entry]] = {}
    for run in runs:
        seen: Counter[str] = Counter()
        for entry in run.findings.entries:
            asked = asked_in(entry)
            seen[asked] += 1
            named = _with_model(entry, run) if len(runs) > 1 or "model" in entry.by else entry
            # A run with no values cannot tell their kind.
            kinds = {e.kind for e in alike.get((asked, seen[asked]), []) if e.estimates["n"].sum()}
            if entry.estimates["n"].sum() and kinds - {entry.kind}:
                asked += entry.kind
            alike.setdefault((asked, seen[asked] or 1), []).append(named)
    return [_joined(entries) if len(entries) > 1 else entries[0] for entries in alike.values()]


def _with_model(entry: Entry, run: ReportedRun) -> Entry:
    def name(label: Any) -> str:
        return run.models.get(level(label), level(label))

    def named(frame: pd.DataFrame) -> pd.DataFrame:
        if "model" in frame:
            return frame.assign(model=frame["model"].map(name))
        frame = frame.copy()
        frame.insert(min(2, frame.shape[1]), "model", run.label)
        return frame

    if "model" in entry.by:
        at = entry.by.index("model")
        by, tests = entry.by, entry.tests
        groups = [(*labels[:at], name(labels[at]), *labels[at + 1 :]) for labels in entry.groups]
    else:
        by, groups = [*entry.by, "model"], [(*labels, run.label) for labels in entry.groups]
        places = [", ".join(filter(None, [run.label, plain(text)])) for text in entry.tests["within"]]
        tests = entry.tests.assign(within=places)
    tables: dict[str, Any] = {table: named(getattr(entry, table)) for table in _GROUP_TABLES}
    if "model" in (entry.analysis.formula.columns if entry.analysis.formula else ()):
        tables["coefficients"] = tables["coefficients"].rename(columns={"model": "run"})
    return replace(entry, by=by, groups=groups, tests=tests, **tables)


def _joined(entries: list[Entry]) -> Entry:
    by = list(dict.fromkeys(name for entry in entries for name in entry.by))
    groups: list[tuple[Any, ...]] = []
    observations = []
    for entry in entries:
        rows = entry.observations.filter(["trial", "group", "value", "weight"])
        observations.append(rows.assign(group=rows["group"] + len(groups)))
        groups += [tuple(map(dict(zip(entry.by, labels, strict=True)).get, by)) for labels in entry.groups]
    tables: dict[str, Any] = {
        table: pd.concat([getattr(entry, table) for entry in entries], ignore_index=True)
        for table in (*_GROUP_TABLES, "tests")
    }
    return replace(
        max(entries, key=lambda entry: entry.estimates["n"].sum()),
        by=by,
        groups=groups,
        observations=pd.concat(observations, ignore_index=True),
        notes=list(dict.fromkeys(note for entry in entries for note in entry.notes)),
        **tables,
    )


@dataclass(frozen=True)
class Headline:
    """One line of the overview: a study's main estimate for each model."""

    study: str
    title: str
    group: str  # the group that the study marked, in words
    rate: bool
    models: dict[str, Row]
    references: list[Cited]

    @property
    def people(self) -> float:
        """The human value if there is just one, else NaN."""
        values = {c.reference.value for c in self.references if c.human}
        return real(values.pop()) if len(values) == 1 else math.nan

    @property
    def is_thin(self) -> bool:
        """Whether some estimate rests on too few independent units to be drawn without its interval."""
        return any(not real(row["clusters"]) >= FEWEST_ON_RADAR for row in self.models.values())

    @property
    def published(self) -> list[float]:
        return [real(c.reference.value) for c in self.references if not c.human]


def headlines_of(studies: list[ReportedStudy]) -> list[Headline]:
    found: dict[tuple[str, str, int, bool], Headline] = {}
    for study in studies:
        for run in study.runs:
            entries = {entry.position: entry for entry in run.findings.entries}
            for row in run.findings.headlines.to_dict("records"):
                entry = entries[row["analysis"]]
                parts = (plain(row["title"]) or measure_name(entry), plain(row["group"]))
                title = ", ".join(level(part) for part in parts if part)
                marked = entry.analysis.headline
                group = f"For {in_words(marked)}" if isinstance(marked, dict) else ""
                line = Headline(study.name, title, group, is_rate(entry), {}, _beside(entry, row))
                line = found.setdefault((study.name, title, entry.position, line.rate), line)
                line.models[run.models.get(level(row["model"]), run.label)] = row
    return list(found.values())


def _beside(entry: Entry, headline: Row) -> list[Cited]:
    """The human and published values that belong to a row of `Findings.headlines`."""
    marked = entry.analysis.headline if isinstance(entry.analysis.headline, dict) else {}
    rows = [
        row
        for row in rows_of(entry)
        if within(row, marked)
        and all(plain(row[end]) == plain(headline[end]) for end in ("n", "estimate", "low"))
    ]
    return [c for c in values_cited(entry) if rows and all(map(c.fits, rows))]


def overview_tables(lines: list[Headline]) -> list[Table]:
    """Build a table of each model's estimates and lifts, and one beside human and published values."""
    ours = [(line, model, row) for line in lines for model, row in line.models.items()]
    leading = [model == next(iter(line.models)) for line, model, _ in ours]
    words = [
        ("Study", [line.study if first else "" for (line, _, _), first in zip(ours, leading, strict=True)]),
        ("Result", [line.title if first else "" for (line, _, _), first in zip(ours, leading, strict=True)]),
    ]
    if len(models := dict.fromkeys(model for _, model, _ in ours)) > 1:
        words.append(("Model", [model for _, model, _ in ours]))
    numbers = [
        ("n", [(number(row["n"], 100), "") for _, _, row in ours]),
        ("Estimate", [span(row["estimate"], row["low"], row["high"], line.rate) for line, _, row in ours]),
        (
            "Lift",
            [span(row["lift"], row["lift_low"], row["lift_high"], line.rate, True) for line, _, row in ours],
        ),
        robust_column([row for _, _, row in ours]),
        ("p", [(p_value(row["p"]), "") for _, _, row in ours]),
        ("Holm p", [(p_value(row["p_holm"]), "") for _, _, row in ours]),
    ]
    caption = (
        "The main estimates, with 95% confidence intervals. "
        "The lift is over the control, else over chance; for a rate it is in percentage points. "
        "The intervals and p are unadjusted; Holm p allows for the other contrasts of that analysis."
    )
    data = pd.DataFrame([{"study": line.study, **row, "model": model} for line, model, row in ours])
    groups = [line.group for line, _, _ in ours]
    tables = [tabulate("overview", caption, words, numbers, data.assign(note=groups), groups)]
    if any(line.references for line in lines):
        tables.append(_with_published(lines, list(models)))
    return tables


def _with_published(lines: list[Headline], models: list[str]) -> Table:
    values: dict[str, dict[int, Any]] = {model: {} for model in models}
    for at, line in enumerate(lines):
        for model, row in line.models.items():
            values[model][at] = row["estimate"]
        for c in line.references:
            values.setdefault(c.name, {})[at] = c.reference.value
    titles = short_titles(lines)
    numbers: list[tuple[str, list[Cell]]] = [
        (title, [(amount(own.get(at), line.rate), "") for own in values.values()])
        for at, (title, line) in enumerate(zip(titles, lines, strict=True))
    ]
    data = [
        {"whose": name, "study": lines[at].study, "title": lines[at].title, "estimate": value}
        for name, own in values.items()
        for at, value in own.items()
    ]
    caption = (
        "Our estimates beside human and published values. Each study's section gives sources and caveats."
    )
    return tabulate("overview-published", caption, [("", list(values))], numbers, pd.DataFrame(data))


def short_titles(lines: list[Headline]) -> list[str]:
    per_study = Counter(line.study for line in lines)
    titles = [
        line.title if per_study[line.study] > 1 else column_name(line.study.rpartition("/")[2])
        for line in lines
    ]
    return [
        f"{line.study}: {line.title}" if titles.count(title) > 1 else title
        for line, title in zip(lines, titles, strict=True)
    ]
