"""The characters that symbol fonts show. Stored as it is, "5 μg" in such a font reads "5 mg"."""

import re

from footnoted.documents import markup

_SYMBOL = str.maketrans(
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz@~¢£¥¬\xad®¯°±²³´µ¶·¸¹º»ÖÒÓÔåò",
    "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖαβχδεφγηιϕκλμνοπθρστυϖωξψζ≅∼′≤∞←↑→↓°±″≥×∝∂•÷≠≡≈√®©™∑∫",
)
_PICTOGRAMS = {
    "wingdings": dict(zip("opqr¨xýþüûJLßàáâçè", "☐☐☐☐☐☒☒☑✓✗☺☹←→↑↓←→", strict=True)),
    "wingdings 2": dict(zip("£*0RSTQPO", "☐☐☐☑☒☒☒✓✗", strict=True)),
}
# Programs often store a symbol font's characters in this private range.
_PRIVATE = {0xF000 + code: code for code in range(0x20, 0x100)}
_BOX = re.compile(r" ?([☐☑☒])[\ufe0e\ufe0f]?(?: \((?:not )?ticked\))? ?")


def is_symbol_font(font: str) -> bool:
    return bool(re.fullmatch(r"symbol|w(?:ing|eb)dings(?: \d)?", font.lower()))


def shown(text: str, font: str) -> str:
    """Return the text as the font shows it. A pictogram with no known meaning becomes a bullet."""
    if not is_symbol_font(font):
        return text
    if font.lower() == "symbol":
        return text.translate(_PRIVATE).translate(_SYMBOL)
    known = _PICTOGRAMS.get(font.lower(), {})
    return re.sub("[!-ÿ]", lambda found: known.get(found[0], "•"), text.translate(_PRIVATE))


def shown_if_private(text: str, font: str) -> str:
    return re.sub("[\uf020-\uf0ff]+", lambda found: shown(found[0], font), text)


def tick(bullet: str, font: str) -> str:
    """Return a bullet if it is a box to tick or a cross, and nothing if it is an ornament.

    A symbol font's empty square and its plain tick are among the stock bullets, and say nothing.
    """
    sign = shown(bullet, font)
    return sign if sign in ("☑", "☒", "✗") or bullet == "☐" else ""


def with_boxes_spelled(text: str) -> str:
    """Say in words whether each box is ticked, or its label would read as a fact."""
    return _BOX.sub(_spelled_box, text)


def _spelled_box(found: re.Match[str]) -> str:
    # A space inside the marks of struck text would undo them.
    before = "" if found.string.endswith("~~", 0, found.start(1)) else " "
    after = "" if found.string.startswith("~~", found.end()) and found[0][-1] != " " else " "
    return before + (markup.NOT_TICKED if found[1] == "☐" else markup.TICKED) + after
