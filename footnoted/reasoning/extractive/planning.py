"""Split a question into angles by its wording."""

import re
from dataclasses import dataclass

from footnoted.models.plan import Angle, PlanDraft, QueryType, SubTask
from footnoted.models.request import Job
from footnoted.reasoning.extractive import question
from footnoted.text.names import capitalised
from footnoted.text.sentences import CJK, count_words, sentences
from footnoted.text.tokens import tokens

# The headings of a plain answer's evidence, a direct comparison, the overview, and each facet.
_HEADINGS = {
    "en": "What the sources say|Side by side|Overview"
    "|How it works|Figures and results|Limits and risks|Outlook",
    "zh": "资料要点|直接对比|概述|原理与方法|数据与结果|局限与风险|趋势与展望",
    "ja": "資料の要点|比較|概要|仕組みと方法|データと結果|課題とリスク|今後の展望",
    "ko": "자료의 요점|비교|개요|원리와 방법|데이터와 결과|한계와 위험|전망",
    "es": "Qué dicen las fuentes|Comparación|Panorama"
    "|Cómo funciona|Datos y resultados|Límites y riesgos|Perspectivas",
    "fr": "Ce que disent les sources|Comparaison|Présentation"
    "|Fonctionnement|Données et résultats|Limites et risques|Perspectives",
    "de": "Was die Quellen sagen|Im Vergleich|Überblick"
    "|Funktionsweise|Daten und Ergebnisse|Grenzen und Risiken|Ausblick",
    "pt": "O que dizem as fontes|Comparação|Visão geral"
    "|Como funciona|Dados e resultados|Limites e riscos|Perspectivas",
    "it": "Cosa dicono le fonti|A confronto|Panoramica"
    "|Come funziona|Dati e risultati|Limiti e rischi|Prospettive",
    "ru": "Что говорят источники|Сравнение|Обзор"
    "|Как это работает|Данные и результаты|Ограничения и риски|Перспективы",
    "ar": "ما تقوله المصادر|مقارنة|نظرة عامة|آلية العمل|البيانات والنتائج|القيود والمخاطر|الآفاق",
}
# A question in one language is often answered by pages in another, so the cues are pooled.
_CUES = [
    r"\b(?:works? by|mechanism|method|techniques?\b|process|by \w+ing\b|because|relies|based on"
    r"|consists?\b|uses\b|using|funcion|fonctionn|funktion|funzion|m[ée]todo|méthode|работа|метод)"
    r"|原理|机制|方法|通过|采用|利用|基于|由于|仕組み|원리|방법|آلية|طريقة",
    r"\d ?(?:%|％|percent|per cent|million|billion|times\b|[kMGT]?Wh?\b|[万亿億倍元吨])|[$€£¥]\d"
    r"|\b(?:found that|showed|measured|resultad|résultat|ergebnis|risultat|результат)"
    r"|数据显示|研究表明|结果|結果|결과|نتائج",
    r"\b(?:limitation|limited|risk|challeng|drawback|disadvantage|problem|concern|difficult|cannot"
    r"|however|obstacle|riesgo|risque|risik|risco|rischi|problème|риск|проблем|огранич)"
    r"|局限|风险|挑战|缺点|不足|难以|瓶颈|然而|課題|リスク|한계|위험|مخاطر|تحديات",
    r"\b(?:future|expected to|forecast|outlook|trend|plans? to|roadmap|projected|by 20[3-9]\d"
    r"|futur|avenir|zukunft|будущ|прогноз)|未来|趋势|预计|有望|前景|展望|今後|将来|전망|مستقبل",
]
_MAX_DEPTH = 5
_QUERY_WORDS = 40
_HEADING_WORDS = 16
_NUMBERING = re.compile(r"^\W*(?:\d{1,2}[.)、）]\s*)?")
# Any sentence on the subject can stand under such a heading.
_GENERAL = re.compile(
    r"(?i)\b(?:overview|summary|background|introduction|findings|facts|answer)\b|概[述况要]|摘要|背景|要点"
)
# This matches a sentence that is about the report itself, and not about its subject.
_ABOUT_THE_REPORT = re.compile(
    r"\b(?:your (?:answer|report|response|analysis)|the report|cite|citations|thanks?|format)\b"
    r"|报告(?:应|需|要)|字数|谢谢",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class StockAngles:
    evidence: str
    side_by_side: str
    overview: str
    facets: dict[str, re.Pattern[str]]  # by heading


def stock_angles(language: str) -> StockAngles | None:
    if language not in _HEADINGS:
        return None
    evidence, side_by_side, overview, *facets = _HEADINGS[language].split("|")
    cues = [re.compile(cue, re.IGNORECASE) for cue in _CUES]
    return StockAngles(evidence, side_by_side, overview, dict(zip(facets, cues, strict=True)))


@dataclass(frozen=True)
class Aim:
    """What one angle looks for."""

    name: str
    topic: str  # the words that a sentence is matched against
    subjects: tuple[str, ...] = ()  # in a comparison, what a sentence must be about
    together: bool = False  # A sentence must be about all of the subjects at once.
    cue: re.Pattern[str] | None = None  # for a stock angle, what a sentence must say
    is_required: bool = False  # The cue may then be in a sentence's heading or its page's title.
    fact: bool = False
    chained: bool = False


def draft_plan(job: Job) -> PlanDraft:
    query_type, found = aims(job)
    first = sentences(" ".join(job.query.split()))[0]
    title = job.query if count_words(job.query) <= 30 else first
    return PlanDraft(
        query_type=query_type,
        title=_shortened(" ".join(title.split()), 30),
        angles=[_angle(aim) for aim in found],
    )


def aim_of(job: Job, subtask: SubTask) -> Aim:
    """Return a sub-task's aim, making one up if a model, a person or a review added the task."""
    for aim in [] if subtask.is_edited else aims(job)[1]:
        if aim.name == subtask.name or _angle(aim).objective == subtask.research_objective:
            return aim
    return Aim(subtask.name, next(iter(subtask.search_queries), subtask.name))


def aims(job: Job) -> tuple[QueryType, list[Aim]]:
    topic = question.topic(job.query)
    stock = stock_angles(job.language)
    if job.brief.sections:
        return "depth_first", [_required(name, topic, stock) for name in job.brief.sections]
    if job.scope.sources and question.is_only_about_sources(job.query):
        return "simple", [Aim(stock.evidence if stock else heading(topic), topic)]
    subjects, aspect = question.compared(topic)
    if subjects:
        # With more subjects than sub-tasks, the last one takes all that are left.
        last = job.max_subtasks - 1
        groups = [*([subject] for subject in subjects[:last]), subjects[last:]]
        found = [
            Aim(heading(", ".join(group)), " ".join([*group, aspect]).strip(), tuple(group))
            for group in groups
            if group
        ]
        if len(subjects) == 2 < job.max_subtasks:
            name = stock.side_by_side if stock else " / ".join(subjects)
            found.append(Aim(name, " ".join([*subjects, aspect]).strip(), tuple(subjects), True))
        return "breadth_first", found
    fact = question.wants_fact(topic) and question.wants_fact(job.query)
    if fact or stock is None:
        name = stock.evidence if stock else heading(topic)
        return "simple", [Aim(name, topic, fact=fact, chained=question.is_chained(topic))]

    parts = _parts(job.query)
    main = parts[0] if parts else topic
    found = [Aim(stock.overview, main)]
    found += [Aim(heading(part), _in_context(part, main)) for part in parts[1:]]
    if len(found) < 3:
        found += [Aim(name, main, cue=cue) for name, cue in stock.facets.items()]
    distinct = list({aim.name: aim for aim in found}.values())
    return "depth_first", distinct[
        : job.max_subtasks if len(parts) > 2 else min(job.max_subtasks, _MAX_DEPTH)
    ]


def _required(name: str, topic: str, stock: StockAngles | None) -> Aim:
    """A required section takes the sentences that have a word of its heading, or of its facet."""
    terms = set(tokens(name))
    if not terms or _GENERAL.search(name):
        return Aim(name, topic)
    facets = stock.facets.items() if stock else ()
    cues = [cue.pattern for facet, cue in facets if terms.intersection(tokens(facet))]
    cue = re.compile("|".join([*map(re.escape, sorted(terms)), *cues]), re.IGNORECASE)
    return Aim(name, f"{topic} {name}", cue=cue, is_required=True)


def _parts(query: str) -> list[str]:
    """Return the topics of a request's first sentence and of each later one that asks something."""
    said = [
        _NUMBERING.sub("", sentence)
        for line in re.split(r"\n(?![a-z])", query)
        for sentence in sentences(" ".join(line.split()))
    ]
    said = [sentence for sentence in said if len(tokens(sentence)) >= 2]
    wanted = [
        sentence
        for sentence in said[1:]
        if question.asks(sentence)
        and not _ABOUT_THE_REPORT.search(sentence)
        and not sentence.endswith((":", "："))
    ]
    return [question.topic(sentence) for sentence in said[:1] + wanted]


def _in_context(part: str, main: str) -> str:
    """Add the first sentence's subject to a part that lacks it, such as "What does it cost?"."""
    own = set(tokens(part))
    if len(own & set(tokens(main))) >= max(2, len(own) / 3):
        return part
    return f"{' '.join(capitalised(main)[:2]) or _shortened(main, 12).rstrip('…')} {part}"


def _angle(aim: Aim) -> Angle:
    query = _shortened(aim.topic, _QUERY_WORDS).rstrip("…")
    keywords = " ".join(word for word in query.rstrip("?？.。").split() if tokens(word))
    queries = [f"{keywords} {aim.name.lower()}" if aim.cue and not aim.is_required else query]
    if not aim.together:
        queries += aim.subjects
    if aim.chained:
        queries += sorted(capitalised(aim.topic), key=len)[-1:]
    elif aim.fact:
        queries += question.halves(query)
        if labels := question.card_labels(query):
            queries.append(" ".join([keywords, *labels]))
    return Angle(
        name=aim.name,
        objective=f"{aim.name}: {query}" if aim.cue else query,
        queries=list(dict.fromkeys(queries)),
        complexity="complex" if aim.chained else "simple",
        optional=aim.together or aim.cue is not None,
    )


def heading(text: str) -> str:
    short = _shortened(text.rstrip(".。;；,，"), _HEADING_WORDS)
    return short[0].upper() + short[1:] if short.split()[0].islower() and " " in short else short


def _shortened(text: str, words: int) -> str:
    """Cut the text to about `words` words, at the end of a clause if one ends late enough."""
    if count_words(text) <= words and len(text) <= 12 * words:
        return text
    units = re.findall(rf"[{CJK}]{{1,2}}|[^\s{CJK}]{{1,40}}\s*|\s+", text)
    start = "".join(units[:words])[: 12 * words]
    clause = re.match(r"(.+)(?:[,;:] |[，；：（]| \()", start)
    return clause[1] if clause and len(clause[1]) > len(start) / 2 else start.rstrip(" ,，、") + "…"
