"""What shapes a trial. A run may not resume once any of it has changed for a finished trial."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from aschlab.core.chance import fingerprint
from aschlab.core.spec import is_template
from aschlab.core.templates import uses
from aschlab.core.version import __version__
from aschlab.games import GAMES
from aschlab.results.plain_data import written
from aschlab.results.preregistration import PROSE
from aschlab.results.study_copy import code_files, data_files, game_texts, named_files, resolved, script_files
from aschlab.study.design import Cell
from aschlab.study.loading import Blueprint, model_choices

Shape = dict[str, str]
"""A part of the study, as the user would name it -> its fingerprint."""

PLAYED = ("values", "seats", "topology", "steps", "game", "prompts", "reader")
_ORDERED = ("values", "seats")  # worked out, and seated, in the order written
_ANY_POOL = "data.*"


def as_recorded(blueprint: Blueprint) -> Any:
    """The resolved study for the manifest. Its items are in the journal."""
    data = blueprint.document.data
    return written({key: value for key, value in data.items() if key not in ("items", "data")})


class Identity:
    """Fingerprints a study as written, so that a later version's new defaults do not disturb it."""

    def __init__(self, blueprint: Blueprint) -> None:
        self._blueprint, data = blueprint, blueprint.document.data
        self._played = {key: written(data.get(key)) for key in PLAYED}
        self._used = {*_references([data.get(key) for key in PLAYED]), *blueprint.roster.chosen}
        if any(
            uses(choice, ()).names - blueprint.design.factors.keys()
            for choice in model_choices(blueprint.spec)
        ):
            self._used |= blueprint.spec.models.keys()  # an item or a draw could name any of them
        closing = [data.get("measures"), data.get("probe")]
        self.measured = fingerprint(
            written(closing), self._resources(set(_references(closing))), self._judges()
        )

    def of_study(self) -> Shape:
        design, networks = self._blueprint.design, self._blueprint.compiled.networks
        parts = self._played | {key: list((self._played[key] or {}).items()) for key in _ORDERED}
        parts["language"] = self._blueprint.spec.language
        parts |= {"seed": design.seed, "the set of factors": sorted(design.factors)}
        parts |= {
            f"the network {name}": [list(graph), list(graph.edges)] for (name, _), graph in networks.items()
        }
        parts |= {
            f"the file {name}": file.read_bytes() for name, file in script_files(self._blueprint).items()
        }
        pictures = self._blueprint.compiled.pictures.items()
        parts |= {f"the picture {path}": one.name for (_, path), one in pictures if path == one.source}
        return {name: fingerprint(part) for name, part in parts.items()} | self._resources(self._used)

    def of_cell(self, cell: Cell) -> Shape:
        parts = {
            f"the level {cell.labels[name]} of {name}": written(level) for name, level in cell.levels.items()
        }
        for name, model in self._blueprint.roster.resolve(cell.levels).items():
            parts |= {f"models.{name}": model.shaping()} if name in self._used else {}
        return {name: fingerprint(part) for name, part in parts.items()}

    def _resources(self, used: set[str]) -> Shape:
        """The pools and the code among these references."""
        shape = {
            f"data.{name}": fingerprint(written(pool))
            for name, pool in self._blueprint.compiled.library["data"].items()
            if used & {f"data.{name}", _ANY_POOL}
        }
        for reference, mark in self._blueprint.code.sources.items():
            if used & {reference, name := reference.partition(":")[2]}:
                shape[f"the code of {reference if reference in used else name}"] = mark or reference
        return shape

    def _judges(self) -> list[str]:
        """The models that only measures use. A change in one means measuring again, and no more."""
        roster = self._blueprint.roster
        rosters = {
            id(models): models
            for models in (roster.resolve(cell.levels) for cell in self._blueprint.design.cells)
        }
        unplayed = (one for models in rosters.values() for one in models.items() if one[0] not in self._used)
        return sorted({fingerprint(name, model.shaping()) for name, model in unplayed})


def _references(value: Any) -> Iterator[str]:
    """What a part of a study may refer to: each plain text as a whole, and the names in its templates."""
    if is_template(value):
        names, pools = uses(value, ()).names, re.findall(r"\bdata\b(\.\w+\b(?!\s*\())?", value)
        yield from names
        yield from (f"data{pool}" if pool else _ANY_POOL for pool in pools if "data" in names)
    elif isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _references(inner)


def all_that_is_read(blueprint: Blueprint) -> str | None:
    """A fingerprint of all that the study's trials can read, down to the order of a mapping.

    None if they may read what no fingerprint covers: the user's code may open any file, and `learning.start`
    another run.
    """
    study, spec = resolved(blueprint), blueprint.spec
    own_code = any(not reference.startswith("aschlab.configs.") for reference in spec.functions)
    text = repr({key: part for key, part in study.items() if key not in (*PROSE, "analysis")})
    if (
        own_code
        or getattr(spec.game, "rules", next(iter(GAMES))) not in GAMES
        or re.search(r"'(custom|autogen|start)': ", text)
    ):
        return None
    files = [
        *code_files(blueprint).values(),
        *data_files(blueprint, study).values(),
        *named_files(blueprint).values(),
    ]
    return fingerprint(__version__, text, game_texts(blueprint), [file.read_bytes() for file in files])


def item_mark(item: Mapping[str, Any]) -> str:
    return fingerprint(written(item))


def changes(old: Shape, new: Shape) -> list[str]:
    """Name the parts that differ. One that only one side has is used by another, which differs too."""
    return [name for name, mark in old.items() if new.get(name, mark) != mark]
