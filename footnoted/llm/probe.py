"""One tiny call to each configured model, to see that the settings work."""

import uuid
from contextlib import aclosing

from footnoted.errors import FootnotedError
from footnoted.llm.client import ChatClient
from footnoted.llm.faults import ModelFault
from footnoted.llm.prices import tariff_of
from footnoted.llm.request import ChatRequest
from footnoted.settings import Settings


async def probe(settings: Settings) -> str:
    """A line on what answered. It waits out no rate limit, and its error names the setting."""
    lines = []
    async with aclosing(ChatClient(settings, patience=0)) as client:
        for model in dict.fromkeys(filter(None, (settings.llm_model, settings.llm_small_model))):
            request = ChatRequest("probe", model, "Be brief.", "Say OK.", 16, uuid.uuid4().hex)
            try:
                reply = await client.complete(request)
            except ModelFault as fault:
                raise FootnotedError(str(fault)) from None
            price = "" if tariff_of(model, settings) else ", price unknown"
            lines.append(f"{model} at {client.endpoint.name} ({reply.seconds:.1f} s{price})")
    return "; ".join(lines) or "none is set (FOOTNOTED_LLM_MODEL), so reports are extractive"
