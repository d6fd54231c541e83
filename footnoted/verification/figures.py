"""The numbers and dates in a text, whatever their spelling."""

import re


def figures(text: str) -> list[str]:
    return [found.replace(",", "") for found in re.findall(r"\d+(?:[.,]\d+)*", text)]
