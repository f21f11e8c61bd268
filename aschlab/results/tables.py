"""Reads a run folder as pandas tables."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, partial, reduce
from pathlib import Path
from sys import intern
from typing import TYPE_CHECKING, Any

import pandas as pd

from aschlab.core.answers import SUSPECTED
from aschlab.evaluation.analysis.inputs import PARTICIPANT_COLUMNS, Looks, Results
from aschlab.results.attendance import Attendance
from aschlab.results.bonuses import bonus_rows
from aschlab.results.journal_codec import unpack
from aschlab.results.journal_reader import (
    TrialCalls,
    count_retried,
    read_calls,
    read_design,
    read_outcome,
    read_scored_prompts,
    read_tool_calls,
    read_usage,
    read_versions,
    select,
)
from aschlab.results.labels import read_labels
from aschlab.results.manifest import PARTICIPANTS, planned_trials, read_manifest, stopped_at_look
from aschlab.results.participants import read_texts
from aschlab.results.roles import read_roles

if TYPE_CHECKING:
    from aschlab.evaluation.analysis.findings import Findings

_ANSWERS = (
    "trial", "step", "loop", "seat", "player", "name", "attempt", "status", "value", "reply", "read",
    "validity", "options", "probabilities", "note", "game", "model",
)  # fmt: skip
_EVENTS = ("trial", "index", "kind", "speaker", "audience", "text", "step", "loop", "round", "game")
_TOOL_CALLS = ("trial", "step", "loop", "seat", "tool", "arguments", "result", "error", "seconds")
_CALLS = (
    "trial", "step", "loop", "seat", "module", "attempt", "kind", "model", "request", "reply", "reasoning",
    "finish", "logprobs", "served_by", "input_tokens", "output_tokens", "cached_tokens", "cost", "seconds",
)  # fmt: skip
CALL_TYPES = {"loop": "list<int64>", "request": "json", "logprobs": "list<double>", "dry_run": "bool"}
CALL_TYPES |= {name: "int64" for name in _CALLS if name == "attempt" or "tokens" in name}
CALL_TYPES |= {"cost": "double", "seconds": "double"}
"""The columns of `calls` that are not text, for a file that is written in parts."""
_PART_SIZE = 2_000_000
_USAGE = (
    "model",
    "kind",
    "calls",
    "input_tokens",
    "output_tokens",
    "cached_tokens",
    "cost",
    "seconds",
    "settings",
    "saved_by_cache",
    "saved_by_tier",
)
# Columns with few distinct values. Their rows share one object, which halves a large run's memory.
_REPEATING = {
    "step", "loop", "seat", "player", "name", "status", "read", "options", "kind", "speaker", "audience",
    "module", "model", "finish", "served_by",
}  # fmt: skip
_DTYPES: dict[frozenset[type], Any] = {
    frozenset({bool}): "boolean",
    frozenset({int}): "Int64",
    frozenset({float}): "Float64",
    frozenset({int, float}): "Float64",
    frozenset({bool, float}): "Float64",  # one model's answers were scored and another's sampled
}


class FolderReader:
    """Each table is a pandas DataFrame, read when it is first used."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).expanduser()
        self._manifest = read_manifest(self.folder)
        self._design = read_design(self.folder, self._manifest["repetitions"])
        self._with_people = (self.folder / PARTICIPANTS).exists()
        self._attendance: Attendance | None = None  # read with `trials`, as a server may be adding to both

    @cached_property
    def trials(self) -> pd.DataFrame:
        """One row per trial, with its levels and its trial-level measures."""
        study, design = self._manifest["study"], self._design
        declared = study.get("measures", {}).items()
        names = [name for name, one in declared if not _has_rows(one)]
        names += [SUSPECTED] if study.get("probe") else []
        query = "SELECT id, status, error, read, expected, measures, measured FROM trials"
        finished = {row["id"]: self._summary(row, names) for row in select(self.folder, query)}
        planned = planned_trials(self._manifest, design, self._manifest["limit"])
        waiting = ("unfinished", *[None] * (len(names) + 3))
        begun: set[str] = set()
        if self._with_people:  # a trial that nobody was given is no missing value
            self._attendance = attendance = Attendance(self.folder, design, study)
            planned, begun = 0, attendance.begun
            for trial, summary in finished.items():
                if summary and attendance.is_substituted(trial):
                    finished[trial] = (summary[0], *[None] * len(names), *summary[-3:])

        def rows() -> Iterator[tuple[Any, ...]]:
            for number, slot in enumerate(design.slots()):
                if number >= planned and not finished and not begun:
                    return
                if (summary := finished.pop(trial := slot.id, None)) or number < planned or trial in begun:
                    status, *rest = summary or waiting
                    yield trial, status, slot.item, slot.repetition, *slot.cell.labels.values(), *rest

        columns = [
            "trial",
            "status",
            "item",
            "repetition",
            *design.factors,
            *names,
            "read",
            "expected",
            "error",
        ]
        return self._table(rows(), columns, nullable=[*names, "expected"], exact=list(design.factors))

    @cached_property
    def _measures(self) -> pd.DataFrame:
        rows = [
            {"trial": trial, **row} for trial, stored in self._stored("rows") for row in json.loads(stored)
        ]
        if self._attendance:
            rows = list(self._attendance.attributed(rows))
        own = dict.fromkeys(name for row in rows for name in row if name not in ("trial", "measure", "value"))
        return self._from_dicts(rows, ["trial", "measure", *({"seat": None} | own), "value"], ["value", *own])

    @cached_property
    def _answers(self) -> pd.DataFrame:
        rows = (
            {"trial": trial, **row} for trial, stored in self._stored("answers") for row in json.loads(stored)
        )
        return self._from_dicts(rows, [*_ANSWERS, "person"], ["value", "game"])

    @cached_property
    def participants(self) -> pd.DataFrame:
        """One row per person in a browser and trial that they began, with how their part ended."""
        _ = self.trials
        return self._from_dicts(self._attendance.rows() if self._attendance else (), PARTICIPANT_COLUMNS, [])

    @cached_property
    def bonuses(self) -> pd.DataFrame:
        """One row per person whose part has ended, with what `people.bonus` owes them."""
        return self._table(bonus_rows(self.folder), ["person", "ending", "amount"], nullable=["amount"])

    @cached_property
    def texts(self) -> pd.DataFrame:
        """One row per version of the consent page, the instructions and the debriefing."""
        versions = read_texts(self.folder) if self._with_people else []
        return self._from_dicts(map(vars, versions), ["page", "version", "text"], [])

    @cached_property
    def events(self) -> pd.DataFrame:
        """One row per thing said, with the seats that heard it."""
        rows = (
            {"trial": trial, "index": index, **event}
            for trial, stored in self._stored("record")
            for index, event in enumerate(unpack(stored)["events"])
        )
        table = self._from_dicts(rows, [*_EVENTS, "images"], ["game"])
        return table if table["images"].notna().any() else table.drop(columns="images")

    @cached_property
    def tool_calls(self) -> pd.DataFrame:
        """One row per call that a model made to one of its seat's tools, with the result or the error."""
        return self._from_dicts(read_tool_calls(self.folder), _TOOL_CALLS, [])

    @cached_property
    def calls(self) -> pd.DataFrame:
        """One row per model call that was paid for, with the request as sent."""
        return self._calls_table(read_calls(self.folder))

    def calls_in_parts(self) -> Iterator[pd.DataFrame]:
        """The table `calls` a few megabytes at a time, so that a large run fits in memory."""
        part, size = list[dict[str, Any]](), 0
        for call in read_calls(self.folder):
            if size > _PART_SIZE:
                yield self._calls_table(part)
                part, size = [], 0
            part.append(call)
            size += 1000 + len(str(call["request"])) + len(call["reply"] or "")
        yield self._calls_table(part)

    def _calls_table(self, calls: Iterable[dict[str, Any]]) -> pd.DataFrame:
        return self._from_dicts(calls, _CALLS, [name for name in _CALLS if "tokens" in name])

    @property
    def labels(self) -> pd.DataFrame:
        """One row per rating that a person gave with `aschlab label`."""
        return read_labels(self.folder, self.lazy_transcript)

    @cached_property
    def findings(self) -> "Findings":
        """The analysis behind `estimates` and the report. Its form may change between versions."""
        from aschlab.evaluation.analyze import analyze

        return analyze(self.results)

    @cached_property
    def results(self) -> Results:
        """Everything that the statistics and the report work from. Its form may change between versions."""
        manifest, design = self._manifest, self._design
        provenance: dict[str, Any] = {"dry_run": self._dry_run}
        provenance |= {name: manifest[name] for name in ("started", "models")}
        provenance |= {"version": ", ".join(manifest["versions"]), "planned": design.size}
        provenance |= {"versions_seen": read_versions(self.folder), "retried": count_retried(self.folder)}
        provenance |= {name: manifest[name] for name in ("limit", "stopped", "plan", "has_copy")}
        shown = set(self.trials["trial"])
        ids = select(self.folder, "SELECT id FROM trials")
        left_out = sum(row["id"] not in shown for row in ids) + manifest.get("not_packed", 0)
        provenance |= {"cells": len(design.cells), "left_out": left_out}
        mixed = [
            f"{spec} was answered by both {first} and {other}."
            for spec, (first, *others) in provenance["versions_seen"].items()
            for other in others
        ]
        provenance["warnings"] = list(
            dict.fromkeys([*manifest["study_warnings"], *manifest["warnings"], *mixed])
        )
        finished = int((self.trials["status"] != "unfinished").sum())
        return Results(
            study=manifest["study"],
            provenance=provenance,
            factors=design.factors,
            items=pd.DataFrame([item | {"id": name} for name, item in design.items.items()], dtype=object),
            trials=self.trials.drop(columns="dry_run", errors="ignore"),
            measures=self._measures.drop(columns="dry_run", errors="ignore"),
            answers=self._answers.drop(columns="dry_run", errors="ignore"),
            usage=pd.DataFrame(read_usage(self.folder), columns=_USAGE),
            transcript=self.lazy_transcript,
            labels=self.labels,
            drawn=self._drawn(),
            roles=read_roles(self.folder, manifest, shown),
            strategies=lambda trial: self._strategies.get(trial, []),
            participants=self.participants.drop(columns="dry_run", errors="ignore"),
            with_people=self._with_people,
            doubted=self._doubted(),
            looks=Looks(design.look_sizes, finished, stopped_at_look(manifest)) if design.looks else None,
            picture=self._picture,
            scored_prompts=cache(partial(read_scored_prompts, self.folder)),
        )

    @cached_property
    def _strategies(self) -> dict[str, list[dict[str, Any]]]:
        from aschlab.memory.store import FOLDER, read_saved
        from aschlab.memory.strategies import KIND, histories

        found: dict[str, list[dict[str, Any]]] = {}
        saved = read_saved(self.folder, {"kind": KIND}) if any(self.folder.glob(f"{FOLDER}/*")) else []
        for (trial, role), versions in histories(saved).items():
            found.setdefault(trial, []).extend(
                {"role": role, "game": one["labels"]["game"] if index else 0, "text": one["text"]}
                for index, one in enumerate(versions)
            )
        return found

    def _picture(self, name: str) -> bytes | None:
        path = self.folder / "study" / Path(name).name
        return path.read_bytes() if path.is_file() else None

    def _doubted(self) -> set[tuple[str, str, int]]:
        answers = self._answers
        trials = answers.loc[answers["attempt"] > 1, "trial"].unique().tolist()
        stored = self._stored("record", trials)
        return {(trial, name, row) for trial, record in stored for name, row in unpack(record)["doubted"]}

    def _drawn(self) -> pd.DataFrame:
        """The entries of `values` that the analysis uses as columns. `a.b` is the key `b` of `a`."""
        from aschlab.evaluation.analysis.spec import Analysis

        study = self._manifest["study"]
        entries = map(Analysis.model_validate, study.get("analysis") or ())
        used = {name for entry in entries for _, name in (*entry.columns(), *entry.columns_or_measures())}
        names = sorted(name for name in used if name.partition(".")[0] in (study.get("values") or ()))

        def part(value: Any, key: str) -> Any:
            return value.get(key) if isinstance(value, dict) else None

        values = (
            ((trial, unpack(stored)["values"]) for trial, stored in self._stored("record")) if names else ()
        )
        rows = [[trial, *(reduce(part, name.split("."), own) for name in names)] for trial, own in values]
        return pd.DataFrame(rows, columns=["trial", *names], dtype=object)

    def lazy_transcript(self, trial: str) -> dict[str, Any]:
        """One trial, with calls that are read one by one. Together they grow with the square of the turns."""
        outcome = read_outcome(self.folder, trial)
        empty: dict[str, Any] = {
            "seats": {},
            "neighbors": {},
            "events": [],
            "games": [],
            "judged": [],
            "rewired": [],
        }
        record = {name: outcome.record[name] for name in empty} if outcome else empty
        answers = outcome.answers if outcome else []
        return record | {"answers": answers, "calls": TrialCalls(self.folder, trial)}

    def _summary(self, row: Any, names: list[str]) -> tuple[Any, ...] | None:
        """A trial's columns in `trials`, or None if its measures are out of date."""
        if (row["status"] == "done" or self._with_people) and row["measured"] != self._manifest["measured"]:
            return None
        values = map(json.loads(row["measures"]).get, names)
        return (
            intern(row["status"]),
            *values,
            row["read"] and intern(row["read"]),
            bool(row["expected"]),
            row["error"],
        )

    def _stored(self, column: str, trials: list[str] | None = None) -> Iterator[tuple[str, Any]]:
        """A column of the finished trials, in the order of the design."""
        finished = (
            self.trials["trial"][self.trials["status"] != "unfinished"].tolist() if trials is None else trials
        )
        for start in range(0, len(finished), 500):
            batch = finished[start : start + 500]
            query = f"SELECT id, {column} FROM trials WHERE id IN ({', '.join('?' * len(batch))})"
            found = {row[0]: row[1] for row in select(self.folder, query, *batch)}
            yield from ((trial, found[trial]) for trial in batch)

    def _from_dicts(
        self, rows: Iterable[dict[str, Any]], columns: Sequence[str], exact: list[str]
    ) -> pd.DataFrame:
        return self._table((tuple(map(row.get, columns)) for row in rows), columns, exact=exact)

    def _table(
        self,
        rows: Iterable[tuple[Any, ...]],
        columns: Sequence[str],
        nullable: Sequence[str] = (),
        exact: Sequence[str] = (),
    ) -> pd.DataFrame:
        """Build a table that keeps its values' types. pandas alone turns 3 into 3.0 beside a gap."""
        lists: list[list[Any]] = [[] for _ in columns]
        repeating = [name in _REPEATING for name in columns]
        seen: dict[str, Any] = {}
        for row in rows:
            for column, repeats, value in zip(lists, repeating, row, strict=True):
                column.append(seen.setdefault(repr(value), value) if repeats else value)
        series = {}
        for name, values in zip(columns, lists, strict=True):
            kinds = frozenset(map(type, values))
            dtype = None
            if name in nullable:
                dtype = _DTYPES.get(kinds - {type(None)}, object) if _fits(values) else object
            elif name == "value" or not values or (name in exact and len(kinds) > 1):
                dtype = object
            series[name] = pd.Series(values, dtype=dtype)
            values.clear()
        return self._marked(pd.DataFrame(series))

    def _marked(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(dry_run=True) if self._dry_run else table

    @cached_property
    def _dry_run(self) -> bool:
        """Where people took every seat, a `random` model that was never called does not make a dry run."""
        if self._manifest["dry_run"] and self._with_people:
            return "random" in set(pd.DataFrame(read_usage(self.folder), columns=_USAGE)["model"])
        return bool(self._manifest["dry_run"])


def _has_rows(measure: Any) -> bool:
    return isinstance(measure, dict) and any(map(measure.get, ("per", "each", "columns")))


def _fits(values: list[Any]) -> bool:
    return all(abs(value) <= 2**53 for value in values if type(value) is int)
