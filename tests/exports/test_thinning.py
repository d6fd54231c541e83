import random
import re

from footnoted.models.draft import Section
from footnoted.models.evidence import Source, Work
from footnoted.models.verification import Claim, Judgement
from footnoted.render.thinning import thinned
from footnoted.text.statements import plain
from footnoted.verification.claims import find_claims

WORKS = [Work(source=Source(url=name), snapshots=[name * 16], quality=1) for name in "ab"]


def thin(text, failed="", view=""):
    """`[a]` cites a passage of the source a. Claims with the given words fail, or are a view."""
    text = re.sub(r"\[([ab])\]", lambda m: f"[@{m[1] * 16}-{m.start()}-999]", text)
    claims = [
        Claim(
            **claim.model_dump(include={"start", "end", "text"}),
            judgement=Judgement(
                verdict="unconfirmed" if failed and failed in claim.text else "supported",
                kind="judgement" if view and view in claim.text else "fact",
                confidence=0.9,
                judge="llm",
            ),
        )
        for claim in find_claims(text)
    ]
    section = thinned(Section(id="s", heading="", text=text, claims=claims), WORKS)
    for old, new in zip(claims, section.claims, strict=True):
        assert plain(section.text[new.start : new.end]) == plain(text[old.start : old.end])
    return re.sub(r"\[@([ab])[^]]*\]", r"[\1]", section.text)


def test_a_run_of_sentences_from_one_source_is_cited_at_its_end():
    text = "The quay is old [a]. The fee is low [a]. The tide is high [b].\n\nThe sea is cold [b]."
    assert thin(text) == text.replace("old [a]", "old")


def test_a_sentence_cites_one_source_once():
    text = "The quay is old [a], the fee is low [a] and the tide is high [b]."
    assert thin(text) == text.replace("old [a]", "old")
    assert thin(text, failed="fee") == text


def test_a_run_ends_at_a_doubtful_sentence_a_view_or_an_item():
    text = "The quay is old [a]. The fee is low [a]. The tide is high [a]."
    assert thin(text, failed="fee") == thin(text, view="fee") == text
    items = "- The quay is old [a].\n- The fee is low [a]."
    assert thin(items) == items


def test_a_row_and_a_column_are_cited_once():
    head = "| Quay | Summer | Winter |\n|---|---|---|\n"
    rows = "".join(f"| Q{n} | 4{n} [a] | 2{n} [a] |\n" for n in range(3))
    assert thin(head + rows) == head.replace("Winter", "Winter [a]") + rows.replace(" [a]", "")
    mixed = rows.replace("22 [a]", "22 [b]")
    assert thin(head + mixed) == head + re.sub(r"(4[01]) \[a\]", r"\1", mixed)


def test_no_source_is_lost_from_a_paragraph_or_a_table():
    rng = random.Random(0)

    def cite():
        return rng.choice(["", " [a]", " [a]", " [b]", " [a][b]"])

    for _ in range(100):
        prose = " ".join(f"Berth {n} is free{cite()}." for n in range(5))
        rows = "\n".join(f"| Q{n} | 4{n}{cite()} | 2{n}{cite()} |" for n in range(4))
        blocks = [prose, f"| Quay | Summer | Winter |\n|---|---|---|\n{rows}"]
        left = thin("\n\n".join(blocks), failed=rng.choice(["", "2"])).split("\n\n")
        for old, new in zip(blocks, left, strict=True):
            assert set(re.findall(r"\[[ab]\]", old)) == set(re.findall(r"\[[ab]\]", new))


def test_no_space_is_left_between_chinese_sentences():
    assert thin("码头已经很旧了。[a] 泊位的费用很低。[a]") == "码头已经很旧了。泊位的费用很低。[a]"
