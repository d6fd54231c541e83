"""One run's notes, drafts and passages, which activities load by the names that a history holds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from footnoted.models.base import Model
from footnoted.models.draft import Draft
from footnoted.models.evidence import Document, Finding, Passage
from footnoted.models.research import Notebook, standing_notes
from footnoted.store import Store
from footnoted.store.artifacts import M


@dataclass(frozen=True)
class Papers:
    store: Store
    key: str

    def put(self, artifact: Model) -> str:
        return self.store.artifacts.put(self.key, artifact)

    def get(self, name: str, shape: type[M]) -> M:
        return self.store.artifacts.get(self.key, name, shape)

    def notebooks(self, names: Sequence[str], *, with_others: bool = False) -> list[Notebook]:
        """Load notebooks. `with_others` adds those that researchers at work have made so far."""
        others = self.store.artifacts.names(self.key, Notebook) if with_others else []
        return self.store.artifacts.many(self.key, list(dict.fromkeys([*names, *others])), Notebook)

    def notes(self, names: Sequence[str]) -> list[Finding]:
        return standing_notes(self.notebooks(names))

    def draft(self, names: Sequence[str]) -> Draft:
        return Draft.merged(self.store.artifacts.many(self.key, names, Draft))

    def passages(self, ids: Iterable[str]) -> list[Passage]:
        return self.store.evidence.passages(self.key, dict.fromkeys(ids))

    def keep_cards(self, passages: Iterable[Passage]) -> None:
        """Store cards as texts of their sources, so that they can be cited."""
        cards = [Document(source=p.source, text=p.text) for p in passages if p.is_card]
        self.store.evidence.add(self.key, cards)


def passage_ids(notes: Iterable[Finding]) -> list[str]:
    return list(dict.fromkeys(id for note in notes for id in note.passage_ids))
