"""What a Chinese sentence plainly gives as a column's value."""

import re
from collections.abc import Iterator

from footnoted.tables.clauses import COLUMN, ROW, Answer, C, P, R, Setting
from footnoted.tables.column_words import ColumnWords
from footnoted.tables.row_subject import RELATION
from footnoted.text.figures.numerals import NUMBER
from footnoted.text.figures.units import CURRENCY, UNIT
from footnoted.text.wording import negated

_CLAUSE = re.compile(r"(?:[^，；。！,;]|(?<=\d),(?=\d))+")
_AT_TIME = rf"(?:(?:截至|截止|在|于|自)? ?{P}(?:以来|起)? ?)"
_PRONOUN = r"(?:[该本](?:公司|企业|集团|[\u4e00-\u9fff]{1,2}?)|公司|集团|[其它他她]|我们)"
_ADVERBS = (
    rf"(?:{_AT_TIME}|目前|现在|如今|现任|全年|当年|同年|累计|正式|[而并且也还已共现年总的：: ])*"
)
_HAVE = r"(?:实现了?|拥有|有|录得|取得|完成)"
_FIGURE = (
    rf"(?:大?约为?|近|超过|逾|不足)? ?(?:人民币|{CURRENCY})?[-−]?(?:{NUMBER})[多余]? ?"
    rf"(?:{UNIT}|[人名位个家台座项辆])?(?:左右|以上|人民币)?"
)
_WHO = rf"{_ADVERBS}(?:{R}|{_PRONOUN})?{_ADVERBS}"
_KIND_OF_VALUE = r"(?:总?人数|总数|总额|数量|时间|日期|地点|数)?"
_LINK = (
    r"(?:(?:同比|较上年)?(?:增长|下降|增|降)[\d.%]*至|达到了?|[为是达有于在：:]|位于|设[在于]|坐落于"
    r"|由(?=.+担任))"
)
_FORMS = [
    re.compile(pattern)
    for pattern in (
        rf"{_WHO}{_HAVE}?{_ADVERBS}{C}{_KIND_OF_VALUE}{_ADVERBS}{_LINK}? ?(?P<value>{_FIGURE})",
        rf"{_WHO}{C}{_KIND_OF_VALUE}{_LINK} ?(?P<value>{P})",
        rf"{_WHO}{_HAVE}(?P<value>{_FIGURE})的?{C}",
        rf"{_ADVERBS}(?:{R}|{_PRONOUN})?[于在自]? ?(?P<value>{P})起?"
        rf"(?:[在由].{{2,12}}?)?(?:正式)?{C}",
        rf"{_WHO}{C}{_KIND_OF_VALUE}(?:目前|现)?{_LINK} ?(?P<value>[^{P[0]}]+?)(?:担任|先生|女士)?",
    )
]
_ROLE = re.compile(
    rf"(?P<by>由)?(?P<value>[\u4e00-\u9fff·]{{2,8}}?)(?:先生|女士)?(?:自?{P}起)?(?:现任|担任|出任|[是为任])"
    rf"(?P<whose>{R}|{_PRONOUN})?的?{C}"
)
_YES_OR_NO = re.compile(
    rf"{_WHO}(?P<verb>(?:已经|尚|并|暂)?[不未没]?(?:[是有]|实现)?(?:一[家个款])?)"
    rf"{C}(?:了|公司|企业)?"
)
_UNSURE = re.compile(
    "预计|预期|计划|有望|可能|如果|假如|据传|传闻|否认|曾|前任|原任|分别|合计|[将拟若？]"
)
# A clause that opens with one of these has the subject of the one before.
_GOES_ON = re.compile(
    rf"{_ADVERBS}(?:$|{_PRONOUN}|{_HAVE}|[是由在位同较]|总部|主[要营]|专注|致力|从事|生产|提供|成立"
    "|创[立办建]|其中)"
)


def answers(text: str, words: ColumnWords, setting: Setting) -> Iterator[Answer]:
    for match in words.find(text):
        when = ""
        for clause, is_meant in _clauses(setting.masked(text, match), setting):
            if _UNSURE.search(clause[0]):
                break
            # A period holds for the later clauses too, unless it is the date of an event.
            if not re.search(f"于 ?{P}", clause[0]) and (period := _within(clause, P)):
                when = text[slice(*period.span())]
            if COLUMN not in clause[0]:
                continue
            if words.column.type == "boolean":
                if found := _YES_OR_NO.fullmatch(clause.string, *clause.span()):
                    is_denied = negated(found["verb"])
                    yield Answer(text[slice(*found.span())], when, False, is_denied, is_meant)
            elif found := _stated(clause):
                is_row = is_meant
                if found.re is _ROLE and not found["by"]:
                    is_row = ROW in (found["whose"] or "") or (setting.is_meant and not found.pos)
                yield Answer(text[slice(*found.span("value"))].strip(), when, is_row=is_row)


def leaves_row_meant(text: str, setting: Setting) -> bool | None:
    """Whether the next sentence goes on about the row."""
    if RELATION.search(masked := setting.masked(text)):
        return False
    clauses = list(_clauses(masked, setting))
    if not clauses or clauses[-1][1]:
        return bool(clauses) or None
    # Nothing marks a name, so a later clause has another subject only if it states a column.
    strange = (clause[0] for clause, is_meant in clauses if not is_meant)
    is_rival = any(words.find(said) for said in strange for words in setting.columns)
    return None if clauses[0][1] and not is_rival else False


def _clauses(masked: str, setting: Setting) -> Iterator[tuple[re.Match[str], bool]]:
    """Yield each clause, and whether its subject is the row."""
    is_meant = setting.is_meant
    for clause in _CLAUSE.finditer(masked):
        body = re.sub(rf"^{_ADVERBS}", "", clause[0])
        if body.startswith(ROW):
            is_meant = not re.match(rf"{R}[与和及、]", body)
        elif not (_GOES_ON.match(clause[0]) or setting.opens_with_a_column(body)):
            is_meant = False
        yield clause, is_meant
        is_meant = is_meant and not RELATION.search(clause[0]) and "其中" not in clause[0]


def _stated(clause: re.Match[str]) -> re.Match[str] | None:
    found = (form.fullmatch(clause.string, *clause.span()) for form in (*_FORMS, _ROLE))
    return None if negated(clause[0]) else next(filter(None, found), None)


def _within(clause: re.Match[str], pattern: str) -> re.Match[str] | None:
    return re.compile(pattern).search(clause.string, *clause.span())
