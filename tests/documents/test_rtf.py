from datetime import date

import pytest

from footnoted.documents.content import Unreadable
from footnoted.documents.office import read_office
from tests.support.office import lines, unread


def rtf(body):
    fonts = r"{\fonttbl{\f0 Arial;}{\f1\fcharset2 Symbol;}{\f2\fcharset204 Arial;}}"
    styles = r"{\stylesheet{\s1 heading 1;}{\*\cs9\strike Gone;}}"
    return read_office(rf"{{\rtf1\ansi\ansicpg1252{fonts}{styles}{body}}}".encode())


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"10{\super 5} H\sub 2\nosupersub O", ["10⁵ H₂O"]),
        (r"is {\striked1 n\'f6t} {\cs9 so} {\v secret }{\deleted 3}6", ["is ~~nöt~~ ~~so~~ 6"]),
        (r'A} {\field{\*\fldinst SYMBOL 163 \\f "Symbol"}{\fldrslt}}5', ["A ≤5"]),
        (r"{\header{\sp{\sn gtextUNICODE}{\sv DRAFT}}}A", ["> Page header: DRAFT", "A"]),
        (r"Зило {\strike 潮😀}", ["Зило ~~潮😀~~"]),
        (r"5 {\f1 m}g {\strike\u8364?}", ["5 μg ~~€~~"]),
        (r"\pard\s1{\listtext 4.\tab}\ls1 Rent\par\pard Due", ["# 4. Rent", "Due"]),
        (r"{\listtext 2.1\tab}\ls1 A\par{\listtext\f1 \'b7\tab}\ilvl1 B", ["- 2.1 A", "   - B"]),
        (r"12{\super\chftn{\footnote\chftn Or so.}}\par B", ["12[^1]", "[^1]: Or so.", "B"]),
        (r"{\header\f2 \'c4\'e0 \chpgn\par}A", ["> Page header: Да", "A"]),
        (r"A{\*\atnauthor Cy}{\*\annotation Why?} B\par", ["A B", "> Comment by Cy: Why?"]),
        (r"A{\shp{\*\shpinst{\shptxt Boxed.\par}}{\shprslt Boxed.}} B", ["A B", "Boxed."]),
        (
            r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres25\ffdefres1}}}"
            r"{\fldrslt}}Let",
            ["☒ (ticked) Let"],
        ),
        (
            r'{\field{\*\fldinst HYPERLINK "https://example.org/"}{\fldrslt m{\super 2}}}',
            ["[m²](https://example.org/)"],
        ),
        (
            r"\trowd\cellx900\cellx1800\intbl Van\cell Km\cell\row\intbl\cell"
            r"{\listtext a)\tab}5\par{\listtext b)\tab}6\cell\row",
            ["| Van | Km |", "|  | a) 5; b) 6 |"],
        ),
    ],
)
def test_rtf_keeps_its_meaning(body, expected):
    assert lines(rtf(body)) == expected


def test_rtf_has_a_card_and_names_what_was_not_read():
    about = (
        r"{\info{\upr{\title ?}{\*\ud{\title \u28526?}}}{\author Ann Lee}{\creatim\yr2024\mo5\dy3}}"
    )
    content = rtf(about + r"A{\pict\picwgoal5000\pichgoal5000\bin2 }}}{")
    assert (content.title, content.authors) == ("潮", ["Ann Lee"])
    assert (content.text, content.published) == ("A", date(2024, 5, 3))
    assert unread(content) == ["1 picture", "the end of the file"]
    with pytest.raises(Unreadable, match="too deeply nested"):
        rtf("{" * 999)


def test_tabs_make_a_table():
    rows = ["| Item | 2023 | 2024 |", "| ~~Grant~~ |  | ~~310~~ |"]
    assert lines(rtf(r"Item\tab 2023\tab 2024\par\strike Grant\tab\tab 310\par")) == rows
