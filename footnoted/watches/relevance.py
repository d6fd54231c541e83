"""Which of the sentences that a watch has not seen before bear on its question."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from footnoted.evidence.passages import split
from footnoted.evidence.ranking import rank
from footnoted.models.evidence import Document, Passage
from footnoted.models.plan import Plan, SubTask
from footnoted.models.steps import ObserveStep, Step
from footnoted.reasoning.extractive.matching import FRAMING, ParsedPassage, Terms
from footnoted.reasoning.extractive.question import topic
from footnoted.text.outline import passage_of
from footnoted.text.reading_requests import lacks_subject
from footnoted.text.tokens import tokens
from footnoted.watches.fingerprints import Sentence

_NEAR = 600  # characters of its paragraph, on either side, that say what a sentence is about
_OF_A_QUOTE = 0.4  # the part of its terms that a sentence in the words of a quote shares with that
_FOOTER_TERMS = 3


@dataclass(frozen=True)
class Unseen:
    """A document's sentences that the watch has not seen, in order."""

    document: Document
    sentences: list[Sentence]
    is_first_reading: bool  # The watch has read nothing at this address before.

    def within(self, passage: Passage) -> list[Sentence]:
        first = bisect_left(self.sentences, passage.start + 1, key=lambda each: each.end)
        last = bisect_left(self.sentences, passage.end, key=lambda each: each.start)
        return self.sentences[first:last]


@dataclass(frozen=True)
class NewPassage:
    passage: Passage
    sentences: list[Sentence]  # those that make it new
    subtask_id: str  # whose researcher is to be shown it


def new_passages(
    step: Step,
    plan: Plan,
    searches: Sequence[list[str]],
    documents: Sequence[Document],
    unseen: Mapping[str, Unseen],
    quoted: Sequence[Sentence],
) -> list[NewPassage]:
    """Return the passages that are both new and relevant, best first.

    A passage must rank among those that a researcher would be shown. A ranking always has a best,
    though, so the passage must also cover enough of the question or of a query.
    """
    first = plan.subtasks[0]
    if step.job.scope.sources and lacks_subject(step.job.query):
        return [new for each in unseen.values() for new in _all_of(each, first.id)]
    planned = {query for task in plan.subtasks for query in task.search_queries}
    later = [query for group in searches for query in group if query not in planned]
    aims = [(task, task.search_queries) for task in plan.subtasks]
    aims.append((first, list(dict.fromkeys([step.job.query, *later]))))
    vocabulary = [frozenset(tokens(sentence.words)) for sentence in quoted]
    found = [list(_for_aim(step, *aim, documents, unseen, vocabulary)) for aim in aims]
    best: dict[str, NewPassage] = {}
    for new in (new for equals in zip_longest(*found) for new in equals if new):
        best.setdefault(new.passage.id, new)
    return list(best.values())


def _for_aim(
    step: Step,
    subtask: SubTask,
    queries: list[str],
    documents: Sequence[Document],
    unseen: Mapping[str, Unseen],
    vocabulary: Sequence[frozenset[str]],
) -> Iterator[NewPassage]:
    asked = ObserveStep(job=step.job, today=step.today, subtask=subtask, queries=queries)
    by_snapshot = {document.snapshot: document for document in documents}
    ranked = [
        ParsedPassage(passage_of(by_snapshot[hit.snapshot], hit.start, hit.end), place)
        for place, hit in enumerate(rank(asked, documents, in_depth=step.job.chase_gaps).passages)
        if hit.snapshot in by_snapshot  # A source's card is ranked too.
    ]
    topics = [Terms(topic(query), ranked) for query in queries]
    for parsed in ranked:
        news = unseen.get(parsed.passage.snapshot)
        if not (news and (sentences := news.within(parsed.passage))):
            continue
        covered = [terms for terms in topics if _covers(parsed, terms)]
        telling = [
            sentence
            for sentence in sentences
            if covered and _says_something(sentence)
            if news.is_first_reading or _bears(sentence, news.document, covered, vocabulary)
        ]
        if telling:
            yield NewPassage(parsed.passage, telling, subtask.id)


def _covers(parsed: ParsedPassage, terms: Terms) -> bool:
    is_about_it = not terms.named or terms.names_any(parsed.terms)
    return is_about_it and terms.share(parsed.terms) >= terms.enough


def _says_something(sentence: Sentence) -> bool:
    """A heading only names a subject, and a stamp with few other words is a footer."""
    is_bare = len(set(tokens(sentence.words)) - FRAMING) <= _FOOTER_TERMS
    is_footer = sentence.is_stamped and is_bare and not any(map(str.isdigit, sentence.words))
    is_number = not any(map(str.isalpha, sentence.words)) and sentence.block.kind != "table"
    return not (sentence.block.kind == "heading" or is_footer or is_number)


def _bears(
    sentence: Sentence,
    document: Document,
    topics: Sequence[Terms],
    vocabulary: Sequence[frozenset[str]],
) -> bool:
    """Whether an edit of a known text is on the subject. The text's title can't tell that."""
    block, own = sentence.block, frozenset(tokens(sentence.words)) - FRAMING
    if any(len(own & quote) >= max(2, _OF_A_QUOTE * len(own)) for quote in vocabulary):
        return True
    place = passage_of(document, sentence.start, sentence.end)
    headings = [heading for heading in place.section if heading != document.source.title]
    near = slice(max(block.start, sentence.start - _NEAR), min(block.end, sentence.end + _NEAR))
    paragraph = document.text[near] if block.kind == "prose" else ""
    around = own.union(tokens("\n".join([*headings[-1:], place.header, paragraph]))) - FRAMING
    return any(terms.found_in(around) for terms in topics)


def _all_of(news: Unseen, subtask_id: str) -> Iterator[NewPassage]:
    """A request to read a source has no subject, so every new sentence of the source counts."""
    for passage in split(news.document):
        if sentences := list(filter(_says_something, news.within(passage))):
            yield NewPassage(passage, sentences, subtask_id)
