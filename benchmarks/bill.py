"""What studies pay for input, over its list price, at a loopback server that bills by published rules.

    python benchmarks/bill.py

The server keeps a cache as Anthropic or OpenAI documents it, for prefixes from 1,024 tokens. An entry can be
read once the request that wrote it has been answered. Replies are random, and as long as asked for.
"""

import json
import random
import re
import socket
import tempfile
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

import aschlab

MODELS = ("anthropic:claude-sonnet-4-6", "openai:gpt-6-luna", "openai:gpt-5.4-mini")
LEAST, LOOK_BACK, MOST_MARKERS, WRITE, READ = 1024, 20, 4, 1.25, 0.1
PRICE = {"input": 1, "output": 0, "cached": READ}
WORDS = [
    "we",
    "should",
    "weigh",
    "what",
    "the",
    "others",
    "have",
    "said",
    "before",
    "anyone",
    "trusts",
    "this",
    "team",
    "with",
    "the",
    "next",
    "step",
]

Block = tuple[str, str]


class BillingServer(ThreadingHTTPServer):
    """`tokens` counts the input as plain, written or read, and `unread` the writes that nothing has read."""

    request_queue_size = 256

    def __init__(self, latency: float = 0.01) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.latency, self.tokens, self.lock = latency, Counter[str](), threading.Lock()
        self.bodies: list[dict[str, Any]] = []
        self.unread: dict[object, int] = {}
        self._entries: set[object] = set()
        self._prompts: dict[str, list[str]] = {}

    def server_bind(self) -> None:  # the usual one also looks up the machine's name
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket.bind(self.server_address)
        self.url = f"http://127.0.0.1:{self.socket.getsockname()[1]}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    @property
    def share(self) -> float:
        """The input's cost over its list price."""
        paid = self.tokens["plain"] + WRITE * self.tokens["written"] + READ * self.tokens["read"]
        return paid / self.tokens.total()

    def answer(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        blocks, marks = _blocks_of(body)
        assert len(marks) <= MOST_MARKERS and all(text.strip() for _, text in blocks)
        automatic = body["model"].startswith("gpt-5.4")
        if body["model"].startswith("gpt-6") and "prompt_cache_options" not in body:
            marks.append(len(blocks))
        marks = [mark for mark in marks if _size(blocks[:mark]) >= LEAST]
        text = "".join(text for _, text in blocks)
        with self.lock:
            self.bodies.append(body)
            seed = len(self.bodies)
            read = self._longest_prefix(text) if automatic else self._longest_entry(blocks, marks)
            written = max(0, _size(blocks[: max(marks, default=0)]) - read)
            plain = _size(blocks) - read - written
            self.tokens.update(plain=plain, written=written, read=read)
        time.sleep(self.latency)
        with self.lock:
            self._entries.update(tuple(blocks[:mark]) for mark in marks)
            self._prompts.setdefault(text[: 4 * LEAST], []).append(text)
            if written:
                self.unread[tuple(blocks[: max(marks)])] = written
        said = _reply_to(blocks[-1][1] if len(blocks) < 2 else blocks[-2][1] + blocks[-1][1], text, seed)
        if path.endswith("/messages"):
            usage = {"cache_read_input_tokens": read, "cache_creation_input_tokens": written}
            usage |= {"input_tokens": plain, "output_tokens": len(said) // 4}
            about = {"id": "1", "type": "message", "role": "assistant", "model": body["model"]}
            return about | {
                "content": [{"type": "text", "text": said}],
                "stop_reason": "end_turn",
                "usage": usage,
            }
        details = {"cached_tokens": read, "cache_write_tokens": written}
        counts = {"prompt_tokens": _size(blocks), "completion_tokens": len(said) // 4}
        choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": said}}
        return {"choices": [choice], "usage": counts | {"prompt_tokens_details": details}}

    def _longest_entry(self, blocks: list[Block], marks: list[int]) -> int:
        ends = sorted({end for mark in marks for end in range(max(1, mark - LOOK_BACK + 1), mark + 1)})
        found = next((blocks[:end] for end in reversed(ends) if tuple(blocks[:end]) in self._entries), [])
        self.unread.pop(tuple(found), None)
        return _size(found)

    def _longest_prefix(self, text: str) -> int:
        earlier = self._prompts.get(text[: 4 * LEAST], []) if len(text) >= 4 * LEAST else []
        steps = range(len(text) // 512 * 512, 0, -512)  # of 128 tokens
        return next((end // 4 for end in steps if any(one.startswith(text[:end]) for one in earlier)), 0)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: BillingServer

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        data = json.dumps(self.server.answer(self.path, body)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_: object) -> None:
        pass


def _blocks_of(body: dict[str, Any]) -> tuple[list[Block], list[int]]:
    blocks: list[Block] = []
    marks = []
    for message in [{"role": "system", "content": body.get("system", [])}, *body["messages"]]:
        content = message["content"]
        for block in [{"text": content}] if isinstance(content, str) else content:
            blocks.append((message["role"], block["text"]))
            if block.keys() & {"cache_control", "prompt_cache_breakpoint"}:
                marks.append(len(blocks))
    return blocks, marks


def _size(blocks: list[Block]) -> int:
    return sum(len(text) for _, text in blocks) // 4


def _reply_to(last: str, prompt: str, seed: int) -> str:
    rng, cue = random.Random(seed), last.splitlines()[-1]
    options = re.findall(r"(?m)^([A-Z])\. (.*)", last[-600:])
    if "letter" in cue and options:
        count = re.search(r"exactly (\d)", cue)
        speak = [letter for letter, option in options if option == "speak"]
        return "Answer: " + ", ".join(
            speak or rng.sample(sorted(dict(options)), int(count[1]) if count else 1)
        )
    if "of the options" in cue:
        listed, count = re.findall(r"Options: (.*)", last)[-1].split(", "), re.search(r"exactly (\d)", cue)
        return "Answer: " + ", ".join(rng.sample(listed, int(count[1]) if count else 1))
    if "number" in cue:
        return "Answer: 3"
    most = re.findall(r"at most (\d+) words", prompt)
    return " ".join(rng.choices(WORDS, k=int(most[-1]) if most else 150)).capitalize() + "."


def choices(profile_lines: int, turn_lines: int, rounds: int = 12, items: int = 6) -> dict[str, Any]:
    line = "This is one more line that a participant has to read before choosing.\n"
    text = f"Case {{{{ item.id }}}}, round {{{{ round }}}}.\n{line * turn_lines}Do you agree?"
    ask = {"ask": "subject", "text": text, "choice": ["yes", "no"], "save": "agreed"}
    return {
        "name": "choices",
        "models": {"subject": "random"},
        "seats": {"subject": {"model": "subject", "profile": line * profile_lines}},
        "items": [{"id": f"q{n}"} for n in range(items)],
        "steps": [{"repeat": rounds, "as": "round", "steps": [ask]}],
    }


AGENT = {"model": "subject", "modules": ["profile", "memory", "analysis", "planning", "action", "response"]}
STUDIES: dict[str, tuple[Any, int | None]] = {
    "A debate": ("debate/majority_intelligence", 10),
    "Avalon, six modules": (
        {
            "name": "avalon",
            "models": {"subject": "random"},
            "game": {"rules": "avalon", "variant": "paper"},
            "seats": {"good": AGENT, "evil": AGENT},
            "repetitions": 2,
        },
        None,
    ),
    "12 choices, long profile": (choices(120, 0), None),
    "12 choices, long turns": (choices(1, 30), None),
    "One call, long profile": (choices(120, 0, 1, 40), None),
    "One call, long item": (choices(1, 120, 1, 40), None),
}


def billed(study: Any, spec: str, limit: int | None = None, **options: Any) -> tuple[BillingServer, Any, Any]:
    """The server after a run, the run's calls, and its forecast."""
    with BillingServer() as server, tempfile.TemporaryDirectory() as folder:
        model = {"spec": spec, "base_url": server.url, "price": PRICE}
        loaded = aschlab.load(study, set={f"models.subject.{key}": value for key, value in model.items()})
        forecast = loaded.check(limit)
        return server, loaded.run(folder, limit=limit, report=False, **options).calls, forecast


def main() -> None:
    print(f"| Study | {' | '.join(MODELS)} |\n|---{'|---' * len(MODELS)}|")
    for name, (study, limit) in STUDIES.items():
        cells = []
        for spec in MODELS:
            server, _, forecast = billed(study, spec, limit)
            unread = sum(server.unread.values()) / server.tokens.total()
            expected = forecast.cost / forecast.uncached_cost
            cells.append(f"{server.share:.0%} (forecast {expected:.0%}, unread {unread:.1%})")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
