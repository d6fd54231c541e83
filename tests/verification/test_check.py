"""The pure logic of a check: its batches, and the draft that results."""

from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from footnoted.models.draft import Draft, Section
from footnoted.models.request import Pipeline
from footnoted.models.verification import CandidateClaim, Judgement, Rewrite, Search
from footnoted.models.writing import Check
from footnoted.text.statements import plain
from footnoted.verification.check import batches, claims_in, finished, merged, with_earlier_verdicts

seeded = settings(derandomize=True, deadline=None, max_examples=100)
BLOCKS = ["{}\n\n", "{} ", "\n\n- {}\n\n", "\n\n| A | B |\n|-|-|\n| Row | {} |\n\n"]
OLD, NEW = "Plant {} has 20 turbines. [@a]", "In fact, plant {} has only twelve of them. [@a]"
FATES = ["stands", "fails", "is mended", "fails twice", "becomes a view"]
sections = st.lists(st.tuples(st.sampled_from(BLOCKS), st.sampled_from(FATES)), max_size=6)


def ruled(claim, verdict="supported", **fields):
    judgement = Judgement(verdict=verdict, confidence=0.5, judge="llm", **fields)
    return claim.model_copy(update={"judgement": judgement})


def draft_of(*texts):
    return Draft(sections=[Section(id=f"s{n}", heading="", text=t) for n, t in enumerate(texts)])


@seeded
@given(st.integers(0, 200), st.integers(1, 40), st.sampled_from(["judge", "rewrite"]))
def test_batches_keep_every_claim_in_order_and_are_few_and_even(count, most, task):
    claims = [CandidateClaim(start=n, end=n + 1, text="") for n in range(count)]
    limit = "rewrites_per_call" if task == "rewrite" else "claims_per_call"
    made = batches(claims, task, Pipeline(**{limit: most}))
    assert [claim for batch in made for claim in batch] == claims
    sizes = sorted(map(len, made))
    assert not sizes or (0 < sizes[0] <= sizes[-1] <= most and sizes[-1] - sizes[0] <= 1)
    assert (len(made) - 1) * most < count


@seeded
@given(st.lists(sections, min_size=1, max_size=3), st.randoms(use_true_random=False))
def test_only_mended_claims_change_and_every_verdict_spans_its_own_words(plans, rng):
    def text(plan, *, is_final):
        words = [NEW if is_final and fate == "is mended" else OLD for _, fate in plan]
        return "".join(plan[n][0].format(said.format(n)) for n, said in enumerate(words))

    draft = draft_of(*(text(plan, is_final=False) for plan in plans))
    check, results = Check(claims=claims_in(draft, "")), []
    fates = [fate for plan in plans for _, fate in plan]
    numbers = [n for plan in plans for n in range(len(plan))]
    for claim, fate, n in zip(check.claims, fates, numbers, strict=True):
        results.append(
            Check(claims=[ruled(claim, "unconfirmed" if fate != "stands" else "supported")])
        )
        if fate in FATES[2:]:
            new = NEW.format(n)
            place = {"end": claim.start + len(new), "replaces": claim.start, "text": plain(new)}
            verdict = "contradicted" if fate == "fails twice" else "supported"
            kind = "judgement" if fate == "becomes a view" else "fact"
            rewrite = Rewrite(start=claim.start, text=new, claims=[], section=claim.section)
            inside = ruled(claim.model_copy(update=place), verdict, kind=kind)
            results.append(Check(claims=[inside], rewrites=[rewrite]))
    rng.shuffle(results)

    done, body_changed = finished(merged(check, results), draft)
    assert body_changed == ("is mended" in fates)
    for section, plan in zip(done.sections, plans, strict=True):
        assert section.text == text(plan, is_final=True)
        assert all(one.end <= other.start for one, other in pairwise(section.claims))
        for claim, (_, fate) in zip(section.claims, plan, strict=True):
            words = plain(section.text[claim.start : claim.end])
            assert words == claim.text.removeprefix("Row — B: ")
            assert (claim.judgement.verdict == "supported") == (fate in ("stands", "is mended"))


def test_a_verdict_holds_while_its_words_and_evidence_do():
    old = draft_of("It has 12 turbines. [@a] Seals live there. [@a] I did not find the cost.")
    fact, other, absence = claims_in(old, "")
    absence = ruled(absence, kind="absence", search=Search(words="cost", sources=4))
    earlier, _ = finished(Check(claims=[ruled(fact), ruled(other), absence]), old)
    new = draft_of("Seals live there. [@b] I did not find the cost.", "It has 12 turbines. [@a]")

    def settled(sources):
        return [
            c.is_settled for c in with_earlier_verdicts(claims_in(new, ""), earlier, "", sources)
        ]

    assert (settled(4), settled(5)) == ([False, True, True], [False, False, True])
