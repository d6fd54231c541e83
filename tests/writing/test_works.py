from datetime import date

from footnoted.evidence.works import sort_works
from footnoted.render.numbering import Numbering
from footnoted.text.markdown import mark
from tests.support.research import passage_of

TODAY = date(2026, 1, 1)


def test_copies_of_a_work_share_one_number():
    passages = [
        passage_of("One.", "https://www.example.org/a?utm_source=x", form="excerpt"),
        passage_of("Two.", "https://example.org/a", doi="10.1000/abc"),
        passage_of("Three.", "https://doi.org/10.1000/ABC", doi="10.1000/abc", title="The paper"),
        passage_of("Four.", "https://example.org/b"),
    ]
    mirror, idle = (
        passage_of("Four.", "https://mirror.example/b"),
        passage_of("Five.", "https://c.example"),
    )
    sources = [(p.source, p.snapshot) for p in (*passages, mirror, idle)]
    relevant, consulted = sort_works(sources, passages, TODAY)

    text = f"B {mark([passages[3].id])}. A {mark(p.id for p in passages[:3])}."
    numbering = Numbering(text, relevant)
    assert numbering.apply(text) == "B [1]. A [2]."
    paper = numbering.citations(passages)[1]
    assert (paper.url, paper.title, len(paper.passages)) == (
        "https://example.org/a",
        "The paper",
        3,
    )
    assert [work.source.url for work in consulted] == ["https://c.example"]
