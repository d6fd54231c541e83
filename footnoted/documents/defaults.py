"""Titles and names that programs write into a file when its author has given none."""

import re

_DEFAULT = re.compile(
    r"(?:generated (?:using|by) )?(?:python-\w+|openpyxl|apache poi|php(?:word|\w*sheet|excel)"
    r"|pptxgenjs(?: presentation)?|sheetjs|exceljs|docx4j|aspose\S*|pandoc|calibre.*)"
    r"|steve canny"  # the author of python-pptx's blank file
    r"|(?:microsoft )?(?:office )?(?:word|excel|powerpoint)(?: (?:document|presentation))?"
    r"|(?:microsoft office |windows )?user|admin(?:istrator)?|owner|author|unknown(?: \w+)?"
    r"|un-?named|untitled(?: \w+)?|(?:document|presentation|book|slide) ?\d*|title|normal|default"
    r"|powerpoint-präsentation|présentation powerpoint|presentación de powerpoint"
    r"|powerpoint 演示文稿|(?:urn:)?(?:uuid:)?\{?[0-9a-f]{8}-[0-9a-f-]{27}\}?",
    re.IGNORECASE,
)


def is_default(text: str) -> bool:
    return bool(_DEFAULT.fullmatch(text))
