"""Keep a page's main content, and drop its menus, adverts and comments.

trafilatura finds the prose, but it drops short tables, notes and listings and flattens the rest.
So its choice only shows where the content is, and the page's own elements are kept.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from lxml import etree
from lxml.html import HtmlElement
from trafilatura import bare_extraction
from trafilatura.settings import Document

from footnoted.documents.html.tree import BLOCKS, HEADINGS, every, outermost, within

# trafilatura's time grows faster than the page, so a larger one is selected by its markup alone.
_MAX_ELEMENTS, _MAX_CHARACTERS = 12_000, 300_000
_SENTENCE = 40  # letters and digits; shorter text may be chosen because it recurs in the prose
_CONTENT_SHARE = 0.85
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_BOILERPLATE = re.compile(
    r"(?<![a-z])(?:nav|navbar|navigation|navbox|menu|breadcrumbs?|sidebar|sphinxsidebar|toc|footer"
    r"|comments?|commentlist|related|recommend\w*|share|sharing|social|newsletter|subscribe|signup"
    r"|promo|ads?|advert\w*|sponsor\w*|cookies?|consent|popup|modal|paywall|pagination|pager|skip"
    r"|toolbar|contentinfo|search|widget|teaser|tags|copyright|print-none|hide-print|noprint)(?![a-z])"
)
_NEVER_CONTENT = {"nav", "navbar", "navigation", "navbox", "toc", "comment", "comments", "ad"}
_NEVER_CONTENT |= {"commentlist", "cookie", "consent", "newsletter", "sphinxsidebar", "signup"}
_ALSO_SUBJECTS = {"share", "related", "social", "search", "footer"}
_STATEMENT = re.compile(r"\d[.,]\d|[.。]$")
_CONTAINERS = (
    "html",
    "body",
    "main",
    "article",
    "section",
    "div",
    "form",
    "center",
    "aside",
    "header",
    "footer",
)
# A banner or a page's header or footer is kept when it says how the page is to be read.
_STATUS_LINE = re.compile(
    r"\b(?:draft|superseded|obsolete|deprecated|withdrawn|retracted|outdated|archived|confidential"
    r"|no longer (?:\w+ )?(?:maintained|supported|valid|in force)|in (?:thousands|millions))\b"
    r"|^(?:status|version|published|effective)\b.{0,12}[:\d]",
    re.IGNORECASE,
)
_COPYRIGHT = re.compile(r"©|copyright\W{1,3}(?:c\W+)?\d{4}|all rights reserved", re.IGNORECASE)


@dataclass(eq=False)
class _Run:
    """The text between two edges of blocks, which a browser shows as one paragraph."""

    block: HtmlElement
    places: list[tuple[HtmlElement, str]] = field(default_factory=list)
    text: str = ""
    size: int = 0
    linked: int = 0
    leaves_page: bool = False  # whether it links to another page
    chosen: bool = False

    @property
    def is_prose(self) -> bool:
        return self.linked * 2 <= self.size


def keep_main_content(page: HtmlElement) -> None:
    runs = _runs(page)
    _choose(page, runs)
    layout = _Layout(page, runs)
    kept: set[_Run] = set()
    introduces_links = False
    for run in runs:
        if layout.keeps(run, introduces_links):
            kept.add(run)
            is_lead_in = run.block.tag in HEADINGS or run.text.endswith((":", "："))
            introduces_links = is_lead_in or (introduces_links and not run.is_prose)
    # A heading that is left with nothing under it belonged to something that was dropped.
    for run in reversed(runs):
        if run in kept and (run.chosen or layout.is_document or run.block.tag not in HEADINGS[1:]):
            break
        kept.discard(run)
    # Servers and editors sign a page at its end.
    if (
        len(runs) > 1
        and runs[-1].block.tag == "address"
        and re.search(r"(?i)modified|generated", runs[-1].text)
    ):
        kept.discard(runs[-1])
    kept = kept or {run for run in runs if run.chosen}
    for run in runs:
        for element, part in run.places if run not in kept else ():
            setattr(element, part, "")


class _Layout:
    """Where a page's content is, and what surrounds it."""

    def __init__(self, page: HtmlElement, runs: list[_Run]) -> None:
        prose = _totals(page, ((r, r.size) for r in runs if r.chosen and r.size >= _SENTENCE))
        body, article = _regions(page, prose)
        self._body, self._article = set(body.iter()), set(article.iter())
        self._boilerplate = _boilerplate(page, runs, {body, *body.iterancestors()}, prose)
        self._structure = _structure(page, runs)
        # A site frames its content with links to its other pages. In a document, all parts count.
        outside = [run for run in runs if run.block not in self._body]
        links = sum(run.leaves_page and not run.is_prose for run in outside)
        self.is_document = links <= max(2, len(outside) // 10)
        main = page.xpath("//main | //*[@role='main']")
        whole = main[0] if main and main[0] in (body, *body.iterancestors()) else page
        self._document = set(whole.iter()) if self.is_document else set()

    def keeps(self, run: _Run, follows_lead_in: bool) -> bool:
        block, boilerplate = run.block, self._boilerplate.get(run.block)
        is_short = run.size < 5 * _SENTENCE
        if (
            is_short
            and run.is_prose
            and boilerplate in (None, "footer")
            and _STATUS_LINE.search(run.text)
        ):
            return True
        if is_short and _COPYRIGHT.search(run.text) and block not in self._structure:
            return run.chosen and block.tag in ("p", "li") and not boilerplate
        if run.chosen and run.size >= _SENTENCE and (run.is_prose or run.leaves_page):
            return not boilerplate or block in self._body or not is_short
        if block in self._structure:
            return not boilerplate or (block in self._article and boilerplate not in _NEVER_CONTENT)
        # Inside the content, "share-price" or "related-party" names a subject, and no widget.
        is_statement = not run.linked and block in self._article and _STATEMENT.search(run.text)
        if boilerplate in _ALSO_SUBJECTS and is_statement:
            return True
        if boilerplate:
            return block in self._document and run.is_prose and boilerplate not in _NEVER_CONTENT
        if block in self._document or block.tag == "h1":
            return run.is_prose or run.leaves_page or block.tag in HEADINGS or follows_lead_in
        # A link around whole blocks is a teaser, whose words are another page's.
        if not run.is_prose and not run.chosen and within(block, "a") is not None:
            return False
        is_bare_link = not (run.is_prose or run.chosen or follows_lead_in)
        if is_bare_link and block.tag not in ("dt", "dd", *HEADINGS):
            return False
        return block in self._body or (block in self._article and not _is_lead_caption(block))


def _is_lead_caption(block: HtmlElement) -> bool:
    """Tell whether this is the caption of the picture at the head of an article."""
    return block.tag == "figcaption" and within(block, "header") is not None


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text)


def _runs(page: HtmlElement) -> list[_Run]:
    runs, blocks = [_Run(page)], [page]
    links: list[bool] = []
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
            links = [*links, element.get("href", "")[0] != "#"] if is_start else links[:-1]
        part = "text" if is_start else "tail"
        if (text := getattr(element, part)) and not text.isspace():
            run, size = runs[-1], len(_letters(text))
            run.block = blocks[-1]
            run.places.append((element, part))
            run.size += size
            run.linked += size if links else 0
            run.leaves_page |= any(links)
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


def _regions(page: HtmlElement, prose: Counter[HtmlElement]) -> tuple[HtmlElement, HtmlElement]:
    """Return the smallest element with nearly all the prose, and the article that holds it."""
    if not prose:
        marked = page.xpath("//main | //*[@role='main']") or page.xpath("//article")
        return (marked[0], marked[0]) if len(marked) == 1 else (page, page)
    path = [e for e in reversed(every(page)) if prose[e] >= _CONTENT_SHARE * prose[page]]
    body = next(element for element in path if element.tag in _CONTAINERS)
    articles = (e for e in path if e.tag in ("article", "main") or e.get("role") == "main")
    # With no such markup, the article is what holds both the title and the prose.
    titles = page.findall(".//h1")
    around_title = set(titles[0].iterancestors()) if len(titles) == 1 else set()
    near = path[path.index(body) :][:3]
    titled = (e for e in near if e in around_title and e.tag not in ("html", "body"))
    return body, next(articles, next(titled, body))


def _totals(page: HtmlElement, amounts: Iterable[tuple[_Run, int]]) -> Counter[HtmlElement]:
    """Add up the runs' amounts for every element that holds them."""
    totals: Counter[HtmlElement] = Counter()
    for run, amount in amounts:
        totals[run.block] += amount
    for element in reversed(every(page)):
        if (total := totals.get(element)) and (parent := element.getparent()) is not None:
            totals[parent] += total
    return totals


def _boilerplate(
    page: HtmlElement, runs: list[_Run], around: set[HtmlElement], prose: Counter[HtmlElement]
) -> dict[HtmlElement, str]:
    """Map each element that is part of a menu, an advert or the like to the word that shows it."""
    sizes = _totals(page, ((run, run.size - run.linked) for run in runs))
    kinds: dict[HtmlElement, str] = {}
    for element in page.iter(*_CONTAINERS, "nav", "ul", "ol", "p", "table"):
        if element in around or element.get("data-note") is not None:
            continue
        # A section's id repeats its heading, which may well be "Cookies" or "Search".
        is_section = element.tag == "section" or any(c.tag in HEADINGS for c in element[:2])
        called = f"{element.get('class', '')} {element.get('role', '')}"
        if not is_section or element.get("id") == "comments":
            called += f" {element.get('id', '')}"
        found = _BOILERPLATE.search(f"{element.tag!s} {_CAMEL_CASE.sub(' ', called).lower()}")
        # What holds most of the page's words is its content, whatever it is called.
        if found and (prose or sizes[element] * 2 <= sizes[page] or element.tag == "nav"):
            kinds[element] = found[0]
    return {part: kinds[whole] for whole in outermost(page, kinds) for part in whole.iter()}


def _structure(page: HtmlElement, runs: list[_Run]) -> set[HtmlElement]:
    """Return the parts of tables, listings and notes, unless they hold little but links."""
    words = _totals(page, ((run, run.size - run.linked) for run in runs))
    found = {
        e for e in page.xpath("//table | //pre | //*[@data-note]") if words[e] or e.tag == "pre"
    }
    return {part for whole in outermost(page, found) for part in whole.iter()}
