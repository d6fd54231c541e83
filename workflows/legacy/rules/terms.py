"""Release 1's copy of `footnoted.text.tokens`. Frozen.

A gap joins the section whose heading shares the most terms with it, and that section is written
again. So a change to the stop words or the stemming would change a run's steps.
"""

import re
import threading
import unicodedata

import Stemmer

UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uac00-\ud7af\u0e01-\u0e4e"
_MARKS = "\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0971-\u0dff"
_PIECE = re.compile(rf"([{UNSPACED}]+)|(\d+|(?:[^\W\d_{UNSPACED}]|[{_MARKS}])+(?:\+\+|#(?!\w))?)")
_CLITIC = re.compile(r"(?<=\w)['’](?:s|t|re|ve|ll|d|m)\b|(?<=\d),(?=\d{3}\b)")
_ASKING = re.compile(
    "为什么|為什麼|什么样|什么|什麼|甚么|怎么样|怎么|怎麼|怎样|如何|为何|哪些|哪里|哪裡|哪儿|哪一?[个個位种]?|多少"
    "|是否|请问|[谁誰吗嗎呢・]|(?<!目)的|とは|ですか|ますか|について"
)
_LONE_PARTICLES = frozenset("是在有了和与及或于为被把对从の")
_STOP_WORDS = frozenset(
    """
    a about adalah also am an and antara any apa apakah arasındaki are as at att au auf aux av
    avec bagaimana be been bei being between bir bu but by can ce cette che co com combien
    comment como cosa could cuál cuáles cuándo cuánto cuántos czy các có cómo của da dans dari
    das de degli dei del della delle dem dengan der des det di did dlaczego do does dos dove
    du dónde een ein eine einen einer el em en entre es est está están et ett foi for fra from
    fue för für gdzie gibt gli gì had hangi has have he her het his hoe how hur i if il ile im
    in into is ist it its itu için jak jaka jaki jakie jest ke không kiedy kimdir kto la las
    le les lo los là me mellan mengapa mi mit między my más mı na nas nasıl ne neden nedir nel
    nelerdir nella như những nicht nie niet no non nos not nào não och oder of on onde op or
    ou our où para perché por pourquoi på qu quais qual quale quali quand quando que quel
    quelle quelles quels quem qui quién quoi qué sao se she should si siapa sich sind się so
    sobre som sono sont su such sul sur sus são są than that the their them there these they
    this those thế to tra trong tussen tại um uma un una und une untuk vad varför ve vilka
    vilken von voor và waar waarom wann wanneer warum was wat we welche welcher welches welke
    wer werden were what when where which who whom whose why wie will wird with wo wordt would
    yang you your zijn zu zum zur zwischen är è é über được а в во где для за и из или к как
    какая какие какой когда кто ли между на не о об от по почему с со такое чем что это
    """.split()  # noqa: SIM905
)

_stemmers = {name: Stemmer.Stemmer(name, 0) for name in ("english", "russian", "arabic")}
_stemming = threading.Lock()  # A stemmer keeps state while it works.


def terms(text: str) -> set[str]:
    folded = _CLITIC.sub("", unicodedata.normalize("NFKC", text).lower())
    found = []
    for run, word in _PIECE.findall(folded):
        if run:
            found += _pairs(run)
        elif word not in _STOP_WORDS:
            found.append(_stem(word))
    return set(found)


def _pairs(run: str) -> list[str]:
    pairs = []
    for part in _ASKING.split(run):
        if len(part) == 1 and part not in _LONE_PARTICLES:
            pairs.append(part)
        pairs += [part[at : at + 2] for at in range(len(part) - 1)]
    return pairs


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
