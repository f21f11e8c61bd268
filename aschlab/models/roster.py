"""Resolves a study's models for each cell: `like`, and the settings that are templates."""

from collections.abc import Collection, Mapping
from typing import Any

from aschlab.core.chance import fingerprint
from aschlab.core.errors import InputError, Mistake, StudyError, suggest
from aschlab.core.templates import render, templates_in, uses
from aschlab.core.validation import validated
from aschlab.models.spec import ModelSpec

_SAMPLING = ("temperature", "max_tokens", "stop", "thinking")


def with_spec(entry: Mapping[str, Any], spec: Any) -> dict[str, Any]:
    """Move a model's settings to another spec, less the price, and the address of another service."""
    old = str(entry.get("spec", ""))
    dropped = [] if old == spec else ["price"]
    if "spec" in entry and old.partition(":")[0] != str(spec).partition(":")[0]:
        dropped += ["base_url", "api_key_env", "api", "extra", "service_tier", "rpm", "tpm", "precision"]
    return {key: value for key, value in entry.items() if key not in dropped} | {"spec": spec}


class Roster:
    """A study's models by name. `chosen` are those that a factor picks among, so their settings count."""

    def __init__(
        self, entries: Mapping[str, Any], clients: Mapping[str, Any], chosen: Collection[str]
    ) -> None:
        self._entries, self._clients, self.chosen = entries, clients, chosen
        found = templates_in(self._entries, ("models",))
        self._factors = sorted({name for key, text in found for name in uses(text, key).names})
        self._resolved: dict[str, dict[str, ModelSpec]] = {}

    def resolve(self, levels: Mapping[str, Any], subject: str | None = None) -> dict[str, ModelSpec]:
        """The models of one cell. `subject` acts as a bare `--model` does."""
        used = {name: levels[name] for name in self._factors if name in levels}
        mark = fingerprint(used, subject) if used or subject else ""
        if mark not in self._resolved:
            entries = render(self._entries, used, ("models",))
            for name in entries if subject == "random" else ["subject"] if subject else ():
                if name not in entries:
                    raise InputError(f"The study has no model named 'subject' for {subject} to replace.")
                entries[name] = with_spec(entries[name], subject)
            self._resolved[mark] = self._build(entries)
        return self._resolved[mark]

    def _build(self, entries: Mapping[str, Any]) -> dict[str, ModelSpec]:
        models: dict[str, ModelSpec] = {}
        flat: dict[str, dict[str, Any]] = {}
        mistakes: list[Mistake] = []
        for name in entries:
            try:
                flat[name] = _flattened(entries, (name,))
            except StudyError as error:
                mistakes += error.mistakes
        for name, entry in flat.items():
            more = {"client": self._clients.get(entry["spec"]), "essential": self._essential(name, flat)}
            try:
                models[name] = validated(ModelSpec, entry | more, ("models", name))
            except StudyError as error:
                mistakes += [one for one in error.mistakes if not one.key[2:] or one.key[2] in entries[name]]
        if mistakes:
            raise StudyError(*mistakes)
        return models

    def _essential(self, name: str, flat: Mapping[str, Mapping[str, Any]]) -> frozenset[str]:
        """The settings that are a factor, which an endpoint must not be allowed to drop."""
        written, own = _flattened(self._entries, (name,)), flat[name]
        twins = [flat[one] for one in self.chosen if name in self.chosen and flat[one]["spec"] == own["spec"]]
        mine, others = _settings(own), list(map(_settings, twins))
        varied = {key for twin in others for key in {*twin, *mine} if twin.get(key) != mine.get(key)}
        varied |= {key for key, value in _settings(written).items() if any(templates_in(value, ()))}
        if isinstance(written.get("extra"), str):  # one template gives them all
            varied |= mine.keys() - _SAMPLING
        return frozenset(varied)


def _settings(entry: Mapping[str, Any]) -> dict[str, Any]:
    extra = entry["extra"] if isinstance(entry.get("extra"), dict) else {}
    return {key: entry[key] for key in _SAMPLING if key in entry} | extra


def _flattened(entries: Mapping[str, Any], chain: tuple[str, ...]) -> dict[str, Any]:
    own, key = dict(entries[chain[-1]]), ("models", chain[-1])
    like = own.pop("like", None)
    if not isinstance(like, str | None) or not isinstance(own.get("spec"), str | None):
        raise StudyError(Mistake("`spec` and `like` must give text.", key))
    if like is None:
        if not own.get("spec"):
            raise StudyError(Mistake("A model needs a `spec`, or `like` and another model's name.", key))
        return own
    if like not in entries:
        raise StudyError(Mistake(f"No model is named '{like}'.", (*key, "like"), suggest(like, entries)))
    if like in chain:
        raise StudyError(Mistake("These models are `like` each other in a circle.", (*key, "like")))
    inherited = _flattened(entries, (*chain, like))
    return with_spec(inherited, own.get("spec", inherited["spec"])) | own
