"""A report's sources for a reference manager: BibTeX and RIS, in the report's order."""

import re
import unicodedata
from collections.abc import Mapping

from footnoted.models.report import Citation, Report
from footnoted.render.labels import name_of, safe_url
from footnoted.render.parsed import one_line

# BibTeX counts a brace even after a backslash, so a brace in the text is written as a command.
_TEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_"}
    | {
        "\\": r"\textbackslash{}",
        "{": r"\textbraceleft{}",
        "}": r"\textbraceright{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)
# A DOI field is not escaped, so a DOI is written only if it matches this pattern.
_DOI = re.compile(r"[^\s{}\\^%#$]+")


def bibtex(report: Report) -> str:
    entries, accessed = [], report.created_at.date().isoformat()
    keys: dict[str, int] = {}
    for source in report.metadata.citations:
        key = _key(source)
        keys[key] = keys.get(key, 0) + 1
        fields = {
            "title": f"{{{_tex(name_of(source))}}}",  # the inner braces keep the capitals
            "author": " and ".join(map(_tex_name, source.authors)),
            "journal": _tex(source.venue or ""),
            "howpublished": "" if source.venue else _tex(source.source),
            "year": source.published.year if source.published else "",
            "date": source.published,
            "doi": source.doi if _DOI.fullmatch(source.doi or "") else "",
            "url": safe_url(source.url),
            "urldate": accessed,
            "note": _note(source),
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in _filled(fields))
        name = key if keys[key] == 1 else f"{key}-{keys[key]}"
        entries.append(f"@{'article' if source.venue else 'misc'}{{{name},\n{lines}}}\n")
    return "\n".join(entries)


def ris(report: Report) -> str:
    lines = []
    for source in report.metadata.citations:
        fields = {
            "TI": name_of(source),
            "T2": source.venue or source.source,
            "PY": source.published and source.published.year,
            "DA": source.published and f"{source.published:%Y/%m/%d}/",
            "DO": source.doi,
            "UR": safe_url(source.url),
            "Y2": f"{report.created_at:%Y/%m/%d}/",
            "N1": _note(source),
        }
        kind = "JOUR" if source.venue else "ELEC" if source.url.startswith("http") else "GEN"
        tagged = [("TY", kind), *(("AU", name) for name in source.authors), *_filled(fields)]
        lines += [*(f"{tag}  - {one_line(value)}" for tag, value in tagged), "ER  - ", ""]
    return "\r\n".join(lines)


def _filled(fields: Mapping[str, object]) -> list[tuple[str, str]]:
    return [(name, one_line(str(value))) for name, value in fields.items() if value]


def _note(source: Citation) -> str:
    excerpt = "Only a search excerpt was read." * (source.tool_source == "search")
    return f"{'RETRACTED.' * source.retracted} {excerpt}".strip()


def _tex(text: str) -> str:
    return one_line(text).translate(_TEX)


def _tex_name(name: str) -> str:
    """Escape a name, and brace it if BibTeX would split it in two or refuse it for its commas."""
    whole = re.search(r"\band\b|,.*,|,\s*$", name, re.IGNORECASE | re.DOTALL)
    return f"{{{_tex(name)}}}" if whole else _tex(name)


def _key(source: Citation) -> str:
    """Make a key such as kallberg2021tidal from the author or site, the year and a title word."""

    def words(text: str) -> list[str]:
        plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
        return re.findall(r"[a-z0-9]+", plain.lower())

    surname = words(source.authors[0].partition(",")[0])[-1:] if source.authors else []
    who = surname or sorted(words(source.source), key=len)[-1:] or ["source"]
    what = [word for word in words(source.title) if len(word) > 3][:1]
    return "".join([*who, str(source.published.year) if source.published else "", *what])[:60]
