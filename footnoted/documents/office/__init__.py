"""Word, Excel and PowerPoint files, OpenDocument, RTF and EPUB."""

from footnoted.documents.office.read import is_office, read_office

__all__ = ["is_office", "read_office"]
