"""Writes a run folder as one zip archive, and unpacks such an archive."""

import hashlib
import json
import platform
import re
import tempfile
import zipfile
import zlib
from importlib import metadata, resources
from pathlib import Path, PureWindowsPath

import jinja2

from aschlab.core.errors import InputError
from aschlab.core.version import __version__
from aschlab.files.writing import replacing
from aschlab.replication.trimming import LeftOut, write_trimmed
from aschlab.report.export import write_table
from aschlab.report.formatting import counted, level, listing
from aschlab.results.manifest import MANIFEST, read_manifest
from aschlab.results.run import Run
from aschlab.results.study_copy import FOLDER as STUDY

PACKAGE = "package.json"
TABLES = "tables"
CHECKED = (
    "trials",
    "measures",
    "estimates",
    "contrasts",
    "tests",
    "coefficients",
    "likeness",
    "wordings",
)


def pack(folder: Path, output: Path) -> list[str]:
    """Write the archive, whole or not at all, and say what is in it. The run folder is not changed."""
    with tempfile.TemporaryDirectory(prefix="aschlab-") as scratch:
        root = Path(scratch)
        left_out = write_trimmed(folder, root)
        run = Run(root)
        run.report()
        for table in CHECKED:
            write_table(getattr(run, table), "csv", root / TABLES / f"{table}.csv")
        (root / "README.md").write_text(_readme(run, output.name, left_out), "utf-8")
        files = {name: checksum(root / name) for name in _names(root)}
        package = {"aschlab": __version__, "python": platform.python_version(), "libraries": _libraries()}
        (root / PACKAGE).write_text(json.dumps(package | {"sha256": files}, indent=1) + "\n", "utf-8")
        with replacing(output) as target, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
            for member in _names(root):
                archive.write(root / member, member)
        own = listing(name for name in _names(root) if name.startswith(f"{STUDY}/"))
    said = [f"It holds every prompt and reply of the present design, and {own}.", _in_words(left_out)]
    if folders := [cut.name for cut in left_out.needed if cut.kind == "folder"]:
        said.append(f"It still names {listing(folders)}, which its prompts or the labels of its levels hold.")
    return said


def _in_words(left_out: LeftOut) -> str:
    def named(kind: str) -> list[str]:
        return sorted(
            f"{cut.table}.{cut.name}" if cut.table else cut.name for cut in left_out.cuts if cut.kind == kind
        )

    parts = []
    if left_out.trials or left_out.calls:
        counts = f"{counted(left_out.trials, 'finished trial')} and {counted(left_out.calls, 'call')}"
        parts.append(f"{counts} that the design no longer has")
    for kind in ("column", "file"):
        parts += (
            [f"{counted(len(names), f'unused {kind}')} ({', '.join(names)})"]
            if (names := named(kind))
            else []
        )
    parts += [f"the names of {counted(len(names), 'folder')}"] if (names := named("folder")) else []
    return f"Left out: {'; '.join(parts)}." if parts else "Nothing that the run recorded was left out."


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


def _readme(run: Run, archive: str, left_out: LeftOut) -> str:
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
        left_out=level(_in_words(left_out)),
        code=[f"`{name}`" for name in _names(run.folder) if name.endswith(".py")],
        frozen=(results.provenance["plan"] or {}).get("sha256"),
    )
