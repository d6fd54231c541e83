"""The settings, in one group for each topic. `Settings` combines them."""

import re
from base64 import b64decode
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, NotRequired

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    HttpUrl,
    PositiveFloat,
    SecretStr,
    field_validator,
)
from pydantic_settings import NoDecode
from typing_extensions import TypedDict  # pydantic refuses typing.TypedDict before Python 3.12

from footnoted.settings.headers import fits_a_header, parse_headers

PerMillion = Annotated[float, Field(ge=0, allow_inf_nan=False)]  # USD for a million tokens
DEFAULT_NLI_MODEL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
SECRET_PREFIX = "whsec_"  # marks a webhook secret that is written in base64
_YEAR = 365 * 24 * 3600
# A shorter key is a stand-in such as "ollama", and may well be a word of a reply.
_REAL_KEY_LENGTH = 7
_SCHEME = re.compile(r"^(bearer|basic|token|api-key) +", re.IGNORECASE)


def _split(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


def _is_web_address(url: str) -> bool:
    try:
        HttpUrl(url)
    except ValueError:
        return False
    # HttpUrl forgives missing slashes, which the HTTP client does not.
    return bool(re.match(r"https?://[^/]", url.strip(), re.IGNORECASE))


Names = Annotated[list[str], NoDecode, BeforeValidator(_split)]


class PriceSetting(TypedDict):
    input: PerMillion
    output: PerMillion
    cached: NotRequired[PerMillion]  # for input that came from the provider's cache


class ModelSettings(BaseModel):
    model_config = ConfigDict(hide_input_in_errors=True)  # a refused value may be a key

    llm_model: str | None = None
    llm_small_model: str | None = None
    llm_allowed_models: Names = []  # other models that a request may name
    llm_base_url: str = Field(
        "https://api.openai.com/v1",
        validation_alias=AliasChoices("FOOTNOTED_LLM_BASE_URL", "OPENAI_BASE_URL"),
    )
    llm_api_key: SecretStr | None = Field(
        None, validation_alias=AliasChoices("FOOTNOTED_LLM_API_KEY", "OPENAI_API_KEY")
    )
    llm_context_tokens: int = Field(120_000, ge=2048)
    # This is how much a researcher is shown in one turn. If it is not set, the preset decides.
    reading_tokens: int | None = Field(None, ge=500)
    llm_max_output_tokens: int = Field(4096, ge=256)
    llm_rpm: int | None = Field(None, ge=1)  # requests a minute, for all workers together
    # One worker's limiter never allows more calls at once than this.
    llm_concurrency: int = Field(64, ge=1)
    llm_timeout: float = Field(600, gt=0)  # seconds without any data from the provider
    llm_temperature: float = Field(0.3, ge=0, le=2)
    llm_extra_body: dict[str, Any] = {}  # a null value removes that field from the request
    llm_extra_headers: SecretStr | None = None  # a JSON object, which may hold a key
    llm_prices: dict[str, PriceSetting] = {}  # by model

    @field_validator("llm_base_url")
    @classmethod
    def _web_address(cls, url: str) -> str:
        if not _is_web_address(url):
            raise ValueError("it must be an address such as http://localhost:11434/v1")
        return url.strip()

    @field_validator("llm_prices")
    @classmethod
    def _cached_is_no_dearer(cls, prices: dict[str, PriceSetting]) -> dict[str, PriceSetting]:
        """A budget prices a call as if nothing were cached, which must be the most it can cost."""
        if any(rate.get("cached", 0) > rate["input"] for rate in prices.values()):
            raise ValueError("a model's price for cached must not be above its price for input")
        return prices

    @field_validator("llm_api_key")
    @classmethod
    def _fit_for_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        text = key.get_secret_value().strip() if key else ""
        if not fits_a_header(text):
            raise ValueError("it holds a line break or a character that is not ASCII")
        return SecretStr(text) if text else None

    @field_validator("llm_extra_headers")
    @classmethod
    def _valid_headers(cls, headers: SecretStr | None) -> SecretStr | None:
        if headers:
            parse_headers(headers.get_secret_value())
        return headers

    def llm_headers(self) -> dict[str, str]:
        """Return the key's header and the extra ones. An extra one may replace or remove it."""
        key, extra = self.llm_api_key, self.llm_extra_headers
        headers: dict[str, str | None] = {
            "authorization": f"Bearer {key.get_secret_value()}" if key else None,
            **(parse_headers(extra.get_secret_value()) if extra else {}),
        }
        return {name: value for name, value in headers.items() if value is not None}

    def llm_secrets(self) -> list[str]:
        """Return what to hide in replies. The longest is first, as it may hold another."""
        values = {_SCHEME.sub("", value) for value in self.llm_headers().values()}
        return sorted((v for v in values if len(v) >= _REAL_KEY_LENGTH), key=len, reverse=True)


class SourceSettings(BaseModel):
    search: Names = []
    docs: Names = []
    # If this is unset, credibility.yaml in the home folder is used, if it exists.
    credibility_file: Path | None = None

    searxng_url: str | None = None
    wikipedia_url: str = "https://{language}.wikipedia.org"
    bocha_url: str = "https://api.bochaai.com"
    bocha_api_key: SecretStr | None = None
    tavily_url: str = "https://api.tavily.com"
    tavily_api_key: SecretStr | None = None
    brave_url: str = "https://api.search.brave.com"
    brave_api_key: SecretStr | None = None
    serper_url: str = "https://google.serper.dev"
    serper_api_key: SecretStr | None = None
    exa_url: str = "https://api.exa.ai"
    exa_api_key: SecretStr | None = None
    europepmc_url: str = "https://www.ebi.ac.uk/europepmc/webservices/rest"
    arxiv_url: str = "https://export.arxiv.org"
    openalex_url: str = "https://api.openalex.org"
    openalex_api_key: SecretStr | None = None
    crossref_url: str = "https://api.crossref.org"
    contact_email: str | None = None  # sent to Wikipedia and the scholarly services
    # This overrides a back end's requests a second, for an account whose plan allows more.
    search_rates: dict[str, PositiveFloat] = {}
    search_timeout: float = Field(10, gt=0)  # seconds for one request, in all

    allow_private_urls: bool = False
    allowed_private_hosts: Names = []  # names and networks that are read though they are private
    page_timeout: float = Field(15, gt=0)  # seconds for one download, redirects included
    # Once half of a search's pages are in, the other downloads get this many more seconds.
    page_patience: float = Field(3, gt=0)
    page_max_bytes: int = Field(25_000_000, gt=0)  # after decompression
    pages_per_host: int = Field(6, ge=1)  # downloads at once

    @field_validator("docs", "credibility_file")
    @classmethod
    def _known_user(cls, given: list[str] | Path | None) -> list[str] | Path | None:
        for path in given if isinstance(given, list) else filter(None, [given]):
            try:
                Path(path).expanduser()
            except RuntimeError:
                raise ValueError("a path begins with ~ and the name of no known user") from None
        return given


class RankingSettings(BaseModel):
    # Each of these is a name on the Hugging Face hub, a folder, or "off". When unset, it is a
    # multilingual model if the `models` extra is installed, and off otherwise.
    reranker: str | None = None
    embedder: str | None = None


class VerificationSettings(BaseModel):
    # "auto" chooses `llm` if a model is set. Otherwise it chooses `nli` if the `models` extra is
    # installed, and `rules` if it is not.
    judge: Literal["auto", "rules", "nli", "llm"] = "auto"
    nli_model: str = DEFAULT_NLI_MODEL  # a name on the Hugging Face hub, a folder, or "off"
    # bfloat16 is faster on a processor that has it, and far slower on one that hasn't.
    nli_dtype: Literal["float32", "bfloat16"] = "float32"


class CacheSettings(BaseModel):
    cache_seconds: float = Field(3600, ge=0, le=_YEAR)  # 0 turns caching off
    # Each owner keeps this many cached reports, the most recently used ones.
    cache_reports: int = Field(100, ge=0)
    redis_url: SecretStr | None = None


class WebhookSettings(BaseModel):
    # This address is told of every run's end and every watch's change. It may hold a token.
    webhook_url: SecretStr | None = None
    webhook_secret: SecretStr | None = None  # If it is unset, the store keeps a generated one.

    @field_validator("webhook_url")
    @classmethod
    def _webhook_address(cls, url: SecretStr | None) -> SecretStr | None:
        text = url.get_secret_value().strip() if url else ""
        if text and not _is_web_address(text):
            raise ValueError("it must be an address such as https://example.com/hook")
        return SecretStr(text) if text else None

    @field_validator("webhook_secret")
    @classmethod
    def _usable_secret(cls, secret: SecretStr | None) -> SecretStr | None:
        text = secret.get_secret_value().strip() if secret else ""
        with suppress(ValueError):
            if not text or _signing_key(text):
                return SecretStr(text) if text else None
        raise ValueError(f"what follows {SECRET_PREFIX} must be base64")

    @property
    def operator_webhook(self) -> str | None:
        return self.webhook_url.get_secret_value() if self.webhook_url else None

    def webhook_key(self) -> bytes | None:
        return _signing_key(self.webhook_secret.get_secret_value()) if self.webhook_secret else None


def _signing_key(secret: str) -> bytes:
    if not secret.startswith(SECRET_PREFIX):
        return secret.encode(errors="surrogateescape")
    encoded = secret.removeprefix(SECRET_PREFIX).rstrip("=")
    return b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)


class GatewaySettings(BaseModel):
    api_keys: SecretStr | None = None  # separated by commas, each `key` or `name:key`
    metrics_key: SecretStr | None = None  # gives access to /metrics and nothing else
    allow_unauthenticated: bool = False  # lets the gateway listen beyond loopback with no keys
    allowed_hosts: Names = []  # names accepted in the Host header, besides loopback names
    allowed_origins: Names = []  # other sites whose pages may call the API
    requests_per_minute: int = Field(600, ge=0)  # per owner and gateway; 0 is no limit
    # An owner may have this many unfinished runs, counted over all gateways. 0 means no limit.
    runs_per_key: int = Field(100, ge=0)
    watches_per_key: int = Field(20, ge=0)  # for those added over HTTP; 0 turns that off
    upload_max_bytes: int = Field(25_000_000, gt=0, le=200_000_000)  # for one file
    uploads_per_key: int = Field(200, ge=0, le=10_000)  # 0 turns uploads off
    upload_bytes_per_key: int = Field(500_000_000, gt=0)
    upload_seconds: float = Field(24 * 3600, gt=0, le=_YEAR)  # the life of one that no run uses
    temporal_ui_url: str | None = None  # if unset, the embedded server's UI is used
