"""What is known of each service, as data: addresses, ignored settings, errors' wording, limits and tiers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Service:
    address: str = ""  # of its OpenAI-compatible endpoint; without one it is reached through LangChain
    key_variable: str | None = None
    address_variable: str | None = None
    hosts: str | None = None  # a pattern for its own hosts, where `address` is not the only one
    prices: str | None = None  # its id in genai-prices
    seed_field: str | None = "seed"
    logprobs: bool = True  # False where the service documents that it gives none
    schemas: bool = True  # False where the service documents that it ignores `response_format`
    hottest: float | None = None  # the service lowers a higher temperature to this, without saying so
    batches: bool = False  # it has OpenAI's batch interface
    thinking: Mapping[bool, Mapping[str, Any]] = field(default_factory=dict)  # the fields for each position
    always: Mapping[str, Any] = field(default_factory=dict)  # fields of every chat request
    routes: bool = False  # it drops what a provider lacks, unless `provider.require_parameters` is set
    langchain: Mapping[str, Any] = field(default_factory=dict)  # arguments for `init_chat_model`
    address_argument: str = "base_url"


_BY_EFFORT = {False: {"reasoning_effort": "none"}, True: {"reasoning_effort": "medium"}}
_BY_TYPE = {False: {"thinking": {"type": "disabled"}}, True: {"thinking": {"type": "enabled"}}}
_WITH_HEADERS = {"include_response_headers": True}

SERVICES = {
    "openai": Service(
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
        "OPENAI_BASE_URL",
        prices="openai",
        batches=True,
        thinking=_BY_EFFORT,
        langchain=_WITH_HEADERS,
    ),
    "anthropic": Service(
        "https://api.anthropic.com/v1",
        "ANTHROPIC_API_KEY",
        prices="anthropic",
        seed_field=None,
        logprobs=False,
        schemas=False,
        hottest=1,
        thinking={False: _BY_TYPE[False]},
    ),
    "gemini": Service(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GEMINI_API_KEY",
        prices="google",
        seed_field=None,
        thinking=_BY_EFFORT,
    ),
    "mistral": Service(
        "https://api.mistral.ai/v1", "MISTRAL_API_KEY", prices="mistral", seed_field="random_seed"
    ),
    "deepseek": Service(
        "https://api.deepseek.com/v1",
        "DEEPSEEK_API_KEY",
        prices="deepseek",
        seed_field=None,
        thinking=_BY_TYPE,
    ),
    "openrouter": Service(
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
        prices="openrouter",
        thinking={on: {"reasoning": {"enabled": on}} for on in (False, True)},
        always={"plugins": [{"id": "context-compression", "enabled": False}]},  # or long prompts are cut
        routes=True,
    ),
    "ollama": Service("http://127.0.0.1:11434/v1", thinking=_BY_EFFORT),
    "azure_openai": Service(
        key_variable="AZURE_OPENAI_API_KEY",
        address_variable="AZURE_OPENAI_ENDPOINT",
        hosts=r"\.azure\.com$",
        prices="azure",
        thinking=_BY_EFFORT,
        langchain=_WITH_HEADERS,
        address_argument="azure_endpoint",
    ),
    **dict.fromkeys(("bedrock", "bedrock_converse", "anthropic_bedrock"), Service(prices="aws")),
    **dict.fromkeys(("google_genai", "google_vertexai", "google_anthropic_vertex"), Service(prices="google")),
    **{name: Service(prices=name) for name in ("cohere", "fireworks", "groq", "perplexity", "together")},
    "mistralai": Service(prices="mistral"),
    "xai": Service(prices="x-ai"),
}

COMPATIBLE = [name for name, service in SERVICES.items() if service.address]
"""The services that aschlab calls through OpenAI's protocol."""


@dataclass(frozen=True)
class Ignored:
    """Settings that are accepted without an error and have no effect."""

    settings: tuple[str, ...]
    service: str | None = None  # None: wherever the model is served
    models: str = ""  # a pattern for the models' names
    compatible_only: bool = False  # the service's own API, through LangChain, applies them
    unless: Mapping[str, Any] | None = None  # request fields with which they do apply
    only_with: Mapping[str, Any] | None = None  # request fields without which they do apply
    remedy: str = ""


_PENALTIES = ("presence_penalty", "frequency_penalty")
_WHILE_THINKING = ("temperature", "top_p", *_PENALTIES)
_THINK_LESS = "It applies with `thinking: false`."

IGNORED = (
    Ignored(
        ("temperature", "top_p", "top_k"),
        models=r"\bgemini-(3\.5-flash-lite|3\.([6-9]|\d\d)|[4-9]\b|\d\d\b|flash(-lite)?-latest)",
    ),
    Ignored(_WHILE_THINKING, "deepseek", "^(?!deepseek-chat)", unless=_BY_TYPE[False], remedy=_THINK_LESS),
    Ignored(_WHILE_THINKING, "deepseek", only_with=_BY_TYPE[True], remedy=_THINK_LESS),
    Ignored(
        ("reasoning_effort", *_PENALTIES, "logit_bias", "service_tier", "cache_control"),
        "anthropic",
        compatible_only=True,
        remedy="Anthropic's own API is langchain:anthropic:NAME.",
    ),
    Ignored(
        ("top_k", "min_p", "repeat_penalty", "num_ctx", "options"),
        "ollama",
        compatible_only=True,
        remedy="Set it in a Modelfile.",
    ),
)

NAMED_BY = {r"^deepseek-(chat|reasoner|v[4-9]-(flash|pro))$": "deepseek"}
"""Model names that only one service uses, so that it is known behind a proxy too."""

Cause = Literal[
    "quota", "crowded", "passing", "overflow", "filtered", "cut", "key", "missing", "address", "responses",
    "unroutable", "rejected",
]  # fmt: skip


@dataclass(frozen=True)
class Wording:
    """An error with one of these statuses, whose text matches, has this cause."""

    cause: Cause
    pattern: str = ""
    statuses: range | tuple[int, ...] = range(500)  # 0: it did not come over HTTP


# The first row that fits decides. Compatible servers copy each other's words, so all rows apply to all.
ERRORS = (
    Wording("crowded", r"in_flight_budget", (402,)),  # OpenRouter
    Wording("overflow", r"request too large for .* per min"),  # Groq, OpenAI: above a whole minute's tokens
    Wording("quota", statuses=(402,)),
    Wording(
        "quota",
        r"insufficient[_ ](quota|credit|balance|funds)|credit[_ ]balance|billing_(hard_limit|not_active)"
        r"|usage[_ ]limit|spend(ing)?[_ ]limit|PerDay|limit: 0\b"
        r"|openrouter_(key_limit|workspace_budget|guardrail_budget)|key limit exceeded",
    ),
    Wording("crowded", r"PerMinute|retryDelay|(retry|try again) in \d", (429,)),  # Gemini calls these a quota
    Wording("quota", r"exceeded your current quota", range(600)),
    Wording("crowded", statuses=(429, 498, 503, 529)),
    Wording("passing", statuses=(408, 409, 425, 500, *range(502, 600))),
    Wording("key", statuses=(401,)),
    Wording("overflow", statuses=(413,)),
    Wording("address", r"unexpected endpoint or method"),  # LM Studio
    Wording(
        "responses", r"only (supported|available) (in|on|via|with) .{0,20}responses|use .{0,12}responses"
    ),
    Wording("unroutable", r"no endpoints found that"),  # OpenRouter
    Wording(
        "overflow",
        r"context[_ ]?(length|size|window|overflow)|(prompt|input)( is)? too (long|large)"
        r"|input token count.*exceeds|maximum (prompt|input|model) length|`inputs` tokens"
        r"|(messages|prompt|input)[^:]{0,30}: (string|array) too long|string_above_max_length"
        r"|max_(completion_)?tokens\W+must be at least 1\W+got (-\d|0)",  # vLLM: the room left by the prompt
    ),
    Wording(
        "filtered",
        r"content[_ ](filter(?!_result)|policy|management)|ResponsibleAIPolicy|requires moderation"
        r"|(input|prompt|content|message|request) (was|is|has been) (flagged|blocked)|flagged_input"
        r"|prohibited_content|block_?reason|data_inspection_failed|content exists risk"
        r"|for safety reasons|safety system|\binvalid_prompt\b|(cyber|bio)_policy|moderation_blocked",
    ),
    Wording("cut", r"output limit was reached"),
    Wording(
        "key",
        r"(invalid|incorrect|valid|missing)[_ ](x-)?api[_ -]?key|api[_ ]key[_ ](not valid|invalid|expired)",
    ),
    Wording(
        "missing",
        r"model_not_found|(invalid|unknown|no such)[_ ]model|not a valid model"
        r"|model\b.{0,100}(not found|does not exist)",
    ),
    Wording("key", statuses=(403,)),
    Wording("missing", statuses=(404, 405, 410)),
    Wording("passing", statuses=range(200, 300)),
)

CHAT_ONLY = r"chat model|chat/completions|not supported (in|for|by) .{0,30}completions|OperationNotSupported"
NO_SYSTEM = (
    r"(system|developer)\W{1,3}(role|message|prompt|instruction)|(role|support)\b.{0,40}\bsystem\b"
    r"|roles must alternate"
)
STATED_WAIT = r"(?:(?:retry|try again) (?:in|after)|retryDelay\W+) ?((?:\d+(?:\.\d+)? ?(?:ms|s|m|h))+)"
SETTING_NAMES = {
    "temperature": r"\btemperature\b",
    "max_tokens": r"\bmax_(completion_|output_)?tokens\b",
    "seed": r"\b(random_)?seed\b",
    "stop": r"""['"`]stop\\?['"`]|\bstop[_ ]?seq|parameter:? stop\b|\bstop (is|parameter)""",
}

LIMIT_HEADERS = (
    ("requests", "x-ratelimit-remaining-requests", "x-ratelimit-reset-requests"),
    ("tokens", "x-ratelimit-remaining-tokens", "x-ratelimit-reset-tokens"),
    ("requests", "x-ratelimit-remaining", "x-ratelimit-reset"),
    *(
        (
            kind.rpartition("-")[2],
            f"anthropic-ratelimit-{kind}-remaining",
            f"anthropic-ratelimit-{kind}-reset",
        )
        for kind in ("requests", "tokens", "input-tokens", "output-tokens")
    ),
)
"""What is counted, the header with how much is left, and the header with when there is more."""

TIERS = {
    "auto": 1,
    "default": 1,
    "standard": 1,
    "on_demand": 1,
    "flex": 0.5,
    "batch": 0.5,
    "priority": 2,
    "fast": 2,
}
"""Each service tier's price as a multiple of the standard one, where genai-prices lists none."""

CACHE_WRITE, HOUR_CACHE_WRITE = 1.25, 2.0
"""The price of input that is written to a cache, as a multiple of plain input."""

FLEX_SECONDS = 900.0
"""The `timeout` and `patience` of the flex tier, as OpenAI advises."""
