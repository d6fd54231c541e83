"""Write each equation once, as LaTeX where the page has it, or else as readable text."""

import re
from itertools import islice

from lxml.etree import SubElement
from lxml.html import HtmlElement

from footnoted.documents import markup
from footnoted.documents.content import one_line
from footnoted.documents.html.tree import classes, drop, every, set_text, text_of

# These wrap the MathML for screen readers together with a drawing of the same equation.
_WRAPPERS = {"katex", "mwe-math-element", "mathjax", "mathjax_chtml", "mathjax_svg"}
_DRAWINGS = "//*[starts-with(@class, 'MathJax') or contains(@class, ' MathJax')]"
_DELIMITED = re.compile(r"\\[(\[](.*)\\[)\]]|\$\$?(.*?)\$?\$")
_INVISIBLE = dict.fromkeys(map(ord, "\u2061\u2062\u2063\u2064"))
_MAX_DEPTH = 60


def write_equations(page: HtmlElement) -> None:
    if scripts := [s for s in page.iter("script") if s.get("type", "").startswith("math/tex")]:
        for script in scripts:
            set_text(script, _latex(script.text or ""), "tex")
        for drawing in page.xpath(_DRAWINGS):
            drop(drawing)
    for math in every(page, "math", "mml:math", "m:math"):
        whole = math
        for ancestor in islice(math.iterancestors(), 3):
            if ancestor.tag == "mjx-container" or not _WRAPPERS.isdisjoint(classes(ancestor)):
                whole = ancestor
        sources = (
            a.text for a in math.iter("annotation") if "tex" in a.get("encoding", "").lower()
        )
        source = next(sources, None) or math.get("alttext")
        set_text(whole, _latex(source) if source else one_line(_readable(math)), "tex")
    for element in page.xpath("//*[contains(@class, 'math') or contains(@class, 'latex')]"):
        if {"math", "latex", "arithmatex"}.isdisjoint(classes(element)):
            continue
        if element.tag == "img":
            set_text(element, _latex(element.get("alt", "")), "tex")
        elif not len(element) and (found := _DELIMITED.fullmatch(text_of(element))):
            element.text = ""
            SubElement(element, "tex").text = _latex(found[1] or found[2] or "")


def _latex(source: str) -> str:
    source = re.sub(r"^\{\\(?:display|text)style (.*)\}$", r"\1", one_line(source)).strip()
    return f"${source}$" if source else ""


def _readable(element: HtmlElement, depth: int = 0) -> str:
    tag = str(element.tag).rpartition(":")[2]
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if not len(element) or depth > _MAX_DEPTH:
        text = element.text_content().translate(_INVISIBLE)
        is_spaced = tag in ("mtext", "mspace") or (tag == "mi" and len(text.strip()) > 1)
        is_relation = text.strip() in ("=", "<", ">", "≤", "≥", "≈", "≠", "×", "+")
        return f" {text.strip()} " if is_spaced or is_relation else text.strip()
    parts = [_readable(child, depth + 1) for child in element]
    return (element.text or "").strip() + _laid_out(tag, parts, element)


def _laid_out(tag: str, parts: list[str], element: HtmlElement) -> str:
    match tag, [one_line(part) for part in parts]:
        case "mfrac", [above, below] if element.get("linethickness") != "0":
            # The spaces keep a whole number apart from the fraction after it, as in 2 1/2.
            return f" {_grouped(above)}/{_grouped(below)} "
        case "msup", [_, power]:
            return parts[0].rstrip() + markup.superscript(power)
        case "msub" | "munder", [_, index]:
            return parts[0].rstrip() + markup.subscript(index)
        case "msubsup" | "munderover", [base, index, power]:
            return f"{base}{markup.subscript(index)}{markup.superscript(power)} "
        case "mroot", [base, degree]:
            return f" {markup.superscript(degree)}√{_grouped(base)} "
        case "msqrt", _:
            return f"√{_grouped(one_line(''.join(parts)))} "
        case "mfenced", words:
            return element.get("open", "(") + ", ".join(words) + element.get("close", ")")
        case "mtr" | "mtable" | "mfrac" | "mmultiscripts", words:
            return ("; " if tag == "mtable" else " ").join(words)
    return "".join(parts)


def _grouped(text: str) -> str:
    return text if re.fullmatch(r"[\d.,]+|\w|[^\W\d]+", text) else f"({text})"
