"""The code blocks of the README and of docs/, page by page, in a scratch folder.

- `python` blocks run in order in one namespace. Every model answers at random, and a run stops after one
  trial of each cell. A `text` block right after one is what it must print.
- `yaml` blocks that are whole studies are loaded and dry-run. Any other is validated as a part of a study: a
  list as steps, and a mapping at the top, or at the place that `in=analysis.0` names.
- `console` blocks are run for real, and must print what is shown. `...` stands for any text.
- `aschlab` lines in `sh` blocks are parsed by the real command line, and their studies are found.

`file=NAME` after a block's language writes it to that file for the page's later blocks (a Python file is then
not run). `sample` marks a block that is neither code nor a command's output.
"""

import ast
import asyncio
import io
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import pytest
import typer

import aschlab
from aschlab.cli.commands import app
from aschlab.files import read_yaml
from aschlab.models.backends.random import RandomBackend
from aschlab.models.spec import Price
from aschlab.study.bundled import find_studies
from aschlab.study.design import Design
from aschlab.study.validation import parse
from tests.loopback import Loopback

pytestmark = [pytest.mark.slow, pytest.mark.real]

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
NUMBER = r"\d+\.\d+|\.\d+"


@dataclass
class Block:
    language: str
    words: list[str]
    text: str
    line: int


def blocks_in(page):
    text = page.read_text(encoding="utf-8")
    for found in re.finditer(r"^ *```([^\n`]*)\n(.*?)^ *```$", text, re.M | re.S):
        language, *words = found[1].split() or [""]
        yield Block(language, words, textwrap.dedent(found[2]), text.count("\n", 0, found.start()) + 1)


def run_python(block, page, names):
    code = compile("\n" * block.line + block.text, str(page), "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    with redirect_stdout(io.StringIO()) as printed:
        if awaitable := eval(code, names):
            asyncio.run(awaitable)
    return printed.getvalue()


def check_yaml(block, file):
    file.write_text(block.text, encoding="utf-8")
    written = read_yaml(file)[0]
    keys = set(written) if isinstance(written, dict) else set()
    if "extends" in keys or ("seats" in keys and keys & {"steps", "game"}):
        aschlab.load(file).check()
        return
    place = next(
        (word[3:] for word in block.words if word.startswith("in=")), "steps" * isinstance(written, list)
    )
    study = {
        "name": "part",
        "seats": {"subject": {"model": "subject"}},
        "steps": [{"ask": "subject", "text": "?"}],
    }
    parent = study = study | {"analysis": [{"measure": "any"}]}
    *path, last = [int(key) if key.isdigit() else key for key in place.split(".")]
    for key in path:
        parent = parent[key]
    if isinstance(written, list):
        parent[last] = written
    else:
        (parent[last] if place else parent).update(written)
    models = study.get("models", {})
    models |= {name: {"spec": one} for name, one in models.items() if isinstance(one, str)}
    assert not parse(study)[1]


def shows(printed, shown):
    """Whether the lines are printed in this order. A real model's decimals may differ a little by CPU."""
    lines = (" ".join(line.split()) for line in printed.splitlines())

    def fits(line, wanted):
        parts = (re.split(f"({NUMBER})", part) for part in wanted.split("..."))
        pattern = ".*".join(f"({NUMBER})".join(map(re.escape, part[::2])) for part in parts)
        numbers = map(float, re.findall(NUMBER, wanted.replace("...", " ")))
        found = re.fullmatch(pattern, line)
        return found and list(map(float, found.groups())) == pytest.approx(list(numbers), rel=0.02, abs=0.002)

    wanted = [" ".join(line.split()) for line in shown.splitlines() if line.strip() not in ("", "...")]
    return next(
        (f"'{one}' is not in:\n{printed}" for one in wanted if not any(fits(line, one) for line in lines)), ""
    )


def run_console(text):
    for command, shown in re.findall(r"^\$ aschlab (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
        words = shlex.split(command, comments=True)
        serves = words[0] == "serve"
        pipes = {
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
            "stdin": subprocess.DEVNULL,
            "text": True,
        }
        with subprocess.Popen(
            [sys.executable, "-um", "aschlab", *words, *["--port", "0"] * serves], **pipes
        ) as process:
            printed = ""
            for line in process.stdout:
                printed += line
                if serves and "monitor" in line.lower() and "http" in line:
                    process.terminate()
        assert not shows(printed, shown.replace(":8000", ":..."))
        assert serves or shown or process.returncode == 0, printed


def commands_in(text):
    for line in text.replace("\\\n", " ").splitlines():
        for part in re.split(r" (?:&&|\|) ", line.removeprefix("$ ")):
            if found := re.match(r"\s*(?:\w+=\S+ +)*(?:\S*/)?aschlab +([^>]*)", part):
                yield shlex.split(found[1], comments=True)


def check_command(name, *arguments):
    commands = typer.main.get_command(app).commands
    if name.startswith("--") or "--help" in arguments:
        return
    assert name in commands
    given = commands[name].make_context(name, list(arguments)).params
    if name == "new":
        app([name, *arguments], standalone_mode=False)
    study = given.get("study")
    if study and not study.isupper() and not study.endswith((".yaml", ".yml")):  # else it is the reader's own
        find_studies(study)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    within = Design.within
    monkeypatch.setattr(Design, "within", lambda self, limit: min(within(self, limit), len(self.cells)))
    monkeypatch.setattr("aschlab.models.gateway.gateway.backend_for", lambda model, warn: RandomBackend())
    monkeypatch.setattr("aschlab.models.gateway.gateway.price_of", lambda model: Price(input=0, output=0))
    monkeypatch.setattr(
        "aschlab.graphs.standalone_services._gateways", {}
    )  # they keep the backends that they opened
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    with Loopback() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        yield tmp_path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_the_code_on_a_page_works(page, scratch):
    names, failures, printed = {"__name__": "__main__"}, [], None
    assert not re.search(r"\n\n {4}aschlab ", re.sub(r"(?ms)^ *```.*?^ *```$", "", page.read_text("utf-8")))
    for block in blocks_in(page):
        file = next((scratch / word[5:] for word in block.words if word.startswith("file=")), None)
        if file:
            file.write_text(block.text, encoding="utf-8")
        before, printed = printed, None
        try:
            if block.language == "python" and not file:
                printed = run_python(block, page, names)
            elif block.language == "yaml":
                check_yaml(block, file or scratch / f"line_{block.line}.yaml")
            elif block.language == "console":
                run_console(block.text)
            elif block.language == "sh":
                for command in commands_in(block.text):
                    check_command(*command)
            elif not (file or "sample" in block.words or block.language == "mermaid"):
                assert before is not None, "Nothing checks this block."
                assert not shows(before, block.text)
        except Exception as error:
            failures.append(f"{page.relative_to(ROOT)}:{block.line}: {type(error).__name__}: {error}")
    assert not failures, "\n".join(failures)


@pytest.mark.parametrize(
    "line", ["aschlab run ash", "aschlab rnu asch", "X=1 aschlab run asch --modle random"]
)
def test_a_wrong_command_in_the_docs_would_be_noticed(line):
    [command] = commands_in(f"pip install aschlab && {line}  # try it")
    with pytest.raises(Exception, match=r"ash|rnu|modle"):
        check_command(*command)


@pytest.mark.parametrize(
    ("shown", "passes"), [("rate 13.1% ...", True), ("rate 15.1% of 9", False), ("rate 13.2% of 8", False)]
)
def test_wrong_output_in_the_docs_would_be_noticed(shown, passes):
    assert (not shows("first\nrate   13.2% of 9", shown)) == passes
