"""The user's own Python, named as module:name and looked for beside the study first."""

import ast
import importlib
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from types import ModuleType
from typing import Any

from aschlab.core.chance import fingerprint
from aschlab.core.errors import Key, Mistake, StudyError, suggest
from aschlab.study.document import Document

_announce: ContextVar[Callable[[str], None]] = ContextVar("announce", default=lambda _: None)


@contextmanager
def announcing(hear: Callable[[str], None]) -> Iterator[None]:
    """Give `hear` each module:name that a study names, before any of it runs. It may raise to refuse."""
    token = _announce.set(hear)
    try:
        yield
    finally:
        _announce.reset(token)


class Code:
    """Imports on demand, and remembers the source of what it imported."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._modules: dict[str, ModuleType] = {}
        self.sources: dict[str, str] = {}
        """module:name -> a fingerprint of its module and of the modules beside it that it imports."""
        self.files: dict[str, dict[str, Path]] = {}
        """module:name -> the source files of the study's own or a bundled module, by their relative names."""

    def find(self, reference: str, key: Key) -> Any:
        name, _, attribute = reference.partition(":")
        name = name.removesuffix(".py")
        if not all(part.isidentifier() for part in [*name.split("."), attribute]):
            raise StudyError(
                Mistake(f"Found '{reference}'.", key, "Write module:name, as in payoffs:earnings.")
            )
        _announce.get()(reference)
        if name not in self._modules:
            self._modules[name] = self._import(name, key)
        module = self._modules[name]
        if not hasattr(module, attribute):
            own = [known for known in vars(module) if not known.startswith("_")]
            raise StudyError(Mistake(f"{name} has no '{attribute}'.", key, suggest(attribute, own)))
        if reference not in self.sources:
            self.sources[reference] = "" if name.startswith("aschlab.") else self._fingerprint(module)
            self.files[reference] = self._files_of(name, module)
        return getattr(module, attribute)

    def _folders(self, key: Key) -> list[Path]:
        """List where to look: beside the file that names it, then beside the study's other files."""
        origins = [self._document.origin(key), *self._document.origins.values()]
        return list(dict.fromkeys(origin.folder.absolute() for origin in origins))

    def _import(self, name: str, key: Key) -> ModuleType:
        folders = self._folders(key)
        file = next(filter(None, (_source_in(folder, name) for folder in folders)), None)
        try:
            if file is None or (name.startswith("aschlab.") and not self._document.is_copy):
                return importlib.import_module(name)
            self._document.files += _with_siblings(file)
            return _execute(file)
        except Exception as error:
            if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
                advice = f"Put {name.replace('.', '/')}.py in {folders[0]}."
                raise StudyError(Mistake(f"There is no module '{name}'.", key, advice)) from None
            lines = [
                frame.lineno
                for frame in traceback.extract_tb(error.__traceback__)
                if frame.filename == str(file)
            ]
            where = f" at line {lines[-1]}" if lines else ""
            problem = f"Importing {name} failed{where}: {type(error).__name__}: {error}"
            raise StudyError(Mistake(problem, key)) from None

    def _files_of(self, name: str, module: ModuleType) -> dict[str, Path]:
        file = Path(getattr(module, "__file__", None) or "")
        if file not in self._document.files and not name.startswith("aschlab.configs."):
            return {}  # an installed package
        package = Path(*name.split(".")[: None if file.name == "__init__.py" else -1])
        return {(package / one.relative_to(file.parent)).as_posix(): one for one in _with_siblings(file)}

    def _fingerprint(self, module: ModuleType) -> str:
        file = getattr(module, "__file__", None)
        if not file or not file.endswith(".py"):
            return ""
        # By syntax tree, so that a comment or a change of line endings does not stop a run from resuming.
        return fingerprint([ast.unparse(ast.parse(one.read_bytes())) for one in _with_siblings(Path(file))])


def _source_in(folder: Path, name: str) -> Path | None:
    path = folder.joinpath(*name.split("."))
    return next((file for file in (Path(f"{path}.py"), path / "__init__.py") if file.is_file()), None)


def _with_siblings(file: Path) -> list[Path]:
    files = [file]
    for one in files:
        for node in ast.walk(ast.parse(one.read_bytes(), str(one))):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            if isinstance(node, ast.ImportFrom):
                above = [*one.relative_to(file.parent).parts[: -node.level]] if node.level else []
                module = ".".join(filter(None, [*above, node.module]))
                names += [module, *(f"{module}.{alias.name}".lstrip(".") for alias in node.names)]
            found = [_source_in(file.parent, name) for name in names if name not in ("", "*")]
            files += [sibling for sibling in dict.fromkeys(found) if sibling and sibling not in files]
    return files


def _execute(file: Path) -> ModuleType:
    """Run a file afresh under a name of its own: two studies may each have a rules.py."""
    tops = {one.relative_to(file.parent).parts[0].removesuffix(".py") for one in _with_siblings(file)[1:]}
    tops -= {*sys.stdlib_module_names, "aschlab"}
    for name in [name for name in sys.modules if name.partition(".")[0] in tops]:
        del sys.modules[name]
    if tops:
        sys.path[:] = [str(file.parent), *(folder for folder in sys.path if folder != str(file.parent))]
        importlib.invalidate_caches()
    module = ModuleType(f"{file.stem}_{fingerprint(str(file))}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    exec(compile(file.read_bytes(), str(file), "exec"), vars(module))
    return module
