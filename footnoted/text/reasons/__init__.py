"""The reasons that verdicts give, in the language of the sentence that they are about."""

import re
from functools import cache
from importlib.resources import files

import yaml

_HAN, _KANA = re.compile("[\u3400-\u9fff]"), re.compile("[\u3040-\u30ff]")


def reason(name: str, sentence: str, **values: object) -> str:
    """Word a reason, in Chinese for a Chinese sentence and in English for any other.

    `name` is a file of this folder and a key in it, such as "model.supported".
    """
    is_chinese = len(_HAN.findall(sentence)) > len(sentence) / 10 and not _KANA.search(sentence)
    return wordings()[name]["zh" if is_chinese else "en"].format(**values)


@cache
def wordings() -> dict[str, dict[str, str]]:
    """Return every reason by its name, and then by language."""
    found: dict[str, dict[str, str]] = {}
    for file in ("calculation", "model", "rules"):
        text = files(__name__).joinpath(f"{file}.yaml").read_text(encoding="utf-8")
        found |= {f"{file}.{key}": said for key, said in yaml.safe_load(text).items()}
    return found
