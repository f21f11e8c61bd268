"""What a study gives to each of its trials."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from aschlab.agents.spec import SeatSpec
from aschlab.core.pictures import Picture
from aschlab.core.view_limits import Loops
from aschlab.models.roster import Roster


@dataclass(frozen=True, eq=False)
class CompiledStudy:
    seats: Mapping[str, SeatSpec]
    variants: Sequence[tuple[str, SeatSpec]]  # each seat's key and spec, for each level that gives one
    topology: Any
    values: Mapping[str, Any]
    last_step: str  # the key of the last step; empty in a game
    loops: Loops
    has_out: bool  # some step takes seats out
    is_dealt: bool  # a game gives out its seats
    choosing: Sequence[Any]  # the `ask` of each step that offers options, as written
    recorded: Sequence[str]  # the measures that `record` steps write
    steering: Mapping[str, set[str]]  # a step's place -> the names that the conditions around it read
    words: str  # what the steps spell out as values, which are no seats even if a seat has the same id
    built_ins: frozenset[str]  # the functions and names that the study does not hide with its own
    game: Any  # the `game` mapping as written, or None
    game_texts: Mapping[str, Any]  # the game's built-in wording, if a run folder's copy gives it
    prompts: Mapping[str, str]
    reader: str | None
    language: str
    library: Mapping[str, Any]  # `data` and the study's functions, by name
    models: Roster
    objects: Mapping[str, Any]  # module:name -> the user's rules, agent or module
    run_folders: Mapping[str, list[Path]]  # a seat's key -> the folders that its `learning.start` may be in
    networks: Mapping[tuple[str, bool], Any]  # (file as written, directed) -> its networkx graph
    sides: Mapping[str, str] = field(default_factory=dict)  # of the roles of a game in YAML
    panel: str = ""
    branch: str | None = None  # the factor of the `branch` step
    pictures: Mapping[tuple[str, str], Picture] = field(default_factory=dict)  # by `image` key and path
    people: Sequence[str] = ()  # the seats, groups and roles that `--people` gave to people

    @cached_property
    def pictures_by_name(self) -> dict[str, Picture]:
        return {picture.name: picture for picture in self.pictures.values()}

    def user_object(self, written: Any) -> Any:
        """The object that a study names as module:name, or that a script passed in itself."""
        return self.objects[written] if isinstance(written, str) else written
