"""A report's Markdown for a person to read, with a list of sources that no program has to parse."""

from footnoted.models.report import Citation, Report
from footnoted.render.labels import Labels, name_of, readable_url
from footnoted.render.parsed import body_of, numbers_of
from footnoted.text.markdown import escape


def for_reading(report: Report) -> str:
    """Return the report with its sources in its own language, and their addresses decoded."""
    label, sources = Labels(report.metadata.language), report.metadata.citations
    lines: dict[str, list[str]] = {"sources": [], "additional": []}
    for number, source in zip(numbers_of(report), sources, strict=True):
        group = "sources" if source.used_inline else "additional"
        lines[group].append(f"[{number}] {escape(_entry(source, label))}")
    # Two spaces end a line within a paragraph.
    lists = [f"## {label(name)}\n\n" + "  \n".join(said) for name, said in lines.items() if said]
    return "\n\n".join([body_of(report).rstrip("\n"), *lists]) + "\n"


def _entry(source: Citation, label: Labels) -> str:
    named = f"{name_of(source)} ({readable_url(source.url)})"
    return " · ".join([*[label("is_retracted")] * source.retracted, named, *label.about(source)])
