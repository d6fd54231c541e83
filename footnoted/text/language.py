"""The language of a question or a document.

Script and function words settle most texts at once. A statistical detector is slow to load, and is
wrong about keywords, so it is asked only about a sentence that shows signs of another language.
Japanese in kanji alone reads as Chinese, and a few keywords in Latin script as English.
"""

import re
import unicodedata
from collections import Counter
from functools import cache
from pathlib import Path

from langdetect import detector_factory
from langdetect.lang_detect_exception import LangDetectException

from footnoted.text.addresses import without_addresses

# Each entry has the English name first, and then other names that people type.
_NAMES = {
    "ar": "Arabic العربية",
    "bg": "Bulgarian български",
    "bn": "Bengali বাংলা",
    "ca": "Catalan català",
    "cs": "Czech čeština",
    "da": "Danish dansk",
    "de": "German deutsch",
    "el": "Greek ελληνικά",
    "en": "English 英文 英语",
    "es": "Spanish español espanol",
    "et": "Estonian eesti",
    "fa": "Persian farsi فارسی",
    "fi": "Finnish suomi",
    "fr": "French français francais",
    "he": "Hebrew עברית",
    "hi": "Hindi हिन्दी हिंदी",
    "hr": "Croatian hrvatski",
    "hu": "Hungarian magyar",
    "id": "Indonesian",
    "it": "Italian italiano",
    "ja": "Japanese 日本語 日语 日文",
    "ko": "Korean 한국어 韩语",
    "lt": "Lithuanian lietuvių",
    "lv": "Latvian latviešu",
    "mk": "Macedonian македонски",
    "ms": "Malay melayu",
    "nl": "Dutch nederlands",
    "no": "Norwegian norsk nb",
    "pl": "Polish polski",
    "pt": "Portuguese português portugues",
    "ro": "Romanian română",
    "ru": "Russian русский",
    "sk": "Slovak slovenčina",
    "sl": "Slovenian slovenščina",
    "sr": "Serbian српски",
    "sv": "Swedish svenska",
    "sw": "Swahili kiswahili",
    "ta": "Tamil தமிழ்",
    "th": "Thai ไทย",
    "tr": "Turkish türkçe",
    "uk": "Ukrainian українська",
    "ur": "Urdu اردو",
    "vi": "Vietnamese",
    "zh": "Chinese mandarin 中文 汉语 漢語 简体中文 繁體中文",
}
_CODES = {name: code for code, names in _NAMES.items() for name in [code, *names.lower().split()]}

_FUNCTION_WORDS = {
    "en": """a an the of in on at to for from by with and or is are was were be been do does did
        has have had how what which who whom whose when where why it its this that these those
        can could should would will not no as about between into than their there i me my we you
        so if he she his her they them also such our your any am being but""",
    "es": """el la los las un una de del al en y o es son fue qué que cuál cuáles cómo cuándo dónde
        quién cuántos cuánto por para con se su sus entre sobre más como está están lo no a""",
    "fr": """le la les un une des du de d l qu et ou est sont que qui quoi quel quelle quels quelles
        comment pourquoi quand où combien pour par avec dans sur entre ce cette en au aux il a""",
    "de": """der die das den dem des ein eine einer einen und oder ist sind war was wie wer wo wann
        warum welche welcher welches von mit für auf zu zum zur im in zwischen nicht wird werden
        es gibt hat sich bei über""",
    "pt": """o a os as um uma de do da dos das em no na nos nas e ou é são foi que qual quais como
        quando onde quem por para com entre sobre não se""",
    "it": """il lo la i gli le un una di del della dei delle degli in nel nella e o è sono che cosa
        cos come quale quali qual quando dove chi perché per con tra fra sul non si a l""",
    "nl": """de het een van en of is zijn was wat hoe wie waar wanneer waarom welke voor met op in
        tussen niet wordt""",
    "pl": "i w z na jest są czy co jak jakie jaki jaka kto gdzie kiedy dlaczego się nie między to",
    "tr": "ve bir bu ile için nedir nasıl neden hangi nelerdir kimdir mı mi ne arasındaki",
    "id": "yang dan di ke dari apa bagaimana mengapa siapa adalah untuk dengan antara itu apakah",
    "vi": "là gì của và có không như thế nào tại sao những các được trong",
    "sv": "och är vad hur varför vilka vilken en ett att det som på för av mellan i",
    "ru": """и в во на с со к по о об от из за для что как это такое кто где когда почему какой
        какая какие не ли или между чем а""",
}
FUNCTION_WORDS = {code: frozenset(words.split()) for code, words in _FUNCTION_WORDS.items()}

# Letters that point to a language when its function words are few.
_LETTERS = {
    "es": "ñ¿¡óíá",
    "fr": "èêçœàéù",
    "de": "äöüß",
    "pt": "ãõçê",
    "it": "ìòà",
    "pl": "ąęłńśźż",
    "tr": "ğış",
    "vi": "ơưđạảếệộ",
    "sv": "å",
}
# A letter's script is looked up by the first word of its Unicode name.
_SCRIPTS = {
    "CJK": "zh",
    "HIRAGANA": "ja",
    "KATAKANA": "ja",
    "HANGUL": "ko",
    "CYRILLIC": "ru",
    "ARABIC": "ar",
    "HEBREW": "he",
    "GREEK": "el",
    "THAI": "th",
    "DEVANAGARI": "hi",
    "BENGALI": "bn",
    "TAMIL": "ta",
}
_SAME_SCRIPT = {
    "ru": [("uk", "іїєґ"), ("mk", "ѓќѕ"), ("sr", "ђћџљњј")],
    "ar": [("ur", "ٹڈڑںے"), ("fa", "پچژگکی")],
}
_NOT_PROSE = re.compile(r"`[^`]*`")
_CHINESE_GRAMMAR = re.compile("[是吗么麼这這哪们请和与对]|的(?![なにで])")
_LATIN_WORD = re.compile(r"[A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ]+")
_LETTERS_PER_WORD = 4
_SENTENCE, _PARAGRAPH = 4, 40  # words
_FOREIGN_WORDS = frozenset().union(*FUNCTION_WORDS.values()) - FUNCTION_WORDS["en"]
_CYRILLIC = ("ru", "bg", "uk", "mk")
_SAMPLE = 300  # characters, from each of three places in a document


def detect(text: str) -> str:
    """Return the ISO 639-1 code of the text's language, or of English when in doubt."""
    text = _NOT_PROSE.sub(" ", unicodedata.normalize("NFKC", without_addresses(text)))
    words = _LATIN_WORD.findall(text)
    language, weight = _other_script(text)
    # Names and technical terms stay in Latin script in every language, so they say little.
    lowered = (word.lower() for word in words if len(word) > 1)
    grammar = sum(word in _FOREIGN_WORDS or word in FUNCTION_WORDS["en"] for word in lowered)
    if weight > 3 * grammar + 0.4 * sum(word.islower() for word in words):
        unsure = language == "ru" and len(text.split()) >= _SENTENCE and not {*"ыэё"} & {*text}
        return next((c for c in _likely(text) if c in _CYRILLIC), "ru") if unsure else language
    return _latin_script(text, words)


def detect_document(text: str) -> str:
    """Return the language of a long text, from samples of its beginning, middle and end."""
    if len(text) <= 3 * _SAMPLE:
        return detect(text)
    starts = (len(text) * part // 6 - _SAMPLE // 2 for part in (1, 3, 5))
    return detect(" ".join(text[start : start + _SAMPLE] for start in starts))


def code_of(name_or_code: str) -> str | None:
    """Return the code for a name such as "Chinese", "中文" or "zh-CN", or None if it is unknown."""
    return _CODES.get(re.split(r"[-_(]", name_or_code.lower())[0].strip())


def name_of(code: str) -> str:
    """Return the language's name in English."""
    return _NAMES.get(code, code).split()[0]


def same_script(code: str) -> set[str]:
    """Return the other languages that are written in a language's script."""
    own = {*_SCRIPTS.values(), *(code for group in _SAME_SCRIPT.values() for code, _ in group)}
    groups = [{*_CYRILLIC, "sr"}, {"ar", "fa", "ur"}, _NAMES.keys() - own - {*_CYRILLIC}]
    return next((group - {code} for group in groups if code in group), set())


def _other_script(text: str) -> tuple[str, float]:
    """Return the language of the non-Latin letters, and about how many words they make."""
    letters = (letter for letter in text if letter > "\u036f" and letter.isalpha())
    scripts = (unicodedata.name(letter, "?").split()[0] for letter in letters)
    counts = Counter(_SCRIPTS[script] for script in scripts if script in _SCRIPTS)
    if not counts:
        return "en", 0
    # Japanese and Korean use Han characters too, while Chinese only quotes their scripts.
    for language in ("ja", "ko"):
        if counts[language] > (counts["zh"] / 4 if _CHINESE_GRAMMAR.search(text) else 0):
            counts[language] += counts.pop("zh", 0)
    language, count = counts.most_common(1)[0]
    if language in ("zh", "ja", "ko"):
        return language, count
    if count < _LETTERS_PER_WORD - 1:  # a symbol, as in "TNF-α"
        return "en", 0
    for sibling, marks in _SAME_SCRIPT.get(language, []):
        if any(mark in text for mark in marks):
            language = sibling
            break
    return language, 2 * count / _LETTERS_PER_WORD


def _latin_script(text: str, words: list[str]) -> str:
    # A capital inside the sentence marks a name, as in "Los Angeles", and so do two, as in "MIT".
    opening = [word.lower() for word in words[:1] if not word[1:].isupper()]
    plain = Counter(opening + [word for word in words[1:] if word.islower()])
    letters = set("".join(plain)) | (set(text) & set("¿¡"))
    scores = {
        code: sum(plain[word] for word in plain.keys() & known)
        + 0.6 * len(letters.intersection(_LETTERS.get(code, "")))
        + (0.7 if code == "en" else 0)
        for code, known in FUNCTION_WORDS.items()
    }
    best = max(scores, key=scores.__getitem__)
    accented = sum(word.islower() and not word.isascii() for word in words)
    english = sum(plain[word] for word in plain.keys() & FUNCTION_WORDS["en"] if len(word) > 1)
    # Among keywords, one function word is more likely a name or an abbreviation.
    needed = 1 if text.rstrip().endswith(("?", ".")) else 2
    if best == "en":
        # Most languages have short words that English lacks.
        short = any(len(word) < 4 and word not in FUNCTION_WORDS["en"] for word in plain)
        asks = text.rstrip().endswith("?") and short and not english and plain.total() > _SENTENCE
        if not asks and (accented < english or accented <= plain.total() / 20):
            return "en"
    elif scores[best] < max(needed, plain.total() / 12) and not accented:
        return "en"
    # The detector takes milliseconds, which add up over a folder, so clear cases go without it.
    is_clear = plain.total() >= _PARAGRAPH and scores[best] >= plain.total() / 3
    if len(words) < _SENTENCE or is_clear:
        return best
    return next((code for code in _likely(text) if code not in _CYRILLIC), best)


def _likely(text: str) -> list[str]:
    """Return the languages that the detector thinks likely, the likeliest first."""
    detector = _detectors().create()
    detector.append(text.lower())
    try:
        return [guess.lang for guess in detector.get_probabilities() if guess.prob > 0.5]
    except LangDetectException:  # the text has no letters that it knows
        return []


@cache
def _detectors() -> detector_factory.DetectorFactory:
    """Load the profiles of the languages in Latin or Cyrillic script that are named here."""
    shared = {"en", *same_script("en"), *_CYRILLIC}
    paths = (Path(detector_factory.PROFILES_DIRECTORY, code) for code in sorted(shared))
    factory = detector_factory.DetectorFactory()
    factory.load_json_profile([path.read_text("utf-8") for path in paths if path.exists()])
    factory.set_seed(0)  # The detector samples at random, and one text must give one answer.
    return factory
