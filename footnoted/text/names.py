"""Proper names, which tie a question to a page and one page to the next."""

import re

from footnoted.text.language import FUNCTION_WORDS
from footnoted.text.tokens import tokens

_UPPER, _LETTER = "A-ZÀ-ÖØ-ÞĀ-ŽА-ЯЁ", "A-Za-zÀ-ÖØ-öø-ɏА-яЁё"
_WORD = rf"(?:(?:[A-Z]\.)+|[a-z]{{0,8}}[{_UPPER}][{_LETTER}0-9&-]*(?:['’](?!s\b)[A-Za-z]+)?)"
_CAPITALISED = re.compile(
    rf"(?<![{_LETTER}]){_WORD}(?: (?:(?:of the|of|for|de|del|la|van|von|the) )?{_WORD})*"
)
_QUOTED = re.compile(r"[《“「『\"]([^《》“”「」『』\"，。]{2,40})[》”」』\"]")
# Chinese has no capitals, but a name mostly stands between a word of relation and a boundary.
_INTRODUCED = re.compile(
    r"(?:位于|来自|生于|毕业于|就读于|任职于|效力于|属于|名为|导演|作者|创始人|总部|父亲|母亲|妻子|丈夫"
    r"|师从|加入|[由是为与和、])[是为在]?"
    r"([\u4e00-\u9fff·]{2,12}?)"
    r"(?=[，。、；（(的和与及于在等]|执导|主演|创[办立建作始]|编[写剧]|设计|发明|提出|担任|所|$)"
)
_OPENERS = "after although before both despite during following since through under while"
_NO_NAME = {*FUNCTION_WORDS["en"], *_OPENERS.split()}
_VAGUE = re.compile(
    r"^(?:一[个种位家部名座条款项]|其|该|这)|^(?:January|February|March|April|May|June|July|August"
    r"|September|October|November|December)$"
)
# A nationality, as in "a South Korean film", is left out because it describes thousands of pages.
_NATIONALITY = re.compile(
    r"\b(?:an?|\d{4}) (?:[a-z]+ )?((?:[A-Z]\w+[ -])?[A-Z]\w+(?:an|ish|ese|ch)) [a-z]"
)


def capitalised(text: str) -> list[str]:
    """Return the runs of capitalised words, and the titles in quotation marks."""
    found = _QUOTED.findall(text)
    for match in _CAPITALISED.finditer(text):
        words = match[0].split()
        opens = match.start() == 0 or text.endswith((". ", "? ", ": "), 0, match.start())
        if opens and len(words) == 1 and re.fullmatch(r"[A-Z][a-z]*|[^A-Za-z].*", words[0]):
            continue
        while words and words[0].lower() in _NO_NAME:
            words.pop(0)
        found.append(" ".join(words))
    return [name for name in dict.fromkeys(found) if tokens(name)]


def names(text: str) -> list[str]:
    """Return every name in `text` that may have a page of its own."""
    nationalities = _NATIONALITY.findall(text)
    whole = [name for name in capitalised(text) if name not in nationalities]
    inner = [part for name in whole for part in re.split(" (?:of the|of|for) ", name)[1:]]
    found = dict.fromkeys(whole + inner + _INTRODUCED.findall(text))
    return [name for name in found if len(name.strip(".")) > 1 and not _VAGUE.search(name)]


def subject_of(title: str) -> str:
    """Strip the site's name or a bracketed note from a title. A serial number gives ""."""
    if re.fullmatch(r"[A-Za-z0-9_.-]{9,}", title) and len(re.findall(r"\d", title)) > 3:
        return ""
    return re.split(r" [-|–—] | ?[(（]|_(?=[\u4e00-\u9fff])", title)[0].strip() or title
