"""What is known of each service, as data: addresses, ignored settings, errors, limits and price tiers."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple


@dataclass(frozen=True)
class Provider:
    """A service that aschlab calls itself."""

    address: str
    key_variable: str | None
    address_variable: str | None = None
    prices: str | None = None  # its id in genai-prices
    seed_field: str | None = "seed"
    logprobs: bool = True  # False where the service documents that it gives none
    messages: bool = False  # it speaks Anthropic's Messages API, and not OpenAI's protocol
    hottest: float | None = None  # the service lowers a higher temperature to this, without saying so
    batches: bool = False  # it has the batch interface of its protocol
    routes: bool = False  # it picks a provider, which may drop any setting unless that is `REQUIRED`
    always: dict[str, Any] = field(default_factory=dict)  # fields of every prompt
    no_thinking: dict[str, Any] | None = field(default_factory=lambda: {"reasoning_effort": "none"})


_THINKING_OFF = {"thinking": {"type": "disabled"}}

PROVIDERS = {
    "openai": Provider(
        "https://api.openai.com/v1", "OPENAI_API_KEY", "OPENAI_BASE_URL", "openai", batches=True
    ),
    "anthropic": Provider(
        "https://api.anthropic.com/v1",
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_BASE_URL",
        "anthropic",
        seed_field=None,
        logprobs=False,
        messages=True,
        batches=True,
        hottest=1,
        no_thinking=_THINKING_OFF,
    ),
    "deepseek": Provider(
        "https://api.deepseek.com/v1", "DEEPSEEK_API_KEY", prices="deepseek", no_thinking=_THINKING_OFF
    ),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GEMINI_API_KEY",
        prices="google",
        seed_field=None,
    ),
    "mistral": Provider(
        "https://api.mistral.ai/v1",
        "MISTRAL_API_KEY",
        prices="mistral",
        seed_field="random_seed",
        no_thinking=None,
    ),
    "openrouter": Provider(
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
        prices="openrouter",
        routes=True,
        always={"plugins": [{"id": "context-compression", "enabled": False}]},  # it cuts long prompts
        no_thinking={"reasoning": {"enabled": False}},
    ),
    "ollama": Provider("http://127.0.0.1:11434/v1", None),
}

REQUIRED = "require_parameters"
"""Under `provider`, it keeps a router to the providers that take every setting of the request."""

NOT_SAMPLING = (
    "model",
    "provider",
    "plugins",
    "service_tier",
    "cache_control",
    "prompt_cache_options",
    "store",
    "stream",
    "usage",
)
"""Request fields that say how a call is routed or billed."""

THINKING_ON = {"none": "medium", "disabled": "enabled", False: True}  # for each value of a `no_thinking`
THINKING_BY_BUDGET = r"claude-(3|\w+-4([-.][015])?(?![-.]\d\b)\b)"
"""The Claude models that are given a number of tokens to think in. Later ones decide for themselves."""
SELF_HOSTED_NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}  # vLLM, SGLang, llama.cpp


@dataclass(frozen=True)
class Integration:
    """How a provider of LangChain's `init_chat_model` is built. One with no row takes the defaults."""

    prices: str | None = None
    access: Provider | None = None  # given where aschlab finds the address and the key
    address_field: str = "base_url"
    address_ending: str = ""  # the client adds this itself
    settings: dict[str, Any] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)  # setting -> the variable that overrides it
    no_thinking: dict[str, Any] | None = None


INTEGRATIONS = {
    "openai": Integration(
        "openai",
        PROVIDERS["openai"],
        settings={"use_responses_api": True, "store": False, "include_response_headers": True},
        no_thinking={"reasoning": {"effort": "none"}},
    ),
    "azure_openai": Integration(
        "azure",
        Provider("", "AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT"),
        "azure_endpoint",
        settings={"api_version": "2025-04-01-preview", "include_response_headers": True},
        variables={"api_version": "OPENAI_API_VERSION"},
        no_thinking={"reasoning_effort": "none"},
    ),
    "anthropic": Integration(
        "anthropic",
        PROVIDERS["anthropic"],
        address_ending="/v1",
        no_thinking=_THINKING_OFF,
    ),
    "anthropic_bedrock": Integration("aws", no_thinking=_THINKING_OFF),
    "bedrock": Integration("aws", address_field="endpoint_url"),
    "bedrock_converse": Integration("aws"),
    "google_anthropic_vertex": Integration("google"),
    "google_genai": Integration("google"),
    "google_vertexai": Integration("google"),
    "mistralai": Integration("mistral"),
    "xai": Integration("x-ai"),
    **{name: Integration(name) for name in ("cohere", "fireworks", "groq", "perplexity", "together")},
}


class Ignored(NamedTuple):
    """Settings that are accepted and have no effect. `models` is a pattern for SERVICE:NAME."""

    models: str
    settings: tuple[str, ...]
    remedy: str = ""
    unless: dict[str, Any] | None = None  # request fields that give the settings their effect
    when: dict[str, Any] | None = None  # request fields without which the settings do have effect


_PENALTIES = ("presence_penalty", "frequency_penalty")

IGNORED = (
    Ignored(
        r"[:/]gemini-(3\.5-flash-lite|3\.([6-9]|\d\d)|[4-9]|\d\d|flash(-lite)?-latest)",
        ("temperature", "top_p", "top_k"),
    ),
    Ignored(
        r"^deepseek:(?!deepseek-chat$)|^(openai|langchain):deepseek-(reasoner|(v[\d.]+-)?(flash|pro))$",
        ("temperature", *_PENALTIES),
        "Set `thinking: false` for the model.",
        _THINKING_OFF,
    ),
    Ignored(
        r"^(deepseek|openai|langchain):deepseek-chat$",
        ("temperature", *_PENALTIES),
        "Set `thinking: false` for the model.",
        when={"thinking": {"type": "enabled"}},
    ),
    Ignored(
        r"^anthropic:",
        ("reasoning_effort", *_PENALTIES, "logit_bias", "service_tier"),
        "For an effort, write `extra: {output_config: {effort: low}}`.",
    ),
    Ignored(
        r"^ollama:",
        ("top_k", "min_p", "repeat_penalty", "num_ctx", "options", "logit_bias"),
        "Set it in the model's Modelfile.",
    ),
)


class CacheRules(NamedTuple):
    """How the models that match a pattern keep prompts. With no `marker`, they do so unasked and for free."""

    models: str
    least: int  # the tokens of the shortest prefix that is kept
    seconds: float  # for which it is sure to be kept
    marker: Mapping[str, Any] = {}


_CONTROL = {"cache_control": {"type": "ephemeral"}}
_CLAUDE = r"^(anthropic\w*:|langchain:(anthropic\w*:|ChatAnthropic\w*/)|openrouter:anthropic/)"

CACHING = (
    CacheRules(_CLAUDE + r".*(haiku-4|opus-4[-.][56])", 4096, 300, _CONTROL),
    CacheRules(_CLAUDE + r".*-5[-.][5-9]", 512, 300, _CONTROL),
    CacheRules(_CLAUDE, 1024, 300, _CONTROL),
    CacheRules(
        r"openai:gpt-(5\.([6-9]|\d\d)|[6-9])", 1024, 1800, {"prompt_cache_breakpoint": {"mode": "explicit"}}
    ),
    CacheRules(r"openai:(gpt-(4o|4\.|5)|o\d)", 1024, 300),
    CacheRules(r"^deepseek:", 64, 300),
)
"""The first match holds."""


class Sight(NamedTuple):
    """How the models that match a pattern take a picture. It costs `base` and `each` for every square."""

    models: str
    side: float  # of one square, in pixels
    each: float
    base: int = 0
    most_squares: float = math.inf  # a picture past this or the next two limits is shrunk
    longest: float = math.inf  # pixels along its longer side
    shortest: float = math.inf  # and along its shorter side
    whole_squares: bool = True


_PIXELS_750 = math.sqrt(750)

SIGHTS = (
    Sight(r"claude-(3|\w+-4([-.][0-6])?(?![-.]\d\b)\b)", _PIXELS_750, 1, 0, 1600, 1568, whole_squares=False),
    Sight(r"claude-", _PIXELS_750, 1, 0, 4784, 2576, whole_squares=False),
    Sight(r"gemini-", 1, 0, 1120),
    Sight(r"[:/]gpt-4o-mini", 512, 5667, 2833, longest=2048, shortest=768),
    Sight(r"[:/](gpt-[\d.]+-(mini|nano)|o4-mini)", 32, 1.2, 0, 1536, 2048),
    Sight(r"[:/](gpt-4|gpt-5(\.1)?(?![.\d])|o[13])", 512, 170, 85, longest=2048, shortest=768),
    Sight(r"[:/]gpt-\d", 32, 1.2, 0, 2500, 2048),
    Sight(r"^hf:", 512, 66, 3),
    Sight(r"", 32, 1.2),
)
"""The first match holds."""

BLIND = (
    r"^(local|deepseek):|(?i:smollm|gpt-oss)"
    r"|[:/]((distil)?gpt2|gpt-3\.5|o[13]-mini|deepseek-(chat|reasoner))"
)
"""The models that are known to take no pictures."""

Cause = Literal[
    "quota", "crowded", "passing", "overflow", "filtered", "cut", "key", "missing", "rejected",
    "address", "responses",
]  # fmt: skip


class Sign(NamedTuple):
    """An error has this cause if its status is among `statuses` and its body matches `words`."""

    cause: Cause
    words: str = ""
    statuses: range | tuple[int, ...] = range(600)


_CLIENT = range(500)

# The first match holds. `openai:` can reach any service, so every row is tried on every error.
SIGNS = (
    Sign("crowded", r"in_flight_budget"),  # OpenRouter's 402
    Sign("crowded", r"capacity_exceeded|\bslow_down\b|server_is_overloaded"),  # Groq; OpenAI
    Sign("overflow", r"request too large for .* per min", _CLIENT),  # Groq, OpenAI: no wait helps
    Sign("overflow", r"max_tokens must be at least 1, got (-\d|0)", _CLIENT),  # vLLM
    Sign("quota", statuses=(402,)),
    Sign("quota", r"insufficient[_ ](quota|credit|balance|funds)|credit[_ ]balance", _CLIENT),
    Sign("quota", r"billing_(hard_limit|not_active)|(usage|spend(ing)?)[_ ]limit", _CLIENT),
    Sign("quota", r"openrouter_(key_limit|\w+_budget)|key limit exceeded", _CLIENT),
    Sign("quota", r"PerDay|limit: 0\b", _CLIENT),  # Gemini
    Sign("crowded", r"PerMinute|retryDelay|(retry|try again) in \d", (429,)),  # Gemini says "quota" here too
    Sign("quota", r"exceeded your current quota"),
    Sign("crowded", statuses=(429, 498, 503, 529)),
    Sign("crowded", r"ThrottlingException|overloaded_error"),  # Bedrock; Anthropic
    Sign("passing", statuses=(408, 409, 425, 500, *range(502, 600))),
    Sign("key", statuses=(401,)),
    Sign("overflow", statuses=(413,)),
    Sign("address", r"unexpected endpoint or method"),  # LM Studio
    Sign("responses", r"only (supported|available) (in|on|through|via) (the )?/?(v1/)?responses"),
    Sign("overflow", r"context[_ ]?(length|size|window|overflow)|(prompt|input)( is)? too (long|large)"),
    Sign("overflow", r"input token count.*exceeds|maximum (prompt|input|model) length|`inputs` tokens"),
    Sign("overflow", r"string_above_max_length|too many input tokens|reduce the length of the messages"),
    Sign("filtered", r"content[_ ](filter(?!_result)|policy|management)|ResponsibleAIPolicy"),  # Azure
    Sign("filtered", r"requires moderation|moderation_blocked|flagged_input"),  # OpenRouter
    Sign("filtered", r"(input|prompt|content|message|request) (was|is|has been) flagged"),
    Sign("filtered", r"for safety reasons|invalid_prompt|(bio|cyber)_policy"),  # OpenAI
    Sign("filtered", r"prohibited_content|block_?reason"),  # Gemini
    Sign("filtered", r"data_inspection_failed|content exists risk"),  # Alibaba; DeepSeek
    Sign("cut", r"output limit was reached"),
    Sign("key", r"(invalid|incorrect|valid|missing)[_ ](x-)?api[_ -]?key"),
    Sign("key", r"api[_ ]key[_ ](not valid|invalid|expired)|NoCredentialsError|DefaultCredentialsError"),
    Sign("rejected", r"no endpoints found that (can handle|support)"),  # OpenRouter's 404
    Sign("missing", r"model_not_found|(invalid|unknown|no such)[_ ]model|not a valid model"),
    Sign("missing", r"model\b.{0,100}(not found|does not exist)|model identifier is invalid"),
    Sign("key", statuses=(403,)),
    Sign("missing", statuses=(404, 405, 410)),
    Sign("passing", statuses=range(200, 300)),
)

LIMIT_HEADERS = (
    *(f"x-ratelimit-{{}}-{unit}" for unit in ("requests", "tokens")),  # OpenAI, Azure, Groq
    *(f"anthropic-ratelimit-{unit}-{{}}" for unit in ("requests", "tokens", "input-tokens", "output-tokens")),
    "x-ratelimit-{}",  # OpenRouter
)
"""Each takes `limit`, `remaining` or `reset`. Those that do not name tokens count requests."""

TIERS = {
    **dict.fromkeys(("", "auto", "default", "standard", "standard_only", "on_demand"), 1.0),
    **{"batch": 0.5, "flex": 0.5, "priority": 2.0, "fast": 2.0},
}
"""A service tier's price as a multiple of the standard one, where genai-prices lists none for the model."""

CACHE_WRITE, HOUR_CACHE_WRITE = 1.25, 2.0  # as multiples of the price of input, at OpenAI and Anthropic
FLEX_WAIT = 900.0  # seconds that OpenAI advises waiting for a flex reply
