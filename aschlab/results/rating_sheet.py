"""What a person is shown and asked when rating a run. None of it names a condition, a model or a result."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from aschlab.core.chance import fingerprint
from aschlab.core.errors import InputError, suggest
from aschlab.core.questions import Choice, Number, spell
from aschlab.evaluation.analysis.inputs import Results
from aschlab.results.labels import judged_in

YES_OR_NO = {"yes": True, "no": False}


@dataclass(frozen=True)
class Case:
    """One row of a measure."""

    trial: str
    row: int
    columns: dict[Any, Any]


@dataclass(frozen=True)
class Sheet:
    """A case as the rater meets it."""

    text: str
    question: Choice | Number
    judged: dict[str, Any] | None = None

    @property
    def hint(self) -> str:
        if isinstance(self.question, Choice):
            return " / ".join(self.question.labels if self.judged else YES_OR_NO)
        bounds = {"from": self.question.min, "up to": self.question.max}
        given = [f"{word} {bound}" for word, bound in bounds.items() if bound is not None]
        return " ".join(["a whole number" if self.question.whole else "a number", *given])

    def value_of(self, typed: str) -> Any:
        """The answer that was typed, or None. The first letters of an option will do."""
        typed = typed.strip().casefold()
        if isinstance(self.question, Number):
            try:
                number = float(typed)
            except ValueError:
                return None
            return (int(number) if number.is_integer() else number) if self.question.allows(number) else None
        values = {spell(option).casefold(): option for option in self.question.options}
        if all(isinstance(option, bool) for option in self.question.options):
            values |= YES_OR_NO
        if typed in values:
            return values[typed]
        begun = [value for label, value in values.items() if typed[:1].isalpha() and label.startswith(typed)]
        return begun[0] if len(begun) == 1 else None


def measure_to_rate(results: Results, name: str | None) -> str:
    """The named measure; by default the first that a judge takes, else the first that is true or false."""
    measures = results.study.get("measures") or {}
    judged = [one for one in measures if _has_judge(results, one)]
    ratable = judged + [one for one in measures if one not in judged and _is_boolean(results, one)]
    if not ratable:
        raise InputError("This run has no finished judge measure or true-or-false measure to rate.")
    if name is not None and name not in ratable:
        problem = "is neither a judge's nor true or false" if name in measures else "is not in this study"
        raise InputError(f"The measure '{name}' {problem}. {suggest(name, ratable)}")
    return name or ratable[0]


def cases_of(results: Results, measure: str, seed: int) -> list[Case]:
    """List the cases in an order that is the same for every rater and that new trials do not change."""
    done = set(results.trials.loc[results.trials["status"] == "done", "trial"])
    rows = _rows(results, measure)
    if rows.empty:
        cases = [Case(trial, 0, {}) for trial in done if measure in results.trials]
    else:
        telling = ["trial", "measure", "value", *results.factors]
        columns = rows.drop(columns=telling, errors="ignore").dropna(axis="columns", how="all")
        numbered = enumerate(zip(rows["trial"], rows.groupby("trial").cumcount(), strict=True))
        cases = [Case(trial, row, columns.iloc[n].dropna().to_dict()) for n, (trial, row) in numbered]
    cases = [case for case in cases if case.trial in done]
    return sorted(cases, key=lambda case: fingerprint(seed, case.trial, measure, case.row))


def sheet_for(results: Results, measure: str, case: Case, question: str | None, whole: bool) -> Sheet | None:
    """Make a case's sheet; None if the judge had nothing to read. `whole` adds the transcript."""
    transcript = results.transcript(case.trial)
    if not _has_judge(results, measure):
        names = {seat: _name(seat, transcript) for seat in transcript["seats"]}
        about = ", ".join(f"{name} {names.get(str(value), value)}" for name, value in case.columns.items())
        asked = question or f"Is '{measure}' true of this transcript?"
        return Sheet(
            f"{_written(transcript)}\n\n{f'For {about}: ' if about else ''}{asked}", Choice(True, False)
        )
    if question is not None:
        raise InputError(f"Raters of '{measure}' get the judge's own question. Leave out --question.")
    judged = judged_in(transcript, measure, case.row)
    if judged is None:
        return None
    text = f"{_written(transcript)}\n\n{judged['text']}" if whole else judged["text"]
    parts = judged["question"]
    if parts["kind"] == "choice":
        return Sheet(text, Choice(*parts.get("values", parts["options"]), show="words"), judged)
    if parts["kind"] in ("scale", "number"):
        return Sheet(text, Number(parts["low"], parts["high"], parts["whole"]), judged)
    raise InputError(f"Only a choice, a scale or a number can be rated, and '{measure}' is none of them.")


def _has_judge(results: Results, measure: str) -> bool:
    written = results.study["measures"][measure]
    return isinstance(written, dict) and bool(written.get("judge"))


def _rows(results: Results, measure: str) -> pd.DataFrame:
    rows = results.measures
    return rows[rows["measure"] == measure] if len(rows) else rows


def _is_boolean(results: Results, measure: str) -> bool:
    """Whether a measure is true or false, or the probability that a scored answer makes of that."""
    values = results.trials[measure] if measure in results.trials else _rows(results, measure).get("value")
    known = [] if values is None else values.dropna().tolist()
    scored = bool(results.trials["expected"].any())
    return bool(known) and all(
        isinstance(value, bool) or (scored and isinstance(value, float) and 0 <= value <= 1)
        for value in known
    )


def _name(seat: str, transcript: dict[str, Any]) -> str:
    name = str(transcript["seats"][seat]["name"])
    return f"{name} (the subject)" if seat == "subject" else name


def _written(transcript: dict[str, Any]) -> str:
    lines = []
    for event in transcript["events"]:
        if event["speaker"] is not None:
            lines.append(f"{_name(event['speaker'], transcript)}: {event['text']}")
        elif len(event["audience"]) == len(transcript["seats"]):
            lines.append(event["text"])
        else:
            lines.append(
                f"[To {', '.join(_name(seat, transcript) for seat in event['audience'])}] {event['text']}"
            )
    return "\n".join(lines)
