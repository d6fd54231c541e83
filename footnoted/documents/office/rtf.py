"""Prepare RTF for anydoc, by writing it again with marks for what anydoc would lose."""

import re
from dataclasses import dataclass, field, replace

import anydoc

from footnoted.documents import markup, symbols
from footnoted.documents.content import Unreadable
from footnoted.documents.office import marks
from footnoted.documents.office.extras import PAGE_FIELD, Extras, comment
from footnoted.documents.office.package import MAX_XML_BYTES, TOO_COMPLEX, TOO_LARGE

_MAX_DEPTH = 256
_TOKEN = re.compile(
    r"(?P<text>(?:[^\\{}]++|\\'[0-9a-fA-F]{2}|\\u-?[0-9]{1,6} ?|\\[\\{}~_-]"
    r"|\\(?:e[nm]dash|[lr](?:dbl)?quote|bullet|tab)(?![a-zA-Z]) ?)++)"
    r"|\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?[0-9]{1,10})? ?|\\?[\s\S]"
)
_CHARACTER = re.compile(r"\\u(-?[0-9]+) ?(?:\\'..|[^\\])?|\\'(..)|\\[a-z]+ ?|\\?(.)")
_TAB = re.compile(r"(\\\\)|\\tab ?|\t")  # An escaped backslash may come before the word "tab".
_MARGINS = {kind + side: f"Page {kind}" for kind in ("header", "footer") for side in ("", *"lrf")}
_PROPERTIES = {"title", "author", "subject", "keywords", "category", "staticval"}
_BOXES = {"shptxt", "dptxbxtext"}
# The text of these groups is taken out of the flow, and decoded on its own.
_CAPTURED = {*_MARGINS, *_PROPERTIES, *_BOXES, "annotation", "atnauthor", "propname"}
_HELD = {"listtext", "pntext", "ffl"}  # their text is put back elsewhere
_DROPPED = {"pict", "nonshppict", "shprslt", "pn", "objdata", "themedata", "datastore"}
_DROPPED |= {"nonesttables"}
# These hold definitions, names or equations, in which a mark would be out of place.
_UNMARKED = {"fonttbl", "stylesheet", "colortbl", "info", "mmath", "object", "sp", "fldinst"}
_UNMARKED |= {"listtable", "ftnsep", "ftnsepc", "aftnsep", "aftnsepc"}
_SHOWN = {"footnote", "result", "ud"}
_OTHER = {"upr", "creatim", "revtim", "nesttableprops"}
_ENDS = {"par", "sect", "cell", "nestcell"}
_STYLES = {"super", "sub", "up", "dn", "v", "deleted", "strike", "striked"}
_ROW_SETTINGS = {"trowd", "cellx", "clmgf", "clmrg", "clvmgf", "clvmrg"}
_HEADING = re.compile(r"heading ([1-9])|title", re.IGNORECASE)
_SYMBOL_FIELD = re.compile(r' *SYMBOL (\d{2,4}) \\\\f "([^"]*)"')
_SEPARATOR = "\ufdef"


@dataclass
class _Group:
    """The settings that hold inside a pair of braces."""

    name: str = ""  # the innermost special group, which may be this one
    sink: list[str] | None = None  # where its text goes, if it is taken out of the flow
    look: dict[str, int] = field(default_factory=dict)  # never changed in place, as it is shared
    is_marked: bool = True
    is_dropped: bool = False
    is_new: bool = True
    is_optional: bool = False
    is_written: bool = True  # whether its opening brace went into the flow


def prepare_rtf(data: bytes, extras: Extras) -> tuple[bytes, list[tuple[str, str]]]:
    """Return the marked RTF, and the properties that it declares."""
    if len(data) > MAX_XML_BYTES and not data.isascii():
        raise Unreadable(TOO_LARGE)
    try:
        # Scripts often write UTF-8 into RTF, whatever code page they declare.
        source = re.sub(r"[^\0-\x7f]+", lambda found: _escaped(found[0]), data.decode())
    except UnicodeDecodeError:
        source = data.decode("latin-1")  # This keeps the bytes, for anydoc to decode by their font.
    writer = _Writer(extras)
    marked = writer.write(source)
    fragments = "".join("".join(sink) + _escaped(_SEPARATOR) for _, sink, _ in writer.captured)
    blocks = anydoc.to_document(f"{writer.prologue}{fragments}}}".encode("latin-1"), "rtf").blocks
    texts = "".join(inline.text or "" for block in blocks for inline in block.content or [])
    properties = [(name, "{yr}-{mo}-{dy}".format_map(day)) for name, day in writer.dates.items()]
    last = {"atnauthor": "", "propname": ""}
    for (name, _, aside), text in zip(writer.captured, texts.split(_SEPARATOR), strict=False):
        if name in _MARGINS:
            extras.margin(_MARGINS[name], text)
        elif name == "annotation":
            extras.asides[aside] = comment(last["atnauthor"], text)
        elif name in _BOXES:
            extras.asides[aside] = markup.paragraph(marks.resolved(text))
        elif name in last:
            last[name] = text
        else:
            properties.append((last["propname"] if name == "staticval" else name, text))
    return marked.encode("latin-1"), properties


def _escaped(text: str) -> str:
    return "{\\uc0" + "".join(f"\\u{ord(character)} " for character in text) + "}" if text else ""


class _Writer:
    def __init__(self, extras: Extras) -> None:
        self.captured: list[tuple[str, list[str], int]] = []
        self.dates: dict[str, dict[str, int]] = {}
        self.prologue = "{\\rtf1 "  # the code page and the fonts, which decoding needs
        self._extras = extras
        self._flow: list[str] = []
        self._groups = [_Group()]
        self._fonts: dict[int, str] = {}
        self._styles: dict[tuple[str, int], dict[str, int]] = {}
        self._number: list[str] = []  # what is printed before the paragraph that is starting
        self._asides = ""
        self._field: dict[str, int] = {}
        self._choices: list[list[str]] = []
        self._fonts_start = 0
        self._style_names: dict[int, str] = {}
        self._label = self._setting = ""
        self._row_starts: dict[int, int] = {}

    def write(self, source: str) -> str:
        position, size, last_brace = 0, 0, source.rfind("}")
        has_printed_numbers = "\\listtext" in source or "\\pntext" in source
        while token := _TOKEN.match(source, position):
            position, word = token.end(), token["word"]
            if word == "bin":
                position += max(0, int(token["number"] or 0))
            elif token["text"]:
                self._text(token[0].replace("\r", "").replace("\n", ""))
            elif word:
                if word != "ls" or not has_printed_numbers:
                    self._word(word, int(token["number"] or 1), token[0])
            elif token[0] != "}" or len(self._groups) > 2 or position > last_brace:
                self._symbol(token[0])  # A brace too many must not end the document early.
            size += 0 if self._groups[-1].is_dropped else len(token[0]) + 4
            if size > MAX_XML_BYTES:
                raise Unreadable(TOO_LARGE)
            if len(self._groups) == 1:
                return "".join(self._flow)
        self._extras.leave_out("the end of the file", "it is cut off")
        return "".join(self._flow)

    def _symbol(self, token: str) -> None:
        group = self._groups[-1]
        if token == "{":
            if len(self._groups) > _MAX_DEPTH:
                raise Unreadable(TOO_COMPLEX)
            is_written = group.sink is None and not group.is_dropped
            inner = replace(group, is_new=True, is_optional=False, is_written=is_written)
            # Text that is stored twice comes first in a code page, and then in Unicode.
            inner.is_dropped |= group.name == "upr" and group.is_new
            group.is_new = False
            self._groups.append(inner)
            self._flow.append("{" * is_written)
        elif token == "}":
            self._close()
        elif token == "\\*":
            group.is_optional = True
        elif token in ("\\\n", "\\\r"):
            self._word("par", 1, "\\par")

    def _close(self) -> None:
        group = self._groups.pop()
        outer = self._groups[-1]
        if len(self._groups) == 1:
            self._flow.append(_escaped(self._asides))
        self._flow.append("}" * group.is_written)
        if group.name == "stylesheet":
            kind = "cs" if "cs" in group.look else "s"
            look = {word: on for word, on in group.look.items() if word in _STYLES}
            self._styles.setdefault((kind, group.look.get(kind, 0)), look)
        if group.name == outer.name:
            return
        if group.name == "fonttbl":
            self.prologue += "{" + "".join(self._flow[self._fonts_start :])
            self._fonts_start = len(self._flow)
        elif (
            group.name == "pict"
            and not outer.is_dropped
            and outer.name not in (*_MARGINS, "result")
        ):
            width, height = (
                group.look.get(f"pic{side}goal", 0)
                * group.look.get(f"picscale{axis}", 100)
                / 56_700
                for side, axis in ("wx", "hy")
            )
            self._extras.picture(width, height)
        elif group.name == "fldinst":
            self._end_instruction(outer)

    def _end_instruction(self, field: _Group) -> None:
        """Write the value of a form field, or the mark of a page's number."""
        found, self._field = self._field, {}
        choices, self._choices = self._choices, []
        # A result of 25 means that the field has its default value.
        result = (
            found.get("ffres", 25) if found.get("ffres", 25) != 25 else found.get("ffdefres", 0)
        )
        if found.get("fftype") == 1:
            self._emit(field, _escaped(marks.box(result == 1)))
        elif "FORMCHECKBOX" in found:
            self._emit(field, "(tick box, state not stored)")
        elif 0 <= result < len(choices):
            self._emit(field, "".join(choices[result]))
        elif "page" in found and field.name in _MARGINS:
            self._emit(field, _escaped(marks.PAGE))
        else:
            return
        field.is_dropped = True

    def _word(self, word: str, number: int, token: str) -> None:
        group = self._groups[-1]
        if group.is_new:
            self._open(group, word)
        self._set(group, word, number)
        if group.is_dropped:
            return
        if group.sink is not None:
            group.sink.append(" " * (word in _ENDS or word == "line"))
        elif word == "par" and _is_hidden(group):
            self._number = []
        else:
            if word in _ENDS and group.is_marked and group.name != "footnote":
                self._flow.append(_escaped(self._asides))
                self._number, self._asides = [], ""
            self._flow.append(token if token[-1] == " " else f"{token} ")
            self._amend(group, word, number)

    def _amend(self, group: _Group, word: str, number: int) -> None:
        """Add after a control word what anydoc needs in order to understand it."""
        if word == "s" and group.is_marked:
            name = self._style_names.get(number, "")
            self._label = marks.label(name)
            if heading := _HEADING.fullmatch(name):
                self._flow.append(f"\\outlinelevel{int(heading[1] or 1) - 1} ")
        elif word == "pard":
            self._label = ""
        elif word == "itap" and number > 1 and number not in self._row_starts:
            self._row_starts[number] = len(self._flow)
            self._flow.append("")
        elif word in _ROW_SETTINGS and self._row_starts and group.name == "nesttableprops":
            # A nested row is laid out after its cells, but anydoc needs to know beforehand.
            self._flow[self._row_starts[max(self._row_starts)]] += self._flow.pop()
        elif word == "nestrow" and self._row_starts:
            del self._row_starts[max(self._row_starts)]

    def _open(self, group: _Group, word: str) -> None:
        group.is_new = word == "upr"
        if word in _DROPPED or (word in ("footnote", "shp", "object") and _is_hidden(group)):
            group.name, group.is_dropped = word, True
        elif group.is_dropped:
            return
        elif word in _BOXES and group.sink is not None:
            group.is_marked = True
        elif word in _CAPTURED or word in _HELD:
            self._capture(group, word)
        elif word in _UNMARKED or word in _SHOWN or word in _OTHER:
            if word == "object":
                self._emit(group, self._extras.embedded())
            self._fonts_start = len(self._flow) if word == "fonttbl" else self._fonts_start
            group.name, group.is_marked = word, word in _SHOWN
            if word == "footnote":  # It does not take on the style of its raised mark.
                group.look = {n: on for n, on in group.look.items() if n not in _STYLES}
        elif group.is_optional:
            group.is_marked = False
        if group.is_optional and group.sink is None and word != "ud":
            self._flow.append("\\*")

    def _capture(self, group: _Group, word: str) -> None:
        group.name, group.sink, group.is_marked = word, [], True
        group.look = {name: on for name, on in group.look.items() if name in ("f", "uc")}
        if word == "ffl":
            self._choices.append(group.sink)
        elif word in _HELD:
            self._number = group.sink
        else:
            self.captured.append((word, group.sink, len(self._extras.asides)))
            if word in _BOXES or word == "annotation":
                self._asides += self._extras.aside("")

    def _set(self, group: _Group, word: str, number: int) -> None:
        if (
            word in _STYLES
            or word in ("f", "uc", "ilvl")
            or word.startswith(("picscale", "picwg", "pichg"))
        ):
            group.look = group.look | {word: number}
        elif word in ("s", "cs"):
            group.look = group.look | self._styles.get((word, number), {}) | {word: number}
        elif word in ("plain", "nosupersub", "pard"):
            reset = {"plain": {*_STYLES, "f"}, "nosupersub": {"super", "sub"}, "pard": {"ilvl"}}
            group.look = {name: on for name, on in group.look.items() if name not in reset[word]}
        elif word in ("fftype", "ffres", "ffdefres"):
            self._field[word] = number
        elif word in ("yr", "mo", "dy") and group.name in ("creatim", "revtim"):
            name = "created" if group.name == "creatim" else "modified"
            self.dates.setdefault(name, {"yr": 0, "mo": 1, "dy": 1})[word] = number
        elif word == "ansicpg":
            self.prologue = f"{{\\rtf1\\ansicpg{number} "
        elif word == "chpgn" and group.name in _MARGINS:
            self._emit(group, _escaped(marks.PAGE))

    def _text(self, text: str) -> None:
        group = self._groups[-1]
        if group.is_dropped or not text:
            return
        group.is_new = False
        if group.is_marked:
            if group.sink is None and group.look.get("f") not in self._fonts:
                text = _TAB.sub(lambda found: found[1] or _escaped(marks.TAB), text)
            self._emit(group, self._styled(group, text))
            return
        if group.name == "fonttbl" and symbols.is_symbol_font(name := text.strip(" ;")):
            self._fonts[group.look.get("f", 0)] = name
        elif group.name == "stylesheet" and "s" in group.look:
            self._style_names[group.look["s"]] = text.strip(" ;")
        elif group.name == "sp":  # A shape's setting has its name, and then its value.
            if self._setting == "gtextUNICODE" and group.sink is not None:
                group.sink.append(f" {text} ")
            self._setting = text.strip()
        elif group.name == "fldinst":
            if symbol := _SYMBOL_FIELD.match(text):
                self._choices.append([_escaped(symbols.shown(chr(int(symbol[1])), symbol[2]))])
            self._field["page" if PAGE_FIELD.match(text) else text.strip()[:20]] = 1
        if group.sink is None:
            self._flow.append(text)

    def _styled(self, group: _Group, text: str) -> str:
        look = group.look
        if font := self._fonts.get(look.get("f", -1)):
            plain = _CHARACTER.sub(_character, text)
            is_bullet = group.name in ("listtext", "pntext")
            text = _escaped(
                symbols.tick(plain.strip(), font) or "-"
                if is_bullet
                else symbols.shown(plain, font)
            )
        elif group.sink is not None:
            text = f"{{\\f{look.get('f', 0)}\\uc{look.get('uc', 1)} {text}}}"
        style = marks.STRUCK if look.get("strike") or look.get("striked") else 0
        # Text that is moved by hand counts only if it is short, as an exponent or an index is.
        if look.get("super") or (look.get("up") and len(text) < 6):
            style |= marks.RAISED
        elif look.get("sub") or (look.get("dn") and len(text) < 6):
            style |= marks.LOWERED
        return (
            _escaped(marks.style_start(style)) + text + _escaped(marks.STYLE_END) if style else text
        )

    def _emit(self, group: _Group, text: str) -> None:
        if _is_hidden(group):
            return
        sink = self._flow if group.sink is None else group.sink
        if self._number and group.name not in _HELD:
            depth = max(0, min(group.look.get("ilvl", 0), 9))
            sink += [_escaped(f"{marks.NUMBER_START}{depth}"), *self._number, _escaped(marks.END)]
            self._number = []
        if self._label and group.sink is None and group.name != "footnote":
            sink.append(_escaped(self._label))
            self._label = ""
        sink.append(text)


def _is_hidden(group: _Group) -> bool:
    return bool(group.look.get("v") or group.look.get("deleted"))


def _character(found: re.Match[str]) -> str:
    if found[1] or found[2]:
        return chr(int(found[1]) % 0x10000 if found[1] else int(found[2], 16))
    return found[3] or " "
