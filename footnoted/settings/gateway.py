"""The HTTP gateway."""

from pydantic import BaseModel


class GatewaySettings(BaseModel):
    pass
