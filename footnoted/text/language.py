"""The language of a question, from its script and its function words.

Statistical detectors take a second to load and do no better on text this short. Japanese in
kanji alone reads as Chinese, and a few keywords in Latin script as English.
"""

import re
import unicodedata
from collections import Counter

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
    "fa": "Persian farsi فارسی",
    "fi": "Finnish suomi",
    "fr": "French français francais",
    "he": "Hebrew עברית",
    "hi": "Hindi हिन्दी हिंदी",
    "hu": "Hungarian magyar",
    "id": "Indonesian",
    "it": "Italian italiano",
    "ja": "Japanese 日本語 日语 日文",
    "ko": "Korean 한국어 韩语",
    "ms": "Malay melayu",
    "nl": "Dutch nederlands",
    "no": "Norwegian norsk nb",
    "pl": "Polish polski",
    "pt": "Portuguese português portugues",
    "ro": "Romanian română",
    "ru": "Russian русский",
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
_SAME_SCRIPT = {"ru": [("uk", "іїєґ")], "ar": [("ur", "ٹڈڑںے"), ("fa", "پچژگکی")]}
_NOT_PROSE = re.compile(r"https?://[!-~]+|`[^`]*`")
_CHINESE_GRAMMAR = re.compile("[是吗么麼这這哪们请和与对]|的(?![なにで])")
_LATIN_WORD = re.compile(r"[A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ]+")
_LETTERS_PER_WORD = 4


def detect(text: str) -> str:
    """Return the ISO 639-1 code of the text's language, or of English when in doubt."""
    text = _NOT_PROSE.sub(" ", unicodedata.normalize("NFKC", text))
    words = _LATIN_WORD.findall(text)
    language, weight = _other_script(text)
    # Names and technical terms stay in Latin script in every language, so they say little.
    grammar = sum(
        any(word.lower() in known for known in FUNCTION_WORDS.values())
        for word in words
        if len(word) > 1
    )
    if weight > 3 * grammar + 0.4 * sum(word.islower() for word in words):
        return language
    return _latin_script(text.lower(), words)


def code_of(name_or_code: str) -> str | None:
    """Return the code for a name such as "Chinese", "中文" or "zh-CN", or None if it is unknown."""
    return _CODES.get(re.split(r"[-_(]", name_or_code.lower())[0].strip())


def name_of(code: str) -> str:
    """Return the language's name in English."""
    return _NAMES.get(code, code).split()[0]


def _other_script(text: str) -> tuple[str, float]:
    """Return the language of the non-Latin letters, and about how many words they make."""
    scripts = (unicodedata.name(letter, "?").split()[0] for letter in text if letter.isalpha())
    counts = Counter(_SCRIPTS[script] for script in scripts if script in _SCRIPTS)
    if not counts:
        return "en", 0
    # Japanese and Korean use Han characters too, while Chinese only quotes their scripts.
    for language in ("ja", "ko"):
        if counts[language] > (counts["zh"] / 4 if _CHINESE_GRAMMAR.search(text) else 0):
            counts[language] += counts.pop("zh", 0)
    language, letters = counts.most_common(1)[0]
    if language in ("zh", "ja", "ko"):
        return language, letters
    if letters < _LETTERS_PER_WORD - 1:  # a symbol, as in "TNF-α"
        return "en", 0
    for sibling, marks in _SAME_SCRIPT.get(language, []):
        if any(mark in text for mark in marks):
            language = sibling
            break
    return language, 2 * letters / _LETTERS_PER_WORD


def _latin_script(text: str, words: list[str]) -> str:
    # A capital inside the sentence marks a name, as in "Los Angeles" or "El Niño".
    plain = [word.lower() for word in words[:1]] + [word for word in words[1:] if word.islower()]
    letters = set("".join(plain)) | (set(text) & set("¿¡"))

    def score(code: str) -> float:
        grammar = sum(word in FUNCTION_WORDS[code] for word in plain)
        accents = 0.6 * len(letters.intersection(_LETTERS.get(code, "")))
        return grammar + accents + (0.7 if code == "en" else 0)

    return max(FUNCTION_WORDS, key=score)
