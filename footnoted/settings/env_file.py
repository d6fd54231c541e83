"""The `.env` file in the current folder, in whatever encoding it was saved."""

from pathlib import Path

from dotenv import dotenv_values
from frostwork.encoding import autodetect_encoding, bom_encoding, codec_name

from footnoted.errors import UsageError

ENV_FILE = Path(".env")
# These codecs skip the byte order mark, which would otherwise start the first name.
_MARKED = {"UTF-8": "utf-8-sig", "UTF-16LE": "utf-16", "UTF-16BE": "utf-16"}


def env_file_encoding() -> str:
    """Return the file's encoding. PowerShell saves UTF-16, and older editors a code page."""
    data = ENV_FILE.read_bytes() if ENV_FILE.is_file() else b""
    mark = bom_encoding(data)
    encoding = _MARKED[mark[0]] if mark else codec_name(autodetect_encoding(data)) or "utf-8"
    if {"\0", "\ufffd"} & set(data.decode(encoding, errors="replace")):
        raise UsageError(f"{ENV_FILE.resolve()} is not valid {encoding} text. Save it as UTF-8.")
    return encoding


def env_file_values() -> dict[str, str | None]:
    return dotenv_values(ENV_FILE, encoding=env_file_encoding())
