"""Putting the messages that code has worded into the report's language.

Why a file was not read is worded long before a report's language is known, and is kept in folder
indexes, snapshots and results, where programs read it. A verdict's reason is stored too, and
release 1 stored it in English. So a message is recognised by its template when it is shown, and
one that has no template is shown as it is.
"""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from string import Formatter
from typing import Literal

import yaml

from footnoted.text.reasons import wordings

Group = Literal["unread", "source", "step", "audit"]

# Code words nothing this long, and matching a long text against every template would be slow.
_LONGEST = 1000
# A model's own sentence, such as "The source gives 20, not 12.", must not pass for a calculation.
_BLANKS = {"n": r"\d[\d,.]*", "m": r"\d[\d,.]*", "expression": r"(?![A-Z][a-z]* ).+?"}
# These are put before another reason.
_LEAD_INS = ("model.retracted", "model.rewritten")


class _Templates:
    """Templates with their translations. `messages.yaml` describes the kinds of blank."""

    def __init__(self, translations: Mapping[str, str]) -> None:
        self._patterns = [(_pattern(said), new) for said, new in translations.items()]

    def translate(self, text: str) -> str:
        return self._known(text) or text

    def _known(self, text: str) -> str | None:
        for pattern, new in self._patterns if len(text) <= _LONGEST else ():
            if found := pattern.fullmatch(text):
                values = {name: self._filling(name, v) for name, v in found.groupdict().items()}
                if None not in values.values():
                    parts = Formatter().parse(new)
                    return "".join(said + (values.get(n or "") or "") for said, n, _, _ in parts)
        return None

    def _filling(self, blank: str, value: str) -> str | None:
        if blank == "part":
            return self._known(value)
        if blank == "list":
            return "、".join(map(self.translate, re.split(r", |(?<=\d) and (?=\d)", value)))
        return self.translate(value) if blank == "reason" else value


def _pattern(template: str) -> re.Pattern[str]:
    return re.compile(
        "".join(
            re.escape(said) + (f"(?P<{blank}>{_BLANKS.get(blank, '.+?')})" if blank else "")
            for said, blank, _, _ in Formatter().parse(template)
        )
    )


@cache
def _in_chinese(group: Group) -> _Templates:
    text = files("footnoted.render").joinpath("messages.yaml").read_text(encoding="utf-8")
    return _Templates(yaml.safe_load(text)[group])


@cache
def _verdicts(old: str, new: str) -> _Templates:
    return _Templates({said[old]: said[new] for said in wordings().values()})


def translated(group: Group, text: str, language: str) -> str:
    """Return an English message in Chinese for a Chinese report, and as it is for any other."""
    return _in_chinese(group).translate(text) if language == "zh" else text


def why_unread(reason: str, language: str) -> str:
    """Translate why a source, or parts of it, could not be read. Each clause stands alone."""
    clauses = reason.replace("`", "").split("; ")
    new = [translated("unread", clause, language) for clause in clauses]
    return reason if new == clauses else "；".join(new)


def unread_subject(subject: str, language: str) -> str:
    """Translate the reason in "name (reason)". Both may have brackets of their own."""
    for opening in re.finditer(r" \((?=.*\)$)", subject):
        name, reason = subject[: opening.start()], subject[opening.end() : -1]
        first = reason.partition("; ")[0]
        if translated("unread", first, language) != first:
            return f"{name}（{why_unread(reason, language)}）"
    return subject


def verdict_reason(reason: str, language: str) -> str:
    """Return a verdict's reason in the report's language, whichever its sentence was in."""
    old, new = ("en", "zh") if language == "zh" else ("zh", "en")
    for said in map(wordings().__getitem__, _LEAD_INS):
        if lead := next(filter(reason.startswith, said.values()), None):
            rest = verdict_reason(reason.removeprefix(lead).strip(), language)
            return f"{said[new]}{' ' * (new == 'en')}{rest}".strip()
    return _verdicts(old, new).translate(reason)
