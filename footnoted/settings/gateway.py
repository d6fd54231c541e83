"""The HTTP gateway."""

from pydantic import BaseModel, Field, SecretStr

from footnoted.settings.names import Names


class GatewaySettings(BaseModel):
    api_keys: SecretStr | None = None  # separated by commas, each `key` or `name:key`
    metrics_key: SecretStr | None = None  # opens /metrics, and nothing else
    allow_unauthenticated: bool = False  # to listen beyond loopback with no keys
    allowed_hosts: Names = []  # names in the Host header, besides loopback's
    allowed_origins: Names = []  # other sites whose pages may call the API
    requests_per_minute: int = Field(600, ge=0)  # for each key, on each gateway; 0 is no limit
    runs_per_key: int = Field(100, ge=0)  # unfinished at once, over all gateways; 0 is no limit
    temporal_ui_url: str | None = None  # unset: the embedded server's
