"""What a model's tokens cost: by the operator's word, or else by the genai-prices list."""

from collections.abc import Callable
from functools import cache

from footnoted.settings import Settings

# USD for so many input tokens, output tokens, and input tokens that came from the provider's cache.
Price = Callable[[int, int, int], float]


def price_of(model: str, settings: Settings) -> Price | None:
    """None when the price is unknown. The first look-up loads the list, which takes a moment."""
    if rate := settings.llm_prices.get(model):
        return lambda read, written, _: (read * rate["input"] + written * rate["output"]) / 1e6
    return _listed(model, settings.llm_base_url)


@cache
def _listed(model: str, url: str) -> Price | None:
    from genai_prices import Usage
    from genai_prices.data_snapshot import get_snapshot

    prices = get_snapshot()
    try:
        seller = prices.find_provider(None, None, url)
    except LookupError:
        # A gateway is taken to charge the maker's price. A name with a tag is a local model.
        if ":" in model:
            return None
        seller = None
    try:
        seller, listed = prices.find_provider_model(model, seller, None, None)
    except LookupError:
        return None

    def price(read: int, written: int, cached: int) -> float:
        used = Usage(input_tokens=read, output_tokens=written, cache_read_tokens=min(cached, read))
        return float(listed.calc_price(used, seller).total_price)

    return price
