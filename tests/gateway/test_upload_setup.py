"""A gateway states its limits on uploads, and deletes those that expire."""

import asyncio

from sqlalchemy import select

from footnoted import ResearchClient
from footnoted.gateway.server import sweep
from footnoted.settings import Settings
from footnoted.store.schema import uploads
from tests.support.waiting import wait_until


def test_the_setup_has_the_limits_and_the_extensions(api):
    offered = api.get("/setup").json()["uploads"]
    assert (offered["max_file_bytes"], offered["max_files"]) == (25_000_000, 200)
    assert {".pdf", ".docx", ".csv"} <= {*offered["extensions"]}


async def test_an_expired_upload_is_deleted_though_nobody_asks():
    async with ResearchClient.connect(Settings(upload_seconds=1e-6)) as client:

        def is_gone():
            with client.backend.store.database.read() as connection:
                return id not in connection.scalars(select(uploads.c.id)).all()

        id = (await client.uploads.add(b"Tides.", "notes.txt")).id
        assert not is_gone()
        sweeping = asyncio.create_task(sweep(client.backend, 0.05))
        await asyncio.to_thread(wait_until, is_gone, "the deletion")
        sweeping.cancel()
