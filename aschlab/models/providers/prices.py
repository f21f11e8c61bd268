"""What calls cost, by a model's own `price` or the data in genai-prices. Unknown is None, never zero."""

from typing import Any

from aschlab.models.catalog import INTEGRATIONS, PROVIDERS, TIERS
from aschlab.models.keys import access_to, find_access, service_at
from aschlab.models.spec import ModelSpec, Price


class ListedPrice:
    """A model's prices as genai-prices bundles them. They follow the date and the prompt's length."""

    def __init__(self, provider: Any, model: Any) -> None:
        self._provider, self._model = provider, model
        own = any(model is one for one in provider.models)  # and not taken over from another provider
        self._variants = (own and model.price_variants) or ()

    def of(
        self,
        input_tokens: int,
        output_tokens: int,
        cached_tokens: int = 0,
        cache_writes: tuple[int, int] = (0, 0),
        tier: str = "",
    ) -> float | None:
        """The cost in US dollars, as `Price.of` gives it."""
        from genai_prices import Usage

        context = {"processing": tier} if tier == "batch" else {"service_tier": tier}
        variants = self._variants
        listed = any(one.when == context for one in variants)
        factor = 1.0 if listed else TIERS.get(tier)
        usage = Usage(
            input_tokens=input_tokens,
            output_tokens=output_tokens,
            cache_read_tokens=min(cached_tokens, input_tokens),
            cache_write_tokens=sum(cache_writes),
            cache_write_1h_tokens=cache_writes[1],
        )
        try:
            found = self._model.calc_price(usage, self._provider, price_context=context if listed else None)
        except ValueError:  # counts that do not add up
            return None
        return None if factor is None else factor * float(found.total_price)


Rates = Price | ListedPrice


def price_of(model: ModelSpec) -> Rates | None:
    """The model's own `price`, else the listed one. May read .env, so keep it off the event loop."""
    if model.price is not None:
        return model.price
    if model.is_free:
        return Price(input=0, output=0)
    if (seller := _seller(model)) is None:
        return None
    from genai_prices.data_snapshot import get_snapshot

    name = model.integration[1] if model.integration else model.name
    try:
        provider, listed = get_snapshot().find_provider_model(name, None, seller, None)
    except LookupError:
        return None
    price = ListedPrice(provider, listed)
    return price if price.of(1000, 1000) or name.endswith(":free") else None  # a row may have no token price


def _seller(model: ModelSpec) -> str | None:
    """The provider's id in genai-prices, if the calls go to its own address."""
    if model.service in PROVIDERS:
        service = service_at(find_access(model.service, model.base_url, None).url)
        return PROVIDERS[service].prices if service else None
    known = INTEGRATIONS.get(model.integration[0]) if model.integration else None
    if known and known.access and known.access.address:
        return known.prices if access_to(known.access, model.base_url, None).official else None
    return known.prices if known and not model.base_url else None


def cost(
    model: ModelSpec, input_tokens: int | None, output_tokens: int | None, cached_tokens: int | None = 0
) -> float | None:
    """US dollars, or None when the price or the usage is unknown."""
    if model.is_free:
        return 0.0
    price = price_of(model)
    if price is None or input_tokens is None or output_tokens is None:
        return None
    return price.of(input_tokens, output_tokens, cached_tokens or 0, tier=model.tier)
