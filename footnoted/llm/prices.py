"""What a model's tokens cost, from the operator's settings or else the genai-prices list."""

import socket
from collections.abc import Callable
from functools import cache, partial
from ipaddress import ip_address
from urllib.parse import urlsplit

from footnoted.hosts import FAKE_IP
from footnoted.settings import Settings
from footnoted.settings.groups import PriceSetting

# A `Price` returns USD, given the counts of input tokens, output tokens, and input tokens that came
# from the provider's cache.
Price = Callable[[int, int, int], float]

_CLOSED_MAKERS = ("openai", "anthropic", "google", "x-ai")
_THEIR_OPEN_MODELS = ("gpt-oss", "gemma")
_LOCAL_ENDINGS = (".localhost", ".local", ".internal", ".lan", ".home.arpa")


def price_of(model: str, settings: Settings) -> Price | None:
    """Return the model's price, or None if unknown. The first look-up takes a moment to load."""
    if rate := settings.llm_prices.get(model):
        return partial(_at_rate, rate)
    return _listed(model, settings.llm_base_url)


def _at_rate(rate: PriceSetting, read: int, written: int, cached: int) -> float:
    reading = (read - cached) * rate["input"] + cached * rate.get("cached", rate["input"])
    return (reading + written * rate["output"]) / 1e6


@cache
def _listed(model: str, url: str) -> Price | None:
    from genai_prices import Usage
    from genai_prices.data_snapshot import get_snapshot

    prices = get_snapshot()
    try:
        seller = prices.find_provider(None, None, url)
    except LookupError:
        seller = None
    is_gateway = seller is None  # It is taken to charge the maker's price.
    if is_gateway and ":" in model:  # A name with a tag is a local model.
        return None
    try:
        seller, listed = prices.find_provider_model(model, seller, None, None)
    except LookupError:
        return None
    # A private server may run a model with open weights for free, or pass it on to a seller. Its
    # price is unknown rather than zero, so that a cost limit is refused and never silently passed.
    is_closed = seller.id in _CLOSED_MAKERS and not listed.id.startswith(_THEIR_OPEN_MODELS)
    if is_gateway and not is_closed and _is_private(urlsplit(url).hostname or ""):
        return None

    def price(read: int, written: int, cached: int) -> float:
        used = Usage(input_tokens=read, output_tokens=written, cache_read_tokens=min(cached, read))
        return float(listed.calc_price(used, seller).total_price)

    return price


def _is_private(host: str) -> bool:
    """Whether the host is this machine or on a private network."""
    name = host.rstrip(".")
    if name.endswith(_LOCAL_ENDINGS) or not {".", ":"} & set(name):
        return True
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return False  # a proxy may still resolve it
    addresses = (ip_address(entry[4][0]) for entry in found)
    return all(not address.is_global and address not in FAKE_IP for address in addresses)
