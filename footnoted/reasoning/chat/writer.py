"""Writing sections from their notes, and the opening and closing from the body."""

import math
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from footnoted.evidence.citing import clean
from footnoted.llm.faults import Unusable
from footnoted.llm.prompting import PassageLabels, render, system_prompt, within
from footnoted.llm.replies import unwrapped
from footnoted.llm.token_counts import estimate_tokens
from footnoted.llm.turn import Prompt, Turn
from footnoted.models.caveat import Caveat
from footnoted.models.draft import CLOSING, ENDS, OPENING, Section
from footnoted.models.evidence import Finding, Passage
from footnoted.models.steps import Step
from footnoted.models.writing import ReportOutline, SectionBrief
from footnoted.reasoning.chat.notes import citing, citing_tokens, weightiest
from footnoted.reasoning.chat.splitting import by_content, by_headings
from footnoted.reasoning.outlining import TOKENS_PER_WORD
from footnoted.text.markdown import cited, unmarked
from footnoted.text.sentences import sentence_spans

# This is given a section and its whole sentences so far, already cleaned.
OnSection = Callable[[SectionBrief, str], Awaitable[None]]

# A quick run shows a writer this many tokens of passages for each word, and notes for the rest.
_HURRIED_TOKENS_PER_WORD = 9
_HURRIED_ELSEWHERE = 300
# Most changes to a body leave its ends right. A model may say so, in place of copying them out.
_UNCHANGED = "UNCHANGED"


@dataclass(frozen=True)
class Writer:
    turn: Turn
    step: Step
    outline: ReportOutline
    notes: Sequence[Finding]  # all of the run's
    passages: Sequence[Passage]  # those that the notes and `written` point at
    written: Sequence[Section] = ()
    on_section: OnSection | None = None

    async def write(self, sections: Sequence[SectionBrief]) -> list[Section]:
        """Write sections from their notes. Any that is written already gets a continuation."""
        labels, first = PassageLabels(self.passages, self.turn.moderation), sections[0]
        wanted = {id for section in sections for id in section.notes}
        spare = {id for section in sections for id in section.spare}
        own = [note for note in self.notes if note.id in wanted or first.id in ENDS]
        others = [note for note in self.notes if note.id not in wanted and first.id not in ENDS]
        so_far = "\n\n".join(s.text for s in self.written if s.id in {b.id for b in sections})
        words, hurried = sum(s.words for s in sections), not self.step.job.opening_last

        def prompt(room: int) -> str:
            labels.clear()
            best = labels.find(_best_first(own))
            # Even a quick run shows its best passage, which may be a long table.
            least = 2 * estimate_tokens(best[0].text) if best else 0
            most = max(max(words, 200) * _HURRIED_TOKENS_PER_WORD, least) if hurried else room
            size = citing_tokens(own)
            left = room - min(size, room * 2 // 3)
            aside = min(left // 6, _HURRIED_ELSEWHERE if hurried else left)
            written = start_of(unmarked(so_far), left // 4) if so_far else ""
            for_passages = min(most, left - aside * bool(others) - estimate_tokens(written))
            passages = labels.show(best, for_passages)
            shown = {passage.id for passage in labels.shown}
            listed = [n for n in own if not (hurried and shown.issuperset(n.passage_ids))]
            ordered = listed if size <= room else weightiest(listed)
            ordered = sorted(ordered, key=lambda note: note.id in spare)
            lines = citing(ordered, labels, room - left + 1)
            chosen = sum(n.id not in spare and bool(labels.find(n.passage_ids)) for n in ordered)
            return render(
                "write",
                self.step,
                brief=self.turn.is_small or hurried,
                passages=passages,
                notes=lines[:chosen],
                spare=lines[chosen:],
                elsewhere=citing(weightiest(others), labels, aside),
                thesis=start_of(self.outline.thesis, left // 6),
                outline=[s for s in self.outline.sections if s.id != OPENING],
                written=written,
                sections=sections,
                is_opening=first.id == OPENING,
                is_closing=first.id == CLOSING,
                words=self._affordable(words),
            )

        return await self._ask(prompt, sections, labels)

    async def write_ends(self) -> list[Section]:
        """Write the opening and any closing from the body. Returns none if the old ones stand."""
        labels = PassageLabels(self.passages, self.turn.moderation)
        ends = [section for section in self.outline.sections if section.id in ENDS]
        body = [section for section in self.written if section.id not in ENDS]
        earlier = "\n\n".join(
            f"## {s.heading}\n{s.text}" if s.id == CLOSING else s.text
            for s in self.written
            if s.id in ENDS
        )
        told = {id for section in body for id in cited(section.text)}
        wanted = {id for section in ends for id in section.notes}
        notes = [n for n in self.notes if n.id in wanted and not told.issuperset(n.passage_ids)]
        if not told:  # The body is missing, or cites nothing.
            notes = list(self.notes)
        has_ends = {section.id for section in ends} <= {section.id for section in self.written}
        may_stand = bool(told) and has_ends and not self.turn.is_small

        def prompt(room: int) -> str:
            labels.clear()
            rest = room // 8 if told else room // 2
            passages = labels.show(labels.find(_best_first(notes)), rest)
            share = room * 5 // 8 // max(len(body), 1)
            return render(
                "write_ends",
                self.step,
                brief=self.turn.is_small,
                passages=passages,
                notes=citing(notes, labels, rest // 2),
                body=[(s.heading, start_of(labels.relabel(s.text), share)) for s in body if share],
                thesis=start_of(self.outline.thesis, room // 12),
                earlier=start_of(labels.relabel(earlier), room // 8) if room else "",
                may_stand=_UNCHANGED * may_stand,
                opening=ends[0],
                closing=ends[1] if ends[1:] else None,
                words=self._affordable(sum(section.words for section in ends)),
            )

        return await self._ask(prompt, ends, labels, may_stand=may_stand)

    def _affordable(self, words: int) -> int:
        return min(words, int(self.turn.reply_tokens / TOKENS_PER_WORD))

    async def _ask(
        self,
        prompt: Prompt,
        sections: Sequence[SectionBrief],
        labels: PassageLabels,
        *,
        may_stand: bool = False,
    ) -> list[Section]:
        streamed: dict[str, str] = {}

        async def stream(so_far: str) -> None:
            if not self.on_section or not (whole := _whole_sentences(unwrapped(so_far))):
                return
            texts = (by_headings(whole, sections) if sections[1:] else None) or {}
            for section in sections if texts else sections[:1]:
                if (text := texts.get(section.id, whole)) != streamed.get(section.id, ""):
                    streamed[section.id] = text
                    await self.on_section(section, clean(text, labels.issued).text)

        expect = math.ceil(sum(section.words for section in sections) * TOKENS_PER_WORD)
        reply, cut = await self.turn.prose(system_prompt(), prompt, stream, expect=expect)
        if may_stand and reply.lstrip("*` ").startswith(_UNCHANGED):
            return []
        texts = self._divided(_whole_sentences(reply) if cut else reply, sections, labels)
        cleaned = {s.id: clean(texts[s.id], labels.issued) for s in sections}
        if cut and not any(found.text for found in cleaned.values()):
            raise Unusable("The model's text was cut off in its first sentence.", None)
        for section in sections:
            if removed := cleaned[section.id].removed:
                said = f'Removed {removed} invented links or citations from "{section.heading}".'
                self.turn.caveats.append(Caveat(text=said))
        if cut:
            last = next(s for s in reversed(sections) if cleaned[s.id].text)
            for section in sections[sections.index(last) :]:
                said = f'The model\'s text for "{section.heading}" was cut off.'
                self.turn.caveats.append(Caveat(text=said, kind="cut", subject=section.heading))
        return [Section(id=s.id, heading=s.heading, text=cleaned[s.id].text) for s in sections]

    def _divided(
        self, text: str, sections: Sequence[SectionBrief], labels: PassageLabels
    ) -> dict[str, str]:
        if len(sections) == 1:
            return {sections[0].id: text}
        homes = {
            id: section.id
            for section in reversed(sections)
            for note in self.notes
            if note.id in section.notes and section.id not in ENDS
            for id in note.passage_ids
        }

        def home(piece: str) -> str | None:
            return next(filter(None, map(homes.get, labels.ids(re.findall(r"p\d+", piece)))), None)

        return by_headings(text, sections) or by_content(text, sections, home)


def start_of(text: str, tokens: int) -> str:
    """Cut the text to the whole sentences that fit in `tokens`, and mark a cut with "…"."""
    spans = sentence_spans(text)
    count = len(within(tokens, (text[start:end] for start, end in spans)))
    return text if count == len(spans) else text[: spans[count][0]] + "…" * bool(count)


def _best_first(notes: Sequence[Finding]) -> list[str]:
    """List the passage ids, with every note's first passage before any note's second."""
    ranked = sorted(
        (place, -note.weight, -number, passage_id)
        for number, note in enumerate(notes)
        for place, passage_id in enumerate(note.passage_ids)
    )
    return [row[-1] for row in ranked]


def _whole_sentences(text: str) -> str:
    """Drop the last sentence, which may be unfinished, but keep the citations before it."""
    spans = sentence_spans(text)
    if len(spans) < 2:
        return ""
    end = max(spans[-1][0], text.rfind("\n"))
    while text.startswith("[", end) and "]" in text[end:]:
        end = text.index("]", end) + 1
    return text[:end].rstrip()
