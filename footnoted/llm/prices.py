"""What a model's tokens cost, from the operator's settings or else the genai-prices list."""

from collections.abc import Callable
from functools import cache

from footnoted.settings import Settings

# A `Price` returns USD, given the counts of input tokens, output tokens, and input tokens that came
# from the provider's cache.
Price = Callable[[int, int, int], float]


def price_of(model: str, settings: Settings) -> Price | None:
    """Return the model's price, or None if unknown. The first look-up takes a moment to load."""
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
