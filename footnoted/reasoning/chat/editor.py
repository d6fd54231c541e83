"""One edit of the whole draft. It works sentence by sentence, so that citations survive."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from footnoted.evidence.citing import clean
from footnoted.jobs.brief import length_of, target
from footnoted.llm.prompting import PassageLabels, render, system_prompt
from footnoted.llm.replies import Reply
from footnoted.llm.turn import Turn
from footnoted.models.brief import Brief
from footnoted.models.draft import ENDS, OPENING, Change, Section
from footnoted.models.evidence import Finding, Passage, locate
from footnoted.models.steps import Step
from footnoted.reasoning.chat.notes import citing, weightiest
from footnoted.text.markdown import cited, mark, unmarked
from footnoted.text.sentences import count_words
from footnoted.text.statements import Statement, cell_spans, statements

MAX_CUT = 1 / 3  # Edits that would take more of the draft's words than this are left out.
_NEAR = 0.03  # A text this near to its length keeps the one that it has.
_CUT = "\0"
_EMPTIED = re.compile(rf"[ >]*(?:[-*+] |\d+[.)] |#+ )?(?: *{_CUT})+ *")
_EMPTIED_TABLE = re.compile(rf"^.*\|.*\n[-|: ]+\n(?=(?:{_CUT}\n)*{_CUT}(?:\n\n|\Z))", re.MULTILINE)
_CUT_LINES = re.compile(rf"\n*(?:{_CUT}\n*)+")
_ITEM = r"[-*+] +|\d+[.)] +"
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")


class Edit(Reply):
    id: str
    text: str = ""


class Edits(Reply):
    faults: list[str] = []  # Naming them first makes for better edits.
    edits: list[Edit] = []


@dataclass(frozen=True)
class Editor:
    turn: Turn
    step: Step
    notes: Sequence[Finding]
    passages: Sequence[Passage]
    changes: Sequence[Change] = ()  # what a review asks for
    # In a revision, these are the checked sections whose supported facts must stay.
    checked: Sequence[Section] = ()
    is_last: bool = False  # The text is finished, and is only brought to its brief.

    async def edit(self, sections: Sequence[Section]) -> list[Section]:
        labels = PassageLabels(self.passages, self.turn.moderation)
        units = [(section, unit) for section in sections for unit in statements(section.text)]
        words = sum(count_words(unmarked(section.text)) for section in sections)
        told = {id for section in sections for id in cited(section.text)}
        sources = {locate(id)[0] for note in self.notes for id in note.passage_ids}
        wanted = min(self.step.job.pipeline.fewest_cited, len(sources))
        headings = {s.id: f"{s.heading}: " * (not self.is_last) for s in sections}
        counted = length_of(sections, self.step.job)
        excess = _excess(counted, self.step.job.brief)

        def prompt(room: int) -> str:
            labels.clear()
            return render(
                "edit",
                self.step,
                draft=labels.relabel(_numbered(sections, units)),
                unused=citing(unused_notes(self.notes, sections), labels, room),
                wishes=[headings.get(c.section, "") + c.wish for c in self.changes],
                cites_few=len({locate(id)[0] for id in told}) < wanted,
                words=words,
                counted=counted,
                excess=excess,
                average=counted // max(len(units), 1),
                is_last=self.is_last,
            )

        reply = await self.turn.structured(system_prompt(), prompt, Edits, expect=2000)
        may_cut = words * (MAX_CUT + max(excess, 0) / max(counted, 1))
        made = self._usable(reply.edits, units, labels, may_cut)
        return [_edited(s, made[s.id]) if s.id in made else s for s in sections]

    def _usable(
        self,
        edits: Sequence[Edit],
        units: Sequence[tuple[Section, Statement]],
        labels: PassageLabels,
        may_cut: float,
    ) -> dict[str, list[tuple[Statement, str]]]:
        """Return the edits that can be made, by section, in the order of its text."""
        given = {edit.id.strip("{} "): edit.text for edit in edits}
        made: dict[str, list[tuple[Statement, str]]] = {}
        for number, (section, unit) in enumerate(units, 1):
            if (asked := given.get(f"e{number}")) is None:
                continue
            old = section.text[unit.start : unit.end]
            cleaned = clean(re.sub(r"\{e\d+\}", "", asked), labels.issued).text
            new = _fitting(section.text, cleaned, unit)
            if new is None or self._loses_a_fact(section, old, new):
                continue
            if (cut := count_words(unmarked(old)) - count_words(unmarked(new))) <= may_cut:
                may_cut -= cut
                made.setdefault(section.id, []).append((unit, new))
        return made

    def _loses_a_fact(self, section: Section, old: str, new: str) -> bool:
        """Whether a revision would drop a supported fact from a section that no review named."""
        if section.id in ENDS or any(change.section == section.id for change in self.changes):
            return False
        is_supported = any(
            claim.judgement.verdict == "supported"
            and claim.judgement.kind in ("fact", "calculation")
            and checked.text[claim.start : claim.end] in old
            for checked in self.checked
            for claim in checked.claims or ()
        )
        return is_supported and not (new and _marks(old) <= _marks(new))


def unused_notes(notes: Sequence[Finding], sections: Sequence[Section]) -> list[Finding]:
    """Return the notes that point at no passage which the sections cite, the weightiest first."""
    told = {id for section in sections for id in cited(section.text)}
    return weightiest(note for note in notes if told.isdisjoint(note.passage_ids))


def _excess(counted: int, brief: Brief) -> int:
    """Return how much a text must lose to have its length. It is negative if the text must grow."""
    excess = counted - target(brief)
    is_near = abs(excess) <= target(brief) * _NEAR
    return excess if brief.words and not is_near else 0


def _marks(markdown: str) -> set[str]:
    return {*cited(markdown), *_FIGURE.findall(unmarked(markdown))}


def _numbered(sections: Sequence[Section], units: Sequence[tuple[Section, Statement]]) -> str:
    texts = {section.id: section.text for section in sections}
    for number, (section, unit) in reversed(list(enumerate(units, 1))):
        text = texts[section.id]
        texts[section.id] = f"{text[: unit.start]}{{e{number}}}{text[unit.start :]}"
    return "\n\n".join(
        f"{'#' if s.id == OPENING else '##'} {s.heading}\n\n{texts[s.id]}" for s in sections
    )


def _fitting(text: str, new: str, unit: Statement) -> str | None:
    """Return the new text in a form that can stand in the unit's place, if it has one."""
    old = text[unit.start : unit.end]
    if unit.header:
        rows = [row.strip() for row in new.splitlines() if row.strip()]
        fits = all(len(cell_spans(row)) == len(cell_spans(old)) for row in rows)
        if not cited(new) and cited(old):
            rows = [f"{row.rstrip('| ')} {mark(cited(old))} |" for row in rows]
        return "\n".join(rows) if fits else None
    if re.search(rf"(?m)^ *(?:{_ITEM})?(?:[#|>]|```)", new):
        return None
    before = text[text.rfind("\n", 0, unit.start) + 1 : unit.start]
    new = _joined(new, before, ends_line=not text[unit.end :].partition("\n")[0].strip())
    # An editor that forgets the citations has not made the sentence its own opinion.
    is_bare = new and not cited(new) and cited(old) and _FIGURE.search(unmarked(new))
    return f"{new} {mark(cited(old))}" if is_bare else new


def _joined(new: str, before: str, *, ends_line: bool) -> str:
    """Keep a new bullet in a list of bullets, and a new paragraph in prose. Other breaks close up.

    `before` is what stands on the line ahead of the new text.
    """
    bullet, is_prose = re.match(r" *[-*+] ", before), not re.match(rf"[\s>]|{_ITEM}", before)
    joined = ""
    for gap, item, words in re.findall(rf"(\s*)({_ITEM})?(\S[^\n]*)", new):
        if bullet and item and ends_line:
            between = f"\n{bullet[0]}"
        else:
            between = "\n\n" if is_prose and gap.count("\n") > 1 else " "
        joined += between * bool(joined) + " ".join(words.split())
    return joined


def _edited(section: Section, edits: Sequence[tuple[Statement, str]]) -> Section:
    text = section.text
    for unit, new in reversed(edits):
        text = text[: unit.start] + (new or _CUT) + text[unit.end :]
    return Section(id=section.id, heading=section.heading, text=_closed_up(text) or section.text)


def _closed_up(text: str) -> str:
    """Remove the lines and tables that cuts have emptied, and number the remaining items again."""
    lines, items_cut = [], 0
    for line in text.split("\n"):
        item = re.match(r"(\d{1,3})([.)] .*)", line)
        if _EMPTIED.fullmatch(line):
            lines.append(_CUT)
            items_cut += bool(item)
            continue
        if item and items_cut:
            line = f"{max(int(item[1]) - items_cut, 1)}{item[2]}"
        elif line and not line.startswith(" "):
            items_cut = 0
        lines.append(re.sub(rf"{_CUT} *", "", line))
    text = _EMPTIED_TABLE.sub("", "\n".join(lines))
    return _CUT_LINES.sub(lambda cut: "\n\n" if "\n\n" in cut[0] else "\n", text).strip()
