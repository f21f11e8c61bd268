"""Applies `--model` to a study."""

from collections.abc import Mapping, Sequence
from typing import Any

from aschlab.core.errors import InputError, suggest
from aschlab.core.spec import is_template
from aschlab.models.clients import is_client, spec_of
from aschlab.models.roster import with_spec
from aschlab.study.design import is_round_robin
from aschlab.study.document import Document, Origin

_BY_FACTOR = "{{ model }}"
_AS_WRITTEN = "subject as written"


def replace_models(document: Document, bare: Sequence[Any], named: Mapping[str, Any]) -> dict[str, Any]:
    """Apply `--model`. Python objects become specs, and are returned by those specs."""
    models = document.data.get("models", {})
    if not isinstance(models, dict):
        return {}
    clients: dict[str, Any] = {}
    origin = Origin("--model", None, document.origin(()).folder)
    for entry in models.values():
        if isinstance(entry, dict) and is_client(entry.get("spec")):
            entry["spec"] = _spec(entry["spec"], clients)
    specs = [_spec(one, clients) for one in bare]
    chosen = {name: _spec(one, clients) for name, one in named.items()}
    if specs == ["random"]:
        chosen = dict.fromkeys(models, "random") | chosen
    elif specs[1:] and (lists := _round_robins(document)):
        entry = _replaceable(document, "subject", specs[0])
        models |= {spec: with_spec(entry, spec) for spec in specs}
        chosen = {"subject": specs[0]} | chosen
        for players in lists:
            players[players.index("subject") : players.index("subject") + 1] = specs
    elif len(specs) > 1 or (specs and _spec_in(models.get("subject")) == _BY_FACTOR):
        _make_factor(document, specs, origin)
    elif specs:
        chosen = {"subject": specs[0]} | chosen
    for name, spec in chosen.items():
        models[name] = with_spec(_replaceable(document, name, spec), spec)
        document.origins["models", name, "spec"] = origin
    return clients


def _round_robins(document: Document) -> list[list[Any]]:
    """The lists of players that name `subject`. Several models take its place, and so meet each other."""
    factors = document.data.get("factors")
    written = factors.values() if isinstance(factors, dict) else ()
    lists = [one["round_robin"] for one in written if is_round_robin(one)]
    return [players for players in lists if isinstance(players, list) and "subject" in players]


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
    if not is_client(model):
        raise InputError(f"A model is a spec (SERVICE:NAME), a LangChain chat model or a function: {model!r}")
    spec = spec_of(model)
    while clients.setdefault(spec, model) is not model:
        spec += "'"
    return spec
