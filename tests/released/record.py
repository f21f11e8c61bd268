"""Writes the run folders of a release into a zip file beside this script.

Run it from the checkout with that release installed: python -m tests.released.record NAME.zip
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from tests.loopback import Loopback
from tests.released.subject import reply

HERE = Path(__file__).parent
TABLES = ("trials", "measures", "answers", "events", "calls", "estimates", "labels")


def record(project):
    def aschlab(*arguments, **more):
        return subprocess.run([sys.executable, "-m", "aschlab", *arguments], cwd=project, text=True, **more)

    with Loopback(reply) as server:
        os.environ.update(OPENAI_BASE_URL=server.url, OPENAI_API_KEY="none")
        aschlab("run", "study.yaml", "--out", "finished", check=True)
        aschlab("run", "study.yaml", "--out", "stopped", "--concurrency", "2", "--max-calls", "22")
    aschlab("label", "finished", "--limit", "3", input="true\nfalse\ntrue\n", check=True)
    aschlab("run", "series.yaml", "--out", "series", check=True)
    with (project / "strategies.txt").open("w") as file:
        aschlab("strategies", "series", "--full", stdout=file, check=True)
    for run in ("finished", "stopped", "series"):
        for table in TABLES:
            aschlab("export", run, "--table", table, "--output", f"{run}.{table}.jsonl", check=True)
        manifest = json.loads((project / run / "run.json").read_text())
        manifest["source"] |= {"file": Path(manifest["source"]["file"]).name, "folder": "."}
        (project / run / "run.json").write_text(json.dumps(manifest, indent=1))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(shutil.copytree(HERE / "project", Path(scratch) / "project"))
        record(project)
        with zipfile.ZipFile(HERE / sys.argv[1], "w", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
            for file in sorted(project.rglob("*")):
                name = file.relative_to(project).as_posix()
                if file.is_file() and not any(part in name for part in ("report", ".lock", "__pycache__")):
                    archive.write(file, name)
