import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import networkx as nx

ROOT = Path(__file__).parents[1]
SOURCES = {
    file.relative_to(ROOT).as_posix(): file.read_text("utf-8") for file in (ROOT / "aschlab").rglob("*.py")
}
FROM_THE_HOST = {"IPython"}  # imported only inside a notebook


def imported():
    for source in SOURCES.values():
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module


def plain(name):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", name)[0]).lower()


def test_every_imported_package_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [
        one for name, listed in project["optional-dependencies"].items() if name != "dev" for one in listed
    ]
    declared, providers = set(map(plain, project["dependencies"] + extras)), packages_distributions()
    tops = {name.partition(".")[0] for name in imported()} - {
        "aschlab",
        *sys.stdlib_module_names,
        *FROM_THE_HOST,
    }
    assert [top for top in tops if declared.isdisjoint(map(plain, providers.get(top, [top])))] == []


def test_one_module_holds_langgraphs_private_names():
    using = [
        name for name, source in SOURCES.items() if re.search(r"langgraph\._|__pregel|\.runnable\b", source)
    ]
    assert using == ["aschlab/core/langgraph_compat.py"]


def test_no_modules_import_each_other_in_a_circle_but_steps_that_hold_steps():
    modules = {
        re.sub(r"(/__init__)?\.py$", "", name).replace("/", "."): source for name, source in SOURCES.items()
    }
    graph = nx.DiGraph(
        (name, inner if (inner := f"{node.module}.{alias.name}") in modules else node.module)
        for name, source in modules.items()
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.ImportFrom) and not name.startswith("aschlab.configs")
        for alias in node.names
    )
    circles = [sorted(one) for one in nx.strongly_connected_components(graph) if len(one) > 1]
    assert circles == [
        [f"aschlab.graphs.steps{name}" for name in ("", ".actions", ".asks", ".groups", ".repeat")]
    ]
