"""What counts as a change. The texts are model-written."""

import random
from datetime import date

import pytest

from footnoted.models.check_steps import Seen
from footnoted.models.evidence import Document, Source
from footnoted.models.steps import Step
from footnoted.reasoning.extractive.planning import draft_plan
from footnoted.reasoning.planning import make_plan
from footnoted.store.schema import now
from footnoted.store.watches import WatchRecord
from footnoted.watches.baseline import Quoted, Readings, sighting_of, with_texts
from footnoted.watches.fingerprints import Fingerprints
from tests.support.research import TIDAL, job_for

URL = "https://example.org/a"
QUOTE = "Tidal stream power costs 178 euros per megawatt hour in Scotland."
ASIDE = "The office canteen serves soup on Fridays."
PAGE = f"# Tidal power cost\n\n{QUOTE}\n\n{ASIDE}\n"


def page(text, url=URL, **source):
    title = text.partition("\n")[0].strip("# ")
    return Document(source=Source(url=url, title=title, **source), text=text)


class Watching:
    def __init__(self, text=PAGE, question=TIDAL, quote=QUOTE, **options):
        job, self.prints, old = job_for(question, **options), Fingerprints(question), page(text)
        self.step, plan = Step(job=job, today=date(2026, 1, 1)), make_plan(draft_plan(job), job)
        times = {"created_at": now(), "state_since": now()}
        self.watch = WatchRecord(job=job, every=60, task_queue="q", plan=plan, **times)
        sentences = [s for s in self.prints.sentences(old) if text[s.start : s.end] in quote]
        self.quoted = [Quoted(old, sentences)]
        self.seen = with_texts(Seen(is_whole=True), [old], self.prints)

    def look(self, *documents, **read):
        """The new passages and the changes to sources. What was seen becomes the baseline."""
        read = Readings(documents={d.source.url: d for d in documents}, **read)
        found = sighting_of(self.step, self.watch, self.seen, self.quoted, read, self.prints)
        self.seen = found.seen
        return [p.text for p in found.passages], [source.cause for source in found.sources]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Last updated: 2026-12-01 09:15", "Last updated: 2027-01-05 17:40"),
        ("Page generated on Monday, 1 March 2027.", "Page generated on Friday, 5 March 2027."),
        ("Updated 3 hours ago · 1,204 views", "Updated a day ago · 2.5k views"),
        ("© 2026 Tidal Power News. Visitors: 17", "© 2027 Tidal Power News. Visitors: 18"),
        ("Page generated Thu Dec 31 17:19:57 2026", "Page generated Fri Jan 1 08:20:11 2027"),
        ("You are visitor number 1041.", "You are visitor number 1042."),
        ("最后更新：2026年12月1日 阅读量：120", "最后更新：2027年1月5日 阅读量：4500"),
    ],
)
@pytest.mark.parametrize("gap", [" ", "\n\n"])
def test_a_footer_is_no_change_even_beside_a_quote(before, after, gap):
    watching = Watching(f"# Tidal power cost\n\n{QUOTE}{gap}{before}", quote=f"{QUOTE} {before}")
    assert watching.look(page(f"# Tidal power cost\n\n{QUOTE}{gap}{after}")) == ([], [])


@pytest.mark.parametrize(
    ("question", "before", "after"),
    [
        (
            TIDAL,
            "Updated 1 May 2026: tidal power costs 178.",
            "Updated 2 May 2026: tidal power costs 17.8.",
        ),
        (
            TIDAL,
            "The tidal power tariff was updated in May 2025.",
            "The tidal power tariff was updated in May 2026.",
        ),
        (
            "How many visitors has the barrage?",
            "Barrage visitors: 4,000.",
            "Barrage visitors: 5,000.",
        ),
        (TIDAL, "Tidal power output hits 18 megawatts.", "Tidal power output hits 24 megawatts."),
        (
            TIDAL,
            "Updated 1 May 2026: the tidal power tariff ends on 3 June 2026.",
            "Updated 1 May 2026: the tidal power tariff ends on 9 July 2026.",
        ),
        ("When was it last revised?", "Last revised: 1 May 2026.", "Last revised: 2 May 2026."),
        ("潮汐发电的成本是多少？", "潮汐发电的成本为每度2元。", "潮汐发电的成本为每度1元。"),
    ],
)
def test_a_fact_that_looks_like_a_footer_is_a_change_once(question, before, after):
    watching = Watching(f"# Notes\n\n{before}", question, before)
    assert watching.look(page(f"# Notes\n\n{after}")) == ([after], ["quoted_part"])
    assert watching.look(page(f"# Notes\n\n{after}")) == ([], [])


def test_only_relevant_text_is_new():
    assert Watching().look(page(PAGE.replace("soup", "stew"))) == ([], [])
    bread = page("# Bread\n\nRye bread costs little.", "https://example.org/b")
    assert Watching().look(page(PAGE), bread) == ([], [])
    for added in ("A tidal lagoon would cost more.", "In Wales it is 210 euros per megawatt hour."):
        assert Watching().look(page(f"{PAGE}\n{added}")) == ([added], [])
    uncited = page("# Tidal power costs in Canada\n\nExpect 530 dollars.", "https://example.org/c")
    assert Watching().look(page(PAGE), uncited) == (["Expect 530 dollars."], [])


def test_a_dated_update_is_news():
    added = "Updated 1 May 2026: the tidal power scheme is cancelled."
    assert Watching().look(page(f"{PAGE}\n{added}")) == ([added], [])


def test_a_quote_is_lost_though_the_same_words_stand_under_another_heading():
    text = "# Sites\n\n## Orrin\n\nIt is {}.\n\n## Fundy\n\nIt is open.\n\n## Rance\n\nIt is shut."
    watching = Watching(text.format("open"), quote="It is open.")
    assert watching.look(page(text.format("shut")))[1] == ["quoted_part"]


def test_any_new_sentence_counts_in_a_source_that_is_only_to_be_read():
    watching = Watching(question="Summarise this page", sources=[URL])
    assert watching.look(page(f"{PAGE}\nThe pier is closed.")) == (["The pier is closed."], [])


def test_moving_and_reformatting_text_is_no_change():
    rng = random.Random(2)
    facts = [f"Tidal power at site {n} costs {100 + n} euros." for n in range(60)]
    for _ in range(15):
        watching = Watching("\n\n".join(["# Sites", *facts]), quote=" ".join(facts[:9]))
        forms = ["{}\n\n", "- {}\n\n", "7. **{}**\n\n", "[{}](https://example.org/x)\n\n", "{}  "]
        text = "".join(rng.choice(forms).format(fact) for fact in rng.sample(facts, len(facts)))
        assert watching.look(page(f"# Sites\n\n{text}")) == ([], [])


def test_a_source_is_lost_only_for_good_and_is_news_when_it_returns():
    watching, excerpt = Watching(), page("Tidal power cost: about 178 euros…", form="excerpt")
    assert watching.look(excerpt, skipped={URL: "HTTP 503"}) == ([], [])
    assert watching.look(excerpt, skipped={URL: "HTTP 404"}) == ([], ["not_found"])
    assert watching.look(excerpt, skipped={URL: "HTTP 404"}) == ([], [])
    assert QUOTE in watching.look(page(PAGE))[0][0]
    assert watching.look(page(PAGE, retracted=True)) == ([], ["retracted"])
    assert watching.look(page(PAGE, retracted=True)) == ([], [])


def test_a_file_that_only_moved_up_among_the_results_is_not_new():
    other = page("# Fundy\n\nTidal power costs 530 dollars.", "file:///b.md", form="file")
    for stamp, expected in (("same", []), ("edited", ["Tidal power costs 530 dollars."])):
        watching = Watching()
        watching.look(page(PAGE), files={"file:///b.md": "same"})
        assert watching.look(page(PAGE), other, files={"file:///b.md": stamp})[0] == expected
