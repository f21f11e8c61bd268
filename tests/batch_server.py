"""The loopback server with OpenAI's and Anthropic's batches. A line is decided as a direct call is."""

import json
from collections import Counter
from datetime import UTC, datetime
from types import SimpleNamespace

from tests.loopback import Loopback, Raw, Request


class BatchServer(Loopback):
    """`ending(batch)` gives a batch's status, and how many of its lines were worked off."""

    def __init__(self, decide, ending=lambda batch: ("completed", None), **options):
        super().__init__(decide, **options)
        self.ending = ending
        self.files, self.batches, self.answered = [], [], []
        self.on_create = lambda batch: Raw(batch.state)

    @property
    def direct(self):
        return [request for request in self.requests if request.path.endswith(("completions", "messages"))]

    def _respond(self, request):
        match request.path.partition("?")[0].split("/")[2:]:
            case ["files"]:
                lines = [line for line in request.body["form"].splitlines() if line.startswith(b"{")]
                return Raw({"id": self._keep(map(json.loads, lines))})
            case ["files", file, "content"]:
                return Raw("\n".join(map(json.dumps, self.files[int(file)])).encode())
            case ["batches"] if request.body:
                state = request.body | {"id": str(len(self.batches)), "status": "in_progress"}
                lines = self.files[int(state["input_file_id"])]
                assert {line["url"] for line in lines} == {state["endpoint"]}
                self.batches.append(SimpleNamespace(number=len(self.batches), lines=lines, state=state))
                return self.on_create(self.batches[-1])
            case ["batches"]:
                return Raw({"data": [batch.state for batch in reversed(self.batches)], "has_more": False})
            case ["batches", batch]:
                return Raw(self._look(self.batches[int(batch)]))
            case ["messages", "batches", *rest]:
                return self._for_anthropic(request, *rest)
        return super()._respond(request)

    def _for_anthropic(self, request, number=None, results=None):
        if request.body:
            lines = [
                {"custom_id": one["custom_id"], "url": "/v1/messages", "body": one["params"]}
                for one in request.body["requests"]
            ]
            state = {"id": str(len(self.batches)), "processing_status": "in_progress"}
            state |= {
                "request_counts": {"processing": len(lines)},
                "created_at": datetime.now(UTC).isoformat(),
            }
            self.batches.append(SimpleNamespace(number=len(self.batches), lines=lines, state=state))
            return self.on_create(self.batches[-1])
        if number is None:
            return Raw({"data": [batch.state for batch in reversed(self.batches)], "has_more": False})
        batch = self.batches[int(number)]
        if batch.state["processing_status"] != "ended":
            worked = [self._work(line) for line in batch.lines]
            batch.results = [
                {"custom_id": one["custom_id"], "result": _result(**one["response"])} for one in worked[::-1]
            ]
            counts = Counter(one["result"]["type"] for one in batch.results)
            batch.state |= {"processing_status": "ended", "request_counts": counts}
        return Raw("\n".join(map(json.dumps, batch.results)).encode() if results else batch.state)

    def _keep(self, lines):
        self.files.append(list(lines))
        return str(len(self.files) - 1)

    def _look(self, batch):
        if batch.state["status"] != "in_progress":
            return batch.state
        status, count = self.ending(batch)
        if status == "failed":
            batch.state |= {"status": status, "errors": {"data": [{"code": count, "message": "It failed."}]}}
        elif status != "in_progress":
            worked = [self._work(line) for line in batch.lines[:count]][::-1]
            left = batch.lines[len(worked) :]
            errors = [{"custom_id": line["custom_id"], "error": {"code": "batch_expired"}} for line in left]
            errors += [line for line in worked if line["response"]["status_code"] != 200]
            output = self._keep(line for line in worked if line["response"]["status_code"] == 200)
            batch.state |= {"status": status, "output_file_id": output, "error_file_id": self._keep(errors)}
            batch.state["request_counts"] = {"total": len(batch.lines), "completed": len(worked)}
        return batch.state

    def _work(self, line):
        self.answered.append(request := Request(len(self.answered), line["url"], line["body"], {}))
        raw = super()._respond(request)
        return {"custom_id": line["custom_id"], "response": {"status_code": raw.status, "body": raw.body}}


def _result(status_code, body):
    if status_code == 200:
        return {"type": "succeeded", "message": body}
    kind = "api_error" if status_code >= 500 else "invalid_request_error"
    return {"type": "errored", "error": {"type": "error", "error": body["error"] | {"type": kind}}}
