"""Holds simulated participants on `aschlab serve` over loopback, and prints Markdown rows.

    python benchmarks/serve.py [SCENE]... [--people 200] [--think 2]

The scenes are asch and groups. Each participant fetches the page's files, consents, and answers every question
after thinking for up to --think seconds. With 0, all answer at once and without a pause. The clock runs from
sending a message to the next screen that needs the participant: a question, a Continue button or the code. In a
group it starts at the last member's message. Other seats have no delay, so the time is the server's and that of
this script, which shares the machine.
"""

import argparse
import asyncio
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import aiohttp
import numpy as np
import psutil

import aschlab

FILES = (
    "",
    *(f"page/{name}.js" for name in ("participant", "connection", "controls", "elements")),
    "page/style.css",
)
GROUP = 4


def scene(name: str, people: int) -> list[str]:
    """The command's arguments. Both studies give a person ten questions."""
    if name == "asch":
        return ["asch", "--people", "subject", "--set", f"repetitions={-(-people // 10)}"]
    settings = [
        f"seats.player.count={GROUP}",
        "factors.network=[broadcast]",
        "values.rounds=10",
        f"repetitions={people // GROUP}",
    ]
    return ["public_goods", "--people", "player", *(word for one in settings for word in ("--set", one))]


def value_for(control: dict[str, Any], lines: list[dict[str, Any]]) -> Any:
    if control["kind"] == "text":
        return lines[-1]["text"].split("\n")[0]  # a peer's answer, or else words that bring up the options
    return 0


async def participate(
    link: str, name: str, think: float, everyone: asyncio.Barrier
) -> list[tuple[float, float]]:
    """Play to the end. Gives the time of each message, and of the screen that followed it."""
    times, chance = [], random.Random(name)
    async with aiohttp.ClientSession() as session:
        for file in FILES:
            async with session.get(link + file, raise_for_status=True) as reply:
                await reply.read()
        async with session.ws_connect(f"{link}socket", compress=15) as socket:

            async def turn(other_than: Any) -> dict[str, Any]:
                while True:
                    screen: dict[str, Any] = await socket.receive_json(timeout=120)
                    mine = screen.get("page") in ("consent", "instructions", "ended")
                    if (mine or "ask" in screen or screen.get("reading")) and place(screen) != other_than:
                        return screen

            def place(screen: dict[str, Any]) -> Any:
                return screen["page"], screen.get("part"), screen.get("ask")

            await socket.send_json({"id": name})
            screen = await turn(None)
            await everyone.wait()
            while screen["page"] != "ended":
                message = {
                    "do": {"consent": "consent", "instructions": "ready"}.get(screen["page"], "continue")
                }
                if ask := screen.get("ask"):
                    message = {
                        "do": "answer",
                        "ask": ask["id"],
                        "value": value_for(ask["control"], screen["lines"]),
                    }
                await asyncio.sleep(chance.uniform(0, think))
                sent = time.perf_counter()
                await socket.send_json(message)
                screen = await turn(place(screen))
                times.append((sent, time.perf_counter()))
    return times


def waits(folder: Path, times: dict[str, list[tuple[float, float]]]) -> list[float]:
    """Each wait for a screen, less any wait for the rest of the party."""
    people = aschlab.open_run(folder).participants.drop_duplicates("person").set_index("person")
    assert (people["ending"] == "finished").all() and len(people) == len(times)
    rows = (
        line.split(",") for line in (folder / "private" / "platform-ids.csv").read_text().splitlines()[1:]
    )
    parties: dict[str, list[list[tuple[float, float]]]] = {}
    for person, name, *_ in rows:
        parties.setdefault(str(people.loc[person, "party"]), []).append(times[name])
    found = []
    for members in parties.values():
        for step in zip(*members, strict=True):
            last = max(sent for sent, _ in step)
            found += [shown - (last if shown > last else sent) for sent, shown in step]
    return found


async def crowd(link: str, people: int, think: float) -> dict[str, list[tuple[float, float]]]:
    names, everyone = [f"simulated{n}" for n in range(people)], asyncio.Barrier(people)
    played = await asyncio.gather(*(participate(link, name, think, everyone) for name in names))
    return dict(zip(names, played, strict=True))


def measure(name: str, people: int, think: float) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        options = ["--set", "people.delay=[0, 0]", "--out", scratch, "--port", "0"]
        command = [sys.executable, "-m", "aschlab", "serve", *scene(name, people), *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout and (link := re.search(r"http\S+", server.stdout.readline()))
                times = asyncio.run(crowd(link[0], people, think))
                megabytes = psutil.Process(server.pid).memory_info().rss / 1e6
            finally:
                server.terminate()
        found = waits(Path(scratch), times)
    figures = " | ".join(f"{1000 * one:,.0f} ms" for one in np.quantile(found, [0.5, 0.95, 1]))
    return f"| {name} | {people} | 0 to {think:g} s | {len(found):,} | {figures} | {megabytes:,.0f} MB |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenes", nargs="*", default=["asch", "groups"])
    parser.add_argument("--people", type=int, default=200)
    parser.add_argument("--think", type=float, default=2)
    given = parser.parse_args()
    if given.people % GROUP or not {"asch", "groups"} >= set(given.scenes):
        parser.error(f"The scenes are asch and groups, and --people must be a multiple of {GROUP}.")
    print("| Scene | People | Thinking | Screens | Median | 95th percentile | Longest | Server's memory |")
    print("|---|---|---|---|---|---|---|---|")
    for one in given.scenes:
        print(measure(one, given.people, given.think), flush=True)
