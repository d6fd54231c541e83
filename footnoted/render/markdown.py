"""The report's Markdown, with the notices at its head and the note at its foot."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import get_args
from urllib.parse import quote

from footnoted.models.caveat import Caveat, Kind
from footnoted.models.draft import OPENING, Section
from footnoted.models.evidence import LOW_CREDIBILITY, Passage
from footnoted.models.report import Citation
from footnoted.models.request import Job
from footnoted.models.state import RunState
from footnoted.models.verification import COMMENTARY, Claim, Judgement, Quote, SentenceKind
from footnoted.render.labels import readable_url
from footnoted.render.messages import translated, unread_subject
from footnoted.render.numbering import Numbering
from footnoted.render.phrases import phrase
from footnoted.render.portable import Portable
from footnoted.render.verdicts import Placed, conflicts_in
from footnoted.text.inline import without_targets
from footnoted.text.markdown import UNSOURCED, WORKING, cited, escape, mark, unmarked

# The space before a calculation's marker stays if a citation follows the marker.
_WORKINGS = re.compile(rf" ?(?:{WORKING.pattern})++(?!\[@)|{WORKING.pattern}")
_CODE_SPAN = re.compile(r"( ?(?<!`)`[^`]+`(?!`) ?)")
_ADDRESS = re.compile(r"^[a-z][a-z\d+.-]*:\S+")
_END_OF_ROW = re.compile(r"(?<!\\)\|$")


def claims_in(state: RunState) -> list[Claim]:
    """Return every sentence, cell and heading of the report that has a verdict, in order."""
    return [
        claim
        for section in state.sections
        for claim in (section.heading_claim, *(section.claims or ()))
        if claim and (claim is not section.heading_claim or _heading(section, state))
    ]


def citing_text(state: RunState) -> str:
    """Return all the text that can cite a passage, in the report's order."""
    texts = (f"{_heading(section, state)}\n{section.text}" for section in state.sections)
    return "\n".join([*texts, *disagreements(state), *retractions(state)])


def no_evidence_text(state: RunState) -> str:
    language = state.job.language
    tried = "\n".join(f"- {escape(query)}" for query in dict.fromkeys(state.queries))
    files = state.files
    unreadable = files and files.unreadable and not files.indexed and not state.job.scope.search
    verdict = phrase("nothing_read" if unreadable else "no_evidence", language)
    blocks = [verdict, phrase("queries_tried", language), tried]
    return "\n\n".join([*notices(state, {}), *blocks]) + "\n"


class ReportText:
    """The report's text, and the position of each claim in it."""

    def __init__(
        self,
        state: RunState,
        numbering: Numbering,
        citations: Sequence[Citation],
        passages: Mapping[str, Passage],
    ) -> None:
        self._language, self._numbering = state.job.language, numbering
        self.text = ""
        self.placed: list[Placed] = []
        opening = next((s for s in state.sections if s.id == OPENING), None)
        opening = opening or Section(id=OPENING, heading="", text="")
        self._add_heading("#", _heading(opening, state), opening.heading_claim)
        self._add(notices(state, passages))
        for section in state.sections:
            if section.id != OPENING:
                self._add_heading("##", _heading(section, state), section.heading_claim)
            self._add_text(section)
        self._add(disagreements(state))
        self._add(retractions(state))
        self._add(colophon(state, citations))
        portable = Portable(self.text)
        self.text = portable.text + source_list(citations)
        self.placed = [(c, portable.moved(a), portable.moved(b)) for c, a, b in self.placed]

    def _add(self, blocks: Iterable[str]) -> None:
        self.text += "".join(f"{self._numbered(block)}\n\n" for block in blocks)

    def _add_heading(self, level: str, heading: str, claim: Claim | None) -> None:
        if not heading:
            return
        # Programs find the list of sources by "## Sources". A second space hides any other
        # heading from them, and no reader shows it.
        self.text += level + ("  " if heading.startswith("Sources") else " ")
        if claim:
            self._add_claim(claim, heading)
        self._add(["" if claim else heading])

    def _add_text(self, section: Section) -> None:
        done = 0
        for claim in section.claims or ():
            self.text += self._numbered(section.text[done : claim.start])
            self._add_claim(claim, section.text[claim.start : claim.end])
            done = claim.end
        self._add([section.text[done:]])

    def _add_claim(self, claim: Claim, text: str) -> None:
        """Add a claim with its citations numbered, and flag it if it failed its check.

        Release 1 judged a table by its rows. A row's flag goes inside its last cell.
        """
        text = self._numbered(text.replace(f" {UNSOURCED}", "").replace(UNSOURCED, ""))
        if claim.judgement.verdict != "supported":
            end = len(_END_OF_ROW.sub("", text.rstrip()).rstrip())
            text = f"{text[:end]} {self._flag(claim.judgement.verdict)}{text[end:]}"
        self.placed.append((claim, len(self.text), len(self.text) + len(text)))
        self.text += text

    def _numbered(self, text: str) -> str:
        numbered = self._numbering.apply(_WORKINGS.sub("", text))
        return numbered.replace(UNSOURCED, self._flag("unsourced"))

    def _flag(self, name: str) -> str:
        return f"(**⚠ {phrase(name, self._language)}**)"


def _heading(section: Section, state: RunState) -> str:
    """Return a section's heading as Markdown, or nothing if the report does not show it."""
    text = section.heading
    if section.id == OPENING:
        text = (text or (state.plan.title if state.plan else "")) * state.job.report_mode
    parts = _CODE_SPAN.split(" ".join(unmarked(text).split()))
    words = "".join(part if at % 2 else escape(part) for at, part in enumerate(parts))
    words = re.sub(r"^(\d+)\\([.)])", r"\1\2", words)  # A number opens no list in a heading.
    return f"{words} {mark(cited(text))}".strip()


def source_list(citations: Sequence[Citation]) -> str:
    """Return the Sources section. Without blank lines, Markdown would run its lines together."""
    return "## Sources\n" + "\n".join(_source_line(n, c) for n, c in enumerate(citations, 1))


def _source_line(number: int, citation: Citation) -> str:
    """Return a source's line in Shannon's fixed form, in English whatever the report's language."""
    title = escape(citation.title)
    if citation.authors and (citation.doi or citation.venue):  # a paper
        first = citation.authors[0] + " et al." * (len(citation.authors) > 1)
        title = ", ".join(filter(None, [escape(first), title, escape(citation.venue or "")]))
    title = "RETRACTED: " * citation.retracted + title
    notes = [
        citation.version and f"version {citation.version}",
        citation.status and f"status: {citation.status}",
        "excerpt only" * (citation.tool_source == "search"),
    ]
    title += f" ({escape('; '.join(filter(None, notes)))})" * any(notes)
    origin = ", ".join(str(part) for part in (escape(citation.source), citation.published) if part)
    use = "Used inline" if citation.used_inline else "Additional source"
    url = re.sub(r"[\s<>\[\]`\\]", lambda found: quote(found[0]), citation.url)
    return f"[{citation.label or number}] {title} ({url}) - {origin} - {use}\n"


def notices(state: RunState, passages: Mapping[str, Passage]) -> list[str]:
    """Return what a reader must know before the answer, as one quotation block for each kind."""
    language, said = state.job.language, []
    for kind, notice in caveat_notices(state.caveats, language).items():
        said.append(notice)
        if kind == "degraded":
            said[-1] += " " + phrase("write_later", language, command=_fork_command(state.job))
    if assumed := [escape(each.assumption.rstrip(".。")) for each in state.job.brief.questions]:
        said.append(
            phrase("assumed", language, subjects=phrase("separator", language).join(assumed))
        )
    sites = state.job.scope.only_domains
    if sites and (not state.sections or any(c.kind == "not_found" for c in state.caveats)):
        listed = phrase("separator", language).join(map(escape, sites))
        said.append(phrase("only_sites", language, subjects=listed))
    if state.job.enable_verification and not state.is_checked:
        said.append(phrase("unchecked", language))
    if _rests_on_low_rated(state, passages):
        said.append(phrase("low_rated", language))
    return [f"> {notice}" for notice in said]


def caveat_notices(caveats: Sequence[Caveat], language: str) -> dict[Kind, str]:
    """Return a sentence of Markdown for each kind of caveat that affects the answer."""
    said = {}
    for kind in get_args(Kind):
        subjects = dict.fromkeys(escape(_subject(c, language)) for c in caveats if c.kind == kind)
        if subjects and kind != "other":
            joined = phrase("separator", language).join(subjects)
            said[kind] = phrase(kind, language, subjects=joined)
    return said


def _subject(caveat: Caveat, language: str) -> str:
    if caveat.kind == "unread":
        # A source that has no name is known by its address.
        subject = _ADDRESS.sub(lambda found: readable_url(found[0]), caveat.subject)
        return unread_subject(subject, language)
    if caveat.kind == "cut":
        return translated("step", caveat.subject, language)
    # What was not met may be a whole sentence, and the notice has its own full stop.
    return caveat.subject.rstrip(".。") if caveat.kind == "unmet" else caveat.subject


def _fork_command(job: Job) -> str:
    # An id that was given in Temporal can be any text, but such a run's key is plain.
    name = job.id if re.fullmatch(r"\w[\w:./-]*", job.id) else job.key
    return f"`footnoted fork {name} --from write`"


def disagreements(state: RunState) -> list[str]:
    """Return sections that quote both sides where sources disagree, or one replaces another."""
    language, conflicts = state.job.language, conflicts_in(claims_in(state))

    def quoted(side: Quote) -> str:
        return f"“{escape(without_targets(side.text))}” {mark([side.passage_id])}"

    lines = {
        "conflicts": [
            f"- {quoted(c.pro)} ⟷ {quoted(c.contra)}" for c in conflicts if not c.superseded
        ],
        "replacements": [
            "- " + phrase("replaces", language, new=quoted(c.pro), old=quoted(c.contra))
            for c in conflicts
            if c.superseded
        ],
    }
    return [
        f"## {phrase(name, language)}\n\n" + "\n".join(said) for name, said in lines.items() if said
    ]


def retractions(state: RunState) -> list[str]:
    if not state.retracted:
        return []
    return [phrase("retracted", state.job.language, subjects=mark(state.retracted))]


def colophon(state: RunState, citations: Sequence[Citation]) -> list[str]:
    """Return the closing note, which says how the report was made."""
    language, notes = state.job.language, []
    if state.extractive:
        notes.append(phrase("extractive", language))
    if state.is_checked:
        notes += _counts([claim.judgement for claim in claims_in(state)], language)
    elif not state.job.enable_verification and not state.extractive:
        notes.append(phrase("unchecked", language))
    if excerpts := [str(n) for n, c in enumerate(citations, 1) if c.tool_source == "search"]:
        notes.append(phrase("excerpts", language, subjects="№ " + ", ".join(excerpts)))
    if scans := [str(n) for n, c in enumerate(citations, 1) if any(p.ocr for p in c.passages)]:
        notes.append(phrase("scanned", language, subjects="№ " + ", ".join(scans)))
    return [f"*{' '.join(notes)}*"] if notes else []


def _counts(judgements: Sequence[Judgement], language: str) -> list[str]:
    """Return sentences that say what was checked, and how much is the writer's own."""
    kinds = Counter(judged.kind for judged in judgements)
    verdicts = [judged.verdict for judged in judgements if judged.kind not in COMMENTARY]

    def listed(name: str, *wanted: SentenceKind) -> str:
        counts = (phrase(f"count_{k}", language, count=kinds[k]) for k in wanted if kinds[k])
        return phrase(name, language, subjects=phrase("separator", language).join(counts))

    said = [phrase("checked", language, supported=verdicts.count("supported"), total=len(verdicts))]
    if kinds["fact"] < len(verdicts):
        said.append(listed("checked_kinds", "fact", "calculation", "absence"))
    if len(verdicts) < len(judgements):
        said.append(listed("own_kinds", "judgement", "background"))
    return said


def _rests_on_low_rated(state: RunState, passages: Mapping[str, Passage]) -> bool:
    """Return whether the opening, or its first claim, rests only on low-rated sources."""

    def only_low(ids: Iterable[str]) -> bool:
        ratings = [passages[id].source.credibility for id in ids]
        return bool(ratings) and max(ratings) < LOW_CREDIBILITY

    return any(
        only_low(cited(section.text))
        or any(
            only_low(quote.passage_id for quote in claim.judgement.supporting)
            for claim in (section.claims or [])[:1]
        )
        for section in state.sections
        if section.id == OPENING
    )
