"""Markdown and plain text. The wording stays as it is, so that a quote can be found in the file."""

import re

from footnoted.documents.content import Content, Unreadable, read_date
from footnoted.documents.paper import own_doi, split_names
from footnoted.evidence.identity import find_doi

# A rule followed by prose is not front matter: the first line must be a field.
_FRONT_MATTER = re.compile(
    r"(?:---|\+\+\+)[ \t]*\n([\w-]+[ \t]*[:=].*?)\n(?:---|\+\+\+|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL
)
_FIELD = re.compile(r"^(title|date|year|author|doi)s?[ \t]*[:=](.*(?:\n *- .*)*)", re.MULTILINE)
_FENCED = re.compile(r"^(```|~~~).*?(?:^\1|\Z)", re.MULTILINE | re.DOTALL)
_HEADING = re.compile(r"^#{1,6}[ \t]+(\S.*)|^(\w.*)\n(?:={3,}|-{3,})[ \t]*$", re.MULTILINE)
_TITLE_LINE = re.compile(r"(\w.{0,100}[^\s.,:;!?。，：；！？])[ \t]*\n[ \t]*\n")
_LINK = re.compile(r"!\[[^\[\]]*\]\([^()]*\)|\[([^\[\]]*)\]\([^()]*\)")
_HEAD_CHARACTERS = 3000  # a heading further down names a section, not the file


def read_plain(text: str) -> Content:
    text = text.lstrip("\n")
    fields = {}
    if matter := _FRONT_MATTER.match(text):
        fields = {name: value.strip(" \t\"'") for name, value in _FIELD.findall(matter[1])}
        text = text[matter.end() :]
    text = text.strip()
    if not text:
        raise Unreadable("it is empty")
    title = _title(text[:_HEAD_CHARACTERS], fields.get("title", ""))
    return Content(
        text,
        title,
        published=read_date(fields.get("date") or fields.get("year")),
        authors=split_names(re.sub(r"\n *- (?:name:)?|[\[\]\"]", ";", fields.get("author", ""))),
        doi=find_doi(fields.get("doi", "")) or own_doi(text[:_HEAD_CHARACTERS]),
    )


def _title(head: str, declared: str) -> str:
    heading = _HEADING.search(_FENCED.sub("\n", head))
    if not heading or heading.start() > 0:
        if declared:
            return declared
        if line := _TITLE_LINE.match(head):
            return line[1]
    if not heading:
        return ""
    words = re.sub(r"\s#+\s*$", "", heading[1] or heading[2])
    return _LINK.sub(r"\1", words).replace("`", "").replace("**", "").strip()
