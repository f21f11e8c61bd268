"""A study's models: `--model` replacements, `like`, and the settings that vary by cell."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from aschlab.core.chance import fingerprint
from aschlab.core.errors import InputError, Mistake, StudyError, suggest
from aschlab.core.spec import is_template
from aschlab.core.templates import render, templates_in, uses
from aschlab.graphs.state import TrialState
from aschlab.models.spec import ModelSpec, spec_of
from aschlab.study.document import Document, Origin, copied, with_spec
from aschlab.study.validation import mistake_from

_BY_FACTOR = "{{ model }}"
_AS_WRITTEN = "subject as written"
_SAMPLING = ("temperature", "max_tokens", "stop")


def replace_models(document: Document, bare: Sequence[Any], named: Mapping[str, Any]) -> dict[str, Any]:
    """Apply `--model`. LangChain models become specs, and are returned by those specs."""
    models = document.data.get("models", {})
    if not isinstance(models, dict):
        return {}
    clients: dict[str, Any] = {}
    origin = Origin("--model", None, document.origin(()).folder)
    for entry in models.values():
        if isinstance(entry, dict) and hasattr(entry.get("spec"), "ainvoke"):
            entry["spec"] = _spec(entry["spec"], clients)
    specs = [_spec(one, clients) for one in bare]
    chosen = {name: _spec(one, clients) for name, one in named.items()}
    if specs == ["random"]:
        chosen = dict.fromkeys(models, "random") | chosen
    elif len(specs) > 1 or (specs and _spec_in(models.get("subject")) == _BY_FACTOR):
        _make_factor(document, specs, origin)
    elif specs:
        chosen = {"subject": specs[0]} | chosen
    for name, spec in chosen.items():
        models[name] = with_spec(_replaceable(document, name, spec), spec)
        document.origins["models", name, "spec"] = origin
    return clients


def _spec_in(entry: Any) -> Any:
    return entry.get("spec") if isinstance(entry, dict) else None


def _replaceable(document: Document, name: str, spec: str) -> dict[str, Any]:
    models, study = document.data.get("models", {}), document.data["name"]
    if name not in models:
        raise InputError(
            f"{study} has no model named '{name}'. Write --model NAME=SPEC. {suggest(name, models)}"
        )
    if is_template(_spec_in(models[name])) and spec != "random":
        raise InputError(
            f"A factor chooses the model '{name}' of {study}, so the tables would name the wrong one. "
            "Change that factor's levels with --set."
        )
    return dict(models[name] or {})


def _make_factor(document: Document, specs: list[str], origin: Origin) -> None:
    models = document.data.get("models", {})
    if _spec_in(models.get("subject")) != _BY_FACTOR:
        entry = _replaceable(document, "subject", specs[0])
        if (
            with_spec(entry, "").keys() < entry.keys()
        ):  # its address or price holds for some of the specs only
            models[_AS_WRITTEN], entry = entry, {"like": _AS_WRITTEN}
        models["subject"] = entry | {"spec": _BY_FACTOR}
        document.origins["models", "subject", "spec"] = origin
    document.set(("factors", "model"), specs, origin)


def _spec(model: Any, clients: dict[str, Any]) -> str:
    if isinstance(model, str):
        return model
    if not hasattr(model, "ainvoke"):
        raise InputError(
            f"A model is a spec such as 'openai:gpt-4o-mini' or a LangChain chat model: {model!r}"
        )
    spec = spec_of(model)
    while clients.setdefault(spec, model) is not model:
        spec += "'"
    return spec


class Roster:
    """`chosen`: the models that a factor picks among, whose differing settings are thus compared."""

    def __init__(
        self, entries: Mapping[str, Any], clients: Mapping[str, Any], chosen: Collection[str]
    ) -> None:
        self._entries, self._clients, self.chosen = copied(entries), clients, chosen
        found = templates_in(self._entries, ("models",))
        self._factors = sorted({name for key, text in found for name in uses(text, key).names})
        self._resolved: dict[str, dict[str, ModelSpec]] = {}

    def models_for(self, state: TrialState) -> dict[str, ModelSpec]:
        return self.resolve(state["trial"]["levels"], state.get("model"))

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
                models[name] = ModelSpec.model_validate(entry | more)
            except ValidationError as failure:
                found = [
                    mistake_from(error, entry, ModelSpec, ("models", name)) for error in failure.errors()
                ]
                mistakes += [one for one in found if one.key[2:3] == () or one.key[2] in entries[name]]
        if mistakes:
            raise StudyError(*mistakes)
        return models

    def _essential(self, name: str, flat: Mapping[str, Mapping[str, Any]]) -> frozenset[str]:
        """The settings that are a factor, which an endpoint must not be allowed to drop."""
        written, own = _flattened(self._entries, (name,)), flat[name]
        twins = [flat[one] for one in self.chosen if name in self.chosen and flat[one]["spec"] == own["spec"]]
        varied = {key for key in _SAMPLING if any(twin.get(key) != own.get(key) for twin in twins)}
        settings = {**written, **(written["extra"] if isinstance(written.get("extra"), dict) else {})}
        return frozenset(varied | {key for key, value in settings.items() if is_template(value)} - {"spec"})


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
