"""Sets the runs and the models of a study side by side."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from aschlab.evaluation.analysis.between_runs import between_runs, join_runs
from aschlab.evaluation.analysis.findings import GROUP_TABLES, Entry, Findings
from aschlab.evaluation.analysis.inputs import PEOPLE, Results
from aschlab.report.export import plain
from aschlab.report.figures.groups import (
    SCRIPTED,
    Row,
    key_of,
    rows_of,
    short_names,
)
from aschlab.report.formatting import (
    level,
    model_name,
)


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
    between: dict[str, Entry]  # by `asked_in`: the entry's contrasts between its models and runs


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
    """Compare each entry's groups under the other models and runs with those under the first that has it."""
    asking: dict[str, dict[int, Entry]] = {}
    for index, run in enumerate(runs):
        for entry in run.findings.entries:
            if not entry.analysis.regress and entry.estimates["n"].sum():
                asking.setdefault(asked_in(entry), {})[index] = entry
    found, joined = {}, {}
    for key, entries in asking.items():
        first = next(iter(entries.values()))
        if len(entries) < 2 and ("model" not in first.by or "model" in first.analysis.control):
            continue
        if (places := tuple(entries)) not in joined:
            joined[places] = join_runs([(runs[index].results, runs[index].models) for index in places])
        entry = between_runs(joined[places], first.analysis)
        own = [name for name in entry.by if name != "model"]
        # Scripts against scripts say nothing about the models, unless the study has only scripts.
        played = {key_of(row, own) for row in rows_of(entry) if not plain(row["scripted"])}
        kept = [not played or key_of(row, own) in played for row in entry.contrasts.to_dict("records")]
        if any(kept):
            found[key] = replace(entry, contrasts=entry.contrasts[kept], planned=_planned(entries.values()))
    return found


def _planned(entries: Iterable[Entry]) -> bool | None:
    """Planned only if every run had frozen it. None if no run has a frozen plan."""
    marks = {entry.planned for entry in entries}
    return None if marks == {None} else marks == {True}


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
    tables: dict[str, Any] = {table: named(getattr(entry, table)) for table in GROUP_TABLES}
    if "model" in (entry.analysis.formula.columns if entry.analysis.formula else ()):
        tables["coefficients"] = tables["coefficients"].rename(columns={"model": "run"})
    return replace(entry, by=by, groups=groups, tests=tests, **tables)


def credited(entry: Entry, run: ReportedRun) -> Entry:
    """The entry with its scripted groups under a name of their own, in place of the model's."""
    scripted = {key_of(row, entry.by) for row in rows_of(entry) if plain(row["scripted"])}
    if not scripted or entry.analysis.rank == "model" or entry.analysis.rating:
        return entry
    by, several = entry.by, "model" in entry.by
    entry = entry if several else replace(_with_model(entry, run), tests=entry.tests)

    def name(row: Row) -> Any:
        if key_of(row, by) not in scripted:
            return row["model"]
        return f"{SCRIPTED} (run with {row['model']})" if several else SCRIPTED

    groups = [dict(zip(entry.by, labels, strict=True)) for labels in entry.groups]
    tables: dict[str, Any] = {
        table: frame.assign(model=[name(row) for row in frame.to_dict("records")])
        for table in ("estimates", "contrasts", "likeness")
        if len(frame := getattr(entry, table))
    }
    return replace(entry, groups=[tuple((row | {"model": name(row)}).values()) for row in groups], **tables)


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
        for table in (*GROUP_TABLES, "tests")
    }
    return replace(
        max(entries, key=lambda entry: entry.estimates["n"].sum()),
        planned=_planned(entries),
        by=by,
        groups=groups,
        observations=pd.concat(observations, ignore_index=True),
        notes=list(dict.fromkeys(note for entry in entries for note in entry.notes)),
        **tables,
    )
