"""A page's main text, without its menus, adverts and comments."""

from trafilatura import bare_extraction, load_html
from trafilatura.settings import Document, set_date_params

from footnoted.documents.content import Content, Unreadable, one_line, paragraphs, read_date
from footnoted.evidence.identity import find_doi

MAX_CHARACTERS = 8_000_000  # extraction can't be interrupted, so its input is bounded
_DOI_FIELDS = ("citation_doi", "prism.doi", "bepress_citation_doi", "dc.identifier", "doi")
_NO_TEXT = "no readable text (the page may need JavaScript)"


def read_html(markup: str, url: str = "") -> Content:
    if len(markup) > MAX_CHARACTERS:
        raise Unreadable(f"more than {MAX_CHARACTERS:,} characters of HTML")
    # trafilatura does not recognise a bare fragment as HTML, though browsers do, so it is wrapped.
    tree = load_html(markup if "<html" in markup.lower() else f"<html>{markup}</html>")
    if tree is None:
        raise Unreadable(_NO_TEXT)
    meta = {tag.get("name", "").lower(): tag.get("content", "") for tag in tree.iter("meta")}
    authors = tree.xpath("//meta[@name='citation_author']/@content")
    page = bare_extraction(
        tree,
        include_comments=False,
        with_metadata=True,
        # The extensive search would mistake any year in the text for the date of publication.
        date_extraction_params=set_date_params(extensive=False),
    )
    if not isinstance(page, Document) or not (text := paragraphs(page.text or "")):
        raise Unreadable(_NO_TEXT)
    return Content(
        text,
        title=meta.get("citation_title") or page.title or "",
        published=read_date(page.date) or read_date(meta.get("citation_publication_date")),
        authors=list(filter(None, map(one_line, authors or (page.author or "").split(";")))),
        doi=find_doi(" ".join(meta.get(name, "") for name in _DOI_FIELDS)),
        venue=meta.get("citation_journal_title") or meta.get("citation_conference_title"),
        pdf_url=meta.get("citation_pdf_url"),
    )
