"""Finds a study by its path or its bundled name."""

from pathlib import Path

from aschlab.core.errors import InputError, suggest

FOLDER = Path(__file__).parents[1] / "configs"


def bundled_names() -> list[str]:
    """List the bundled studies. A file whose name starts with an underscore is only a base."""
    return sorted(file.relative_to(FOLDER).with_suffix("").as_posix() for file in FOLDER.rglob("[!_]*.yaml"))


def find_studies(name: str | Path, beside: Path = Path()) -> list[Path]:
    """One file, or every study in a folder. The user's own come before the bundled ones."""
    written = str(Path(name).expanduser())
    for base in (beside, FOLDER):
        for file in (base / f"{written}{suffix}" for suffix in ("", ".yaml", ".yml")):
            if file.is_file():
                return [file]
        if files := sorted(
            file for file in (base / written).glob("[!_.]*") if file.suffix in (".yaml", ".yml")
        ):
            return files
    names = bundled_names()
    known = [
        *names,
        *{name.partition("/")[0] for name in names},
        *(file.name for file in beside.glob("*.yaml")),
    ]
    nested = [one for one in names if one.endswith(f"/{name}")]
    advice = suggest(nested[0] if nested else name, sorted(set(known)))
    raise InputError(f"There is no file or bundled study '{name}'. {advice}")


def find_study(name: str | Path, beside: Path = Path()) -> Path:
    first, *more = find_studies(name, beside)
    if more:
        raise InputError(f"'{name}' is a folder of studies. Name one, such as {Path(name) / first.stem}.")
    return first
