"""The caller's uploaded files, which a task reads if they are among its `sources`."""

import re
from urllib.parse import unquote

from fastapi import APIRouter, Request
from pydantic import BaseModel
from starlette.datastructures import UploadFile
from starlette.requests import ClientDisconnect

from footnoted.errors import UsageError
from footnoted.gateway.dependencies import Client, PathId
from footnoted.gateway.errors import HttpError
from footnoted.sources.uploads import too_large
from footnoted.store.uploads import Upload

router = APIRouter(tags=["uploads"])

_HOW = "No whole file arrived. Send one as a form's field `file`, as `curl -F file=@NAME` does."
# Browsers and curl escape only these characters in a file's name, so any other % is the name's own.
_ESCAPED = re.compile("%22|%0D|%0A")
# The route reads its form itself, because FastAPI would take in all of it before any check.
_FORM = {
    "type": "object",
    "properties": {"file": {"type": "string", "format": "binary"}},
    "required": ["file"],
}
_BODY = {"required": True, "content": {"multipart/form-data": {"schema": _FORM}}}


class UploadList(BaseModel):
    uploads: list[Upload]
    total_count: int
    total_bytes: int


@router.post("/uploads", status_code=201, openapi_extra={"requestBody": _BODY})
async def add_upload(client: Client, request: Request) -> Upload:
    """Keep a file. Put the answer's `source` in a task's `sources` to have it read."""
    settings = client.backend.settings
    await client.uploads.check_room()
    try:
        async with request.form(max_files=1) as form:
            file = form.get("file")
            if not isinstance(file, UploadFile):
                raise UsageError(_HOW)
            if (file.size or 0) > settings.upload_max_bytes:
                raise HttpError(413, too_large(settings))
            name = _ESCAPED.sub(lambda escape: unquote(escape[0]), file.filename or "")
            return await client.uploads.add(file.file, name)
    except ClientDisconnect:
        raise UsageError("The connection closed before the file had arrived.") from None


@router.get("/uploads")
async def list_uploads(client: Client) -> UploadList:
    """All of the caller's uploads, newest first."""
    found = await client.uploads.list()
    held = sum(upload.size for upload in found)
    return UploadList(uploads=list(found), total_count=len(found), total_bytes=held)


@router.get("/uploads/{upload_id}")
async def get_upload(client: Client, upload_id: PathId) -> Upload:
    """The details only. No route serves an upload's bytes."""
    return await client.uploads.get(upload_id)


@router.delete("/uploads/{upload_id}", status_code=204)
async def delete_upload(client: Client, upload_id: PathId) -> None:
    """409 while an unfinished task needs it. A finished task keeps the text that it read."""
    await client.uploads.delete(upload_id)
