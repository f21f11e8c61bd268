"""A seat whose replies are rows of a file: another study's, or another tool's."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import Field

from aschlab.agents.answering import until_readable
from aschlab.agents.turn import Answer, Turn
from aschlab.core.answers import Attempt
from aschlab.core.cells import number_in
from aschlab.core.errors import Key, Mistake, StudyError, suggest
from aschlab.core.spec import Spec, Words
from aschlab.core.templates import as_text
from aschlab.models.backend import Reply

Row = Mapping[str, Any]


class RecordedSpec(Spec):
    """Where a seat's replies are. `match` and `reply` may be templates, which also see `labels`."""

    rows: str
    """A name under `data`."""
    match: dict[str, Any] = Field(min_length=1)
    """Column -> the value that it has in this ask's row."""
    reply: Words = "reply"
    """The column that holds the reply."""
    in_order: bool = False
    """Several rows may match, and each ask takes the next."""


class Recording:
    """Rows, looked up by some of their columns."""

    def __init__(self, rows: Sequence[Row], columns: Sequence[str], key: Key) -> None:
        self._key, self._columns = key, {name for row in rows for name in row}
        self._found: dict[str, list[Row]] = {}
        for column in columns:
            self._need(column, "match")
        for row in rows:
            self._found.setdefault(_mark([row.get(column) for column in columns]), []).append(row)

    def replies(self, match: Mapping[str, Any], column: str, in_order: bool) -> list[Any]:
        self._need(column, "reply")
        rows = self._found.get(_mark(list(match.values())), [])
        if rows[1:] and not in_order:
            advice = "Match on more columns, or set `in_order: true`."
            raise StudyError(Mistake(f"{len(rows)} rows have {dict(match)}.", (*self._key, "match"), advice))
        return [row.get(column) for row in rows]

    def _need(self, column: str, part: str) -> None:
        if column not in self._columns:
            advice = suggest(column, self._columns)
            raise StudyError(Mistake(f"The rows have no column '{column}'.", (*self._key, part), advice))


async def answer_from_record(turn: Turn, recording: Recording, spec: RecordedSpec) -> Answer:
    """Read the ask's row as a model's reply would be read. It is never asked again."""
    replies, mark = recording.replies(spec.match, spec.reply, spec.in_order), _mark(list(spec.match.values()))
    used = turn.mind.get(mark, 0)
    if used >= len(replies):
        note = f"No {'further ' * bool(used)}recorded row has {spec.match}."
        return Answer([Attempt(status="unreadable", value=None, reply=None, read="text", note=note)])

    async def reply(*_: object) -> Reply:
        return Reply(text=as_text(replies[used]))

    answer = await until_readable(
        replace(turn, answering=replace(turn.answering, retries=0, read="text")), reply
    )
    return replace(answer, mind={**turn.mind, mark: used + 1}) if spec.in_order else answer


def _mark(values: list[Any]) -> str:
    """The same text for 2, 2.0 and "2", since a table's cells are text."""
    texts = [as_text(value).strip() for value in values]
    return repr(
        [text if (number := number_in(text)) is None or text[:2] == "00" else float(number) for text in texts]
    )
