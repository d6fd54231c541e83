"""Read a small YAML file that a person wrote, as keys, lists and text.

Every value stays text until its field's type is known, so `language: no` is Norwegian and a
heading may be `2024`. Aliases are refused, because a few lines of them can stand for gigabytes.
"""

from pathlib import Path
from typing import Any

import yaml
from frostwork.encoding import autodetect_encoding
from w3lib.encoding import html_to_unicode

from footnoted.errors import UsageError

_MAX_DEPTH = 4
_UNSET = ("", "~", "null", "Null", "NULL")


def read_mapping(path: Path, max_bytes: int) -> dict[str, Any]:
    """Return the keys that have a value. An error names the line, but not the file."""
    text = _text_of(path, max_bytes)
    try:
        _check_plain(text)
        root = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        raise UsageError(_worded(error)) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise UsageError(f"line {line}: it holds a control character.") from None
    except (ValueError, OverflowError):  # PyYAML lets these through, as for "\UFFFFFFFF".
        raise UsageError("it holds an escape or a directive that is not valid YAML.") from None
    if not isinstance(root, yaml.MappingNode):
        what = "it is empty" if root is None else "it has no keys"
        raise UsageError(f"{what}. Write lines of the form `key: value`.")
    return _mapping(root)


def _text_of(path: Path, max_bytes: int) -> str:
    try:
        if not path.is_file():  # Opening a named pipe would never return.
            raise UsageError("it is not a file.")
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise UsageError(f"can't read it: {error.strerror}.") from None
    if len(data) > max_bytes:
        raise UsageError(f"it is larger than {max_bytes // 1024} KiB.")
    # PowerShell saves UTF-16, and older editors a code page. A byte order mark beats the guess.
    encoding, text = html_to_unicode(f"text/plain; charset={autodetect_encoding(data)}", data)
    if {"\0", "\ufffd"} & set(text):
        raise UsageError(f"it is not valid {encoding} text. Save it as UTF-8.")
    return text


def _check_plain(text: str) -> None:
    depth = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_DEPTH:
            raise _at(event, "it is nested too deeply.")
        if getattr(event, "anchor", None) or getattr(event, "tag", None):
            raise _at(
                event,
                "anchors, aliases and tags are not allowed. "
                "Put a value that starts with &, * or ! in quotes.",
            )


def _mapping(node: yaml.MappingNode) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise _at(key, "a key must be a plain word.")
        if key.value in found:
            raise _at(key, f"{key.value[:100]!r} is given twice.")
        found[key.value] = _value(value)
    return {key: value for key, value in found.items() if value is not None}


def _value(node: yaml.Node) -> Any:
    if isinstance(node, yaml.MappingNode):
        return _mapping(node)
    if isinstance(node, yaml.ScalarNode):
        return None if node.value in _UNSET and not node.style else node.value
    if entry := next((each for each in node.value if isinstance(each, yaml.MappingNode)), None):
        raise _at(entry, "put an entry that holds a colon in quotes.")
    return list(map(_value, node.value))


def _at(part: yaml.Node | yaml.Event, fault: str) -> UsageError:
    return UsageError(f"line {part.start_mark.line + 1 if part.start_mark else 1}: {fault}")


def _worded(error: yaml.MarkedYAMLError) -> str:
    parts = ((error.context, error.context_mark), (error.problem, error.problem_mark))
    said = (f"line {mark.line + 1}: {text}" if mark else text for text, mark in parts if text)
    hint = " Put text that holds a colon in quotes." * ("mapping values" in (error.problem or ""))
    return f"it is not valid YAML: {', '.join(said)}.{hint}"
