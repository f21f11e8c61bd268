"""Puts the people's rows that an analysis names into the study, so that the run folder keeps them."""

from typing import Any

from aschlab.core.errors import Key, Mistake, StudyError, suggest
from aschlab.evaluation.analysis import human_rows as people
from aschlab.evaluation.analysis.spec import Analysis, Reference
from aschlab.files import read_rows
from aschlab.study.document import Document


def embed_people(entries: list[Analysis], document: Document) -> list[Mistake]:
    """Replace each file under `human` by its rows, with only the columns that its entry uses."""
    mistakes: list[Mistake] = []
    for index, entry in enumerate(entries):
        if not any(reference.rows for reference in entry.human):
            continue
        written = document.data["analysis"][index]
        listed = isinstance(written["human"], list | tuple)
        references = list(written["human"]) if listed else [written["human"]]
        for place, reference in enumerate(entry.human):
            key = ("analysis", index, "human", place) if listed else ("analysis", index, "human")
            try:
                if reference.rows:
                    references[place] = references[place] | {"rows": _rows(reference, entry, key, document)}
            except StudyError as error:
                mistakes += error.mistakes
        document.data["analysis"][index] = written | {"human": references if listed else references[0]}
    return mistakes


def _rows(reference: Reference, entry: Analysis, key: Key, document: Document) -> list[dict[str, Any]]:
    if isinstance(reference.rows, str):
        path = document.file((*key, "rows"), reference.rows)
        rows, lines = read_rows(path)
        places = [Mistake("", file=str(path), line=line) for line in lines]
    else:
        rows = reference.rows or []
        places = [Mistake("", (*key, "rows", place)) for place in range(len(rows))]
    if not rows or not all(isinstance(row, dict) for row in rows):
        raise StudyError(Mistake("There are no rows that map columns to values.", (*key, "rows")))
    columns = people.columns_of(rows)
    if (value := people.column_for(str(reference.value), columns)) is None:
        problem = f"People's rows have no column '{reference.value}'."
        raise StudyError(Mistake(problem, (*key, "value"), suggest(reference.value, columns)))
    filled = [
        (row[value], place)
        for row, place in zip(rows, places, strict=True)
        if not people.is_missing(row.get(value))
    ]
    texts = [(cell, place) for cell, place in filled if people.number_in(cell) is None]
    if not filled:
        raise StudyError(Mistake(f"The column '{value}' is empty.", (*key, "value")))
    if texts and len(texts) <= len(filled) / 10:
        cell, place = texts[0]
        problem, advice = f"{value} holds numbers, but here {cell!r}.", "Correct it, or leave the cell empty."
        raise StudyError(Mistake(problem, place.key, advice, place.file, place.line))
    person, numbers = people.person_column(columns), dict[str, int]()
    used = dict.fromkeys([value, *people.matched_columns(entry, columns).values()])
    kept = [{name: row.get(name) for name in used} for row in rows]
    if person and person not in used:  # a number tells people apart, and names nobody
        for row, own in zip(rows, kept, strict=True):
            who = row.get(person)
            own[person] = (
                None if who in (None, "") else numbers.setdefault(str(who).strip(), len(numbers) + 1)
            )
    return kept
