"""Writes the run folders of a release into a zip file beside this script.

Run it from the checkout with that release installed: python -m tests.released.record NAME.zip
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import aschlab
from tests.batch_server import BatchServer
from tests.released.subject import player, reply
from tests.serve.site import Site

LEFT_OUT = ("report", ".lock", "__pycache__", "private")
HERE = Path(__file__).parent
TABLES = ("trials", "measures", "answers", "events", "calls", "estimates", "labels")


def record(project):
    def command(*arguments, **more):
        return subprocess.run([sys.executable, "-m", "aschlab", *arguments], cwd=project, text=True, **more)

    with BatchServer(reply) as server:
        os.environ.update(OPENAI_BASE_URL=server.url, OPENAI_API_KEY="none")
        command("run", "study.yaml", "--out", "finished", check=True)
        command("run", "study.yaml", "--out", "stopped", "--concurrency", "2", "--max-calls", "22")
        command("run", "study.yaml", "--out", "batch", "--batch", check=True)
        leave_a_batch_open(project, server)
        server.decide = player
        command("run", "table.yaml", "--out", "table", check=True)
    command("label", "finished", "--limit", "3", input="true\nfalse\ntrue\n", check=True)
    for name in ("series", "groups", "rewiring", "rules"):
        command("run", f"{name}.yaml", "--out", name, check=True)
    seat_people(project)
    with (project / "strategies.txt").open("w") as file:
        command("strategies", "series", "--full", stdout=file, check=True)
    for manifest in project.glob("*/run.json"):
        run = manifest.parent.name
        for table in TABLES:
            command("export", run, "--table", table, "--output", f"{run}.{table}.jsonl", check=True)
        written = json.loads(manifest.read_text())
        written["source"]["folder"] = ".."
        manifest.write_text(json.dumps(written, indent=1))


def leave_a_batch_open(project, server):
    looked_at = threading.Event()
    server.ending = lambda batch: looked_at.set() or ("in_progress", None)
    arguments = [sys.executable, "-m", "aschlab", "run", "study.yaml", "--out", "waiting", "--batch"]
    with subprocess.Popen(arguments, cwd=project) as process:
        looked_at.wait()
        process.terminate()


def seat_people(project):
    def choose(screen):
        return "Oak" if screen["ask"]["control"].get("options") else "It is tall."

    with Site(project / "people.yaml", project / "people") as site, ThreadPoolExecutor() as pool:
        for _ in range(2):
            list(pool.map(lambda visitor: visitor.finish(choose), [site.join(), site.join()]))
        site.until(lambda state: len(aschlab.open_run(site.folder).measures) == 4)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(shutil.copytree(HERE / "project", Path(scratch) / "project"))
        record(project)
        with zipfile.ZipFile(HERE / sys.argv[1], "w", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
            for file in sorted(project.rglob("*")):
                name = file.relative_to(project).as_posix()
                if file.is_file() and not any(part in name for part in LEFT_OUT):
                    archive.write(file, name)
