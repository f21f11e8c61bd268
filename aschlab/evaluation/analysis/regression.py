"""An entry's regression: builds the terms from its formula, fits them, and says what each means."""

import math
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from aschlab.evaluation.analysis.estimates import Estimator, method_of
from aschlab.evaluation.analysis.findings import Row
from aschlab.evaluation.analysis.formula import Formula, Predictor, Term
from aschlab.evaluation.analysis.groups import Grouping
from aschlab.evaluation.analysis.judges_apart import JudgeCheck
from aschlab.evaluation.analysis.phrases import Phrases, phrase
from aschlab.evaluation.analysis.selection import Column, Rows, Unanswerable, combine, split
from aschlab.evaluation.analysis.spec import Analysis
from aschlab.statistics import intervals, least_squares, rates
from aschlab.statistics.intervals import Interval
from aschlab.statistics.samples import Floats, Integers, Sample
from aschlab.statistics.sequential import repeated

INTERCEPT = "Intercept"

_MOST_COLUMNS = 300


@dataclass(frozen=True)
class _Variable:
    """A predictor's values: numbers, or positions in `levels` with the reference first. NaN is missing."""

    values: Floats
    levels: list[str] | None = None


@dataclass(frozen=True)
class _Part:
    """One factor of one column of the design."""

    name: str
    values: Floats
    words: str
    """What changes, such as "arm = push against alone" or "one more of round"."""
    is_level: bool = False
    """It picks a level out, and compares it with nothing."""


def coefficients(grouping: Grouping, analysis: Analysis) -> tuple[list[Row], list[str]]:
    """Fit the formula within each group. Gives a row for each term, and notes on the whole entry."""
    rows, formula, logit = grouping.rows, analysis.formula, analysis.family == "logit"
    assert formula is not None
    looks = Estimator.of(rows, analysis).looks
    if rows.kind == "text":
        raise Unanswerable(f"'{analysis.measure}' holds text. A regression needs numbers, or true and false.")
    if logit and np.any((rows.values < 0) | (rows.values > 1)):
        raise Unanswerable(f"A logit needs values from 0 to 1, and '{analysis.measure}' has others.")
    notes = []
    if "model" in formula.columns and "model" not in rows.results.trials:
        terms = [term for term in formula.terms if all(one.column != "model" for one in term)]
        formula = Formula(formula.outcome, terms)
        notes.append("The run has one model, so the terms with `model` are left out.")
    variables = {one: _variable(rows, one, analysis) for term in formula.terms for one in term}
    weights = _weights(rows, analysis.weight)
    usable = weights > 0
    for variable in variables.values():
        usable &= ~np.isnan(variable.values)
    if dropped := int((rows.present & ~usable).sum()):
        notes.append(f"{dropped:,} rows lack a predictor or a weight, and are left out.")
    if missing := int((~rows.present).sum()):
        notes.append(f"{missing:,} of {len(rows):,} values of {analysis.measure} are missing.")
    found, doubted, judges = [], rows.doubted(analysis.measure), JudgeCheck(rows, analysis.measure)
    predictors = [rows.column(name) for name in formula.columns if name in rows.results.factors]
    measure = rows.results.label(analysis.measure) or _spoken(analysis.measure)
    words = rows.results.study.get("words") or {}
    for group in grouping.groups.values():
        members = group.valued[usable[group.valued]]
        sample = replace(grouping.sample_of(members, rows.values), weights=weights[members])
        head: Row = {"labels": group.labels, "n": len(members), "clusters": sample.clusters}
        head["method"] = method_of(analysis.family, group)
        if refusal := judges.refusal(split(predictors, members).values()):
            raise Unanswerable(refusal)
        if not len(members) or not (columns := _columns(formula, variables, members, measure, words)):
            found.append(head | {"term": INTERCEPT, "meaning": "", "note": intervals.NO_VALUES})
            continue
        notes += [
            f"{one.column} has only one level here, so it has no term."
            for one, variable in variables.items()
            if variable.levels and len(np.unique(variable.values[members])) < 2
        ]
        lost = group.lost[usable[group.lost]]
        whole = {
            name: values for name, _, values in _columns(formula, variables, np.append(members, lost), "", {})
        }
        design = np.column_stack([values for _, _, values in columns])
        fitted = least_squares.fit(design, sample, logit)
        first = ~doubted[members]
        firsts = fitted if first.all() else _fit(design[first], sample.take(first), logit)
        mixed = _minority_share(design, sample) if rows.bounded and sample.binary and not logit else None
        for place, ((name, meaning, values), one) in enumerate(zip(columns, fitted, strict=True)):
            if mixed is not None and name != INTERCEPT and np.isin(values, (0, 1)).all():
                one = rates.allowing_for_unseen(one, sample.clusters, mixed)
            one = repeated(one, looks)
            row = head | {"term": name, "meaning": meaning, "estimate": one.estimate, "note": one.note}
            row |= {"low": one.low, "high": one.high, "p": one.p}
            row["method"] = method_of(f"{analysis.family}, {one.method}".removesuffix(", "), group)
            if one.direction and name != INTERCEPT:
                row["robust"] = firsts[place].direction == one.direction and (
                    not len(lost)
                    or _stands_at_worst(grouping, members, lost, weights, whole, name, one.direction, logit)
                )
            if analysis.equivalent:
                row["p_equivalent"] = intervals.equivalence_p(one, analysis.equivalent)
            found.append(row)
    return found, list(dict.fromkeys(notes))


def _minority_share(design: Floats, sample: Sample) -> float:
    """The share of answers that differ from most in their cluster and cell. Near 0, events are rare."""
    indicators = [column.astype(np.intp) for column in design.T if np.isin(column, (0, 1)).all()]
    cell = combine([sample.cluster, *indicators], len(design))
    shares = (np.bincount(cell, sample.values) / np.bincount(cell))[cell]
    return float(np.minimum(shares, 1 - shares).mean())


def _fit(design: Floats, sample: Sample, logit: bool) -> list[Interval]:
    return least_squares.fit(design, sample, logit) if len(design) else [Interval()] * design.shape[1]


def _stands_at_worst(
    grouping: Grouping,
    members: Integers,
    lost: Integers,
    weights: Floats,
    columns: dict[str, Floats],
    term: str,
    direction: int,
    logit: bool,
) -> bool:
    """Whether a term keeps its effect with each lost value at the end of the range that works against it."""
    if term not in columns:  # its reference level has nothing but lost rows
        return False
    rows, design, place = grouping.rows, np.column_stack(list(columns.values())), list(columns).index(term)
    least, most = (0.0, 1.0) if rows.bounded else (np.nanmin(rows.values), np.nanmax(rows.values))
    pulls = design[len(members) :] @ np.linalg.pinv(design.T @ design)[place]
    values, every = rows.values.copy(), np.append(members, lost)
    values[lost] = np.where(pulls * direction > 0, least, most)
    # An invalid trial has one row. Count it as many times as a finished trial has rows.
    each = np.where(rows.whose("status", "invalid"), len(members) / len(np.unique(rows.trial[members])), 1)
    sample = replace(grouping.sample_of(every, values), weights=(weights * each)[every])
    return least_squares.fit(design, sample, logit)[place].direction == direction


def _numbers(column: Column) -> Floats | None:
    """A column's labels as numbers, row by row, or None if some are not. A CSV file's "2" is one."""
    try:
        numbers = [math.nan if label == "" else float(label) for label in column.labels]
    except (TypeError, ValueError):
        return None
    values = np.append(numbers, math.nan)[column.codes]
    return np.where(np.isfinite(values), values, math.nan)


def _variable(rows: Rows, predictor: Predictor, analysis: Analysis) -> _Variable:
    name = predictor.column
    column = rows.column_or_measure(name).led_by(analysis.where.get(name, []))
    numbers = _numbers(column)
    if predictor.function in ("log", "I"):
        if numbers is None or (predictor.function == "log" and np.any(numbers <= 0)):
            raise Unanswerable(f"{predictor} needs {'positive ' * (predictor.function == 'log')}numbers.")
        return _Variable(np.log(numbers) if predictor.function == "log" else numbers**predictor.power)
    truths = all(isinstance(label, bool) for label in column.labels)
    named = predictor.function == "C" or name in (*analysis.control, "item", "item.id", "trial")
    if numbers is not None and not (truths or named):
        return _Variable(numbers)
    if numbers is None and not named and (stray := _stray_text(column)):
        raise Unanswerable(f"{name} holds numbers, but also '{stray}'. Empty that cell, or write C({name}).")
    reference = [analysis.control[name]] if name in analysis.control else [False] if truths else []
    if name in analysis.control and not np.isin(column.codes, column.matching(reference)).any():
        raise Unanswerable(f"`control` matches no row with {name} = {reference[0]}.")
    column = column.led_by(reference)
    missing = (column.codes < 0) | np.isin(column.codes, column.matching([""]))
    return _Variable(np.where(missing, math.nan, column.codes), [str(label) for label in column.labels])


def _stray_text(column: Column) -> Any:
    """The one or two labels, such as "NA", that keep a column of many numbers from being a covariate."""
    texts = [label for label in column.labels if _numbers(Column(np.zeros(0, np.intp), [label])) is None]
    return texts[0] if 0 < len(texts) <= 2 and len(column.labels) - len(texts) >= 8 else None


def _weights(rows: Rows, name: str | None) -> Floats:
    if name is None:
        return np.ones(len(rows))
    weights = _numbers(rows.column_or_measure(name))
    if weights is None or np.any(weights < 0):
        raise Unanswerable(f"The weight {name} must hold numbers of 0 or more.")
    return weights


def _columns(
    formula: Formula, variables: dict[Predictor, _Variable], members: Integers, measure: str, words: Phrases
) -> list[tuple[str, str, Floats]]:
    """Each column of the design: its term's name, its meaning and its values."""
    spanned = [set(term) for term in formula.terms]
    columns: list[tuple[str, str, Floats]] = []
    for term in formula.terms:
        # As in R, a factor leaves out its reference level if the rest of the term is in the model.
        parts = [_parts(one, variables[one], members, set(term) - {one} in spanned, words) for one in term]
        if len(term) == 1 and variables[term[0]].levels:
            spanned.append(set())
        if len(columns) + math.prod(map(len, parts)) > _MOST_COLUMNS:
            raise Unanswerable(f"The formula makes more than {_MOST_COLUMNS} coefficients.")
        held = _held_fixed(term, formula, variables, members, words)
        for chosen in product(*parts):
            values = np.prod([np.ones(len(members)), *(part.values for part in chosen)], axis=0)
            name = ":".join(part.name for part in chosen) or INTERCEPT
            columns.append((name, _meaning(chosen, held, measure), values))
    return columns


def _parts(
    predictor: Predictor, variable: _Variable, members: Integers, against_first: bool, words: Phrases
) -> list[_Part]:
    values = variable.values[members]
    if variable.levels is None:
        return [_Part(str(predictor), values, f"one more of {_spoken(str(predictor))}")]
    codes = np.unique(values).astype(int)
    first, parts = variable.levels[codes[0]], []
    for code in codes[against_first:]:
        level, own = variable.levels[code], (values == code).astype(float)
        if against_first:
            change = (
                f"{_named(words, predictor.column, level)} against {_quoted(words, predictor.column, first)}"
            )
            parts.append(_Part(f"{predictor}[T.{level}]", own, change))
        else:
            parts.append(
                _Part(f"{predictor}[{level}]", own, _named(words, predictor.column, level), is_level=True)
            )
    return parts


def _held_fixed(
    term: Term, formula: Formula, variables: dict[Predictor, _Variable], members: Integers, words: Phrases
) -> list[str]:
    """Where a term applies: the reference levels of the predictors that it interacts with."""
    others = dict.fromkeys(one for wider in formula.terms if set(term) < set(wider) for one in wider)
    places = []
    for one in (one for one in others if one not in term):
        if levels := variables[one].levels:
            places.append(_named(words, one.column, levels[int(variables[one].values[members].min())]))
        else:
            places.append(f"{_spoken(str(one))} 0")
    return list(dict.fromkeys(places))


def _spoken(name: str) -> str:
    return name.replace("item.", "").replace("_", " ")


def _quoted(words: Phrases, column: str, level: Any) -> str:
    text = phrase(words, column, level) or str(level).replace("_", " ")
    return f"“{text}”" if any(map(str.isalpha, text)) else text


def _named(words: Phrases, column: str, level: Any) -> str:
    """A level in a sentence. The study's own phrase needs no column before it."""
    quoted = _quoted(words, column, level)
    return quoted if phrase(words, column, level) else f"{_spoken(column)} {quoted}"


def _meaning(parts: tuple[_Part, ...], held: list[str], measure: str) -> str:
    changes = [part.words for part in parts if not part.is_level]
    places = [*(part.words for part in parts if part.is_level), *held]
    where = f", for {' and '.join(places)}" if places else ""
    if not changes:
        return f"the level of {measure}{where}"
    if len(changes) == 1:
        return f"the effect of {changes[0]}{where}"
    return f"the change in the effect of {changes[0]}, with {' and with '.join(changes[1:])}{where}"


def main_term(terms: list[Row]) -> Row:
    """The term that a lead quotes: the last interaction, else the first predictor."""
    if ":" in terms[-1]["term"]:
        return terms[-1]
    return next((one for one in terms if one["term"] != INTERCEPT), terms[0])
