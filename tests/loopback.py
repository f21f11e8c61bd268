"""A small OpenAI-compatible server on 127.0.0.1, on a port that the system picks. It needs no key.

    from tests.loopback import Loopback, Say, Fail

    with Loopback(lambda request: "A" if "peers" in request.text else "B") as server:
        model = {"spec": "openai:test", "base_url": server.url}   # or OPENAI_BASE_URL=server.url
        ...
        server.requests      # every `Request` so far, in order of arrival, the failed ones too
        server.most_at_once  # the most requests that were open at one time

The function decides each request. It runs on that request's own thread, and may block. It returns:

    "text"                                 a reply, for chat and completions alike
    Say("text", finish="length", reasoning="...", usage=None, delay=0.1)
    {"A": 0.7, "B": 0.2}                   probabilities of the next word; short for Say(top=...). The text
                                           is the likeliest. A request that wants logprobs gets these.
    Fail(429, "slow down", headers={"Retry-After": "1"}, code="...", param="...")
    Raw(b"...", status=200, headers={})    any body; a dict or list is sent as JSON
    DROP, HANG                             close the connection; say nothing until the server closes

A reply without `top` has no logprobs, so a server that only returns text is read as text under `read: auto`.
A run that scores first sends a probe or two (`request.is_probe`), so give `top` to those as well.

`Loopback(decide, completions=False)` is a chat-only model. With `echo=True`, completions echo their prompt
with logprobs: the function is asked once per prompt, option included, and `top` gives the probability of any
word in it (a word not in `top` has probability 1, so only the option counts unless the prompt holds it too).
Embeddings are bags of words; the function is asked about them too, but only a Fail, Raw, DROP or HANG counts.
/v1/messages answers as Anthropic does.
With `any_path=True` it stands for other protocols too: the function gives a Raw or a Fail for any path.
An exception in the function is raised again when the `with` block ends.
"""

import json
import math
import re
import socket
import threading
import zlib
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DROP, HANG = object(), object()


@dataclass(frozen=True)
class Request:
    number: int  # from 0, in order of arrival
    path: str  # /v1/chat/completions, /v1/completions or /v1/embeddings
    body: dict
    headers: dict  # names in lower case

    @property
    def messages(self):
        return self.body.get("messages", [])

    @property
    def text(self):
        """Everything that the model is given to read, joined by newlines."""
        contents = [m["content"] or "" for m in self.messages]
        given = [one if isinstance(one, str) else "".join(b.get("text", "") for b in one) for one in contents]
        given = given or self.body.get("prompt") or self.body.get("input", "")
        return given if isinstance(given, str) else "\n".join(given)

    @property
    def last(self):
        """The last message, or the whole of a text prompt."""
        return self.messages[-1]["content"] if self.messages else self.text

    @property
    def is_probe(self):
        return self.text.startswith("Is snow white? Answer yes or no.")


@dataclass(frozen=True)
class Say:
    text: str = ""
    finish: str = "stop"
    reasoning: str | None = None
    top: dict | None = None  # next word -> probability
    usage: object = "words"  # a token per word; or (input, output), (input, output, cached) or None
    delay: float = 0.0


@dataclass(frozen=True)
class Fail:
    status: int
    message: str = "It failed."
    headers: dict = field(default_factory=dict)
    code: object = None
    param: str | None = None


@dataclass(frozen=True)
class Raw:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


class Loopback:
    def __init__(self, decide=lambda request: "ok", *, completions=True, echo=False, any_path=False):
        self.any_path = any_path
        self.decide = decide  # may be replaced while the server is up
        self.requests = []
        self.most_at_once = 0
        self._completions, self._echo = completions, echo
        self._open = 0
        self._errors = []
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.loopback = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
        if self._errors:
            raise self._errors[0]

    def respond(self, path, body, headers):
        """A `Raw`, or None to close the connection."""
        with self._lock:
            request = Request(len(self.requests), path, body, headers)
            self.requests.append(request)
            self._open += 1
            self.most_at_once = max(self.most_at_once, self._open)
        try:
            return None if self._closing.is_set() else self._respond(request)
        except Exception as error:
            self._errors.append(error)
            return _failure(Fail(401, f"The test's function raised {error!r}."))  # 401 is not tried again
        finally:
            with self._lock:
                self._open -= 1

    def _respond(self, request):
        route = request.path.partition("?")[0].removeprefix("/v1/")
        if route == "messages" and not self.any_path:
            raw = Loopback._respond(self, replace(request, path="/v1/chat/completions"))
            is_chat = raw and isinstance(raw.body, dict) and "choices" in raw.body
            return replace(raw, body=_as_message(raw.body)) if is_chat else raw
        if self.any_path:
            if not route.endswith("chat/completions"):
                decided = self.decide(request)
                return _failure(decided) if isinstance(decided, Fail) else decided
            route = "chat/completions"
        if route == "completions" and not self._completions:
            return _failure(Fail(404, "This is a chat model. Use v1/chat/completions."))
        if route not in ("chat/completions", "completions", "embeddings"):
            return _failure(Fail(404, "There is no such path."))
        prompts = request.body.get("prompt")
        parts = [request]
        if isinstance(prompts, list):
            parts = [replace(request, body=request.body | {"prompt": prompt}) for prompt in prompts]
        decided = [_as_say(self.decide(part)) for part in parts]
        first = decided[0]
        if first is HANG:
            self._closing.wait()
        if first is HANG or first is DROP:
            return None
        if not isinstance(first, Say):
            return _failure(first) if isinstance(first, Fail) else first
        self._closing.wait(first.delay)
        reply = {"model": request.body.get("model"), "usage": _usage(request, first)}
        if route == "embeddings":
            rows = [{"index": n, "embedding": _bag(text)} for n, text in enumerate(request.body["input"])]
            return Raw(reply | {"data": rows})
        choices = [
            {"index": n, "finish_reason": say.finish}
            | (_completion(part, say, self._echo) if route == "completions" else _chat(part, say))
            for n, (part, say) in enumerate(zip(parts, decided, strict=True))
        ]
        return Raw(reply | {"id": f"reply-{request.number}", "choices": choices})


def _as_message(chat):
    [choice], usage = chat["choices"], chat["usage"]
    return {
        "type": "message",
        "model": chat["model"],
        "content": [{"type": "text", "text": choice["message"]["content"]}],
        "stop_reason": {"stop": "end_turn", "length": "max_tokens"}[choice["finish_reason"]],
        "usage": {"input_tokens": usage["prompt_tokens"], "output_tokens": usage["completion_tokens"]},
    }


def _as_say(decided):
    if decided is None:
        raise TypeError("The function returned None.")
    if isinstance(decided, str | dict):
        decided = Say(decided) if isinstance(decided, str) else Say(top=decided)
    if isinstance(decided, Say) and decided.top and not decided.text:
        return replace(decided, text=max(decided.top, key=decided.top.get))
    return decided


def _failure(fail):
    return Raw(
        {"error": {"message": fail.message, "code": fail.code, "param": fail.param}},
        fail.status,
        fail.headers,
    )


def _usage(request, say):
    if say.usage is None:
        return None
    counts = (len(request.text.split()) or 1, len(say.text.split())) if say.usage == "words" else say.usage
    read, written, cached = (*counts, 0)[:3]
    return {
        "prompt_tokens": read,
        "completion_tokens": written,
        "total_tokens": read + written,
        "prompt_tokens_details": {"cached_tokens": cached},
    }


def _likeliest(say, count):
    ranked = sorted(say.top.items(), key=lambda entry: -entry[1])
    return {word: math.log(probability) for word, probability in ranked[:count] if probability}


def _chat(request, say):
    message = {"role": "assistant", "content": say.text}
    if say.reasoning is not None:
        message["reasoning_content"] = say.reasoning
    if not (say.top and request.body.get("logprobs")):
        return {"message": message, "logprobs": None}
    top = [{"token": t, "logprob": p} for t, p in _likeliest(say, request.body["top_logprobs"]).items()]
    return {"message": message, "logprobs": {"content": [top[0] | {"top_logprobs": top}]}}


def _completion(request, say, echo):
    count = request.body.get("logprobs")
    if not (say.top and count):
        return {"text": say.text, "logprobs": None}
    if not (echo and request.body.get("echo")):
        top = _likeliest(say, count)
        logprobs = {"tokens": [say.text], "token_logprobs": [max(top.values())], "top_logprobs": [top]}
        return {"text": say.text, "logprobs": logprobs}
    top = {word.strip(): probability for word, probability in say.top.items()}
    tokens = [*re.findall(r"\s*\S+", request.text), "."]
    values = [math.log(top.get(token.strip(), 1) or 1e-30) for token in tokens]
    return {"text": request.text + ".", "logprobs": {"tokens": tokens, "token_logprobs": [None, *values[1:]]}}


def _bag(text):
    counts = [0] * 64
    for word in re.findall(r"\w+", text.lower()) or [""]:
        counts[zlib.crc32(word.encode()) % 64] += 1
    return counts


class _Server(ThreadingHTTPServer):
    request_queue_size = 512

    def server_bind(self):  # the usual one also looks up the machine's name
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]

    def handle_error(self, request, client_address):
        pass  # clients are killed in mid-call on purpose


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.loads(body) if body.startswith(b"{") else {"form": body} if body else {}
        headers = {name.lower(): value for name, value in self.headers.items()}
        raw = self.server.loopback.respond(self.path, body, headers)
        if raw is None:
            self.close_connection = True
            with suppress(OSError):
                self.connection.shutdown(socket.SHUT_RDWR)
            return
        data = raw.body if isinstance(raw.body, bytes) else json.dumps(raw.body).encode()
        self.send_response(raw.status)
        for name, value in (
            {"Content-Type": "application/json", "Content-Length": len(data)} | raw.headers
        ).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST

    def log_message(self, *_):
        pass
