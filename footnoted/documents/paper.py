"""A paper's title, authors, date and DOI, from its declared metadata and its first page."""

import re
from datetime import date

from footnoted.documents.content import Content, one_line, read_date
from footnoted.evidence.identity import ARXIV_DOI, find_doi

_NO_TITLE = re.compile(
    r"^\(?(?:untitled|anonymous|unspecified)|^microsoft \w+ - |\.[a-z]{3,4}$|^\S*\d\S*$|^doi:",
    re.IGNORECASE,
)
_NO_AUTHOR = re.compile(r"(?<![@\w.-])[\w-]+\.(?:com|io|net|org)$|\b(?:user|administrator)$", re.I)
# The cover of a filing is a form, whose large type is the regulator's name or an address.
_FILING = re.compile(r"^(?:united states )?securities and exchange commission$", re.I | re.M)
_ARXIV_STAMP = re.compile(r"arXiv:(\d{4}\.\d{4,5})v\d+ +\[")
_LABELLED_DOI = re.compile(r"(?:\bdoi\W{0,4}|doi\.org/)(10\.\S+)", re.IGNORECASE)
_DOI_LINE = re.compile(r"^\W{0,3}doi\W{1,5}(?:https://doi\.org/)?(10\.[^\s*]+)", re.I | re.M)
_REFERENCES = re.compile(r"^\W*(?:references|bibliography|参考文献)\W*$", re.I | re.M)
_MONTH = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober"
    r"|ember)?\b\.?"
)
_YEAR = r"(?:19|20)\d\d(?!\d)"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = (
    rf"(?:[a-z]+day,? )?(?P<date>(?:{_DAY} )?{_MONTH}(?: {_DAY})?,? {_YEAR}"
    rf"|{_YEAR}(?:-\d\d-\d\d| ?年 ?\d\d? ?月(?: ?\d\d? ?日)?)|\d\d?\.\d\d?\.{_YEAR})"
)
_LABEL = (
    r"(?:first )?published(?: online)?|available online|issued|dated?"
    r"|(?:publication|issue|release) date|date of (?:issue|publication|report)(?: \(.{,50}\))?"
    r"|datum|stand|fecha|出版日期|发布日期"
)
# These are the ways in which a first page dates itself, the surest first. None is running text.
_STATED_DATES = [
    re.compile(pattern, re.IGNORECASE | re.MULTILINE)
    for pattern in [
        rf"(?:^|(?<=\d{{4}})[;/|, ]+)(?:{_LABEL})(?: on)?[:： ]*{_DATE}(?![, ]*(?-i:[a-z]))",
        rf"^arXiv:\S+ +\[\S+\] +{_DATE}",
        rf"^(?-i:[A-Z][\w ]{{2,25}})(?:, [\w. ]{{2,20}}?)?[,(–— -]+{_DATE}\)? ?(?:[–—]|-+ |/PR)",
        rf"^(?:last )?(?:updated|revised)(?: on)?[:： ]*{_DATE}\.?$",
        rf"^{_DATE}$",
        rf"(?:©|^copyright|^published(?: in)?:?)(?: \(c\))? ?"
        rf"(?:{_YEAR} ?[–-] ?)?(?P<date>{_YEAR})",
        rf"^.{{,80}}\bvol(?:ume|\.) ?\d.{{,40}}?(?<![\d./–-])(?P<date>{_YEAR})(?![–-]).{{,40}}$",
    ]
]
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_RUNS_ON = re.compile(r"(?:(?<= [a-z]{2})|(?<= [a-z]{3})|(?<= until)|(?<= [Ee]nded)|(?<=[,:]))\n")
_FRONT_CHARACTERS = 20_000
_ABSTRACT = re.compile(r"^\W*(?:abstract|摘\s*要)", re.I | re.M)
# Names are separated by commas, "and", or the marks that point to the authors' institutions.
_BETWEEN = re.compile(r"[,;，、；&·•\d*∗†‡§¶⁰¹²³⁴-⁹^()]+|\band\b")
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
    page = _REFERENCES.split(first_page[:_FRONT_CHARACTERS])[0]
    title = one_line(declared.get("Title", ""))
    if not title or _NO_TITLE.search(title):
        title = "" if _FILING.search(page) else one_line(largest)
    stamp = _ARXIV_STAMP.search(page)
    printed_dois = {find_doi(doi) for doi in _LABELLED_DOI.findall(page)}
    doi = find_doi(" ".join(declared.values())) or (stamp and ARXIV_DOI + stamp[1])
    if not doi and len(printed_dois) == 1:  # several DOIs would belong to cited works
        doi = printed_dois.pop()
    authors = _declared_authors(declared)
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


def _declared_authors(declared: dict[str, str]) -> list[str]:
    """Return the declared authors, unless a program or a service has put its own name there."""
    author = one_line(declared.get("Author", ""))
    programs = f"{declared.get('Creator', '')} {declared.get('Producer', '')}".split()
    if author.partition(" ")[0] in programs or _NO_AUTHOR.search(author):
        return []
    return [name for name in split_names(author) if " " in name or _NAME.match(name)]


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
    """Return the date that the first page gives itself, or else the day that the file was made.

    A file may be made years after its document, so that day is used only if the page fits it.
    """
    made = read_date(re.sub(r"^(?:D:)?(\d{4})(\d\d)", r"\1-\2-", declared.get("CreationDate", "")))
    if made and (made.year < 1993 or made == date(2000, 1, 1)):  # a generator's default
        made = None
    if stated := _stated_date(page):
        only_year = stated.isdigit() and made and made.year == int(stated)
        return made if only_year else _parse_date(stated)
    years = [int(year) for year in re.findall(rf"\b{_YEAR}", page)]
    return made if made and (not years or max(years) >= made.year - 1) else None


def _stated_date(page: str) -> str:
    # A line that ends in mid-sentence makes running text of the next one.
    joined = _RUNS_ON.sub(" ", page)
    for pattern in _STATED_DATES:
        dates = [found["date"] for found in pattern.finditer(joined)]
        if len(set(dates)) == 1:  # several dates of one kind are a list of events
            return str(dates[0])
    return ""


def _parse_date(text: str) -> date | None:
    numbers = re.findall(r"\d+", text)
    if month := re.search(_MONTH, text, re.IGNORECASE):
        numbers.insert(-1, str(_MONTHS.index(month[0][:3].lower()) + 1))
    return read_date("-".join(numbers if len(numbers[0]) == 4 else reversed(numbers)))
