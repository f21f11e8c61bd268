"""Writes a run folder as one zip archive, and unpacks such an archive."""

import hashlib
import json
import platform
import re
import shutil
import tempfile
import zipfile
import zlib
from importlib import metadata, resources
from pathlib import Path, PureWindowsPath

import jinja2

from aschlab.core.errors import InputError
from aschlab.core.version import __version__
from aschlab.files.writing import replacing
from aschlab.lab.recorded import recorded_blueprint
from aschlab.memory.store import FOLDER as MEMORY
from aschlab.report.export import write_table
from aschlab.report.formatting import level
from aschlab.results.journal_reader import copy_journal
from aschlab.results.manifest import MANIFEST, PARTICIPANTS, read_manifest, write_manifest
from aschlab.results.origin import NO_FILE
from aschlab.results.preregistration import FROZEN
from aschlab.results.run import Run
from aschlab.results.study_copy import FOLDER as STUDY
from aschlab.results.study_copy import write_copy

PACKAGE = "package.json"
TABLES = "tables"
CHECKED = ("trials", "measures", "estimates", "contrasts", "tests", "coefficients", "likeness", "wordings")

_KEPT = (STUDY, MEMORY, FROZEN, "labels.jsonl", PARTICIPANTS)


def pack(folder: Path, output: Path) -> list[str]:
    """Write the archive, whole or not at all, and give the names in it. The run folder is not changed."""
    manifest = read_manifest(folder)
    blueprint = None if manifest["has_copy"] else recorded_blueprint(folder)
    with tempfile.TemporaryDirectory(prefix="aschlab-") as scratch:
        root = Path(scratch)
        copy_journal(folder, root)
        for path in (folder / name for name in _KEPT):
            for file in [path] if path.is_file() else sorted(path.rglob("*")):
                name = file.relative_to(folder)
                if file.is_file() and not any(part.startswith((".", "__pycache__")) for part in name.parts):
                    (root / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file, root / name)
        if blueprint:
            write_copy(blueprint, root)
        write_manifest(root, manifest | {"source": NO_FILE, "has_copy": True})
        run = Run(root)
        run.report()
        for table in CHECKED:
            write_table(getattr(run, table), "csv", root / TABLES / f"{table}.csv")
        (root / "README.md").write_text(_readme(run, output.name), "utf-8")
        files = {name: checksum(root / name) for name in _names(root)}
        package = {"aschlab": __version__, "python": platform.python_version(), "libraries": _libraries()}
        (root / PACKAGE).write_text(json.dumps(package | {"sha256": files}, indent=1) + "\n", "utf-8")
        with replacing(output) as target, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
            for member in _names(root):
                archive.write(root / member, member)
        return _names(root)


def unpack(path: Path, into: Path) -> Path:
    """Unpack an archive, and give its run folder. One that names a place outside `into` is refused."""
    try:
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                if (place := PureWindowsPath(name)).anchor or ".." in place.parts:  # it knows both slashes
                    raise InputError(
                        f"{path} would write outside its folder, to {name}. It was not unpacked."
                    )
            archive.extractall(into)
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(f"{path} cannot be unpacked: {error}. Give a run folder or its zip file.") from None
    found = [*into.glob(MANIFEST), *into.glob(f"*/{MANIFEST}")]
    if not found or not read_manifest(found[0].parent)["has_copy"]:
        raise InputError(f"{path} holds no run with its study. Write one with `aschlab pack`.")
    return found[0].parent


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _names(root: Path) -> list[str]:
    files = (file for file in root.rglob("*") if file.is_file() and not file.name.startswith("."))
    return sorted(file.relative_to(root).as_posix() for file in files)


def _libraries() -> dict[str, str]:
    """The installed versions of the libraries that aschlab always needs."""
    always = (one for one in metadata.requires("aschlab") or () if ";" not in one)
    return {name: metadata.version(name) for name in sorted(re.split(r"[^\w.-]", one)[0] for one in always)}


def _readme(run: Run, archive: str) -> str:
    results, template = run.results, resources.files(__package__) / "README.md.jinja"
    environment = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True)
    return environment.from_string(template.read_text("utf-8")).render(
        name=level(results.study["name"]),
        question=level(results.study.get("question") or ""),
        version=__version__,
        played_with=results.provenance["version"],
        trials=f"{(results.trials['status'] != 'unfinished').sum():,}",
        dry_run=results.provenance["dry_run"],
        archive=archive,
        code=[f"`{name}`" for name in _names(run.folder) if name.endswith(".py")],
        frozen=(results.provenance["plan"] or {}).get("sha256"),
    )
