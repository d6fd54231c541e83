"""A report as a Word document. A claim that failed its check is shaded, and has a comment."""

import io
from collections.abc import Sequence
from itertools import groupby

from docx.document import Document
from docx.enum.table import WD_ALIGN_VERTICAL
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_UNDERLINE
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.shared import Emu, Pt
from docx.table import Table
from docx.text.paragraph import Paragraph
from docx.text.run import Run
from markdown_it.tree import SyntaxTreeNode as Node

from footnoted.models.report import Citation, Report
from footnoted.models.verdicts import SourceConflict
from footnoted.render import word_styles
from footnoted.render.excerpts import Excerpts
from footnoted.render.kinds import Kinds
from footnoted.render.labels import Labels, name_of, readable_url, safe_url
from footnoted.render.parsed import (
    Heading,
    TextSpan,
    claims_of,
    has_long_question,
    numbers_of,
    one_line,
    parse,
    words_of,
)
from footnoted.render.word_notes import Notes
from footnoted.render.word_styles import MAX_PROPERTY, Bookmarks, add_field_mark, add_link, element

# A table with this many columns is set in smaller type.
_WIDE = 6
_UNDERLINES = {"unconfirmed": WD_UNDERLINE.DASH, "contradicted": WD_UNDERLINE.WAVY}
_ALIGNMENTS = {
    "text-align:right": WD_ALIGN_PARAGRAPH.RIGHT,
    "text-align:center": WD_ALIGN_PARAGRAPH.CENTER,
}


def docx(report: Report) -> bytes:
    file = io.BytesIO()
    _Writer(report).write().save(file)
    return file.getvalue()


class _Writer:
    def __init__(self, report: Report) -> None:
        self._report, self._label = report, Labels(report.metadata.language)
        self._sources, self._claims = report.metadata.citations, claims_of(report)
        self._document = word_styles.new_document(self._label.language)
        self._numbers, self._kinds = numbers_of(report), Kinds(self._claims, self._label)
        self._notes = Notes(self._document, self._kinds, self._label, self._numbers)
        self._bookmarks = Bookmarks()
        # East Asian scripts have no italics.
        self._slants = self._label.language not in word_styles.EAST_ASIAN
        # This holds Word's text runs for each claim that failed its check, and so gets a comment.
        self._failed: dict[int, list[Run]] = {}

    def write(self) -> Document:
        document, report, parsed = self._document, self._report, parse(self._report)
        about = document.core_properties
        about.title, about.language = parsed.title[:MAX_PROPERTY], self._label.language
        about.author, about.last_modified_by, about.comments = "footnoted", "footnoted", ""
        about.created = about.modified = report.updated_at
        self._spans(document.add_paragraph(style="Title"), parsed.title_spans)
        question, is_long = one_line(report.query), has_long_question(report)
        if question != parsed.title and not is_long:
            document.add_paragraph(question, "Subtitle")
        document.add_paragraph(" · ".join(self._label.byline(report)), "Byline")
        for node in Node(parsed.blocks).children:
            self._block(node)
        if is_long:
            document.add_heading(self._label("question"), 1)
            document.add_paragraph(question)
        self._notes.write(self._bookmarks)
        self._source_list()
        self._comments()
        return document

    def _block(self, node: Node, style: str | None = None, depth: int = 0) -> None:
        if node.type == "heading":
            heading = self._document.add_heading(level=max(1, int(node.tag[1]) - 1))
            if anchor := node.meta.get("anchor"):
                self._bookmarks.add(heading, anchor)
            self._spans(heading, node.children[0].meta["spans"])
        elif node.type == "contents":
            self._contents(node.meta["headings"])
        elif node.type == "paragraph":
            style = "Colophon" if node.meta.get("colophon") else style
            style = "Empty Section" if node.meta.get("empty") else style
            self._spans(self._document.add_paragraph(style=style), node.children[0].meta["spans"])
        elif node.type in ("fence", "code_block"):
            self._document.add_paragraph("".join(span.text for span in node.meta["spans"]), "Code")
        elif node.type in ("bullet_list", "ordered_list"):
            self._list(node, depth)
        elif node.type == "table":
            self._table([row.children for part in node.children for row in part.children])
        elif node.type == "conflicts":
            self._conflicts(node.meta["conflicts"])
        elif node.type == "blockquote":
            for child in node.children:
                self._block(child, "Quote", depth)

    def _contents(self, headings: Sequence[Heading]) -> None:
        """Add Word's own kind of contents, filled in. Only Word knows the pages, so it has none."""
        self._document.add_paragraph(self._label("contents"), "TOC Heading")
        sources = [Heading("sources", self._label("sources"), 1)] * bool(self._sources)
        for number, heading in enumerate([*headings, *sources]):
            entry = self._document.add_paragraph(style=f"toc {heading.depth}")
            if not number:
                add_field_mark(entry, "begin", r'TOC \o "1-2" \h \n')
                add_field_mark(entry, "separate")
            add_link(entry, heading.text, None, heading.anchor)
        add_field_mark(entry, "end")

    def _list(self, node: Node, depth: int) -> None:
        level = ("", " 2", " 3")[min(depth, 2)]
        style = ("List Number" if node.type == "ordered_list" else "List Bullet") + level
        numbering = word_styles.new_list(self._document, style, int(node.attrs.get("start", 1)))
        for item in node.children:
            first, rest = self._document.add_paragraph(style=style), item.children
            word_styles.join_list(first, numbering)
            if rest and rest[0].type == "paragraph":
                self._spans(first, rest[0].children[0].meta["spans"])
                rest = rest[1:]
            for child in rest:
                self._block(child, f"List Continue{level}", depth + 1)

    def _table(self, rows: Sequence[Sequence[Node]]) -> None:
        table = self._new_table(len(rows), len(rows[0]))
        style, widths = "Wide Table" if len(rows[0]) >= _WIDE else "Table", _widths(rows)
        for column, width in zip(table.columns, widths, strict=True):
            column.width = width
        for number, (row, nodes) in enumerate(zip(table.rows, rows, strict=True)):
            row._tr.get_or_add_trPr().append(element("cantSplit" if number else "tblHeader"))
            for cell, node, width in zip(row.cells, nodes, widths, strict=True):
                cell.width = width
                cell.vertical_alignment, paragraph = WD_ALIGN_VERTICAL.CENTER, cell.paragraphs[0]
                paragraph.style = f"{style} Text" if number else f"{style} Head"
                paragraph.alignment = _ALIGNMENTS.get(str(node.attrs.get("style")))
                self._spans(paragraph, node.children[0].meta["spans"])

    def _new_table(self, rows: int, columns: int) -> Table:
        table: Table = self._document.add_table(rows, columns, "Report Table")
        self._document.add_paragraph(style="After Table")
        return table

    def _conflicts(self, conflicts: Sequence[SourceConflict]) -> None:
        for conflict in conflicts:
            lead = self._document.add_paragraph(one_line(conflict.claim))
            lead.paragraph_format.keep_with_next = True
            row = self._new_table(1, 2).rows[0]
            row._tr.get_or_add_trPr().append(element("cantSplit"))
            sides = (
                (conflict.source1, conflict.source1_text, "current"),
                (conflict.source2, conflict.source2_text, "replaced"),
            )
            for cell, (number, text, standing) in zip(row.cells, sides, strict=True):
                cell.paragraphs[0].style = "Table Text"
                if conflict.superseded:
                    cell.paragraphs[0].add_run(f"{self._label(standing)}\n").bold = True
                quoted = [TextSpan("text", f"“{one_line(text)}”"), TextSpan("cite", str(number))]
                self._spans(cell.paragraphs[0], quoted)
                cell.add_paragraph(
                    " · ".join(self._label.about(self._sources[number - 1])), "Facts"
                )

    def _spans(self, paragraph: Paragraph, spans: Sequence[TextSpan]) -> None:
        for number, group in groupby(spans, lambda span: span.claim):
            self._runs(paragraph, list(group))
            if number is not None:
                self._notes.refer(paragraph, self._claims[number])

    def _runs(self, paragraph: Paragraph, spans: Sequence[TextSpan]) -> None:
        for span in spans:
            if span.kind == "cite":
                self._cite(paragraph, span)
                continue
            verdict = "supported" if span.claim is None else self._claims[span.claim].verdict
            if span.kind == "flag":
                style = "Flag Contradicted" if verdict == "contradicted" else "Flag"
                run = paragraph.add_run(f" ({span.text})", style)
            else:
                run = paragraph.add_run(span.text, "Inline Code" if "code" in span.marks else None)
                run.bold = "strong" in span.marks or None
                run.italic = ("em" in span.marks and self._slants) or None
                run.font.strike = "s" in span.marks or None
                if verdict != "supported":
                    run.style, run.underline = f"Claim {verdict.title()}", _UNDERLINES[verdict]
            if span.claim is not None and verdict != "supported":
                self._failed.setdefault(span.claim, []).append(run)

    def _cite(self, paragraph: Paragraph, span: TextSpan) -> None:
        """Add a citation that links to the source's entry, with the quote as its tooltip."""
        number = int(span.text)
        quotes = () if span.claim is None else self._claims[span.claim].quotes
        tip = next(
            (q.text for q in quotes if q.citation == number), name_of(self._sources[number - 1])
        )
        add_link(paragraph, f"[{self._numbers[number - 1]}]", "Citation", f"source_{number}", tip)

    def _source_list(self) -> None:
        if self._sources:
            self._bookmarks.add(self._document.add_heading(self._label("sources"), 1), "sources")
        cited = sum(source.used_inline for source in self._sources)
        for number, source in enumerate(self._sources, 1):
            if number == cited + 1:
                self._document.add_heading(self._label("additional"), 2)
            self._source(number, source)

    def _source(self, number: int, source: Citation) -> None:
        entry = self._document.add_paragraph(style="Source")
        self._bookmarks.add(entry, f"source_{number}")
        entry.add_run(f"[{self._numbers[number - 1]}]\t")
        if source.retracted:
            entry.add_run(f"{self._label('is_retracted')} ", "Flag Contradicted")
        entry.add_run(name_of(source))
        entry.add_run("\n" + " · ".join(self._label.about(source)) + "\n", "Detail")
        address = entry.add_run(readable_url(source.url), "Detail")
        if url := safe_url(source.url):
            address.style, address.font.size = "Hyperlink", Pt(word_styles.SMALL)
            link = element("hyperlink")
            link.rId = entry.part.relate_to(url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
            link.append(address._r)
            entry._p.append(link)

    def _comments(self) -> None:
        excerpts = Excerpts(self._sources)
        for number, runs in self._failed.items():
            claim = self._claims[number]
            lines = [self._kinds.headline(claim), *self._kinds.remarks(claim)]
            lines += [
                f"{self._label(excerpt.stance)} [{self._numbers[excerpt.number - 1]}]: "
                f"“{excerpt.quote}”"
                + "".join(f" · {fact}" for fact in self._label.place(excerpt.passage))
                for excerpt in excerpts.quoted(claim)
            ]
            text = "\n".join(one_line(line) for line in lines if line)
            self._document.add_comment(runs, text, author="footnoted", initials="fn")


def _widths(rows: Sequence[Sequence[Node]]) -> list[Emu]:
    """Share the page among a table's columns, by their longest word and their fullest cell."""
    needs = []
    for column in zip(*rows, strict=True):
        texts = [words_of(cell.children[0].meta["spans"]) for cell in column]
        word = max((len(word) for text in texts for word in text.split()), default=0)
        needs.append(4 + max(min(word, 16), min(max(map(len, texts)), 90) / 4))
    return [Emu(round(word_styles.TEXT_WIDTH * need / sum(needs))) for need in needs]
