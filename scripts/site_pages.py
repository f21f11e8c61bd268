"""A MkDocs hook. It adds the pages at the top of the checkout, and the files that pages link to."""

import os
import re
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs"
PAGES = {
    ROOT / "README.md": "index.md",
    ROOT / "CONTRIBUTING.md": "contributing.md",
    ROOT / "CHANGELOG.md": "changelog.md",
}
LINK = re.compile(r"(?<=\]\()(?![a-z]+:)[^)#\s]+")


def on_files(files: Files, config: Any) -> Files:
    waiting = [*PAGES, *DOCS.rglob("*.md")]

    def relink(source: Path, link: str) -> str:
        target = (source.parent / link).resolve()
        if not target.exists():
            return link  # MkDocs reports it
        if target not in waiting and not target.is_relative_to(DOCS):
            waiting.append(target)
        return Path(os.path.relpath(_address(target), Path(_address(source)).parent)).as_posix()

    for source in waiting:
        if source.suffix == ".md":
            text = LINK.sub(lambda found, at=source: relink(at, found[0]), source.read_text("utf-8"))  # type: ignore[misc]
            text = re.sub(r"(?m)^( *```\w+) .*", r"\1", text)  # words that only the tests read
        else:
            text = _listing(source)
        if old := files.get_file_from_path(_address(source)):
            files.remove(old)
        files.append(File.generated(config, _address(source), content=text))
    return files


def _address(path: Path) -> str:
    if path.is_relative_to(DOCS):
        return path.relative_to(DOCS).as_posix()
    return PAGES.get(path) or f"source/{path.relative_to(ROOT).as_posix()}.md"


def _listing(path: Path) -> str:
    files = sorted(file for file in path.iterdir() if file.is_file()) if path.is_dir() else [path]
    blocks = (f"## {file.name}\n\n````{file.suffix[1:]}\n{file.read_text('utf-8')}````\n" for file in files)
    return "\n".join([f"# {path.relative_to(ROOT).as_posix()}\n", *blocks])
