"""OpenAI's files and batches, through its own client."""

import json
from collections.abc import Awaitable
from typing import Any, TypeVar

import openai
from openai.types import Batch

from aschlab.models.backends.endpoints.connection import LOST, Connection

T = TypeVar("T")

_RECENT = 1000  # batches to look through for one whose id was never heard


class BatchApi:
    """Each method raises `Fault` for the service's error, and `Transient` if no reply arrived."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._client = connection, connection.client
        self._options: dict[str, Any] = {"extra_headers": connection.headers, "timeout": 600}

    async def upload(self, lines: bytes) -> str:
        file = ("aschlab.jsonl", lines, "application/jsonl")
        return (await self._sent(self._client.files.create(file=file, purpose="batch", **self._options))).id

    async def create(self, file: str, endpoint: Any) -> str:
        creating = self._client.batches.create(
            input_file_id=file, endpoint=endpoint, completion_window="24h", **self._options
        )
        return (await self._sent(creating)).id

    async def find(self, file: str) -> str | None:
        """The id of the batch that was made from this file, if there is one."""

        async def search() -> str | None:
            after: dict[str, Any] = {}
            for _ in range(_RECENT // 100):
                page = await self._client.batches.list(limit=100, **after, **self._options)
                found = next((batch.id for batch in page.data if batch.input_file_id == file), None)
                if found or not (page.data and page.has_more):
                    return found
                after = {"after": page.data[-1].id}
            return None

        return await self._sent(search())

    async def look(self, batch: str) -> Batch:
        return await self._sent(self._client.batches.retrieve(batch, **self._options))

    async def results(self, batch: Batch) -> dict[str, dict[str, Any]]:
        """The lines of a batch's output and error files, by their `custom_id`."""
        found = {}
        for file in filter(None, (batch.error_file_id, batch.output_file_id)):
            content = await self._sent(self._client.files.content(file, **self._options))
            for text in self._connection.redacted(content.text).split("\n"):
                try:
                    line = json.loads(text)
                    found[line["custom_id"]] = line
                except (ValueError, LookupError, TypeError):
                    continue  # its request counts as unanswered
        return found

    async def _sent(self, request: Awaitable[T]) -> T:
        failure: Exception
        try:
            return await request
        except openai.APIStatusError as error:
            failure = self._connection.fault(error.response)
        except LOST as error:
            failure = self._connection.lost(error)
        raise failure  # out here, so that it carries no exception that holds the key
