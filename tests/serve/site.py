"""A served study on 127.0.0.1, and simulated participants who speak to it as its page does."""

import asyncio
import json
import re
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import ExitStack
from urllib.request import Request, urlopen

from websockets.sync.client import connect

import aschlab
from aschlab.models.gateway.budget import Budget
from aschlab.runner.progress import Watcher
from aschlab.serve.server import Server, listen

PATIENCE = 60  # seconds after which a test is taken to hang


def study(people=1, steps=None, more=None, **settings):
    """People name a tree, all at once. `settings` go under `people`."""
    return {
        "name": "trees",
        "models": {"subject": "random"},
        "repetitions": 4,
        "seats": {"member": {"count": people, "model": "subject"}},
        "steps": steps or [tree()],
        "measures": {"oak": {"per": "tree", "value": "{{ value == 'Oak' }}"}},
        "people": {"seats": ["member"], "delay": [0, 0]} | settings,
        **(more or {}),
    }


def tree(text="Which tree?", **more):
    return {
        "ask": "member",
        "text": text,
        "choice": ["Oak", "Elm"],
        "order": "together",
        "save": "tree",
    } | more


class _Site:
    """`link` and `monitor` are set once it is open."""

    def __init__(self, folder):
        self.folder, self._visitors = folder, ExitStack()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def visit(self, **hello):
        socket = self._visitors.enter_context(
            connect(self.link.replace("http", "ws") + "socket", proxy=None, close_timeout=1, max_queue=None)
        )
        return Visitor(socket, hello)

    def join(self, **hello):
        """A visitor who has consented and is past the instructions."""
        visitor = self.visit(**hello)
        visitor.send("consent").until(page="instructions")
        visitor.send("ready").until(lambda screen: screen["page"] != "instructions")
        return visitor

    def state(self):
        return json.load(urlopen(f"{self.monitor}/state"))

    def remove(self, person):
        urlopen(Request(f"{self.monitor}/remove/{person}", method="POST")).close()

    def until(self, holds):
        """Wait for the monitor to show something."""
        for _ in range(PATIENCE * 50):
            if holds(state := self.state()):
                return state
            threading.Event().wait(0.02)
        raise AssertionError(f"The monitor still shows {state}")

    def run(self):
        """Stop, and open the results."""
        self.stop()
        return aschlab.open_run(self.folder)


class Site(_Site):
    """The server on a thread of this process."""

    def __init__(self, source, folder, budget=None):
        super().__init__(folder)
        self._server = Server(
            aschlab.load(source).blueprint, folder, budget or Budget(), Watcher(progress=False)
        )
        self._ended, opened = Future(), Future()

        async def serve():
            self._loop = asyncio.get_running_loop()
            with listen("127.0.0.1", 0) as listener:
                await self._server.serve(listener, opened.set_result)

        def run():
            try:
                self._ended.set_result(asyncio.run(serve()))
            except BaseException as error:
                (self._ended if opened.done() else opened).set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        self.link, self.monitor, self.places = opened.result(PATIENCE)

    def stop(self):
        self._visitors.close()
        if not self._ended.done():
            self._loop.call_soon_threadsafe(self._server.interrupt)
        self._ended.result(PATIENCE)


class Command(_Site):
    """`aschlab serve` in a process of its own."""

    def __init__(self, folder, *arguments):
        super().__init__(folder)
        command = [sys.executable, "-m", "aschlab", "serve", *arguments, "--out", folder, "--port", 0]
        self.process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True)
        self.link, self.monitor = (re.search(r"http\S+", self.process.stdout.readline())[0] for _ in range(2))

    def stop(self):
        self._visitors.close()
        self.process.terminate()
        self.process.wait(PATIENCE)
        self.process.stdout.close()


class Visitor:
    """One open page. `screen` is the last that it has read, and `received` holds every message."""

    def __init__(self, socket, hello):
        self.socket, self.screen, self.received = socket, {}, []
        socket.send(json.dumps(hello))
        self.next()
        self.token = self.screen.get("token")

    def next(self):
        while True:
            self.received.append(text := self.socket.recv(PATIENCE))
            if screen := json.loads(text):
                self.screen = screen
                return screen

    def until(self, holds=lambda screen: True, **wanted):
        while not (holds(self.screen) and wanted.items() <= self.screen.items()):
            assert self.screen["page"] != "ended", self.screen
            self.next()
        return self.screen

    def send(self, action, **message):
        self.socket.send(json.dumps({"do": action, **message}))
        return self

    def asked(self):
        return self.until(lambda screen: "ask" in screen)["ask"]

    def message(self, value):
        """The answer to the open ask. An option is given by its words."""
        ask = self.asked()
        options = ask["control"].get("options", [])
        return {"ask": ask["id"], "value": options.index(value) if value in options else value}

    def answer(self, value):
        self.send("answer", **(message := self.message(value)))
        self.until(lambda screen: screen.get("ask", {}).get("id") != message["ask"])
        return self

    def finish(self, choose=lambda screen: "Oak"):
        """Answer and read on to the end, and give the last screen."""
        while self.screen["page"] != "ended":
            if "ask" in self.screen:
                self.answer(choose(self.screen))
                continue
            if self.screen.get("reading"):
                self.send("continue")
            self.next()
        return self.screen

    def texts(self):
        return [line["text"] for line in self.screen["lines"]]
