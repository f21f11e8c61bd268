"""The code blocks of the README and of docs/, page by page, in a scratch folder.

- `python` blocks run in order in one namespace. Every model answers at random, and a run stops after one
  trial of each cell.
- `yaml` blocks that are whole studies are loaded and dry-run.
- `aschlab` lines in shell blocks are parsed by the real command line, and their studies are found.

Words after a block's language change that: `fragment` skips the block, and `file=NAME` writes it to that file
for the page's later blocks (a Python file is then not run).
"""

import ast
import asyncio
import re
import shlex
import shutil
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest
import typer

import aschlab
from aschlab.cli.commands import app
from aschlab.models.backends.random import RandomBackend
from aschlab.models.spec import Price
from aschlab.study.bundled import find_studies
from aschlab.study.design import Design
from tests.loopback import Loopback

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SHELLS = ("sh", "bash", "shell", "console", "")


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
    if awaitable := eval(code, names):
        asyncio.run(awaitable)


def check_study(block, file):
    keys = set(re.findall(r"^(\w+):", block.text, re.M))
    if "extends" in keys or ("seats" in keys and keys & {"steps", "game"}):
        file.write_text(block.text, encoding="utf-8")
        aschlab.load(file).check()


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
    names, failures = {"__name__": "__main__"}, []
    for block in blocks_in(page):
        file = next((scratch / word[5:] for word in block.words if word.startswith("file=")), None)
        if file:
            file.write_text(block.text, encoding="utf-8")
        try:
            if "fragment" in block.words:
                continue
            if block.language == "python" and not file:
                run_python(block, page, names)
            elif block.language == "yaml":
                check_study(block, file or scratch / f"line_{block.line}.yaml")
            elif block.language in SHELLS:
                for command in commands_in(block.text):
                    check_command(*command)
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
