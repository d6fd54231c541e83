"""Small PDFs, made without a library."""


def make_pdf(*pages, **info):
    """A page is a list of lines, each a text or `(text, x, y, size)`. `info` is its metadata."""
    kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        "<<" + "".join(f"/{name}({value})" for name, value in info.items()) + ">>",
    ]
    for n, lines in enumerate(pages):
        placed = (
            (line, 50, 750 - 12 * row, 10) if isinstance(line, str) else line
            for row, line in enumerate(lines)
        )
        ink = " ".join(f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET" for text, x, y, size in placed)
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]"
            f"/Resources<</Font<</F 3 0 R>>>>/Contents {6 + 2 * n} 0 R>>",
            f"<</Length {len(ink)}>>\nstream\n{ink}\nendstream",
        ]
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R/Info 4 0 R>>\n%%EOF".encode()
