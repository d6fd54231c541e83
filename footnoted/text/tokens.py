"""The terms by which text is indexed and matched, in any script."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

from footnoted.text.language import FUNCTION_WORDS
from footnoted.text.sentences import CJK

# Thai has no spaces and Korean joins particles to its words, so both are cut like Chinese.
UNSPACED = f"{CJK}\uac00-\ud7af\u0e01-\u0e4e"
# These ranges include combining marks, which \w does not match.
_MARKS = "\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0971-\u0dff"
_PIECE = re.compile(rf"([{UNSPACED}]+)|(\d+|(?:[^\W\d_{UNSPACED}]|[{_MARKS}])+(?:\+\+|#(?!\w))?)")
_CLITIC = re.compile(r"(?<=\w)['’](?:s|t|re|ve|ll|d|m)\b|(?<=\d),(?=\d{3}\b)")
_ASKING = re.compile(
    "为什么|為什麼|什么样|什么|什麼|甚么|怎么样|怎么|怎麼|怎样|如何|为何|哪些|哪里|哪裡|哪儿|哪一?[个個位种]?|多少"
    "|是否|请问|[谁誰吗嗎呢・]|(?<!目)的|とは|ですか|ますか|について"
)
_LONE_PARTICLES = frozenset("是在有了和与及或于为被把对从の")
# These are function words in other languages, but words, names or symbols in English.
_ALSO_ENGLISH = "al chi come con cos dan den die hat met par per pour son war van os w z d l e y o"
_STOP_WORDS = frozenset().union(*FUNCTION_WORDS.values()) - frozenset(_ALSO_ENGLISH.split())

_stemmers = {name: Stemmer.Stemmer(name, 0) for name in ("english", "russian", "arabic")}
_stemming = threading.Lock()  # a stemmer keeps state while it works


def tokens(text: str) -> list[str]:
    """Return stemmed words without stop words, and character pairs where a script has no spaces.

    A token holds no space or punctuation. Letters are split from digits, so "GPT4" matches "GPT-4".
    """
    folded = _CLITIC.sub("", unicodedata.normalize("NFKC", text).lower())
    found = []
    for run, word in _PIECE.findall(folded):
        if run:
            found += _pairs(run)
        elif word not in _STOP_WORDS:
            found.append(_stem(word))
    return found


def _pairs(run: str) -> list[str]:
    pairs = []
    for part in _ASKING.split(run):
        if len(part) == 1 and part not in _LONE_PARTICLES:
            pairs.append(part)
        pairs += [part[at : at + 2] for at in range(len(part) - 1)]
    return pairs


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    word = word.replace("++", "plusplus").replace("#", "sharp")
    if "\u0400" <= word[0] <= "\u04ff":
        language = "russian"
    elif "\u0600" <= word[0] <= "\u06ff":
        language = "arabic"
    else:
        language = "english"
        plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
        word = unicodedata.normalize("NFC", plain) or word
    with _stemming:
        return str(_stemmers[language].stemWord(word)) or word
