"""The terms by which text is indexed and matched, in any script."""

import re
import threading
import unicodedata
from functools import cache, lru_cache

import Stemmer

from footnoted.text.inline import in_force
from footnoted.text.language import FUNCTION_WORDS, name_of
from footnoted.text.sentences import CJK

# Thai has no spaces and Korean joins particles to its words, so both are cut like Chinese.
UNSPACED = f"{CJK}\uac00-\ud7af\u0e01-\u0e4e"
# These ranges include combining marks, which \w does not match.
_MARKS = "\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0971-\u0dff"
_PIECE = re.compile(rf"([{UNSPACED}]+)|(\d+|(?:[^\W\d_{UNSPACED}]|[{_MARKS}])+(?:\+\+|#(?!\w))?)")
# These say nothing: the ending of "it's", a thousands separator, and the "FY" before a year.
_SILENT = re.compile(r"(?<=\w)['’](?:s|t|re|ve|ll|d|m)\b|(?<=\d),(?=\d{3}\b)|\bfy(?= ?\d)")
_ASKING = re.compile(
    "为什么|為什麼|什么样|什么|什麼|甚么|怎么样|怎么|怎麼|怎样|如何|为何|哪些|哪里|哪裡|哪儿|哪一?[个個位种]?|多少"
    "|是否|请问|[谁誰吗嗎呢・]|(?<!目)的|とは|ですか|ますか|について"
)
_LONE_PARTICLES = frozenset("是在有了和与及或于为被把对从の")
# These are function words in other languages, but words, names or symbols in English.
_ALSO_ENGLISH = "al chi come con cos dan den die hat met par per pour son war van os w z d l e y o"
_STOP_WORDS = frozenset().union(*FUNCTION_WORDS.values()) - frozenset(_ALSO_ENGLISH.split())

# Capitals turn a stop word into an acronym, as in "WHO" or "IT", unless they only give emphasis.
_EMPHATIC = "and or not the of no in is be to for should can by are was with if any"
_ACRONYMS = frozenset(word.upper() for word in _STOP_WORDS - set(_EMPHATIC.split()) if word[1:])
_CAPITALS = re.compile(r"(?<![A-Za-z])[A-Z]{2,}(?: [A-Z]+)*(?![A-Za-z])")
_DOTTED = re.compile(r"(?<![\w.])[A-Z](?:\.[A-Z])+\.(?!\w)")
_SHOUTING = 4  # this many words in capitals are a heading or a disclaimer
_KEPT = "\u02b9"  # a letter that marks an acronym while the text is in lower case
# Normalising would turn 10⁵ into 105.
_RAISED = re.compile(r"(?<=\d)(?=[⁰¹²³⁴-⁹₀-₉])")

# A script that mostly serves one language is stemmed for it, whatever the text around it.
_SCRIPTS = [
    ("\u0370", "\u03ff", "greek"),
    ("\u0400", "\u04ff", "russian"),
    ("\u0530", "\u058f", "armenian"),
    ("\u0600", "\u06ff", "arabic"),
    ("\u0900", "\u097f", "hindi"),
    ("\u0b80", "\u0bff", "tamil"),
]
_STEMMED_AS = {"hr": "sr", "ms": "id", "sk": "cs"}
_LATIN = frozenset(Stemmer.algorithms()) - {name for _, _, name in _SCRIPTS}
_stemming = threading.Lock()  # a stemmer keeps state while it works


def tokens(text: str, language: str = "en") -> list[str]:
    """Return stemmed words without stop words, and character pairs where a script has no spaces.

    A token holds no space or punctuation. Letters are split from digits, so "GPT4" matches "GPT-4".
    `language` picks the stemmer for Latin script, and changes nothing else, so a text's tokens in
    two languages correspond one to one.
    """
    # Titles, headings and questions are asked for again and again.
    return list(_of_line(text, language) if len(text) < 300 else _tokens(text, language))


@lru_cache(maxsize=4096)
def _of_line(text: str, language: str) -> list[str]:
    return _tokens(text, language)


def _tokens(text: str, language: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", _RAISED.sub(" ", in_force(text)))
    plain = _DOTTED.sub(lambda found: found[0].replace(".", ""), plain)
    folded = _SILENT.sub("", _CAPITALS.sub(_with_acronyms_kept, plain).lower())
    found = []
    for run, word in _PIECE.findall(folded):
        if run:
            found += _pairs(run)
        elif word not in _STOP_WORDS:
            found.append(_stem(word, language))
    return found


def _with_acronyms_kept(capitals: re.Match[str]) -> str:
    words = capitals[0].split()
    if len(words) >= _SHOUTING:
        return capitals[0]
    return " ".join(word + _KEPT * (word in _ACRONYMS) for word in words)


def _pairs(run: str) -> list[str]:
    pairs = []
    for part in _ASKING.split(run):
        if len(part) == 1 and part not in _LONE_PARTICLES:
            pairs.append(part)
        pairs += [part[at : at + 2] for at in range(len(part) - 1)]
    return pairs


@lru_cache(maxsize=100_000)
def _stem(word: str, language: str) -> str:
    if word.endswith(_KEPT):
        return word[:-1] or word
    word = word.replace("++", "plusplus").replace("#", "sharp")
    script = next((name for first, last, name in _SCRIPTS if first <= word[0] <= last), None)
    if script:
        return _stemmed(word, script)
    own = name_of(_STEMMED_AS.get(language, language)).lower()
    if own == "english" or own not in _LATIN:
        return _stemmed(_unaccented(word), "english")
    # One pass can leave a plural as its singular ("alquileres", "alquiler", "alquil"), so there are
    # two. The accents go last, because these stemmers need them and a search may omit them.
    return _unaccented(_stemmed(_stemmed(word, own), own))


def _unaccented(word: str) -> str:
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", plain) or word


def _stemmed(word: str, algorithm: str) -> str:
    with _stemming:
        return str(_stemmer(algorithm).stemWord(word)) or word


@cache
def _stemmer(algorithm: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(algorithm, 0)
