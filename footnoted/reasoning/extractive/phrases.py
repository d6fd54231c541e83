"""The stock angles on a topic: their headings, and the words that show a sentence belongs there."""

import re
from dataclasses import dataclass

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


@dataclass(frozen=True)
class Phrases:
    evidence: str
    side_by_side: str
    overview: str
    facets: dict[str, re.Pattern[str]]  # by heading


def phrases(language: str) -> Phrases | None:
    if language not in _HEADINGS:
        return None
    evidence, side_by_side, overview, *facets = _HEADINGS[language].split("|")
    cues = [re.compile(cue, re.IGNORECASE) for cue in _CUES]
    return Phrases(evidence, side_by_side, overview, dict(zip(facets, cues, strict=True)))
