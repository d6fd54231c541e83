"""`client.uploads`."""

import pytest

from footnoted import ResearchClient, UsageError
from footnoted.settings import Settings

TEXT = b"Tidal power costs 412 crowns."


@pytest.fixture
async def client():
    async with ResearchClient.connect(Settings(upload_max_bytes=len(TEXT))) as client:
        yield client


async def test_a_file_is_added_by_its_path_or_its_bytes(client, tmp_path):
    (path := tmp_path / "潮汐.TXT").write_bytes(TEXT)
    added = [
        await client.uploads.add(path),
        await client.uploads.add(str(path), name="renamed.md"),
        await client.uploads.add(TEXT, "typed.txt"),
    ]
    assert [each.name for each in added] == ["潮汐.TXT", "renamed.md", "typed.txt"]
    assert await client.for_owner("bob").uploads.list() == []
    await client.uploads.delete(added[1].source)
    assert await client.uploads.list() == [added[2], added[0]]


async def test_a_file_that_cannot_be_added_is_told_why(client, tmp_path):
    (large := tmp_path / "large.txt").write_bytes(TEXT + b".")
    for file, cause in [
        (large, "over the limit of 29 bytes"),
        (tmp_path / "absent.txt", "absent.txt: No such file"),
        (tmp_path, "Is a directory"),
        (TEXT, "give the file's name"),
    ]:
        with pytest.raises(UsageError, match=cause):
            await client.uploads.add(file)
    assert await client.uploads.list() == []
