"""A paper's title, authors, date and DOI, from its declared metadata and its first page."""

import re
from datetime import date

from footnoted.documents.content import Content, one_line, read_date
from footnoted.evidence.identity import ARXIV_DOI, find_doi

_NO_TITLE = re.compile(r"^untitled|^microsoft \w+ - |\.[a-z]{3,4}$|^\S*\d\S*$|^doi:", re.IGNORECASE)
_ARXIV_STAMP = re.compile(r"arXiv:((\d\d)(\d\d)\.\d{4,5})v\d+ +\[")
_LABELLED_DOI = re.compile(r"(?:\bdoi\W{0,4}|doi\.org/)(10\.\S+)", re.IGNORECASE)
_DOI_LINE = re.compile(r"^\W{0,3}doi\W{1,5}(?:https://doi\.org/)?(10\.[^\s*]+)", re.I | re.M)
_REFERENCES = re.compile(r"^\W*(?:references|bibliography|参考文献)\W*$", re.I | re.M)
_YEAR = re.compile(
    r"(?:©|copyright|published|\bvol(?:ume)?\b|出版日期).{0,40}?(?<![\d./-])((?:19|20)\d\d)(?!\d)",
    re.IGNORECASE,
)
_LONE_YEAR = re.compile(r"^(?:\d{1,2} )?(?:[A-Z][a-z]+ (?:\d{1,2}, )?)?((?:19|20)\d\d)\s*$", re.M)
_ABSTRACT = re.compile(r"^\W*(?:abstract|摘\s*要)", re.I | re.M)
# Names are separated by commas, "and", or the marks that point to the authors' institutions.
_BETWEEN = re.compile(r"[,;，、；&·•\d*∗†‡§¶¹²³⁴⁵]+|\band\b")
_NAME = re.compile(
    r"(?:(?:[A-ZÀ-Ž][\w.'’-]*|van|von|de[lr]?|da|la) ){1,3}[A-ZÀ-Ž][\w'’-]*|[\u4e00-\u9fff]{2,3}"
)
_INSTITUTION = re.compile(
    r"universit|institut|department|school|college|laborator|research|cent(?:er|re)\b|abstract"
    r"|\b(?:inc|ltd|labs?)\b|@|大学|学院|研究|摘要",
    re.IGNORECASE,
)
_BYLINE_LINES = 8


def describe(declared: dict[str, str], largest: str, first_page: str) -> Content:
    """Work out a PDF's title, authors, date and DOI. The returned `Content` has no text.

    Programs fill in a PDF's metadata carelessly, so the printed first page counts as much.
    """
    page = _REFERENCES.split(first_page)[0]
    title = one_line(declared.get("Title", ""))
    if not title or _NO_TITLE.search(title):
        title = one_line(largest)
    stamp = _ARXIV_STAMP.search(page)
    printed_dois = {find_doi(doi) for doi in _LABELLED_DOI.findall(page)}
    doi = find_doi(" ".join(declared.values())) or (stamp and ARXIV_DOI + stamp[1])
    if not doi and len(printed_dois) == 1:  # several DOIs would belong to cited works
        doi = printed_dois.pop()
    authors = [n for n in split_names(declared.get("Author", "")) if " " in n or _NAME.match(n)]
    # Only a paper has a byline, and a document with no DOI and no abstract is not taken for one.
    if doi or _ABSTRACT.search(page):
        authors = max(authors, _byline(page, largest or title), key=len)
    return Content("", title, _date(declared, page), authors, doi)


def own_doi(head: str) -> str | None:
    """Return the text's own DOI, if exactly one line before the references starts with "DOI"."""
    found = _DOI_LINE.findall(_REFERENCES.split(head)[0])
    return find_doi(found[0]) if len(found) == 1 else None


def split_names(names: str) -> list[str]:
    """Split a list of authors. "Ann Lee, Bo Wu" is two people, and "Lee, Ann" is one."""
    found = []
    for part in filter(None, map(one_line, re.split(r"[;；、，&]|\band\b", names))):
        pieces = list(filter(None, map(one_line, part.split(","))))
        found += pieces if len(pieces) != 2 or " " in pieces[0] else [part]
    return found


def _byline(page: str, title: str) -> list[str]:
    """Return the names on the lines between the title and the abstract."""
    heading = re.search(r"\s*".join(map(re.escape, title.split())), page) if title else None
    below = _ABSTRACT.split(page[heading.end() :])[0] if heading else ""
    names: list[str] = []
    for line in filter(None, map(one_line, below.splitlines()[:_BYLINE_LINES])):
        pieces = list(filter(None, map(one_line, _BETWEEN.split(line.removeprefix("By ")))))
        if not _INSTITUTION.search(line) and all(map(_NAME.fullmatch, pieces)):
            names += pieces
        elif names:
            break
    return names


def _date(declared: dict[str, str], page: str) -> date | None:
    """Return the file's creation date, unless the page prints a date in a different year.

    The printed date wins then, because a publisher may create the file years after publication.
    """
    made = read_date(re.sub(r"^(?:D:)?(\d{4})(\d\d)", r"\1-\2-", declared.get("CreationDate", "")))
    if stamp := _ARXIV_STAMP.search(page):
        printed = read_date(f"20{stamp[2]}-{stamp[3]}")
    else:
        year = _YEAR.search(page) or _LONE_YEAR.search(page)
        printed = read_date(year and year[1])
    return made if not printed or (made and made.year == printed.year) else printed
