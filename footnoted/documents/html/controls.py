"""Write what a page shows without words: form values, ticks, icons and the names of tabs."""

import re
from itertools import islice

from lxml.html import HtmlElement

from footnoted.documents.content import one_line
from footnoted.documents.html.tree import (
    CELLS,
    HEADINGS,
    drop,
    every,
    names,
    set_text,
    text_of,
    within,
)
from footnoted.documents.markup import NOT_TICKED, TICKED

_NO_VALUE = {"hidden", "password", "submit", "button", "reset", "image", "file", "search"}
_EMPTY_SIGNUP = (
    "//form[.//input[@type='email']]"
    "[not(.//input[@checked or (@value != '' and contains('email text number date', @type))])]"
)
_SWITCH = re.compile(r"toggle|__tabbed|tab-set|tab-item|menu|drawer")
_ACCORDION = re.compile(r"accordion|collapsible|faq|question")
_MARK = re.compile(
    r"yes|no|true|false|(?:not |un)?(?:supported|included|available|checked|ticked)|partial(?:ly)?"
    r"|(?:green |red )?(?:tick|check|cross|x)(?: ?mark)?|[\W_]{1,4}",
    re.IGNORECASE,
)
_ICON = r"(?:^|[\s/#_-])(?:{})(?:$|[\s._-])"
_ICONS = {
    NOT_TICKED: re.compile(_ICON.format("unchecked|check_box_outline_blank|checkbox-off")),
    TICKED: re.compile(_ICON.format("checkbox-on|check_box")),
    "✗": re.compile(_ICON.format("times|xmark|cross|close|cancel|no|(?:bi|icon|lucide|octicon)-x")),
    "✓": re.compile(_ICON.format("check|checkmark|tick|done|yes")),
}


def write_controls(page: HtmlElement) -> None:
    # A form that asks for an address, and has no value filled in, is an invitation to subscribe.
    for form in page.xpath(_EMPTY_SIGNUP):
        form.set("class", "signup")
    _write_fields(page)
    _name_tabs(page)
    # Notion draws the box of a task as an empty block.
    for box in page.xpath("//div[contains(@class, 'checkbox-o')][not(node())]"):
        box.tag = "span"
    for element in every(page, "img", "svg", "i", "span"):
        # An icon font draws a word such as "check" as its picture.
        is_ligature = "material-" in element.get("class", "")
        if element.tag in ("img", "svg") or is_ligature:
            set_text(element, _icon(element, text_of(element) if is_ligature else ""))
        elif element.attrib and not len(element) and not (element.text or "").strip():
            element.text = (element.text or "") + _icon(element, "")
    for cell in page.iter(*CELLS):
        if not len(cell) and not (cell.text or "").strip():
            cell.text = cell.get("aria-label")
    for button in every(page, "button"):
        # The heading of an accordion or of a sortable column is a button.
        is_title = within(button, "th", "dt", *HEADINGS) is not None and "copy" not in names(button)
        if is_title or text_of(button).endswith(("?", "？")) or opens_panel(button):
            button.tag = "span"
        else:
            drop(button)


def opens_panel(element: HtmlElement) -> bool:
    """Tell whether this is the title of an accordion's panel, or a question over its answer."""
    panel = element.getnext()
    if panel is None or _SWITCH.search(f"{names(element)} {names(panel)}"):
        return False
    controlled = {part.get("aria-controls") for part in islice(element.iter(), 3)} - {None}
    return bool(_ACCORDION.search(names(element))) or panel.get("id") in controlled


def _write_fields(page: HtmlElement) -> None:
    labels = {label.get("for"): label for label in page.iter("label") if label.get("for")}
    for field in page.xpath("//input|//select|//textarea|//*[@aria-checked]"):
        label = labels.pop(field.get("id"), None)
        label = within(field, "label") if label is None else label
        value, unseen_label = _value(field), field.get("aria-label", "")
        is_tick = value in (TICKED, NOT_TICKED)
        own_words = text_of(field) if is_tick else ""
        is_beside = label is not None and within(label, *CELLS) is within(field, *CELLS)
        if label is None or not is_beside or within(field, "label") is label:
            words = f"{unseen_label}: " if unseen_label and value and label is None else ""
            set_text(field, f" {'' if own_words else words}{value} {own_words}")
        else:
            set_text(field)
            if is_tick:
                label.text = f"{value} {label.text or ''}"
            elif value:
                set_text(label, f"{text_of(label).rstrip(':：')}: {value}")
        if label is not None and is_beside:
            # Each field takes a line, so that a value can't be read as its neighbour's.
            label.set("data-block", "")


def _value(field: HtmlElement) -> str:
    kind = field.get("type", "").lower()
    if kind in ("checkbox", "radio") or field.get("aria-checked"):
        if field.get("name", "").startswith("__tabbed") or _SWITCH.search(names(field)):
            return ""
        is_ticked = field.get("checked") is not None or field.get("aria-checked") == "true"
        return TICKED if is_ticked else NOT_TICKED
    if field.tag == "select":
        return "; ".join(text_of(o) for o in field.iter("option") if o.get("selected") is not None)
    if field.tag == "textarea":
        return text_of(field)
    return "" if kind in _NO_VALUE else one_line(field.get("value", ""))


def _name_tabs(page: HtmlElement) -> None:
    """Move each tab's name to its panel, which would otherwise read as if it held for all."""
    tabs = page.xpath("//*[@role='tab'] | //*[contains(@class, 'tabbed-labels')]/label")
    panels = page.xpath("//*[@role='tabpanel' or @class='tabbed-block']")
    if len(tabs) == len(panels):
        for tab, panel in zip(tabs, panels, strict=True):
            name = page.makeelement("p")
            name.text, name.tail, panel.text = f"{text_of(tab)}:", panel.text, ""
            panel.insert(0, name)
            drop(tab)


def _icon(element: HtmlElement, ligature: str) -> str:
    """Return the words for a picture that stands for an answer, such as a tick in a table."""
    labels = map(element.get, ("alt", "aria-label", "title"))
    label = one_line(next(filter(None, labels), None) or element.findtext("title") or "")
    if _MARK.fullmatch(label):
        return f" {label} "
    holder = next((a for a in element.iterancestors("a", "li", *CELLS)), None)
    if holder is None or holder.tag == "a":
        return ""
    is_small = next(islice(holder.iter(), 12, None), None) is None
    if label and holder.tag != "li" and is_small and text_of(holder) == text_of(element):
        return f" {label[:200]} "
    addresses = [element.get("src", "")[-40:], *(use.get("href", "") for use in element[:1])]
    hints = " ".join([element.get("class", ""), ligature, *addresses]).lower()
    # A class such as "no-wrap" says nothing of the answer.
    hints = re.sub(r"\bno[-_]\w+", "", hints)
    return next((f" {mark} " for mark, pattern in _ICONS.items() if pattern.search(hints)), "")
