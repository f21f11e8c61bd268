"""Checks that each analysis entry names measures, columns and levels that the study has."""

from collections.abc import Collection, Iterator

from aschlab.core.answers import SUSPECTED
from aschlab.core.errors import Mistake, suggest
from aschlab.evaluation.analysis.spec import Analysis, same_label
from aschlab.study.design import Design
from aschlab.study.name_checks import loop_names, recorded_in
from aschlab.study.spec import StudySpec
from aschlab.study.warnings import near_twins

_STRICT = (
    "where",
    "control",
    "given",
)  # a published value may well stand for a level that the study leaves out


def analysis_mistakes(spec: StudySpec, design: Design, narrowed: Collection[str]) -> Iterator[Mistake]:
    """Find the names in the analysis that the study lacks.

    `narrowed` lists factors whose levels were set in another file or on the command line. The analysis may
    name levels that those leave out.
    """
    measures = [*spec.measures, *recorded_in(spec), *([SUSPECTED] if spec.probe else [])]
    item_columns = dict.fromkeys(name for item in design.items.values() for name in item)
    common = [
        *design.factors,
        "trial",
        "item",
        "repetition",
        "read",
        *(f"item.{name}" for name in item_columns),
    ]
    for index, entry in enumerate(spec.analysis):
        key = ("analysis", index)
        for place, name in entry.measures():
            if name not in measures:
                yield Mistake(f"No measure is named '{name}'.", (*key, *place), suggest(name, measures))
        if entry.measure not in measures:
            continue
        columns = [*common, *_row_columns(spec, entry.measure)]
        used = [name for _, name in (*entry.columns(), *entry.columns_or_measures())]
        columns += [*spec.values, *(name for name in used if name.partition(".")[0] in spec.values)]
        for place, name in entry.columns():
            if name not in (*columns, "model", "item.id") and not (entry.regress and place[0] == "control"):
                yield Mistake(
                    f"{entry.measure} has no column '{name}'.", (*key, *place), suggest(name, columns)
                )
        for place, name in entry.columns_or_measures():
            own = [*columns, *(_given_columns(spec, entry) if place[0] == "given" else ()), *measures]
            if name not in (*own, "model", "item.id", *("role", "side") * (place == ("rating",))):
                yield Mistake(f"No column or measure is named '{name}'.", (*key, *place), suggest(name, own))
        for place, name in entry.columns():
            cells = (item.get(name[5:]) for item in design.items.values()) if name.startswith("item.") else ()
            if twins := near_twins(cells):
                problem = f"{name} has both {twins[0]!r} and {twins[1]!r}, which would make two groups."
                yield Mistake(
                    problem, (*key, *place), "Spell them alike, or tell them apart by more than that."
                )
        if entry.given and not any(name in measures for name in entry.given):
            advice = "Say what must hold there, as in {arm: alone, correct: true}."
            yield Mistake("`given` names no measure.", (*key, "given"), advice)
        given = [(("given", name), name, label) for name, labels in entry.given.items() for label in labels]
        for place, name, label in (*entry.levels(), *given):
            known = design.factors.get(name) if name not in narrowed and place[0] in _STRICT else None
            if known and not any(same_label(label, level) for level in known):
                yield Mistake(f"{name} has no level {label!r}.", (*key, *place), suggest(label, known))


def _given_columns(spec: StudySpec, entry: Analysis) -> list[str]:
    return [column for name in entry.given for column in _row_columns(spec, name)]


def _row_columns(spec: StudySpec, name: str) -> list[str]:
    if name in recorded_in(spec):
        return ["seat", *loop_names(spec, name)]
    if (measure := spec.measures.get(name)) is None or not measure.has_rows:
        return []
    if measure.per == "game":
        own = ["game", *(("role", "side") if measure.count else ())]
    else:
        own = ["seat", *loop_names(spec, measure.per)] if measure.per else []
    return [*own, *measure.each, *measure.columns]
