"""How values are written for Temporal, through the user's payload codec if one is set."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any, Self

from google.protobuf.message import Message
from temporalio.api.common.v1 import Header, Payload, Payloads, SearchAttributes
from temporalio.api.failure.v1 import Failure
from temporalio.api.history.v1 import History, MarkerRecordedEventAttributes
from temporalio.client import WorkflowHistory
from temporalio.contrib.pydantic import PydanticPayloadConverter
from temporalio.converter import (
    DataConverter,
    DefaultFailureConverterWithEncodedAttributes,
    PayloadCodec,
    SerializationContext,
    WithSerializationContext,
)

from footnoted.errors import UsageError
from footnoted.settings import Settings

_SETTING = "FOOTNOTED_PAYLOAD_CODEC"
_REMEDY = f"Give every client and worker the {_SETTING} and the keys that the run began with."
_PLAIN = frozenset(PydanticPayloadConverter().converters)


def data_converter(settings: Settings) -> DataConverter:
    plain = DataConverter(payload_converter_class=_PayloadConverter)
    if not settings.payload_codec:
        return plain
    return replace(
        plain,
        payload_codec=_Codec(_load(settings.payload_codec)),
        # Otherwise a failure's message and stack trace would not pass through the codec.
        failure_converter_class=DefaultFailureConverterWithEncodedAttributes,
    )


async def decoded(history: WorkflowHistory, converter: DataConverter) -> WorkflowHistory:
    """Return a copy of the history as it would have been written with no codec."""
    copy = History(events=history.events)
    try:
        await decode_in_place(copy, converter)
    except UsageError as error:
        raise UsageError(f"{history.workflow_id}: {error}") from None
    return WorkflowHistory(history.workflow_id, list(copy.events))


async def decode_in_place(message: Message, converter: DataConverter) -> None:
    """Decode every payload within one of Temporal's messages, and every failure's text."""
    codec = converter.payload_codec
    if isinstance(message, Payloads):
        if codec and message.payloads:
            await codec.decode_wrapper(message)
        _require_plain(message.payloads)
    elif isinstance(message, Payload):
        await decode_in_place(wrapped := Payloads(payloads=[message]), converter)
        message.CopyFrom(wrapped.payloads[0])
    else:
        for part in _parts(message):
            await decode_in_place(part, converter)
    if isinstance(message, Failure) and message.HasField("encoded_attributes"):
        text = converter.payload_converter.from_payload(message.encoded_attributes)
        message.message, message.stack_trace = text["message"], text.get("stack_trace", "")
        message.ClearField("encoded_attributes")


def _parts(message: Message) -> Iterator[Message]:
    """Yield the messages within this one, except those that the SDK never gives to a codec."""
    if isinstance(message, Header | SearchAttributes):
        return
    for field, value in message.ListFields():
        if isinstance(message, MarkerRecordedEventAttributes) and field.name == "details":
            yield from (value[name] for name in value if name == "result")
        elif isinstance(value, Message):
            yield value
        elif field.message_type:
            each = value.values() if field.message_type.GetOptions().map_entry else value
            yield from (part for part in each if isinstance(part, Message))


def _load(name: str) -> PayloadCodec:
    if not all(name.partition(":")):
        raise UsageError(f"{_SETTING}: write it as module:name, such as my_codec:Codec.")
    try:
        found = resolve_name(name)
        codec = found() if callable(found) and not isinstance(found, PayloadCodec) else found
    except Exception as error:  # The user's code may raise anything.
        missing = isinstance(error, ModuleNotFoundError)
        remedy = " Install it beside footnoted, or put its folder on PYTHONPATH." * missing
        raise UsageError(f"{_SETTING}: {name} can't be loaded ({_named(error)}).{remedy}") from None
    if not isinstance(codec, PayloadCodec):
        raise UsageError(
            f"{_SETTING}: {name} gives a {type(codec).__name__}, and not a "
            "temporalio.converter.PayloadCodec."
        )
    return codec


class _Codec(PayloadCodec, WithSerializationContext):
    """The user's codec, whose errors are given with a remedy."""

    def __init__(self, codec: PayloadCodec) -> None:
        self._codec = codec

    def with_context(self, context: SerializationContext) -> Self:
        if isinstance(self._codec, WithSerializationContext):
            return type(self)(self._codec.with_context(context))
        return self

    async def encode(self, payloads: Sequence[Payload]) -> list[Payload]:
        try:
            return await self._codec.encode(payloads)
        except Exception as error:
            raise UsageError(f"{_SETTING}: the codec can't encode ({_named(error)}).") from None

    async def decode(self, payloads: Sequence[Payload]) -> list[Payload]:
        try:
            return await self._codec.decode(payloads)
        except Exception as error:
            cause = _named(error)
            raise UsageError(f"The codec can't decode the run ({cause}). {_REMEDY}") from None


class _PayloadConverter(PydanticPayloadConverter):
    def from_payloads(
        self, payloads: Sequence[Payload], type_hints: list[type] | None = None
    ) -> list[Any]:
        _require_plain(payloads)
        return super().from_payloads(payloads, type_hints)


def _require_plain(payloads: Sequence[Payload]) -> None:
    for payload in payloads:
        if (encoding := payload.metadata.get("encoding")) and encoding not in _PLAIN:
            name = encoding.decode(errors="replace")[:60]
            raise UsageError(f"The run is encoded as {name!r}, which no codec decoded. {_REMEDY}")


def _named(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")
