"""The batch interfaces of OpenAI and Anthropic, behind the same five requests.

Each raises `Fault` for the service's error, and `Transient` if no reply arrived.
"""

import json
import re
from collections.abc import Awaitable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple, TypeVar

import httpx2
import openai

from aschlab.models.backends.endpoints.connection import LOST, Connection, whole
from aschlab.models.providers.error_classes import Fault

T = TypeVar("T")

Result = dict[str, Any] | Fault | None
"""A line's reply or error. None if the service did not get to it."""
Lines = dict[str, dict[str, Any]]
"""The requests' bodies, by `custom_id`."""

_RECENT = 1000  # batches to look through for one whose id was never heard
_CLOCKS_DIFFER = timedelta(hours=1)


class Status(NamedTuple):
    ending: str | None  # completed, expired, cancelled or failed
    answered: int | None = None  # the lines that the service says have a reply or an error
    sources: tuple[str, ...] = ()  # the paths of its results
    error: Any = None  # why it failed


class Undecided(Exception):
    """A batch that may be the one that is sought has not ended."""


class _BatchApi:
    def __init__(self, connection: Connection) -> None:
        self._connection, self._client = connection, connection.client
        self._options: Any = {"headers": connection.headers, "timeout": 600}

    async def _get(self, path: str, **query: Any) -> httpx2.Response:
        options = self._options | {"params": query}
        return await self._sent(self._client.get(path, cast_to=httpx2.Response, options=options))

    async def _post(self, path: str, body: dict[str, Any]) -> str:
        posting = self._client.post(path, cast_to=httpx2.Response, body=body, options=self._options)
        return str((await self._sent(posting)).json()["id"])

    async def _listed(self, path: str, after: str) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = []
        while len(found) < _RECENT:
            page = (await self._get(path, limit=100, **({after: found[-1]["id"]} if found else {}))).json()
            found += page["data"]
            if not (page["data"] and page.get("has_more")):
                break
        return found

    async def _lines(self, status: Status) -> Lines:
        texts = [self._connection.redacted((await self._get(path)).text) for path in status.sources]
        return {line["custom_id"]: line for text in texts for line in _whole_lines(text)}

    async def _sent(self, request: Awaitable[T]) -> T:
        failure: Exception
        try:
            return await request
        except openai.APIStatusError as error:
            failure = self._connection.fault(error.response)
        except LOST as error:
            failure = self._connection.lost(error)
        raise failure  # out here, so that it carries no exception that holds the key


class OpenAIBatches(_BatchApi):
    async def stage(self, path: str, lines: Lines) -> str:
        """Upload the lines, and give the file's id."""
        rows = (
            {"custom_id": n, "method": "POST", "url": f"/v1{path}", "body": one} for n, one in lines.items()
        )
        file = (
            "aschlab.jsonl",
            "".join(json.dumps(row) + "\n" for row in rows).encode(),
            "application/jsonl",
        )
        headers = self._connection.headers
        return (
            await self._sent(
                self._client.files.create(file=file, purpose="batch", extra_headers=headers, timeout=600)
            )
        ).id

    async def create(self, staged: str, path: str, lines: Lines) -> str:
        body = {"input_file_id": staged, "endpoint": f"/v1{path}", "completion_window": "24h"}
        return await self._post("/batches", body)

    async def find(self, staged: str, custom_ids: list[str]) -> str | None:
        """The id of the batch that was made from this file, if there is one."""
        listed = await self._listed("/batches", "after")
        return next((one["id"] for one in listed if one.get("input_file_id") == staged), None)

    async def look(self, batch: str) -> Status:
        seen = (await self._get(f"/batches/{batch}")).json()
        counts = seen.get("request_counts") or {}
        files = filter(None, (seen.get("error_file_id"), seen.get("output_file_id")))
        return Status(
            seen["status"] if seen["status"] in ("completed", "expired", "cancelled", "failed") else None,
            counts.get("completed", 0) + counts.get("failed", 0) if counts.get("total") else None,
            tuple(f"/files/{file}/content" for file in files),
            next(iter((seen.get("errors") or {}).get("data") or ()), None),
        )

    async def results(self, status: Status) -> dict[str, Result]:
        return {name: _from_openai(line) for name, line in (await self._lines(status)).items()}


class AnthropicBatches(_BatchApi):
    async def stage(self, path: str, lines: Lines) -> str:
        """There is no file, so the time stands for it."""
        return datetime.now(UTC).isoformat()

    async def create(self, staged: str, path: str, lines: Lines) -> str:
        requests = [{"custom_id": name, "params": body} for name, body in lines.items()]
        return await self._post("/messages/batches", {"requests": requests})

    async def find(self, staged: str, custom_ids: list[str]) -> str | None:
        """Only its results tell a batch from another of the same size and time."""
        since, is_open = datetime.fromisoformat(staged) - _CLOCKS_DIFFER, False
        for one in await self._listed("/messages/batches", "after_id"):
            if (
                sum(one["request_counts"].values()) == len(custom_ids)
                and datetime.fromisoformat(one["created_at"]) >= since
            ):
                status = await self.look(one["id"])
                is_open |= not status.ending
                if status.ending and not (await self._lines(status)).keys().isdisjoint(custom_ids):
                    return str(one["id"])
        if is_open:
            raise Undecided
        return None

    async def look(self, batch: str) -> Status:
        seen = (await self._get(f"/messages/batches/{batch}")).json()
        if seen["processing_status"] != "ended":
            return Status(None)
        counts = seen["request_counts"]
        ending = (
            "cancelled" if counts.get("canceled") else "expired" if counts.get("expired") else "completed"
        )
        answered = counts.get("succeeded", 0) + counts.get("errored", 0)
        return Status(ending, answered, (f"/messages/batches/{batch}/results",))

    async def results(self, status: Status) -> dict[str, Result]:
        return {name: _from_anthropic(line["result"]) for name, line in (await self._lines(status)).items()}


def _whole_lines(text: str) -> Iterator[dict[str, Any]]:
    for written in text.split("\n"):
        with suppress(ValueError):
            if isinstance(line := json.loads(written), dict) and "custom_id" in line:
                yield line


def _from_openai(line: dict[str, Any]) -> Result:
    response, error = line.get("response") or {}, line.get("error")
    status, body = response.get("status_code") or 200, response.get("body")
    if status >= 400:
        return Fault(status, json.dumps(body or {"error": error}))
    if body is not None:
        return whole(body, status)
    fault = Fault(200, json.dumps({"error": error}))
    return None if not error or "batch_expired" in fault.text or "batch_cancelled" in fault.text else fault


def _from_anthropic(result: dict[str, Any]) -> Result:
    if result["type"] == "errored":
        text = json.dumps(result["error"])
        return Fault(500 if re.search(r'"(api|overloaded|timeout|rate_limit)_error"', text) else 400, text)
    return whole(result["message"], 200) if result["type"] == "succeeded" else None
