"""Loads a study's file and overrides into a checked blueprint. Every mistake is reported at once."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from aschlab.agents.spec import SeatSpec
from aschlab.agents.tools.spec import McpEntry, Server
from aschlab.core.errors import Key, Mistake, StudyError, dotted
from aschlab.core.notices import gathering
from aschlab.core.spec import copied, is_template
from aschlab.core.templates import render, uses
from aschlab.files.networks import read_network
from aschlab.games.outside import is_outside
from aschlab.graphs.context import CompiledStudy
from aschlab.graphs.game_spec import game_mistakes
from aschlab.graphs.seat_templates import seat_given_by
from aschlab.graphs.steps import AskStep, BlockStep, BranchStep, Step
from aschlab.graphs.steps.base import steering_in
from aschlab.models.roster import Roster
from aschlab.study.analysis_checks import analysis_mistakes
from aschlab.study.branch_checks import branch_mistakes
from aschlab.study.bundled import FOLDER, find_study
from aschlab.study.design import MOST_TRIALS, Cell, Design, conditions_of, crossed, levels_of
from aschlab.study.document import Document, Origin, from_file, from_mapping
from aschlab.study.game_checks import flow_mistakes, written_game_mistakes
from aschlab.study.game_files import replace_rules, take_in_rules
from aschlab.study.item_sources import by_id, rows_at
from aschlab.study.looks import look_mistakes
from aschlab.study.model_overrides import replace_models
from aschlab.study.name_checks import built_ins_of, mistakes_in, recorded_in
from aschlab.study.people_rows import embed_people
from aschlab.study.pictures import pictures_in
from aschlab.study.spec import StudySpec
from aschlab.study.timing_checks import timing_mistakes
from aschlab.study.user_code import Code
from aschlab.study.validation import is_under, parse
from aschlab.study.warnings import give_notices, warn_of_self_judging

T = TypeVar("T")

NO_ITEM = {"only": {"id": "only"}}


@dataclass(frozen=True)
class Source:
    """What a study was loaded from."""

    study: Path | Mapping[str, Any] | Document
    models: Sequence[Any]
    named_models: Mapping[str, Any]
    settings: Mapping[str, Any]
    folder: Path = field(default_factory=Path.cwd)  # what paths in the settings are relative to


@dataclass(frozen=True)
class Blueprint:
    source: Source
    document: Document
    spec: StudySpec
    design: Design
    roster: Roster
    code: Code
    compiled: CompiledStudy
    warnings: list[str] = field(default_factory=list)


def source_from(study: str | Path | Mapping[str, Any], model: Any, settings: Mapping[str, Any]) -> Source:
    """Gather what `load` was given. `model` is one model, a mapping of names to them, or a list."""
    listed = [] if model is None else list(model) if isinstance(model, list | tuple) else [model]
    bare = [one for one in listed if not isinstance(one, Mapping)]
    named = {name: spec for one in listed if isinstance(one, Mapping) for name, spec in one.items()}
    return Source(study if isinstance(study, Mapping) else find_study(study), bare, named, settings)


def load_blueprint(source: Source) -> Blueprint:
    with gathering() as notices:
        blueprint = _load(source)
    blueprint.warnings.extend(notices)
    return blueprint


def _load(source: Source) -> Blueprint:
    if isinstance(study := source.study, Document):
        document = replace(study, data=copied(study.data), origins=dict(study.origins))
    else:
        document = from_file(study) if isinstance(study, Path) else from_mapping(study)
    clients = replace_models(document, source.models, source.named_models)
    by_flag = Origin("--set", None, source.folder)
    if "game.rules" in source.settings:
        replace_rules(document, source.settings["game.rules"], by_flag)
    take_in_rules(document)  # before the other settings, which may reach into it
    for key, value in source.settings.items():
        if key != "game.rules":
            document.set(tuple(key.split(".")), value, by_flag)
    take_in_rules(document)
    spec, mistakes, replaced = parse(document.data)
    if spec is None:
        raise document.located(*mistakes)
    later: list[Mistake] = []
    blueprint = _Assembly(source, document, spec, later).blueprint(clients)
    mistakes += [one for one in later if one.file or not is_under(one.key, replaced)]
    if mistakes or blueprint is None:
        raise document.located(*(mistakes or later))
    return blueprint


def model_choices(spec: StudySpec) -> list[str]:
    """The templates that decide which model fills a seat or judges a step."""
    judges = [getattr(step, key) for step in spec.all_steps().values() for key in step.model_keys]
    return [
        name
        for name in (*(seat.given_by or seat.model for seat in spec.seats.values()), *judges)
        if name and is_template(name)
    ]


class _Assembly:
    """Builds each part that it can, and notes the mistakes in the others."""

    def __init__(self, source: Source, document: Document, spec: StudySpec, mistakes: list[Mistake]) -> None:
        self.source, self.document, self.spec, self.mistakes = source, document, spec, mistakes
        self.code = Code(document)

    def attempt(self, build: Callable[..., T], *arguments: Any) -> T | None:
        try:
            return build(*arguments)
        except StudyError as error:
            self.mistakes += error.mistakes
            return None

    def blueprint(self, clients: Mapping[str, Any]) -> Blueprint | None:
        spec, reading = self.spec, (self.document, self.code)
        parts = [self.attempt(levels_of, name, levels, *reading) for name, levels in spec.factors.items()]
        conditions = [Cell({}, {})]
        if spec.conditions is not None:
            conditions = self.attempt(conditions_of, spec.conditions, *reading) or []
        factors = [*spec.factors, *_columns(conditions, spec.conditions)]
        items = self.attempt(self._items)
        cells = self.attempt(crossed, [*parts, conditions]) if all(parts) and conditions else None
        plan = (spec.repetitions, spec.seed, spec.between, spec.looks, spec.analysis)
        design = Design(cells, items, *plan) if cells and items else None
        variants = list(self._seat_variants(cells or []))
        objects = dict(self._objects(variants))
        rules = getattr(spec.game, "rules", None)
        rules = objects.get(str(rules), rules)
        self.mistakes += mistakes_in(spec, design, factors, variants, getattr(rules, "saves", ()))
        self.mistakes += spec.people.mistakes(spec.models)
        library = self._library()
        give_notices(spec, design)
        self.mistakes += timing_mistakes(spec) if not self.mistakes else ()
        networks = dict(self._networks(cells or []))
        entries = {name: entry.model_dump(exclude_unset=True) for name, entry in spec.models.items()}
        choosing = str([choices, spec.factors, spec.conditions]) if (choices := model_choices(spec)) else ""
        roster = self.attempt(Roster, entries, clients, [name for name in entries if repr(name) in choosing])
        if roster and not any(one.key[:1] == ("models",) for one in self.mistakes):
            for cell in cells or []:
                self.attempt(roster.resolve, cell.levels)
        if design is None or roster is None:
            return None
        if not self.mistakes:
            warn_of_self_judging(spec, design, roster)
        if design.size > MOST_TRIALS:
            problem = f"The design has {design.size:,} trials; the limit is {MOST_TRIALS:,}."
            self.mistakes.append(Mistake(problem, ("repetitions",)))
        elif spec.looks:
            self.mistakes += look_mistakes(spec.looks, spec.analysis, len(design.clusters))
        self.mistakes += analysis_mistakes(spec, design, self._narrowed(design))
        self.mistakes += embed_people(spec.analysis, self.document)
        steps = list(spec.all_steps().items())
        images = {(*key, "image"): shown for key, one in steps if (shown := getattr(one, "image", None))}
        pictures = (
            None if self.mistakes else self.attempt(pictures_in, images, design, library, self.document)
        )
        compiled = CompiledStudy(
            seats=spec.seats,
            variants=variants,
            topology=spec.topology,
            values=spec.values,
            last_step=f"steps.{len(spec.steps) - 1}" if spec.steps else "",
            loops={
                dotted(key): hasattr(one, "repeat")
                for key, one in steps
                if one.inner() and not isinstance(one, BlockStep)
            },
            choosing=[one.ask for _, one in steps if isinstance(one, AskStep) and one.offers_options()],
            recorded=recorded_in(spec),
            steering=steering_in(spec.all_steps()),
            words=_words_in([one for _, one in steps], spec.seats),
            built_ins=built_ins_of(spec, factors),
            game=spec.game,
            branch=next((one.branch for one in spec.steps if isinstance(one, BranchStep)), None),
            has_out=any(hasattr(one, "out") for _, one in steps),
            is_dealt=spec.is_dealt,
            sides=spec.written_game.sides if spec.written_game else {},
            game_texts=self.document.game_texts,
            prompts=spec.prompts,
            reader=spec.reader,
            language=spec.language,
            library=library,
            models=roster,
            objects=objects,
            run_folders={group: self._run_folders(group) for group in spec.seats},
            networks=networks,
            pictures=pictures or {},
            people=spec.people.seats,
            panel=spec.panel,
        )
        self.mistakes += [
            *flow_mistakes(spec),
            *(() if self.mistakes else branch_mistakes(spec, factors, variants)),
        ]
        if game := spec.written_game:
            self.mistakes += written_game_mistakes(game, compiled)
        elif spec.game and not any(one.key == ("game", "rules") for one in self.mistakes):
            self.mistakes += self.attempt(game_mistakes, compiled) or []
        return Blueprint(self.source, self.document, spec, design, roster, self.code, compiled)

    def _seat_variants(self, cells: list[Cell]) -> Iterator[tuple[str, SeatSpec]]:
        """Each seat as written, and each that the factors alone make of a seat's template."""
        for group, seat in self.spec.seats.items():
            key, factors = ("seats", group), cells[0].levels.keys() if cells else set()
            used = self.attempt(uses, seat.given_by, key) if seat.given_by else None
            if seat.given_by is None:
                yield group, seat
            elif used and used.names <= factors:
                distinct = {repr([cell.labels[name] for name in sorted(used.names)]): cell for cell in cells}
                for cell in distinct.values():
                    if variant := self.attempt(seat_given_by, seat.given_by, cell.levels, cell.levels, key):
                        yield group, variant

    def _objects(self, seats: list[tuple[str, SeatSpec]]) -> Iterator[tuple[str, Any]]:
        """Import the user's agents, modules and rules now, since a node may not touch the disk."""
        named: list[tuple[Key, Any]] = []
        if ":" in str(rules := getattr(self.spec.game, "rules", "")) and not is_outside(rules):
            named.append((("game", "rules"), rules))
        for group, seat in seats:
            named.append((("seats", group, "autogen"), seat.autogen))
            named += [(("seats", group, "script"), seat.script)] if seat.script_is_code else []
            named += [(("seats", group, "custom", name), module) for name, module in seat.custom.items()]
            for index, tool in enumerate(seat.tools):
                key: Key = ("seats", group, "tools", index)
                named.append((key, tool))
                if isinstance(tool, McpEntry):
                    yield tool.mcp.label, Server(tool.mcp, self.document.path(key, ""))
                    if not tool.mcp.stateless and any(hasattr(one, "branch") for one in self.spec.steps):
                        advice = "If it keeps nothing between calls, give it `stateless: true`."
                        self.mistakes.append(
                            Mistake("Branches cannot share a server's session.", key, advice)
                        )
        for key, reference in named:
            if isinstance(reference, str):
                yield reference, self.attempt(self.code.find, reference, key)

    def _run_folders(self, group: str) -> list[Path]:
        """Where a seat's `learning.start` is looked for. The bundled studies' folder holds no runs."""
        origins = (self.document.origin(key) for key in (("seats", group, "learning", "start"), ()))
        return [one.folder for one in origins if not one.folder.resolve().is_relative_to(FOLDER.resolve())]

    def _items(self) -> dict[str, dict[str, Any]]:
        if self.spec.items is None:
            return NO_ITEM
        return by_id(rows_at(self.spec.items, ("items",), self.document, self.code))

    def _library(self) -> dict[str, Any]:
        def pool(name: str, written: Any) -> list[Any]:
            return [
                row for row, _ in rows_at(written, ("data", name), self.document, self.code, mappings=False)
            ]

        functions = {
            reference.partition(":")[2]: self.attempt(self.code.find, reference, ("functions", index))
            for index, reference in enumerate(self.spec.functions)
        }
        return {
            **functions,
            "data": {name: self.attempt(pool, name, one) for name, one in self.spec.data.items()},
        }

    def _networks(self, cells: list[Cell]) -> Iterator[tuple[tuple[str, bool], Any]]:
        """Read every network file that some cell names."""
        seen = set()
        steps = [
            ((*key, "topology"), getattr(step, "topology", None))
            for key, step in self.spec.all_steps().items()
        ]
        for key, written in [(("topology",), self.spec.topology), *steps]:
            for cell in cells if is_template(written) or "file" in str(written) else ():
                try:
                    form = render(written, cell.levels, key)
                except StudyError:  # it depends on more than the factors, so it can name no file
                    break
                if isinstance(form, dict) and "file" in form:
                    named = (str(form["file"]), form.get("directed") is True)
                    if named not in seen:
                        seen.add(named)
                        yield named, self.attempt(self._network, key, *named)

    def _network(self, key: Key, written: str, directed: bool) -> Any:
        return read_network(self.document.file(key, written), directed)

    def _narrowed(self, design: Design) -> list[str]:
        analyzed = self.document.origin(("analysis",)).label
        keys = {
            name: ("factors", name) if name in self.spec.factors else ("conditions",)
            for name in design.factors
        }
        return [name for name, key in keys.items() if self.document.origin(key).label != analyzed]


def _words_in(steps: list[Step], seats: Collection[str]) -> str:
    """What steps spell out as values. Options are words too, unless several of them are seats."""
    values = [
        getattr(step, key, None) for step in steps for key in ("set", "repeat", "fields", "pick", "labels")
    ]
    options = (one for step in steps if isinstance(one := getattr(step, "choice", None), list))
    words = [one for one in options if sum(str(option) in seats for option in one) < 2]
    return " ".join(re.findall(r"(?<![\w.])\w+", str([values, words]).replace("\\n", " ")))


def _columns(conditions: list[Cell], written: Any) -> list[str]:
    """The conditions' names, even where they have mistakes, so that these are not called undefined too."""
    if conditions:
        return list(conditions[0].labels)
    rows = written if isinstance(written, list) else []
    return list(dict.fromkeys(name for row in rows if isinstance(row, dict) for name in row))
