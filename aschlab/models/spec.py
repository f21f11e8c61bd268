"""One fully resolved model, as a study's `models` entry describes it."""

import re
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, JsonValue, field_validator, model_validator
from pydantic.json_schema import SkipJsonSchema

from aschlab.core.errors import suggest
from aschlab.core.spec import Spec
from aschlab.models.catalog import CACHE_WRITE, FLEX_WAIT, HOUR_CACHE_WRITE, PROVIDERS, TIERS
from aschlab.models.clients import setting_of, settings_of, spec_of
from aschlab.models.keys import is_address

EMBEDDED = ("local", "hf")

REASONING_TOKENS = 8192  # the room for reasoning under a limit that is aschlab's own
_READER_TOKENS = 64  # the least that a reader may write

_OWN_FIELDS = {"temperature", "max_tokens", "stop"}
_RESERVED_FIELDS = {"model", "messages", "prompt", "input", "stream", "n", "echo", "logprobs", "top_logprobs"}
_WITH_SETTING = re.compile(r"(.+), ?(thinking|precision)=(.*)")


class Price(Spec):
    """US dollars per million tokens, at the service's standard tier."""

    input: float = Field(ge=0, allow_inf_nan=False)
    output: float = Field(ge=0, allow_inf_nan=False)
    cached: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    """Input that the service had cached. Default: the same as `input`."""
    cache_write: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    """Input that the service says it wrote to its cache. Default: 1.25 times `input`."""

    def of(
        self,
        input_tokens: int,
        output_tokens: int,
        cached_tokens: int = 0,
        cache_writes: tuple[int, int] = (0, 0),
        tier: str = "",
    ) -> float | None:
        """The cost in US dollars, or None at an unknown tier. `input_tokens` includes the cache's."""
        cached = min(cached_tokens, input_tokens)
        total = max(0, input_tokens - cached - sum(cache_writes)) * self.input + output_tokens * self.output
        total += cached * (self.input if self.cached is None else self.cached)
        for tokens, factor in zip(cache_writes, (CACHE_WRITE, HOUR_CACHE_WRITE), strict=True):
            total += tokens * (factor * self.input if self.cache_write is None else self.cache_write)
        return TIERS[tier] * total / 1e6 if tier in TIERS else None


class ModelSpec(Spec):
    """A model and its settings."""

    model_config = ConfigDict(hide_input_in_errors=True)  # people paste keys into the wrong field

    spec: str
    """SERVICE:NAME, such as openai:gpt-5.4-mini or local:HuggingFaceTB/SmolLM2-360M-Instruct, or random."""
    temperature: float = Field(default=1.0, ge=0, allow_inf_nan=False)
    max_tokens: int | None = Field(default=None, ge=1)
    """The longest reply, hidden reasoning included."""
    reasoning_tokens: int = Field(default=0, ge=0)
    """Added to max_tokens once the model's hidden reasoning has used that up."""
    stop: tuple[str, ...] = ()
    """A reply ends before any of these texts."""
    thinking: bool | None = None
    """Whether the model reasons before it answers, where it has such a switch. Default: the model's own."""
    precision: Literal["float32", "int8"] = "float32"
    """For local:, how weights are held. int8 needs a quarter of the memory, and changes the probabilities."""
    base_url: str | None = None
    """The address of an OpenAI-compatible server, such as http://127.0.0.1:8080/v1."""
    api_key_env: str | None = None
    """The name of the environment variable that holds the key."""
    concurrency: int | None = Field(default=None, ge=1)
    """The most calls in flight at once. Default: 16."""
    rpm: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    """The most requests in a minute."""
    tpm: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    """The most tokens in a minute."""
    service_tier: str | None = None
    """The service's tier, such as flex, which is slower and costs half."""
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
    is_reader: SkipJsonSchema[bool] = Field(default=False, exclude=True, repr=False)

    @model_validator(mode="before")
    @classmethod
    def _take_from_client(cls, data: Any) -> Any:
        if not isinstance(data, dict) or data.get("client") is None:
            return data
        own = setting_of(data["client"], "temperature")
        return {"spec": spec_of(data["client"]), "temperature": 1.0 if own is None else own} | data

    @model_validator(mode="before")
    @classmethod
    def _wait_for_flex(cls, data: Any) -> Any:
        extra = data.get("extra") if isinstance(data, dict) else None
        tiers = [part.get("service_tier") for part in (data, extra) if isinstance(part, dict)]
        return {"timeout": FLEX_WAIT, "patience": FLEX_WAIT} | data if "flex" in tiers else data

    @model_validator(mode="before")
    @classmethod
    def _take_from_spec(cls, data: Any) -> Any:
        """Read SPEC,thinking=false,precision=int8, which is how --model gives those settings."""
        while isinstance(data, dict) and (found := _WITH_SETTING.fullmatch(str(data.get("spec")))):
            data = data | {"spec": found[1], found[2]: found[3]}
        return data

    @model_validator(mode="after")
    def _can_be_quantized(self) -> Self:
        if self.precision != "float32" and self.service not in ("local", "random"):
            raise ValueError("`precision` is for local: models. Leave it out.")
        return self

    @field_validator("spec")
    @classmethod
    def _known_service(cls, spec: str) -> str:
        service, colon, name = spec.partition(":")
        known = [*EMBEDDED, *PROVIDERS]
        if spec == "random" or (service in (*known, "langchain", "function") and name.strip()):
            return spec
        known += langchain_providers() if colon else []
        if service in known and name.strip():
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
        own_tools = extra["tools"] if isinstance(extra.get("tools"), list) else []
        if "functions" in extra or any(
            isinstance(one, dict) and one.keys() & {"function", "parameters", "input_schema"}
            for one in own_tools  # type: ignore[union-attr]
        ):
            raise ValueError(
                "Nothing would run the functions under `extra`. List them under the seat's `tools`, or "
                "give the ask `actions` with `read: tools`."
            )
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
    def is_remote(self) -> bool:
        """Served by an endpoint or through LangChain."""
        return self.service not in ("random", *EMBEDDED)

    @property
    def integration(self) -> tuple[str, str] | None:
        """The provider and the name for LangChain's `init_chat_model`, if the spec is one of those."""
        if self.client is not None or not self.is_remote or self.service in PROVIDERS:
            return None
        provider, _, name = self.spec.removeprefix("langchain:").partition(":")
        return (provider, name) if name and provider in langchain_providers() else None

    @property
    def takes_batches(self) -> bool:
        return self.service in PROVIDERS and PROVIDERS[self.service].batches

    @property
    def tier(self) -> str:
        return str(self.extra.get("service_tier") or self.service_tier or "")

    @property
    def chooses_temperature(self) -> bool:
        """Whether the temperature was asked for, and is not just the default."""
        stated = "temperature" in self.model_fields_set and self.client is None
        return not self.is_reader and (stated or self.temperature != 1 or "temperature" in self.essential)

    @property
    def is_free(self) -> bool:
        """Known to cost nothing, which an unknown price is not."""
        if self.price is not None:
            return not (self.price.input or self.price.output)
        return self.service in ("random", *EMBEDDED) or (self.service == "ollama" and not self.base_url)

    def as_reader(self) -> Self:
        """This model at temperature 0, without its stops or any setting that a factor varies."""
        limit = None if "max_tokens" in self.essential else self.max_tokens
        settings = {
            "temperature": 0.0,
            "max_tokens": limit and max(limit, _READER_TOKENS),
            "reasoning_tokens": REASONING_TOKENS,
            "stop": (),
            "thinking": None if "thinking" in self.essential else self.thinking,
            "extra": {name: value for name, value in self.extra.items() if name not in self.essential},
        }
        return self.model_copy(update=settings | {"essential": frozenset(), "is_reader": True})

    def room_over(self, limit: int | None) -> int | None:
        """The higher limit for a call whose reasoning has used up `limit`, if it may have one."""
        if limit is None and self.service not in EMBEDDED:  # which have a default limit
            return None
        most = self.max_tokens + self.reasoning_tokens if self.max_tokens else REASONING_TOKENS
        return most if most > (limit or 0) else None

    def shaping(self) -> dict[str, Any]:
        """What shapes this model's results, as plain data: no addresses, keys, limits or prices."""
        shaping = self.model_dump(mode="json", include={"spec", "api", "extra", *_OWN_FIELDS})
        if self.thinking is not None:
            shaping["thinking"] = self.thinking
        if self.reasoning_tokens:
            shaping["reasoning_tokens"] = self.reasoning_tokens
        if self.precision != "float32":
            shaping["precision"] = self.precision
        if self.client is not None:
            shaping["client"] = settings_of(self.client)
        return shaping


def langchain_providers() -> dict[str, Any]:
    """The providers of `init_chat_model`, each with its module and class. LangChain has no public list."""
    from langchain.chat_models.base import _BUILTIN_PROVIDERS

    return _BUILTIN_PROVIDERS
