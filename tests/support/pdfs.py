"""Small PDFs, made without a library."""

from typing import NamedTuple

FONTS = {"F": "Helvetica", "bold": "Helvetica-Bold", "mono": "Courier"}


class Ink(NamedTuple):
    """Operators that go into a page's content as they are."""

    operators: str


class Annotation(NamedTuple):
    """The entries of an annotation's dictionary."""

    entries: str


class Entry(NamedTuple):
    """An entry of a page's dictionary, such as `/Rotate 90`."""

    text: str


def rule(x0, y0, x1, y1):
    return Ink(f"0.5 w {x0} {y0} m {x1} {y1} l S")


def picture(width=612, height=792):
    return Ink(f"q {width} 0 0 {height} 0 0 cm BI /W 1/H 1/CS/G/BPC 8/F/AHx ID 80> EI Q")


def foreign(text, x, y):
    """Print Hebrew or Arabic letters and ASCII from left to right, each 5 points wide."""
    codes = (ord(c) - (0 if c.isascii() else 0x550 if c < "\u0600" else 0x580) for c in text)
    return Ink(f"BT /foreign 10 Tf {x} {y} Td <{bytes(codes).hex()}> Tj ET")


def make_pdf(*pages, catalog="", **info):
    """A page is a list of lines, each a text or `(text, x, y, size)`. `info` is its metadata.

    A line may name one of `FONTS` after its size. A page may also hold `Ink`, `Annotation` and
    `Entry`. `catalog` has more entries for the catalog, in which page n is object 5 + 2n.
    """
    kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
    fonts = "".join(f"/{key}<</Subtype/Type1/BaseFont/{name}>>" for key, name in FONTS.items())
    names = "".join(f"/uni{code:04X}" for code in [*range(0x5D0, 0x5F0), *range(0x620, 0x650)])
    fonts += (
        f"/foreign<</Subtype/Type1/BaseFont/Other/Encoding<</Differences[128{names}]>>"
        f"/FirstChar 32/LastChar 207/Widths[{'500 ' * 176}]>>"
    )
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 612 792]>>",
        f"<<{fonts}>>".replace("/Subtype", "/Type/Font/Subtype"),
        "<<" + "".join(f"/{name}({value})" for name, value in info.items()) + ">>",
    ]
    for n, lines in enumerate(pages):
        ink = " ".join(_operators(line, row) for row, line in enumerate(lines))
        notes = "".join(f"<</Type/Annot{x.entries}>>" for x in lines if isinstance(x, Annotation))
        entries = "".join(x.text for x in lines if isinstance(x, Entry))
        objects += [
            f"<</Type/Page/Parent 2 0 R{entries}/Annots[{notes}]"
            f"/Resources<</Font 3 0 R>>/Contents {6 + 2 * n} 0 R>>",
            f"<</Length {len(ink)}>>\nstream\n{ink}\nendstream",
        ]
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R/Info 4 0 R>>\n%%EOF".encode()


def _operators(line, row):
    if isinstance(line, Ink | Annotation | Entry):
        return getattr(line, "operators", "")
    text, x, y, size, *font = (line, 50, 750 - 12 * row, 10) if isinstance(line, str) else line
    return f"BT /{font[0] if font else 'F'} {size} Tf {x} {y} Td ({text}) Tj ET"
