"""Web addresses and file paths, as people write them within a sentence.

Link finders such as linkify-it take Chinese text after an address for a part of it, and a name
such as "setup.py" for a site.
"""

import re
from collections.abc import Iterator

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# An address ends at white space, a quotation mark, a dash or any full-width punctuation.
_REST = r"[^\s\x00-\x1f<>\"`|\\«»\u2013-\u2027\u3000-\u303f\uff00-\uffef]*"
_LABEL = r"[a-z0-9][a-z0-9-]{0,62}\."
# With no scheme, only these endings make a site. Most others are also the extensions of files.
_ENDINGS = "com|org|net|edu|gov|int|info|io|ai|dev|co|eu|uk|de|fr|es|it|nl|ch|ca|au|in|cn|jp|kr|tw"
_ADDRESS = re.compile(
    rf"(?:(?i:https?://)|(?<![A-Za-z0-9@./:_~-])(?:www\.(?={_LABEL}[a-z])"
    rf"|(?:{_LABEL}){{1,8}}(?:{_ENDINGS})/(?=[\w@~%]))){_REST}"
)
# Text with no spaces goes on directly after an address. It is a part of the address only where it
# begins a segment, as in "/wiki/潮汐能", and only up to a word that belongs to the sentence.
_PROSE = re.compile(
    rf"(?<![{_UNSPACED}/=#_(+-])(?<!/\d{{4}})[{_UNSPACED}]|(?<=/)[的里和与并是讲说を]|(?<=/)[中上]的"
    r"|[这這][个個篇份一]|的?(?:主要)?内容|并?(?:总结|概括)|[讲说][了的]|を(?:要約|読)"
    r"|,(?=https?://)"
)
_CLOSING = {")": "(", "]": "[", "}": "{"}
_DOCUMENT = r"\.(?i:pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|epub|md|txt|csv|html?|eml)(?![A-Za-z0-9])"
# A path such as /etc/fstab can be the subject of a question, so only a document's path counts.
_PATH = re.compile(
    r"(?<![A-Za-z0-9/\\.~])(?:(?i:file:/|upload:(?=\w))[!-~]+"
    rf"|(?:(?:~|\.\.?|/[^\s/]{{1,255}})/|[A-Za-z]:\\)"
    rf"(?:\S|(?<=\w) (?=[A-Z0-9(])){{1,300}}?{_DOCUMENT})"
)


def addresses_in(text: str) -> list[str]:
    """Return the text's web addresses as they are written, each once and in order."""
    return list(dict.fromkeys(text[start:end] for start, end in _spans(text)))


def without_addresses(text: str) -> str:
    """Take out web addresses and the paths of documents. A Markdown link keeps its words."""
    pieces, position = [], 0
    for start, end in _spans(text):
        pieces.append(text[position:start])
        position = end
    bare = _PATH.sub("\0", "\0".join([*pieces, text[position:]]))
    if bare == text:
        return text
    bare = re.sub(r"\[([^\[\]]*)\]\(\0\)", r"\1", bare)
    bare = re.sub(r"[:：]? ?\0(?=[.,?!。，？]|$)", "", bare)
    return re.sub(r" ?[(<\[\"“（`]?\0[)>\]\"”）`]?", " ", bare).replace("  ", " ").strip()


def _spans(text: str) -> Iterator[tuple[int, int]]:
    position = 0
    while found := _ADDRESS.search(text, position):
        address = _trimmed(found[0])
        if re.match(r"(?i)(?:https?://|(?!https?\b))[\w\[]", address):
            yield found.start(), (position := found.start() + len(address))
        else:  # The text only speaks of "https://".
            position = found.start() + 1


def _trimmed(address: str) -> str:
    """Cut off what belongs to the sentence: its words, its brackets and its punctuation."""
    if prose := _PROSE.search(address):
        address = address[: prose.start()]
    opened: list[int] = []
    for at, sign in enumerate(address):
        if sign in _CLOSING.values():
            opened.append(at)
        elif sign in _CLOSING:
            if not opened:
                address = address[:at]
                break
            opened.pop()
    return address[: opened[0] if opened else None].rstrip(".,;:!?'*")
