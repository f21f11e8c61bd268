"""One fully resolved model, as a study's `models` entry describes it."""

import re
from typing import Any, Literal

from pydantic import ConfigDict, Field, JsonValue, field_validator, model_validator
from pydantic.json_schema import SkipJsonSchema

from aschlab.core.errors import suggest
from aschlab.core.spec import Spec
from aschlab.models.providers import PROVIDERS, is_address

EMBEDDED = ("local", "hf")

_OWN_FIELDS = {"temperature", "max_tokens", "stop"}
_RESERVED_FIELDS = {"model", "messages", "prompt", "input", "stream", "n", "echo", "logprobs", "top_logprobs"}
_CLIENT_NAMES = ("model_name", "model", "model_id", "deployment_name", "repo_id")
_CLIENT_SETTINGS = ("max_tokens", "max_output_tokens", "num_predict", "top_p", "top_k", "reasoning_effort")


class Price(Spec):
    """US dollars per million tokens."""

    input: float = Field(ge=0, allow_inf_nan=False)
    output: float = Field(ge=0, allow_inf_nan=False)
    cached: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    """Input that the service had cached. Default: the same as `input`."""

    def of(self, input_tokens: int, output_tokens: int, cached_tokens: int = 0) -> float:
        """The cost in US dollars. `input_tokens` includes the cached ones."""
        cached = min(cached_tokens, input_tokens)
        rate = self.input if self.cached is None else self.cached
        return ((input_tokens - cached) * self.input + cached * rate + output_tokens * self.output) / 1e6


class ModelSpec(Spec):
    """A model and its settings."""

    model_config = ConfigDict(hide_input_in_errors=True)  # people paste keys into the wrong field

    spec: str
    """SERVICE:NAME, such as openai:gpt-5.4-mini or local:HuggingFaceTB/SmolLM2-360M-Instruct, or random."""
    temperature: float = Field(default=1.0, ge=0, allow_inf_nan=False)
    max_tokens: int | None = Field(default=None, ge=1)
    """The longest reply, hidden reasoning included."""
    stop: tuple[str, ...] = ()
    """A reply ends before any of these texts."""
    base_url: str | None = None
    """The address of an OpenAI-compatible server, such as http://127.0.0.1:8080/v1."""
    api_key_env: str | None = None
    """The name of the environment variable that holds the key."""
    concurrency: int | None = Field(default=None, ge=1)
    """The most calls in flight at once. Default: 16."""
    price: Price | None = None
    """US dollars per million tokens."""
    timeout: float = Field(default=180.0, gt=0)
    """Seconds to wait for an endpoint's reply before trying again."""
    patience: float = Field(default=120.0, ge=0)
    """Seconds to keep trying while every call fails. Then the run stops, and can be resumed."""
    api: Literal["auto", "chat", "completions"] = "auto"
    """Where an endpoint gets text prompts. With chat, the text goes as one user message."""
    extra: dict[str, JsonValue] = Field(default_factory=dict)
    """Further fields for each request to an endpoint, such as top_p or reasoning_effort."""
    client: SkipJsonSchema[Any] = Field(default=None, exclude=True, repr=False)
    essential: SkipJsonSchema[frozenset[str]] = Field(default=frozenset(), exclude=True, repr=False)

    @model_validator(mode="before")
    @classmethod
    def _take_from_client(cls, data: Any) -> Any:
        if not isinstance(data, dict) or data.get("client") is None:
            return data
        own = _setting(data["client"], "temperature")
        return {"spec": spec_of(data["client"]), "temperature": 1.0 if own is None else own} | data

    @field_validator("spec")
    @classmethod
    def _known_service(cls, spec: str) -> str:
        service, colon, name = spec.partition(":")
        known = [*EMBEDDED, *PROVIDERS]
        if spec == "random" or (service in (*known, "langchain") and name.strip()):
            return spec
        if service in known:
            raise ValueError(f"'{spec}' names no model. Write {service}:NAME.")
        if colon:
            raise ValueError(f"'{service}' is not a service. {suggest(service, known)}")
        likely = f"local:{spec}" if "/" in spec else f"openai:{spec}"
        raise ValueError(f"'{spec}' names no service. Write SERVICE:NAME, such as {likely}, or random.")

    @field_validator("stop", mode="before")
    @classmethod
    def _one_or_several(cls, stop: Any) -> Any:
        return () if stop is None else (stop,) if isinstance(stop, str) else stop

    @field_validator("base_url")
    @classmethod
    def _plain_address(cls, url: str | None) -> str | None:
        if url is not None and not is_address(url):
            raise ValueError("This is not an address. Write it like http://HOST:PORT/v1.")
        if url is not None and re.search(r"^[^/]*//[^/]*@|\?", url):
            raise ValueError(
                "A study is saved with its results, so its address may hold no password or query. "
                "Use `api_key_env`, or put the whole address in OPENAI_BASE_URL."
            )
        return url

    @field_validator("api_key_env")
    @classmethod
    def _variable_name(cls, name: str | None) -> str | None:
        if name is not None and (
            not re.fullmatch(r"[A-Za-z_]\w*", name) or (len(name) > 30 and not name.isupper())
        ):
            raise ValueError("Give the name of an environment variable, such as MY_API_KEY, and not the key.")
        return name

    @field_validator("extra")
    @classmethod
    def _no_reserved_field(cls, extra: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if own := sorted(extra.keys() & _OWN_FIELDS):
            raise ValueError(f"Write `{own[0]}` beside `spec`, not under `extra`.")
        if extra.keys() & {"max_completion_tokens"}:
            raise ValueError("Write `max_tokens` beside `spec`. It is renamed for the models that need it.")
        if reserved := sorted(extra.keys() & {*_RESERVED_FIELDS, "seed"}):
            raise ValueError(f"aschlab sets `{reserved[0]}` for each call. Remove it from `extra`.")
        return extra

    def __hash__(self) -> int:
        return hash((self.spec, self.temperature, self.max_tokens, self.stop, self.base_url))

    @property
    def service(self) -> str:
        return self.spec.partition(":")[0]

    @property
    def name(self) -> str:
        return self.spec.partition(":")[2]

    @property
    def is_random(self) -> bool:
        return self.spec == "random"

    @property
    def is_free(self) -> bool:
        """Known to cost nothing, which an unknown price is not."""
        if self.price is not None:
            return not (self.price.input or self.price.output)
        return self.service in ("random", *EMBEDDED) or (self.service == "ollama" and not self.base_url)

    def shaping(self) -> dict[str, Any]:
        """What shapes this model's results, as plain data: no addresses, keys, limits or prices."""
        shaping = self.model_dump(mode="json", include={"spec", "api", "extra", *_OWN_FIELDS})
        if self.client is not None:
            settings = {name: _setting(self.client, name) for name in _CLIENT_SETTINGS}
            shaping["client"] = {k: v for k, v in settings.items() if isinstance(v, str | int | float)}
        return shaping


def spec_of(client: Any) -> str:
    """The spec that stands for a LangChain chat model: its class and its model's name."""
    while hasattr(client, "bound"):  # .bind() and .with_config() wrap the model
        client = client.bound
    names = (getattr(client, attribute, None) for attribute in _CLIENT_NAMES)
    name = next((f"/{name}" for name in names if name and isinstance(name, str)), "")
    return f"langchain:{type(client).__name__}{name}"


def _setting(client: Any, name: str) -> Any:
    bound = client.kwargs if hasattr(client, "bound") else {}
    return bound.get(name, getattr(client, name, None))
