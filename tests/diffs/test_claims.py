"""Comparing reports by code alone. The facts are model-written."""

import random
import shutil
from pathlib import Path

import pytest

from footnoted.comparison.index import Index
from footnoted.evidence.passages import split
from footnoted.models.evidence import Skipped
from footnoted.models.verification import Operand, Working
from footnoted.settings import Settings
from footnoted.store import Store
from tests.support.stored_runs import changes_in, documents_in, page, quote_in, store_report

STAFF, CHIEF = "Orrin Mills employs 410 people.", "The chief executive of Orrin Mills is Ada Lind."
MORE_STAFF, SITE = STAFF.replace("410", "455"), "The company runs a dye works in Bergen."


@pytest.fixture
def reports(store, by_code):
    """Compares two reports, each on its pages or on one page of sentences, which it then tells."""

    def compare(old, new, old_claims=None, new_claims=None, **options):
        jobs = []
        for id, texts, claims in (("old", old, old_claims), ("new", new, new_claims)):
            pages = [page(" ".join(texts))] if texts and isinstance(texts[0], str) else texts
            jobs.append(
                store_report(store, id, pages, texts if claims is None else claims, **options)
            )
        return by_code(*jobs)

    return compare


@pytest.mark.parametrize(
    ("old", "new", "values"),
    [
        ("Sales were $1.2 billion.", "Sales came to 1,200 million dollars.", None),
        ("公司的销售额为12亿元。", "公司销售额达到120,000万元。", None),
        ("The dam opened on 3 March 2019.", "On March 3, 2019, the dam was opened.", None),
        ("The canal is 1,609 m long.", "The canal is about 1.6 km long.", None),
        (
            "The WHO lists the drug as essential.",
            "The drug is listed as essential by the World Health Organization.",
            None,
        ),
        ("Dogs are not allowed on the beach.", "Dogs are banned from the beach.", None),
        ("Flood damage is not covered.", "Flood damage is excluded from cover.", None),
        ("The trust is chaired by Ada Lind.", "Dr Lind chairs the trust.", None),
        ("Exports rose by 6% in May.", "In May, exports grew by 6%.", None),
        (
            "Exports rose by 6% in May.",
            "In May, exports fell by 6%.",
            ("Exports rose by 6% in May", "In May, exports fell by 6%"),
        ),
        ("Last updated: 3 May 2026 09:15.", "Last updated: 4 May 2026 17:40.", None),
        ("The interest rate is 4%.", "The interest rate is 4.2%.", ("4%", "4.2%")),
        ("The fee is $30 a year.", "The fee is €30 a year.", ("$30", "€30")),
        ("The margin was -3% last year.", "The margin was 3% last year.", ("-3%", "3%")),
        ("The gate shuts at 9 am daily.", "The gate shuts at 9 pm daily.", ("9 am", "9 pm")),
        ("The town has one school.", "The town has three schools.", ("one", "three")),
        ("It has 5 men and 7 women.", "It has 7 men and 5 women.", ("5; 7", "7; 5")),
        ("The hall holds over 500 guests.", "The hall holds under 500 guests.", ("over", "under")),
        ("Tokyo will host the next games.", "Paris will host the next games.", ("Tokyo", "Paris")),
        (
            "The trust is chaired by Ada Lind.",
            "Eva Lind chairs the trust.",
            ("Ada Lind", "Eva Lind"),
        ),
        (
            "The ferry runs in winter.",
            "The ferry no longer runs in winter.",
            ("ferry runs", "ferry no longer runs"),
        ),
        ("该馆的馆长是陈志远。", "该馆馆长由林海峰担任。", ("陈志远", "林海峰")),
    ],
)
def test_a_figure_a_name_or_a_negation_is_a_change_and_a_wording_is_none(reports, old, new, values):
    diff = reports([old], [new])

    assert changes_in(diff) == ([("changed", *values)] if values else [])
    assert (diff.has_changes, diff.unchanged) == (bool(values), not values)
    assert [source.cause for source in diff.sources] == ["quoted_part"]


def test_splitting_merging_and_reordering_are_no_change(reports):
    whole = "Orrin Mills was founded in 1921 and employs 410 people in Bergen."
    parts = ["Orrin Mills was founded in 1921.", "It employs 410 people in Bergen."]

    for old, new in (([whole, CHIEF], [CHIEF, *parts]), ([*parts, CHIEF], [CHIEF, whole])):
        diff = reports(old, new)
        assert diff.changes == diff.left_out == diff.already_stated == []
    grown = reports([whole], [parts[0], parts[1].replace("410", "455")])
    assert changes_in(grown) == [("changed", "410", "455")]


def test_a_fact_that_is_told_twice_is_one_change(reports):
    def told(staff, count, other):
        opening = (f"In short, Ada Lind leads {count} people.", CHIEF, staff)
        return [
            opening,
            (f"The mill has a staff of {count}.", staff),
            CHIEF,
            other,
            (other[:-1], other),
        ]

    port = "Its cloth is shipped from Stavanger each Friday."
    old, new = [STAFF, CHIEF, SITE], [port, MORE_STAFF, CHIEF]
    diff = reports(old, new, told(STAFF, 410, SITE), told(MORE_STAFF, 455, port))

    assert changes_in(diff) == [("changed", "410", "455"), ("unsupported", SITE), ("new", port)]
    assert [q.text for q in (*diff.changes[0].old.quotes, *diff.changes[0].new.quotes)] == [
        STAFF,
        MORE_STAFF,
    ]


def test_the_sources_decide_what_a_report_only_leaves_out_or_adds(reports):
    same = reports([STAFF, CHIEF, SITE], [SITE, CHIEF, STAFF], [STAFF, SITE], [CHIEF, SITE])
    assert not same.has_changes
    assert ([a.claim for a in same.left_out], [a.claim for a in same.already_stated]) == (
        [STAFF],
        [CHIEF],
    )
    assert (same.unchanged, same.without_model, same.sources[0].cause) == (1, 0, "other_part")

    for claims, cause in ((([STAFF], [CHIEF]), "new"), (([CHIEF], [MORE_STAFF]), "old")):
        silent = reports([STAFF, CHIEF], [MORE_STAFF, CHIEF], *claims)
        assert changes_in(silent) == [("changed", "410", "455")]
        assert silent.changes[0].cause == f"{cause}_source_only"


def test_a_change_in_a_part_of_the_quote_that_the_claim_does_not_use_is_none(reports):
    old, new = (f"The mill has 410 staff and {looms} looms." for looms in (30, 38))
    claim = "The mill has 410 staff."

    assert not reports([old], [new], [(claim, old)], [(claim, new)]).has_changes


def test_a_newer_source_changes_a_claim_unless_it_is_about_something_else(reports):
    first, later = page(STAFF, "2023"), page(MORE_STAFF, "news")
    other = page(rival := "Tolle Weavers employs 455 people.", "other")

    assert changes_in(reports([first], [first, later], [STAFF], [MORE_STAFF])) == [
        ("changed", "410", "455")
    ]
    both = reports([first], [first, later], [STAFF], [STAFF, MORE_STAFF])
    assert changes_in(both) == [("new", MORE_STAFF)]
    assert changes_in(reports([first], [first, other], [STAFF], [rival])) == [("new", rival)]
    # Both runs knew both figures, and each writer chose another.
    assert not reports([first, later], [first, later], [STAFF], [MORE_STAFF]).has_changes
    old, new = "Sales in 2023 were $5 million.", "Sales in 2024 were $7 million."
    years = reports([page(old)], [page(old), page(new, "next")], [old], [new])
    assert changes_in(years) == [("new", new)]


def test_only_supported_facts_and_calculations_are_claims(reports):
    own = [
        ("You should visit the mill.", STAFF, {"kind": "judgement"}),
        ("A mill makes cloth.", {"kind": "background"}),
        ("I did not find its profit.", {"kind": "absence"}),
        ("It has 9 sites.", {"verdict": "unconfirmed"}),
    ]
    assert changes_in(reports([STAFF], [SITE], own, [])) == []

    def doubled(text, count):
        quote = quote_in(split(page(text)), text)
        operand = Operand(written=str(count), origin="source", quote=quote)
        step = Working(expression=f"{count} * 2", value=2 * count, result="", operands=[operand])
        return [
            (
                f"Two mills would need {2 * count} people.",
                {"kind": "calculation", "working": [step]},
            )
        ]

    diff = reports([STAFF], [MORE_STAFF], doubled(STAFF, 410), doubled(MORE_STAFF, 455))
    assert changes_in(diff) == [("changed", "820", "910")]


def test_unchecked_reports_and_reports_in_two_languages_are_compared_by_their_passages(reports):
    old, new = [STAFF, CHIEF], [CHIEF, MORE_STAFF]
    told = [
        ("Some 410 people work at Orrin Mills.", STAFF),
        ("Ada Lind is its chief executive.", CHIEF),
    ]
    advice = ("This suggests that it is a good employer.", STAFF)
    chinese = [("奥林纺织厂有455名员工。", MORE_STAFF), ("首席执行官是艾达·林德。", CHIEF)]

    unchecked = reports(old, new, [*told, advice], enable_verification=False)
    for diff in (unchecked, reports(old, new, told, chinese)):
        assert (changes_in(diff), diff.unchanged) == ([("changed", "410", "455")], 1)
        assert diff.left_out == diff.already_stated == []


def test_the_same_words_under_another_heading_or_in_another_file_are_another_fact(reports):
    def sections(first, second):
        return [page(f"## Alder\n\nThe rent is {first}.\n\n## Birch\n\nThe rent is {second}.")]

    def files(first, second):
        return [page(f"The rent is {first}.", "alder"), page(f"The rent is {second}.", "birch")]

    for pages in (sections, files):
        claims = [[(f"Alder's rent is {r}.", f"The rent is {r}.")] for r in ("$500", "$700")]
        diff = reports(pages("$500", "$700"), pages("$700", "$500"), *claims)
        assert changes_in(diff) == [("changed", "$500", "$700")]


def test_a_row_of_a_source_is_read_by_its_columns(reports):
    def accounts(years, row):
        return [page(f"| Item | {years} |\n|---|---|---|\n{row}\n")]

    old, moved, restated = "| Sales | 120 | 90 |", "| Sales | 150 | 120 |", "| Sales | 125 | 90 |"
    before, claim = accounts("2023 | 2022", old), "Sales in 2023 were 120."

    later = reports(before, accounts("2024 | 2023", moved), [(claim, old)], [(claim, moved)])
    assert not later.has_changes
    corrected = reports(before, accounts("2023 | 2022", restated), [(claim, old)], [])
    assert changes_in(corrected) == [("changed", "120", "125")]


def test_what_is_known_of_a_missing_page_decides_whether_its_claims_are_unsupported(reports):
    kept, lost = page(CHIEF, "kept"), page(STAFF, "lost")

    def without(*pages, reason=None):
        skipped = [Skipped(url=lost.source.url, reason=reason)] if reason else []
        return reports([kept, lost], [kept, *pages], [CHIEF, STAFF], [CHIEF], skipped=skipped)

    excerpt = lost.model_copy(update={"text": "Orrin Mills …"}).with_source(form="excerpt")
    for diff, cause in (
        (without(), "not_seen"),
        (without(reason="HTTP 503"), "unreadable"),
        (without(excerpt, reason="timed out"), "unreadable"),
    ):
        assert (diff.has_changes, diff.sources) == (False, [])
        assert ([s.cause for s in diff.unseen], diff.not_compared[0].claim) == ([cause], STAFF)
    for diff, kind, cause in (
        (without(reason="HTTP 404"), "vanished", "source_gone"),
        (without(lost.with_source(retracted=True)), "retracted", "source_retracted"),
    ):
        assert changes_in(diff) == [("unsupported", STAFF)]
        assert ([s.kind for s in diff.sources], diff.changes[0].cause) == ([kind], cause)
    moved = without(page(f"Staff\n\n{STAFF}", "moved"), reason="HTTP 404")
    assert (changes_in(moved), moved.left_out[0].claim, moved.has_changes) == ([], STAFF, True)
    respaced = without(lost.model_copy(update={"text": STAFF.replace(" ", "\n")}))
    assert (respaced.has_changes, respaced.sources) == (False, [])


def test_a_file_has_vanished_only_if_its_folder_lacks_it(store, by_code, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    (folder / "staff.md").write_text(STAFF)
    options = {"docs": [str(folder)]}
    old = store_report(store, "old", documents_in(folder), [STAFF], **options)
    no_evidence = store_report(store, "new", [], [], **options)

    assert changes_in(by_code(no_evidence, old)) == [("new", STAFF)]
    assert not by_code(old, no_evidence).has_changes
    (folder / "staff.md").unlink()
    gone = by_code(old, no_evidence)
    assert (changes_in(gone), gone.sources[0].cause) == ([("unsupported", STAFF)], "deleted")
    folder.rmdir()  # as on a worker that does not have the folder
    assert not by_code(old, no_evidence).has_changes


def test_a_run_of_release_1_has_not_changed_since_itself(by_code, tmp_path, monkeypatch):
    shutil.copy(
        Path(__file__).parents[1] / "store" / "released" / "0.1.0.db", tmp_path / "store.db"
    )
    monkeypatch.setenv("FOOTNOTED_HOME", str(tmp_path))
    with Store.open(Settings()) as released:
        for id in ("en", "zh"):
            job = released.runs.named(id)[0].job
            diff = by_code(job, job, released)
            assert diff.unchanged > 0
            assert diff == type(diff)(old=diff.old, new=diff.new, unchanged=diff.unchanged)


def harbours(count, seed):
    """Return two lists of sentences of one shape, and which of them have changed, gone or come."""
    rng = random.Random(seed)
    syllables = [a + b for a in "bdfgklmnprstv" for b in "aeiou"]
    names = rng.sample([f"{a}{b}vik".title() for a in syllables for b in syllables], count)
    shapes = (
        "The {} survey counted {} seals last winter.",
        "Last winter, the survey at {} found {} seals.",
    )
    old, new, changes = [], [], set()
    for name in names:
        before, after = rng.sample(range(2, 30), 2)
        fate = rng.choice(["same", "same", "changed", "gone", "new"])
        was, now = shapes[0].format(name, before), rng.choice(shapes)
        now = now.format(name, after if fate == "changed" else before)
        old += [was] * (fate != "new")
        new += [now] * (fate != "gone")
        told = {
            "changed": ("changed", was, now),
            "gone": ("unsupported", was, None),
            "new": ("new", None, now),
        }
        changes |= {told[fate]} if fate in told else set()
    rng.shuffle(new)
    return old, new, changes


@pytest.mark.parametrize(("count", "seed"), [(6, 1), (6, 2), (12, 3), (40, 4), (200, 5)])
def test_sentences_of_one_shape_are_paired_by_their_subjects(reports, count, seed):
    old, new, expected = harbours(count, seed)

    found = [
        (c.kind, c.old and c.old.claim, c.new and c.new.claim) for c in reports(old, new).changes
    ]
    assert (set(found), len(found)) == (expected, len(expected))


def test_a_search_does_not_visit_every_text_that_shares_a_common_word():
    index = Index([["seal", f"harbour{n}"] for n in range(5000)])

    assert index.search(index.weights(["seal", "harbour4321"]), 5000) == [4321]
