"""Keep a page's main content, and drop its menus, adverts and comments.

trafilatura finds the prose, but it drops short tables, notes and listings and flattens the rest.
So its choice only shows where the content is, and the page's own elements are kept.
"""

import re
from collections import Counter
from dataclasses import dataclass, field

from lxml import etree
from lxml.html import HtmlElement
from trafilatura import bare_extraction
from trafilatura.settings import Document

from footnoted.documents.html.tree import BLOCKS, HEADINGS, drop, every, names, outermost

# trafilatura's time grows faster than the page, so a larger one is selected by its markup alone.
_MAX_ELEMENTS, _MAX_CHARACTERS = 12_000, 300_000
_SENTENCE = 40  # letters and digits; shorter text may be chosen because it recurs in the prose
_CONTENT_SHARE = 0.85
_NOT_A_LETTER = re.compile(r"[\W_]+")
FURNITURE = re.compile(
    r"(?<![a-z])(?:nav|navbar|navigation|navbox|menu|breadcrumbs?|sidebar|sphinxsidebar|toc|footer"
    r"|comments?|commentlist|related|recommend\w*|share|sharing|social|newsletter|subscribe|signup"
    r"|promo|ads?|advert\w*|sponsor\w*|cookies?|consent|popup|modal|paywall|pagination|pager|skip"
    r"|toolbar|contentinfo|search|widget|teaser|tags|copyright)(?![a-z])"
)
# A banner or a page's header or footer is kept when it says how the page is to be read.
_STANDING = re.compile(
    r"\b(?:draft|superseded|obsolete|deprecated|withdrawn|retracted|outdated|archived|confidential"
    r"|no longer (?:\w+ )?(?:maintained|supported|valid|in force)|in (?:thousands|millions))\b"
    r"|^(?:status|version|published|effective)\b.{0,12}[:\d]",
    re.IGNORECASE,
)
_COPYRIGHT = re.compile(r"©|copyright|all rights reserved|last modified", re.IGNORECASE)


@dataclass(eq=False)
class _Run:
    """The text between two edges of blocks, which a browser shows as one paragraph."""

    block: HtmlElement
    places: list[tuple[HtmlElement, str]] = field(default_factory=list)
    text: str = ""
    size: int = 0
    linked: int = 0
    chosen: bool = False


def keep_main_content(page: HtmlElement) -> None:
    runs = _runs(page)
    _choose(page, runs)
    region = _region(page, runs)
    inside = set(region.iter())
    around = {region, *region.iterancestors()}
    furniture = _furniture(page, runs, around)
    structure = {part for whole in _structures(page, furniture) for part in whole.iter()}
    is_document = _is_document(
        [r for r in runs if r.block not in inside and r.block not in furniture]
    )

    def is_kept(run: _Run) -> bool:
        is_prose = run.linked * 2 < run.size
        if run.chosen and run.size >= _SENTENCE and (run.block in inside or is_prose):
            return run.block not in furniture or run.block in inside or run.size > 3 * _SENTENCE
        if is_prose and run.size < 200 and _STANDING.search(run.text):
            return run.block not in furniture or furniture[run.block] in ("footer", "contentinfo")
        if run.block in furniture:
            return False
        if run.block in structure or run.block.tag == "h1":
            return run.block in inside or is_prose or run.chosen or is_document
        if run.block in inside:
            return run.chosen or not (_COPYRIGHT.search(run.text) and run.size < 200)
        return is_document and not _COPYRIGHT.search(run.text)

    unwanted = [run for run in runs if not is_kept(run)]
    if len(unwanted) == len(runs):
        unwanted = [run for run in runs if not run.chosen]
    for run in unwanted:
        for element, part in run.places:
            setattr(element, part, "")
    for element in every(page, "nav"):
        if not element.text_content().strip():
            drop(element)


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text)


def _runs(page: HtmlElement) -> list[_Run]:
    runs, blocks, links = [_Run(page)], [page], 0
    for event, element in etree.iterwalk(page, events=("start", "end")):
        is_start = event == "start"
        if element.tag in BLOCKS:
            if is_start:
                blocks.append(element)
            else:
                blocks.pop()
            if runs[-1].places:
                runs.append(_Run(page))
        elif element.tag == "a" and element.get("href"):
            links += 1 if is_start else -1
        part = "text" if is_start else "tail"
        if (text := getattr(element, part)) and not text.isspace():
            run, size = runs[-1], len(_letters(text))
            run.block = blocks[-1]
            run.places.append((element, part))
            run.size += size
            run.linked += size if links else 0
    for run in runs:
        run.text = " ".join(" ".join(getattr(*place) for place in run.places).split())
    return [run for run in runs if run.places]


def _choose(page: HtmlElement, runs: list[_Run]) -> None:
    if sum(run.size for run in runs) > _MAX_CHARACTERS or page.xpath("count(//*)") > _MAX_ELEMENTS:
        return
    found = bare_extraction(page, include_comments=False)
    chosen = _letters("".join(found.body.itertext())) if isinstance(found, Document) else ""
    for run in runs:
        letters = _letters(run.text)
        run.chosen = bool(letters) and (letters[:60] in chosen or letters[-60:] in chosen)


def _region(page: HtmlElement, runs: list[_Run]) -> HtmlElement:
    """Return the smallest element with nearly all the prose, or the article that holds that."""
    weights: Counter[HtmlElement] = Counter()
    for run in runs:
        if run.chosen and run.size >= _SENTENCE:
            weights[run.block] += run.size
    if not weights:
        marked = page.xpath("//main | //*[@role='main']")
        return marked[0] if len(marked) == 1 else page
    _add_up(page, weights)
    path = [e for e in page.iter() if weights[e] >= _CONTENT_SHARE * weights[page]]
    for element in reversed(path):
        if element.tag in ("article", "main") or element.get("role") == "main":
            return element
    containers = ("html", "body", "div", "section", "form", "center")
    return next(element for element in reversed(path) if element.tag in containers)


def _add_up(page: HtmlElement, counts: Counter[HtmlElement]) -> None:
    for element in reversed(every(page)):
        if (parent := element.getparent()) is not None and (count := counts.get(element)):
            counts[parent] += count


def _furniture(
    page: HtmlElement, runs: list[_Run], around: set[HtmlElement]
) -> dict[HtmlElement, str]:
    """Map each element that is part of a menu, an advert or the like to the word that shows it."""
    sizes: Counter[HtmlElement] = Counter()
    for run in runs:
        sizes[run.block] += run.size - run.linked
    _add_up(page, sizes)
    kinds: dict[HtmlElement, str] = {}
    for element in page.iter(*BLOCKS):
        if element in around or element.get("data-note") is not None or element.tag in HEADINGS:
            continue
        # A section's id repeats its heading, which may well be "Cookies" or "Search".
        is_section = element.tag == "section" or any(c.tag in HEADINGS for c in element[:2])
        called = f"{element.get('class', '')} {element.get('role', '')}".lower()
        if not is_section or element.get("id") == "comments":
            called = names(element)
        found = FURNITURE.search(f"{element.tag} {called}")
        is_in_table = element.tag in ("td", "th", "tr", "tbody", "tfoot", "thead", "pre", "dt")
        if found and not is_in_table and (len(around) > 1 or sizes[element] * 2 <= sizes[page]):
            kinds[element] = found[0]
    return {part: kinds[whole] for whole in outermost(page, kinds) for part in whole.iter()}


def _structures(page: HtmlElement, furniture: dict[HtmlElement, str]) -> list[HtmlElement]:
    found = set(page.xpath("//table | //pre | //*[@data-note]")) - furniture.keys()
    return list(outermost(page, found))


def _is_document(outside: list[_Run]) -> bool:
    """Tell a document, whose every part counts, from a site's page, which is framed by links."""
    return sum(run.linked * 2 > run.size for run in outside) <= max(2, len(outside) // 10)
