"""Works out which of a model's settings reach it, and refuses a factor that would not."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from aschlab.core.errors import InputError
from aschlab.models.catalog import (
    IGNORED,
    INTEGRATIONS,
    NOT_SAMPLING,
    PROVIDERS,
    REQUIRED,
    SELF_HOSTED_NO_THINKING,
    THINKING_BY_BUDGET,
    THINKING_ON,
)
from aschlab.models.clients import settings_of
from aschlab.models.keys import find_access, service_at
from aschlab.models.spec import REASONING_TOKENS, ModelSpec

_LEAST_THINKING = 1024
_ROUTED = f"Add `extra: {{provider: {{{REQUIRED}: true}}}}` to the model."


def true_spec(model: ModelSpec) -> str:
    """SERVICE:NAME with the service that the address belongs to. It reads .env."""
    if model.client is not None:
        address = getattr(getattr(model.client, "bound", model.client), "openai_api_base", None)
        return f"{service_at(str(address or '')) or 'langchain'}:{model.name.partition('/')[2]}"
    if model.integration:
        provider, name = model.integration
        return f"{provider if provider == 'deepseek' else 'langchain'}:{name}"
    if model.service == "openai":
        return f"{service_at(find_access('openai', model.base_url, None).url) or 'openai'}:{model.name}"
    return model.spec


def ignored_by(spec: str, fields: Mapping[str, Any]) -> dict[str, str]:
    """The settings that have no effect in a request with these fields, each with its remedy."""
    return {
        setting: rule.remedy
        for rule in IGNORED
        if re.search(rule.models, spec)
        and not (rule.unless and _holds(fields, rule.unless))
        and (not rule.when or _holds(fields, rule.when))
        for setting in rule.settings
    }


def _holds(fields: Any, wanted: Any) -> bool:
    """Whether a request has these fields, whatever else stands beside them."""
    if isinstance(wanted, dict) and isinstance(fields, Mapping):
        return all(_holds(fields.get(name), inner) for name, inner in wanted.items())
    return bool(fields == wanted)


def unassured(spec: str, fields: Mapping[str, Any]) -> list[str]:
    """The fields of a request that a router is free to drop."""
    service = PROVIDERS.get(spec.partition(":")[0])
    if not (service and service.routes) or routing(fields).get(REQUIRED):
        return []
    return [name for name in fields if name not in NOT_SAMPLING]


def routing(fields: Mapping[str, Any]) -> dict[str, Any]:
    return fields["provider"] if isinstance(fields.get("provider"), dict) else {}


def request_fields(model: ModelSpec, spec: str) -> dict[str, Any]:
    """`extra`, with what `service_tier` and `thinking` stand for. `spec` is the model's `true_spec`."""
    fields: dict[str, Any] = {"service_tier": model.service_tier} if model.service_tier else {}
    if model.thinking is not None and model.is_remote:
        if (off := _no_thinking(model, spec)) is None:
            raise InputError(f"aschlab cannot switch the thinking of {model.spec}. Do so under `extra`.")
        is_claude = "thinking" in off and ("anthropic" in model.spec or "claude" in model.spec)
        if model.thinking and is_claude and "thinking" not in model.extra:
            fields["thinking"] = _thinking_of_claude(model)
        else:
            fields |= _turned_on(off) if model.thinking else off
    return fields | {name: value for name, value in model.extra.items() if name != "cache_control"}


def thinking_budget(fields: Mapping[str, Any]) -> int:
    """The tokens that a request sets aside for reasoning. Its limit must be higher."""
    thinking = fields.get("thinking")
    return int(thinking.get("budget_tokens") or 0) if isinstance(thinking, dict) else 0


def _thinking_of_claude(model: ModelSpec) -> dict[str, Any]:
    if not re.search(THINKING_BY_BUDGET, model.spec):
        return {"type": "adaptive"}
    limit = model.max_tokens + model.reasoning_tokens if model.max_tokens else REASONING_TOKENS
    if limit <= _LEAST_THINKING:
        raise InputError(
            f"{model.spec} thinks in at least {_LEAST_THINKING:,} tokens, which its max_tokens does not "
            f"leave. Give it `reasoning_tokens: {REASONING_TOKENS}`."
        )
    return {"type": "enabled", "budget_tokens": max(_LEAST_THINKING, min(limit, REASONING_TOKENS) // 2)}


def _turned_on(off: dict[str, Any]) -> dict[str, Any]:
    return {name: _turned_on(one) if isinstance(one, dict) else THINKING_ON[one] for name, one in off.items()}


def _no_thinking(model: ModelSpec, spec: str) -> dict[str, Any] | None:
    service, _, name = spec.partition(":")
    if model.service not in PROVIDERS:
        known = INTEGRATIONS.get(model.integration[0]) if model.integration else None
        return known.no_thinking if known else None
    if rule := next((rule for rule in IGNORED if rule.unless and re.search(rule.models, spec)), None):
        return rule.unless or {}
    if service == "openai" and not re.match(r"gpt-\d|o\d", name):
        return SELF_HOSTED_NO_THINKING
    return PROVIDERS[service].no_thinking


def setting_warnings(model: ModelSpec) -> Iterator[str]:
    """Warn of each chosen setting that has no effect. Raises `InputError` if it is a factor. Reads .env."""
    if not model.is_remote:
        return
    spec = true_spec(model)
    fields = (settings_of(model.client) if model.client else {}) | request_fields(model, spec)
    if model.chooses_temperature:
        fields["temperature"] = model.temperature
    for setting, remedy in ignored_by(spec, fields).items():
        if setting in fields:
            refuse_factor(model.spec, setting, model.essential, f"ignores `{setting}`", remedy)
            yield f"{model.spec} ignores `{setting}`, so its own default holds. {remedy}".strip()
    if model.service in PROVIDERS and model.essential and REQUIRED not in routing(fields):
        return  # the request will carry it
    for setting in unassured(spec, fields):
        refuse_factor(model.spec, setting, model.essential, f"may ignore `{setting}`", _ROUTED)
        yield f"{model.spec} may go to a provider that ignores `{setting}`. {_ROUTED}"


def refuse_factor(spec: str, setting: str, essential: frozenset[str], problem: str, remedy: str = "") -> None:
    if setting in essential:
        raise InputError(
            f"{spec} {problem}. The study varies `{setting}`, so without it the conditions would not "
            f"differ as designed. {remedy or 'Use another model or other levels.'}"
        )
