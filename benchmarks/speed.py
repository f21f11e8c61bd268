"""Measures the engine against a loopback server in its own process, and prints Markdown rows.

    python benchmarks/speed.py [PART]... [--inspect PYTHON] [--edsl PYTHON]

The parts are commands, cpu, throughput, scale, long, growth, avalon and dask.

--inspect and --edsl name the Python of an environment that holds openai, with inspect-ai or edsl.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple
from urllib.request import urlopen

from contenders import one_call_study

HERE = Path(__file__).absolute().parent


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    cpu: float


def row(work: str, measured: str) -> None:
    print(f"| {work} | {measured} |", flush=True)


def command(*arguments: object) -> Cost:
    return python("-m", "aschlab", *arguments)


def python(*arguments: object) -> Cost:
    """The wall time, peak memory and CPU of one process, start-up included."""
    start = time.perf_counter()
    with Path("log").open("w") as log:
        process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=log, stderr=log)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(Path("log").read_text())
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime)


def saved(study: dict[str, Any], name: str) -> str:
    """Writes NAME.yaml, with its items in a file of their own as a large study has them."""
    if items := study.get("items"):
        Path(f"{name}.jsonl").write_text("".join(json.dumps(item) + "\n" for item in items))
        study = study | {"items": f"{name}.jsonl"}
    Path(f"{name}.yaml").write_text(json.dumps(study))
    return f"{name}.yaml"


def calls_per_second(url: str) -> float:
    """As the server saw it, from its first call to its last since it was last asked."""
    with urlopen(f"{url}/stats") as reply:
        stats = json.load(reply)
    return stats["calls"] / stats["seconds"] if stats["calls"] else 0.0


def cpu(url: str, options: argparse.Namespace) -> None:
    def per_trial(interpreter: str, name: str, count: int) -> float:
        arguments = [interpreter, str(HERE / "contenders.py"), name, url, str(count)]
        return 1000 * float(subprocess.check_output(arguments, text=True).split()[-1])

    turns = [
        [per_trial(sys.executable, name, options.trials) for name in ("aschlab", "bare")] for _ in range(3)
    ]
    ours, bare = map(min, zip(*turns, strict=True))
    row(
        f"CPU per trial, {options.trials:,} trials",
        f"{ours:.2f} ms; bare loop {bare:.2f} ms: {ours / bare:.2f} x",
    )
    for name in ("inspect", "edsl"):
        if interpreter := getattr(options, name):
            theirs = per_trial(interpreter, name, 1000)
            row(f"The same in {name}, 1,000 trials", f"{theirs:.1f} ms: {theirs / ours:.1f} x as much")


def throughput(url: str, _: argparse.Namespace) -> None:
    model = ["--model", "openai:1", "--set", f"models.subject.base_url={url}"]
    for name, arguments in {
        "3,840 one-call trials": [saved(one_call_study(url, 1920, latency=1), "slow")],
        "500 debates": ["debate/majority_intelligence", *model, "--set", "values.speeches=1"],
    }.items():
        calls_per_second(url)
        command("run", *arguments, "--concurrency", 128)
        rate = calls_per_second(url)
        row(f"1 s latency, 128 in flight: {name}", f"{rate:.1f} calls/s: {rate / 128:.0%}")


def scale(url: str, _: argparse.Namespace) -> None:
    small, large = (
        command("run", saved(one_call_study(url, items, offers=11), name), "--concurrency", 64)
        for name, items in (("small", 1_000), ("large", 10_000))
    )
    for what, unit, first, second in zip(("time", "peak memory"), ("s", "MB"), small, large, strict=False):
        row(
            f"11,000 to 110,000 trials: {what}", f"{first:.0f} to {second:.0f} {unit}: {second / first:.2f} x"
        )
    again = command("run", "large.yaml")
    row("Resuming the finished 110,000", f"{again.seconds:.1f} s: {again.seconds / large.seconds:.1%}")
    report = command("report", "runs/large")
    row("Its report", f"{report.seconds:.0f} s, {report.megabytes:.0f} MB")
    for ending in ("csv", "parquet"):
        few, many = (
            command("export", f"runs/{name}", "--table", "calls", "--output", f"calls.{ending}")
            for name in ("small", "large")
        )
        row(f"Exporting their calls as {ending}: peak memory", grown(few.megabytes, many.megabytes, "MB"))
    row("Its journal", f"{Path('runs/large/journal.sqlite').stat().st_size / 110_000:,.0f} bytes a trial")


def grown(first: float, second: float, unit: str) -> str:
    return f"{first:,.0f} to {second:,.0f} {unit}: {second / first:.2f} x"


def commands(_url: str, _: argparse.Namespace) -> None:
    def least(*arguments: object) -> float:
        return min(python(*arguments).cpu for _ in range(5))

    command("run", "asch", "--model", "random", "--out", "asch")
    pandas = least("-c", "import pandas")
    for arguments in (["show", "asch", first_trial("asch")], ["export", "asch"], ["check", "asch"]):
        cpu = least("-m", "aschlab", *arguments)
        row(
            f"`{arguments[0]}`, in CPU over importing pandas",
            f"{cpu:.2f} s against {pandas:.2f} s: {cpu / pandas:.1f} x",
        )


def first_trial(folder: str) -> str:
    command("export", folder, "--output", "trials.jsonl")
    return json.loads(Path("trials.jsonl").read_text().splitlines()[0])["trial"]


def long(url: str, _: argparse.Namespace) -> None:
    found: dict[str, list[float]] = {"run": [], "show": [], "report": [], "journal": []}
    for rounds in (100, 1000):
        steps = [{"repeat": rounds, "steps": [{"ask": "talker", "text": "Tell me more. " * 20}]}]
        seats = {"talker": {"count": 2, "model": "subject"}}
        study, folder = (
            {"models": one_call_study(url, 0)["models"], "seats": seats, "steps": steps},
            f"runs/r{rounds}",
        )
        found["run"].append(command("run", saved(study, f"r{rounds}"), "--yes").megabytes)
        found["show"].append(command("show", folder, first_trial(folder)).megabytes)
        found["report"].append(command("report", folder).megabytes)
        found["journal"].append(Path(folder, "journal.sqlite").stat().st_size / 1024)
    for name, sizes in found.items():
        what, unit = ("journal", "kB") if name == "journal" else (f"peak memory of `{name}`", "MB")
        row(f"Two seats, 100 to 1,000 rounds: {what}", grown(*sizes, unit))


def growth(url: str, _: argparse.Namespace) -> None:
    def viewing(rounds: int) -> str:
        seats = {"talker": {"count": 2, "model": "subject", "view": {"last": 2}}}
        steps = [{"repeat": rounds, "steps": [{"ask": "talker", "text": "Tell me more."}]}]
        return saved({"models": {"subject": "random"}, "seats": seats, "steps": steps}, f"view{rounds}")

    few, many = (command("run", viewing(rounds)).cpu for rounds in (300, 3000))
    row("`view: {last: 2}`, 300 to 3,000 rounds: CPU", grown(few, many, "s"))
    few, many = (
        command("run", saved(one_call_study(url, items), f"first{items}"), "--limit", 10).cpu
        for items in (30, 30_000)
    )
    row("`--limit 10` of 30 to 30,000 items: CPU", grown(few, many, "s"))
    for study in ("naming_game", "avalon/ablations"):
        row(f"`check {study}`: CPU", f"{command('check', study).cpu:.1f} s")


def avalon(_url: str, _: argparse.Namespace) -> None:
    arguments = [
        "avalon/match",
        "--model",
        "random",
        "--set",
        "game.series=1",
        "--set",
        "repetitions=6",
        "--yes",
    ]
    few, many = (
        command("run", *arguments, "--limit", games, "--out", f"avalon{games}").cpu for games in (2, 12)
    )
    row("CPU for one more game of avalon/match on `random`", f"{(many - few) / 10:.1f} s")


def dask(url: str, _: argparse.Namespace) -> None:
    for name, arguments in {
        "10,000 one-call trials": [saved(one_call_study(url, 5000), "spread")],
        "public_goods with 80 trials": [
            *("public_goods", "--model", "openai:0", "--set", f"models.subject.base_url={url}"),
            *("--set", "repetitions=20"),
        ],
    }.items():
        rates, times = [], []
        for workers in ([], ["--workers", 2]):
            calls_per_second(url)
            out = tempfile.mkdtemp(dir=".")
            times.append(command("run", *arguments, "--concurrency", 128, "--out", out, *workers).seconds)
            rates.append(calls_per_second(url))
        row(f"Two workers: {name}", f"{rates[0]:.0f} to {rates[1]:.0f} calls/s: {rates[1] / rates[0]:.2f} x")
        row("The whole command", f"{times[0]:.0f} to {times[1]:.0f} s: {times[0] / times[1]:.2f} x")


PARTS = {part.__name__: part for part in (commands, cpu, throughput, scale, long, growth, avalon, dask)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--trials", type=int, default=10_000)
    parser.add_argument("--keep", help="an empty folder to leave the runs in")
    parser.add_argument("--inspect")
    parser.add_argument("--edsl")
    options = parser.parse_args()
    serve = [sys.executable, str(HERE / "server.py")]
    with (
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            url = server.stdout.readline().strip()
            os.chdir(options.keep or scratch)
            for name in options.parts:
                PARTS[name](url, options)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
