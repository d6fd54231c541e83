"""A payload codec that encrypts, in each form that FOOTNOTED_PAYLOAD_CODEC may name."""

from cryptography.fernet import Fernet
from temporalio.api.common.v1 import Payload
from temporalio.converter import PayloadCodec

from footnoted.paths import APP

ENCRYPTED = b"binary/encrypted"
SETTINGS = {"FOOTNOTED_PAYLOAD_CODEC": f"{__name__}:Codec", "PYTHONPATH": str(APP)}


class Codec(PayloadCodec):
    def __init__(self, key="A" * 43 + "="):
        self._cipher = Fernet(key)

    async def encode(self, payloads):
        sealed = (self._cipher.encrypt(payload.SerializeToString()) for payload in payloads)
        return [Payload(metadata={"encoding": ENCRYPTED}, data=data) for data in sealed]

    async def decode(self, payloads):
        return [
            Payload.FromString(self._cipher.decrypt(payload.data))
            if payload.metadata["encoding"] == ENCRYPTED
            else payload
            for payload in payloads
        ]


instance = Codec()


def with_another_key():
    return Codec("B" * 42 + "A=")


def with_a_bad_key():
    return Codec("short")
