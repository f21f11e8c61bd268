"""What calls cost. An unknown price is None, never zero."""

from aschlab.models.providers import find_access
from aschlab.models.spec import ModelSpec, Price

# US dollars per million tokens: input, output, cached input. docs/models.md gives the sources and dates.
_LISTED: dict[str, tuple[float, float, float | None]] = {
    "openai:gpt-3.5-turbo": (0.5, 1.5, None),
    "openai:gpt-3.5-turbo-instruct": (1.5, 2, None),
    "openai:gpt-4o": (2.5, 10, 1.25),
    "openai:gpt-4o-mini": (0.15, 0.6, 0.075),
    "openai:gpt-4o-mini-2024-07-18": (0.15, 0.6, 0.075),
    "openai:gpt-4.1": (2, 8, 0.5),
    "openai:gpt-4.1-mini": (0.4, 1.6, 0.1),
    "openai:gpt-4.1-nano": (0.1, 0.4, 0.025),
    "openai:gpt-5": (1.25, 10, 0.125),
    "openai:gpt-5-mini": (0.25, 2, 0.025),
    "openai:gpt-5-nano": (0.05, 0.4, 0.005),
    "openai:gpt-5.1": (1.25, 10, 0.125),
    "openai:gpt-5.4": (2.5, 15, 0.25),
    "openai:gpt-5.4-mini": (0.75, 4.5, 0.075),
    "anthropic:claude-haiku-4-5": (1, 5, None),
    "anthropic:claude-sonnet-4-6": (3, 15, None),
    "anthropic:claude-opus-4-7": (5, 25, None),
}


def price_of(model: ModelSpec) -> Price | None:
    """The model's own `price`, else the listed one. May read .env, so keep it off the event loop."""
    if model.price is not None:
        return model.price
    if model.is_free:
        return Price(input=0, output=0)
    listed = _LISTED.get(model.spec)
    if listed is None or not find_access(model.service, model.base_url, None).official:
        return None
    return Price(input=listed[0], output=listed[1], cached=listed[2])


def cost(
    model: ModelSpec, input_tokens: int | None, output_tokens: int | None, cached_tokens: int | None = 0
) -> float | None:
    """US dollars, or None when the price or the usage is unknown."""
    if model.is_free:
        return 0.0
    price = price_of(model)
    if price is None or input_tokens is None or output_tokens is None:
        return None
    return price.of(input_tokens, output_tokens, cached_tokens or 0)
