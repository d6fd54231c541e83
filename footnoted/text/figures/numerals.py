"""Numbers as English and Chinese write them: 1,200, 1.2k, twelve hundred, 一千二百, 1200万."""

import re

_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth
    twentieth""".split()  # noqa: SIM905
_WORDS = {
    **{word: value for value, word in enumerate(_ONES)},
    **{word: 10 * value for value, word in enumerate(_TENS, 2)},
    **{word: value for value, word in enumerate(_ORDINALS, 1)},
}
_SCALES = {
    word: scale
    for scale, words in {
        10: "十",
        12: "dozen",
        100: "hundred 百",
        10**3: "thousand k 千",
        10**4: "万 萬 만",
        10**5: "lakh",
        10**6: "million millions millionen millones mio mn m",
        10**7: "crore",
        10**8: "亿 億 억",
        10**9: "billion milliard milliards milliarde milliarden mrd bn b",
        10**12: "trillion tn",
    }.items()
    for word in words.split()
}
_WITHIN_A_GROUP = {"十", "百", "千", "hundred", "dozen"}  # 三千五百万 is (3000 + 500) × 10,000
_ARABIC = str.maketrans("零〇一二两兩三四五六七八九点", "0012223456789.")

_DIGITS = (
    r"\d{1,3}(?:\.\d{3}){1,4},\d\d?(?!\d)|(?<!\d,)\d{1,12},\d\d(?!,?\d)"
    r"|\d{1,3}(?:,\d{3}){1,4}(?!\d)(?:\.\d{1,15})?|\d{1,3}(?:\.\d{3}){2,4}(?![.\d]?\d)"
    r"|\d{1,3}(?:(?: \d{3}){2,4}| 000)(?![.,]?\d)|(?<!\d,)\d{1,3},\d\d?(?= ?[%€]| M| mill)"
    r"|\d{1,15}(?:\.\d{1,15})?|(?<![^ (])\.\d{1,15}"
)
_SCALE = "|".join(word for word in _SCALES if word.isascii() and len(word) > 1)
_SMALL = rf"(?:{'|'.join(_TENS)})(?:[- ](?:{'|'.join(_ONES[1:10] + _ORDINALS[:9])}))?"
_SPELLED = rf"(?:{_SMALL}|{'|'.join(_WORDS)})\b"
_HAN_DIGIT = "[零〇一二两兩三四五六七八九]"
_HAN_SCALE = "(?:[十万萬亿億만억]|百(?!分)|千(?![米克瓦卡]))"
# "5m" is a length, but "$5m" and "5m users" are millions.
_LETTER = r"(?-i:[kKMBb])\b|m(?= people| [a-z]{3,}s\b)"
NUMBER = (
    rf"(?:{_DIGITS})(?:(?:[- ]?(?:{_SCALE})\b){{1,2}}|{_LETTER}"
    rf"|(?: ?[多余]?{_HAN_SCALE}{{1,3}}(?:\d{{1,4}}(?={_HAN_SCALE}))?){{1,4}})?"
    rf"|\b(?:{_SPELLED}|a(?= (?:{_SCALE})\b))"
    rf"(?:(?:[- ](?:{_SCALE})\b){{1,2}}(?:(?: and)? {_SPELLED})?){{0,4}}"
    rf"|(?:{_HAN_DIGIT}|十)(?:{_HAN_DIGIT}|[多余]?{_HAN_SCALE}|点(?={_HAN_DIGIT})){{0,24}}"
)
_PART = re.compile(r"\.?\d+(?:[,. ]\d+)*|[a-z]+|\S")


def read_number(text: str) -> tuple[float, float]:
    """Return the value of a match of `NUMBER`, and the place value of its last digit.

    For "1.2 billion", the place value is 1e8.
    """
    total = group = number = 0.0
    precision, largest = 1.0, 1
    for part in _PART.findall(text.lower().translate(_ARABIC)):
        if scale := _SCALES.get(part):
            precision *= scale
            if part in _WITHIN_A_GROUP:
                group += (number or (not group or part == "十")) * scale
            elif scale > largest:
                total, group, largest = (total + group + number) * scale, 0, scale
            else:
                total, group = total + (group + number) * scale, 0
            number = 0
        elif part in _WORDS or part == "a":
            number, precision = number + _WORDS.get(part, 1), 1
        elif part[-1].isdigit():
            digits = _with_decimal_point(part)
            number, precision = float(digits), 10 ** -len(digits.partition(".")[2])
    return tidy(total + group + number), precision


def tidy(value: float) -> float:
    """Round away the noise of binary fractions, so that 1.1 × 100 equals 110."""
    return float(f"{value:.15g}")


def _with_decimal_point(digits: str) -> str:
    if re.fullmatch(r"[\d.]+,\d\d?", digits):
        return digits.replace(".", "").replace(",", ".")
    return re.sub("[, .]" if digits.count(".") > 1 else "[, ]", "", digits)
