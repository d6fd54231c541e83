"""The setting that holds extra HTTP headers. No error quotes any of it, since it may hold a key."""

import json
import re

_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_FRAMING = {"content-length", "transfer-encoding"}


def fits_a_header(text: str) -> bool:
    """Require printable ASCII. An HTTP library would refuse another value, and quote it."""
    return text.isascii() and text.isprintable()


def parse_headers(text: str) -> dict[str, str | None]:
    """Return the values by their names in lower case, or raise ValueError."""
    try:
        given = json.loads(text)
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise ValueError("""it must be a JSON object, such as '{"api-key": "..."}'""")
    headers: dict[str, str | None] = {}
    for number, (name, value) in enumerate(given.items(), 1):
        if not _NAME.fullmatch(name):
            raise ValueError(f"the name of header {number} must be letters, digits and hyphens")
        if name.lower() in _FRAMING:
            raise ValueError(f"header {number} is {name.lower()}, which each request sets itself")
        if not isinstance(value, str | None):
            raise ValueError(f"the value of header {number} must be text in quotes, or null")
        if value and not fits_a_header(value.strip()):
            raise ValueError(
                f"the value of header {number} holds a line break or a character that is not ASCII"
            )
        headers[name.lower()] = value and value.strip()
    return headers
