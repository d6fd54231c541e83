"""Secrets and signatures, as the Standard Webhooks specification defines them."""

import hmac
from base64 import b64encode

from footnoted.models.request import LOCAL_OWNER
from footnoted.settings import Settings
from footnoted.settings.groups import SECRET_PREFIX
from footnoted.store import Store


def signing_key(store: Store, settings: Settings, owner: str) -> bytes:
    """The operator's key is the root. Any other owner's derives from it, and reveals no other."""
    root = settings.webhook_key() or store.deliveries.generated_key()
    return root if owner == LOCAL_OWNER else hmac.digest(root, f"owner:{owner}".encode(), "sha256")


def as_secret(key: bytes) -> str:
    """Write a key as the specification's libraries take it."""
    return SECRET_PREFIX + b64encode(key).decode()


def signed_headers(key: bytes, id: str, timestamp: int, body: bytes) -> dict[str, str]:
    signature = hmac.digest(key, f"{id}.{timestamp}.".encode() + body, "sha256")
    return {
        "webhook-id": id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }
