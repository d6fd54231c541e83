"""Read a PDF as Markdown.

`characters`, `drawings` and `annotations` take what pdfium reports of a page, and `ocr` stands in
for them on a scan. `phrases` joins the words, and `layout` makes blocks of the phrases.
"""

from footnoted.documents.pdf.reader import read_pdf

__all__ = ["read_pdf"]
