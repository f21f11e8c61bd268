"""Builds the LangChain chat model that a spec names, with `init_chat_model`."""

import os
import re
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from aschlab.core.errors import InputError
from aschlab.models.catalog import INTEGRATIONS, Integration
from aschlab.models.keys import Access, access_to, check_key, environment, is_loopback
from aschlab.models.providers.error_classes import redact
from aschlab.models.providers.settings import request_fields, true_spec
from aschlab.models.spec import ModelSpec, langchain_providers

# A study must not be able to send the user's key elsewhere.
_REDIRECTING = re.compile(r"url|base$|endpoint|proxy|host|header|client|key|secret|credentials$|_token$")


def require_package(model: ModelSpec) -> None:
    """Raise `InputError` if the package of the model's provider is not installed."""
    if model.integration:
        package = langchain_providers()[model.integration[0]][0].partition(".")[0]
        if find_spec(package) is None:
            name = package.replace("_", "-")
            raise InputError(f"{model.spec} needs the package {name}. Install it with: pip install {name}")


def build_client(model: ModelSpec, warn: Callable[[str], None]) -> Any:
    """The chat model. Fields that its class does not take are bound to it, and go with each call."""
    from langchain.chat_models import init_chat_model

    assert model.integration
    provider, name = model.integration
    require_package(model)
    known = INTEGRATIONS.get(provider, Integration())
    if redirecting := [key for key in model.extra if _REDIRECTING.search(key) and key != "prompt_cache_key"]:
        raise InputError(f"{model.spec} takes no `{redirecting[0]}`. Use `base_url` and `api_key_env`.")
    access = _access(model, known, warn)
    overridden = {
        key: os.environ[variable] for key, variable in known.variables.items() if os.getenv(variable)
    }
    fields = known.settings | overridden | request_fields(model, true_spec(model))
    fields = {key: value for key, value in fields.items() if value is not None}
    try:
        module, kind = langchain_providers()[provider][:2]
        declared = getattr(import_module(module), kind).model_fields
        takes = {*declared, *(one.alias for one in declared.values())}
        built: dict[str, Any] = {
            key: value for key, value in ({"max_retries": 0} | fields).items() if key in takes
        }
        if access.url:
            built[known.address_field] = access.url.rstrip("/").removesuffix(known.address_ending)
        if access.key or (known.access and not (access.trusted and _has_token(takes))):
            built["api_key"] = access.key or "unused"  # or the client would take one from the environment
        if "azure_ad_token" in takes and not access.trusted:
            built["azure_ad_token"] = None
        client = init_chat_model(name, model_provider=provider, **built)
    except Exception as error:  # each integration has its own
        said = re.sub(r"\[type=.*", "", redact(str(error), access.secrets), flags=re.S)  # it quotes the input
        raise InputError(f"{model.spec} cannot be set up: {' '.join(said.split())}") from None
    bound = {key: value for key, value in fields.items() if key not in takes}
    return client.bind(**bound) if bound else client


def _has_token(takes: set[str]) -> bool:
    return "azure_ad_token" in takes and "AZURE_OPENAI_AD_TOKEN" in os.environ


def _access(model: ModelSpec, known: Integration, warn: Callable[[str], None]) -> Access:
    if known.access:
        access = access_to(known.access, model.base_url, model.api_key_env)
    elif model.base_url and not (model.api_key_env or is_loopback(model.base_url)):
        raise InputError(
            f"{model.spec} would send its provider's key to the study's `base_url`. If you mean that, name "
            "the key's variable in `api_key_env`."
        )
    else:
        key = environment().get(model.api_key_env or "")
        access = Access(model.base_url or "", key, model.api_key_env, False, not model.base_url)
    check_key(model.spec, access, bool(model.api_key_env), warn)
    return access
