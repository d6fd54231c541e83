import io
import random
import re
from datetime import date

import docx
import pytest
from lxml import html
from markdown_it import MarkdownIt

from footnoted.errors import Conflict, UsageError
from footnoted.models.report import CitedPassage, Report, Status
from footnoted.render.export import FORMATS, export
from footnoted.render.html import fragment
from footnoted.render.labels import _book, safe_url
from footnoted.render.parsed import parse
from tests.support.reports import HOSTILE, chinese, claim, english, hostile, passage, report_of

SCRIPT = HOSTILE[: HOSTILE.index(" [a]")]


def text_of(report, format):
    return export(report, format).content.decode()


def word_of(report):
    return docx.Document(io.BytesIO(export(report, "docx").content))


def view_of(report):
    return html.fromstring(str(fragment(report)))


def texts(tree, path):
    return [found.text_content().replace("\u2060", "") for found in tree.xpath(path)]


def test_markdown_and_json_are_the_result_itself():
    report = chinese()
    assert text_of(report, ".MD") == report.result
    assert Report.model_validate_json(text_of(report, "json")) == report
    assert export(report, "bibtex")[1:] == (FORMATS["bib"], "潮汐发电的成本与前景.bib")


def test_what_cannot_be_exported_is_named():
    with pytest.raises(UsageError, match=r"\.pdf.*\.docx.*print the \.html"):
        export(english(), "pdf")
    failed = english().model_copy(update={"result": None, "status": Status.FAILED})
    with pytest.raises(Conflict, match="it is failed"):
        export(failed, "html")
    assert "TASK_STATUS_FAILED" in text_of(failed, "json")


def test_a_run_that_found_nothing_is_exported_too():
    report = report_of("Zyxwv " * 100, "", [], [])
    assert "No relevant evidence" in view_of(report).text_content()
    assert "No relevant evidence" in "".join(p.text for p in word_of(report).paragraphs)
    assert text_of(report, "bib") == text_of(report, "ris") == ""


def test_each_claim_has_one_button_and_a_failed_one_says_so():
    report = english()
    view = view_of(report)
    assert len(view.xpath("//*[@role='button']")) == report.metadata.verification.total_claims
    row = "//tr[.//*[@class='claim unconfirmed']]/td"
    assert texts(view, row) == ["Tidal barrage", "2024", "95[2]unconfirmed"]
    assert texts(view, "//li/*[@class='claim contradicted']") == [
        "Maintenance is only a tenth of the cost[1].contradicted by the sources"
    ]
    assert "their note [2] says" in view.text_content()  # a source's own reference
    assert len(view.xpath("//*[@class='conflict']/figure")) == 2
    assert "⟷" not in view.text_content()


def test_claims_may_be_listed_in_any_order():
    report = english()
    report.metadata.verification.claim_details.reverse()
    assert texts(view_of(report), "//*[@data-opens='claim-0']")[0].startswith("Insurers have")
    assert len(view_of(report).xpath("//*[@role='button']")) == 9


def test_a_quote_is_shown_unwrapped_among_its_nearest_words():
    text = "Long before. " * 50 + "Tides\nrise.\n- A list\n\n" + "Long after. " * 50
    parts = [("", claim("Tides rise {0}.", [(0, "Tides\nrise.")]))]
    view = view_of(report_of("Why?", "", [passage(text, "https://a.example", "A")], parts))
    shown, whole = texts(view, "//template//blockquote")
    assert texts(view, "//mark") == ["Tides rise."]
    assert re.fullmatch(r"… (Long|before).*rise.\n- A list\n\n.*(Long|after\.) …", shown)
    assert len(shown) < 500 < 1200 < len(whole)


def test_a_source_on_both_sides_is_never_shown_on_the_wrong_one():
    parts = [("", claim("Up {0}.", [(0, "Up."), (0, "High.")], [(0, "Down.")]))]
    source = passage("Up. High. Down.", "https://a.example", "A")
    view = view_of(report_of("Why?", "", [source], parts))
    stances = texts(view, "//*[@data-card='claim-0']//*[@class='stance']")
    assert stances == ["Supports it", "Passage", "Contradicts it"]


def test_bold_may_end_in_chinese_punctuation():
    assert texts(view_of(chinese()), "//strong") == ["结论"]
    stored = chinese(checked=False).model_copy(update={"result": "**结论：**是"})
    assert texts(view_of(stored), "//strong") == ["结论："]


def test_claims_hold_exactly_their_own_words_in_any_block():
    rng, words = random.Random(1), ["tide", "潮汐", "**firm**", "*so*", "`a[1]`", r"\|", "&amp;"]
    shown = {"**firm**": "firm", "*so*": "so", "`a[1]`": "a[1]", r"\|": "|", "&amp;": "&"}
    frames = ["%s", "- %s", "3. %s", "> %s", "### %s", "| %s |"]
    for _ in range(40):
        parts, expected = [], []
        for frame in rng.choices(frames, k=4):
            picked = rng.choices(words, k=rng.randint(1, 5))
            lead = "\n\nAside.\n\n" + "| Head |\n|---|\n" * frame.startswith("|")
            parts += [lead, claim(frame % f"{' '.join(picked)} {{0}}", [(0, "Tide")])]
            expected.append(" ".join(shown.get(word, word) for word in picked) + "1")
        report = report_of("Why?", "", [passage("Tide.", "https://a.example", "A")], [("", *parts)])
        spans = [span for block in parse(report).blocks for span in block.meta.get("spans", ())]
        assert ["".join(s.text for s in spans if s.claim == n) for n in range(4)] == expected


@pytest.mark.parametrize("checked", [True, False])
def test_markup_stays_text_in_html(checked):
    view = view_of(hostile(checked=checked))
    assert not view.xpath("//script | //img | //style | //@style | //@*[starts-with(name(), 'on')]")
    assert {link[:10] for link in view.xpath("//@href")} == {"#source-1", "#source-2", "https://a."}
    for place in ("h1", "*[@class='question']", "h2", "*[@class='name']", "template//blockquote"):
        assert any(SCRIPT in text for text in texts(view, f"//{place}")), place
    assert SCRIPT in texts(view, "//*[@class='prose']/p")[0]


def test_markup_in_titles_and_quotes_stays_text_in_markdown():
    report = hostile()
    # The reply is cleaned when it is written, which this draft never was.
    lines = (line for line in text_of(report, "md").splitlines() if not line.startswith("Said"))
    page = html.fromstring(
        MarkdownIt().render(re.sub("[\x00-\x09\x0b-\x1f]", "", "\n".join(lines)))
    )
    assert not page.xpath("//script | //img | //a")
    assert SCRIPT in texts(page, "//h1")[0]


@pytest.mark.parametrize(
    "url", ["javascript:alert(1)", " https://a.example", "data:text/html,x", "file://host/share"]
)
def test_only_web_addresses_and_local_files_are_linked(url):
    assert safe_url(url) is None


@pytest.mark.parametrize(
    ("url", "place", "words", "link"),
    [
        ("file:///a b.pdf#x", {"page": 3}, "The tide turns.", "file:///a%20b.pdf#page=3"),
        ("https://a.example/t#old", {"anchor": "costs 2"}, "", "https://a.example/t#costs%202"),
        (
            "https://a.example/t",
            {"anchor": "costs"},
            "A [low-head](https://b.example) turbine, & more, costs ~~less~~ more.",
            "https://a.example/t#costs:~:text=A%20low%2Dhead%20turbine%2C%20%26%20more%2C%20costs%20more",
        ),
        (
            "https://a.example/t",
            {},
            "| Orrin Sound | 18 |",
            "https://a.example/t#:~:text=Orrin%20Sound",
        ),
        ("file:///notes.md", {}, "The tide turns.", "file:///notes.md"),
    ],
)
def test_a_link_goes_to_the_spot_where_the_format_allows(url, place, words, link):
    assert safe_url(url, CitedPassage(id="", text="", **place), words) == link


def test_word_has_real_structure_and_marks_failed_claims():
    document = word_of(english())
    styled = [(p.style.name, p.text) for p in document.paragraphs]
    assert styled[0] == ("Title", "The price of tidal power")
    assert {("Heading 1", "How it compares"), ("Heading 2", "Outlook")} <= set(styled)
    assert ("List Number", "The array is small, at 18 megawatts[2].") in styled
    assert "List Bullet 2" in dict(styled)
    row = [cell.text for cell in document.tables[0].rows[3].cells]
    assert row == ["Tidal barrage", "2024", "95[2] (unconfirmed)"]
    comments = [comment.text for comment in document.comments]
    assert len(comments) == 3
    assert "two fifths" in comments[1]
    links = [link for p in document.paragraphs for link in p.hyperlinks]
    assert "https://journal.example/tidal-costs.pdf" in {link.address for link in links}
    targets = set(document.element.xpath("//w:bookmarkStart/@w:name"))
    assert {"source_1"} <= {link.fragment for link in links if link.fragment} <= targets


def test_word_names_a_chinese_font():
    document = word_of(chinese())
    assert document.styles["Normal"].element.xpath(".//@w:eastAsia") == ["SimSun", "zh-CN"]
    assert "来源" in [p.text for p in document.paragraphs]


def test_markup_and_control_characters_stay_out_of_word():
    document = word_of(hostile())
    assert SCRIPT in document.paragraphs[0].text
    outside = [rel.target_ref for rel in document.part.rels.values() if rel.is_external]
    assert outside == ["https://a.example/%22%3E%3Cimg%20src=x%3E%7D%5Cinput%7Bx%7D"]


def test_bibliographies():
    assert text_of(english(), "bib").startswith(
        "@article{kallberg2025cost,\n"
        "  title = {{The cost of tidal stream energy: evidence from four years of operation}},\n"
        "  author = {Ines Kallberg and Tomás Ó Briain},\n"
        "  journal = {Marine Energy Review},\n"
        "  year = {2025},\n"
    )
    first, *others = text_of(chinese(), "ris").split("ER  - \r\n")
    assert first.startswith("TY  - JOUR\r\nAU  - 林海\r\nAU  - 周明远\r\nTI  - 潮汐能")
    assert "DA  - 2025/02/11/" in first
    assert len(others) == 3


def test_bibtex_keys_differ_and_a_retraction_is_noted():
    about = {"authors": ["Food and Drug Agency"], "published": date(2020, 1, 1), "retracted": True}
    twins = [passage(f"Text {n}.", f"https://a.example/{n}", "Salt", **about) for n in range(2)]
    entries = text_of(report_of("Why?", "", twins, [("", "Text.")]), "bib")
    assert re.findall(r"@misc\{(.*),", entries) == ["agency2020salt", "agency2020salt-2"]
    assert "author = {{Food and Drug Agency}}" in entries
    assert "note = {RETRACTED.}" in entries


def test_outside_text_adds_no_command_field_or_record():
    entries = text_of(hostile(), "bib")
    commands = set(re.findall(r"\\([a-z]+)", entries))
    assert all(command.startswith("text") for command in commands)
    assert "^" not in entries
    for line in re.findall(r"^  (?!url =).*", entries, re.MULTILINE):
        assert line.count("{") == line.count("}")
        assert not re.search(r"(?<!\\)[%$&#_]", line)
    tags = [line[:2] for line in text_of(hostile(), "ris").splitlines() if line]
    assert (tags.count("TY"), tags.count("ER")) == (2, 2)


def test_every_language_has_every_label():
    def placeholders(labels):
        return {name: set(re.findall(r"\{(\w+)", text)) for name, text in labels.items()}

    assert placeholders(_book()["zh"]) == placeholders(_book()["en"])
