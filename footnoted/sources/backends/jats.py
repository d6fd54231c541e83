"""Read a paper in JATS, the XML of PubMed Central, by renaming its elements to HTML's."""

from lxml import etree

from footnoted.documents import markup
from footnoted.documents.content import Content, Unreadable

# The references and the publisher's notes are left out.
_PARTS = "front/article-meta/abstract | body | back/app-group | floats-group"
_SAME = {"p", "sup", "sub", "table", "thead", "tbody", "tfoot", "tr", "th", "td", "math"}
_BLOCKS = "abstract app app-group body boxed-text caption def-item disp-formula fig floats-group fn"
_HTML = dict.fromkeys([*_BLOCKS.split(), "sec", "table-wrap", "table-wrap-foot"], "div") | {
    "break": "br",
    "disp-quote": "blockquote",
    "list": "ul",
    "list-item": "li",
    "preformat": "pre",
    "strike": "del",
}


def read_jats(data: bytes) -> Content:
    """Raises `Unreadable`."""
    from footnoted.documents.html import to_markdown  # It is slow to import.

    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        article = etree.fromstring(data, parser)
    except etree.XMLSyntaxError:
        raise Unreadable("its full text is not valid XML") from None
    if article.find("body") is None:
        raise Unreadable("no open full text")
    # A formula in TeX is a whole LaTeX document, and MathML mostly stands beside it.
    for formula in article.xpath("//alternatives[*[local-name() = 'math']]/tex-math"):
        formula.clear(keep_tail=True)
    etree.strip_elements(article, "object-id", "ref-list", with_tail=False)
    for label in article.xpath("//label[following-sibling::*[1][self::title]]"):
        label.getnext().text = f"{label.text or ''} {label.getnext().text or ''}"
        label.clear()
    parts = article.xpath(_PARTS)
    # The names are all chosen first, since an element's name depends on those around it.
    names = [(element, _html_name(element)) for part in parts for element in part.iter("{*}*")]
    for element, name in names:
        if element.tag == "label":
            element.tail = f" {element.tail or ''}"
        element.tag = name
    etree.cleanup_namespaces(article)
    pages = (etree.tostring(part, method="html", encoding="unicode") for part in parts)
    return Content(markup.joined(map(to_markdown, pages)))


def _html_name(element: etree._Element) -> str:
    name = etree.QName(element)
    around = [outer.tag for outer in element.iterancestors()]
    if name.localname == "title":
        return "p" if "caption" in around else f"h{min(6, max(2, 1 + around.count('sec')))}"
    if element.get("ref-type") in ("bibr", "fn", "table-fn") and "sup" not in around:
        return "sup" if _follows_a_word(element) and element.find("sup") is None else "span"
    if name.localname in _SAME or "MathML" in (name.namespace or ""):
        return name.localname
    return _HTML.get(name.localname, "span")


def _follows_a_word(mark: etree._Element) -> bool:
    """Tell whether a reference's number would run into the word or the number before it."""
    last = str(mark.xpath("string(preceding-sibling::node()[1])"))[-1:]
    return last.isalnum() or last in (".", "%")
