"""What is collected beside a file's main text: comments, page headers, and the parts not read."""

import re
from collections import Counter
from dataclasses import dataclass, field

from footnoted.documents import markup
from footnoted.documents.content import check_text_size, one_line
from footnoted.documents.office import marks
from footnoted.models.evidence import Unread

PAGE_FIELD = re.compile(r"\s*(?:PAGE|NUMPAGES|SECTIONPAGES)\b", re.IGNORECASE)
_PAGE_NUMBER = re.compile(
    rf"(?:\b(?:page|pg?\.|seite|p[aá]gina|slide) ?|第 ?|[-–] ?)?{marks.PAGE}"
    rf"(?: ?(?:/|\w{{2,3}}|页.? ?共) ?{marks.PAGE})?(?: ?[-–页])?",
    re.IGNORECASE,
)
# A smaller picture is taken for a logo, an icon or a rule. These are in centimetres.
_PICTURE_AREA, _PICTURE_SIDE = 20, 1.5
_REASONS = {
    "picture": "text and figures in pictures are not read",
    "chart": "its data is not stored in a form that can be read",
    "embedded object": "a file inside this kind of document is not read",
    "formula": "no result is stored in the file; opening it and saving it would add one",
    "recording": "sound and video are not read",
}


@dataclass
class Extras:
    asides: list[str] = field(default_factory=list)
    margins: dict[str, str] = field(default_factory=dict)
    _named: list[Unread] = field(default_factory=list)
    _skipped: dict[str, Counter[str]] = field(default_factory=dict)
    _characters: int = 0

    def aside(self, markdown: str) -> str:
        """Return a mark that puts finished Markdown after the block in which the mark stands."""
        self._characters += len(markdown)
        check_text_size(self._characters)
        self.asides.append(markdown)
        return f"{marks.ASIDE_START}{len(self.asides) - 1}{marks.END}"

    def margin(self, label: str, text: str) -> None:
        """Keep a page's header or footer once, if it says more than the page's number."""
        text = re.sub(f"[\ufdd0-\ufdd7]{marks.PAGE}{marks.STYLE_END}", marks.PAGE, one_line(text))
        words = one_line(marks.resolved(_PAGE_NUMBER.sub(" ", text))).strip(" |·•,;–—")
        if re.search(r"\w\w", words):
            self.margins.setdefault(words, markup.note(label, words))

    def picture(self, width: float, height: float, place: str = "") -> None:
        """Record a picture, with its size in centimetres, if it is large enough to say much."""
        if width * height >= _PICTURE_AREA and min(width, height) >= _PICTURE_SIDE:
            self.skip("picture", place)

    def skip(self, kind: str, place: str = "") -> None:
        self._skipped.setdefault(kind, Counter())[place] += 1

    def embedded(self, place: str = "") -> str:
        """Record an object, and return a sign of the gap, which may be in a sentence's middle."""
        self.skip("embedded object", place)
        return " (embedded object, not read) "

    def formula(self, formula: str, place: str) -> str:
        """Record a formula that was never worked out, and return what its cell should say."""
        self.skip("formula", place)
        return f"(formula with no stored result{f': ={formula}' if formula else ''})"

    def hidden_sheet(self, name: str) -> None:
        self.leave_out(f"the sheet {name}", "it is hidden")

    def hidden_columns(self, names: list[str], place: str) -> None:
        if names:
            listed = ", ".join(name[:40] for name in names[:10])
            part = f"{len(names)} column{'s' * (len(names) > 1)} of {place} ({listed})"
            self.leave_out(part, "they are hidden" if len(names) > 1 else "it is hidden")

    def leave_out(self, part: str, reason: str) -> None:
        self._named.append(Unread(part=part, reason=reason))

    def unread(self) -> list[Unread]:
        counted = []
        for kind, places in self._skipped.items():
            part = f"{places.total()} {kind}{'s' * (places.total() > 1)}"
            where = ", ".join(filter(None, places))
            counted.append(
                Unread(part=f"{part} ({where})" if where else part, reason=_REASONS[kind])
            )
        return [*counted, *self._named]


def slide_heading(number: int, title: str, is_hidden: bool) -> str:
    name = f"Slide {number} (hidden)" if is_hidden else f"Slide {number}"
    return markup.heading(2, f"{name}: {title}" if title else name)


def comment(author: str, text: str, about: str = "") -> str:
    label = f"Comment{f' on {about}' if about else ''}{f' by {author}' if author.strip() else ''}"
    return markup.note(marks.resolved(label), marks.resolved(text))
