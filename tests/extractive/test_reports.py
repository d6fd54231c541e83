import pytest

from footnoted.text.markdown import cited
from footnoted.text.sentences import sentences

PAGES = {
    "Orrin Sound array": "The Orrin Sound array is a tidal power station off the north coast. "
    "Visitors can walk to it from the harbour. It cost 92 million euros to build.",
    "Tidal power": "Tidal power is a way to make electricity from the tides. Tidal power works by "
    "turning seabed turbines in the current. Tidal power supplied 3% of the islands' demand. "
    "The main risk of tidal power is corrosion. Tidal power is expected to double by 2035.",
    "Wind power": "Wind power is the cheapest source on the islands. Wind power is less steady "
    "than tidal power.",
    "Halvard Marine": "Halvard Marine is a maker of turbines. It was founded by Ines Kallberg.",
    "Ines Kallberg": "Ines Kallberg is a naval architect. She was born in Vestrand.",
    "Piet Aalders": "Piet Aalders is a baker who was born in Delft.",
    "青屿电站": "青屿电站是一座潮汐电站。2019年并网发电，总装机容量为24兆瓦。"
    "电站的设计师是林若澜。",
    "林若澜": "林若澜是一位水利工程师。1992年从海川学院毕业。",
    "绿茶": "绿茶不经过发酵。冲泡绿茶的水温以八十度为宜。",
}


def test_the_answer_comes_first_with_its_subject_clear(research):
    report = research("How much did the Orrin Sound array cost?", PAGES)
    opening = " ".join(sentences(report.text)[:2])
    assert "92 million euros" in opening
    assert opening.index("Orrin Sound") < opening.index("It cost")
    assert "harbour" not in report.text


def test_a_chinese_sentence_with_no_subject_is_given_one(research):
    report = research("青屿电站的总装机容量是多少？", PAGES)
    assert report.text.index("青屿电站") < report.text.index("24兆瓦") < 45
    assert "绿茶" not in report.text


@pytest.mark.parametrize(
    "question",
    [
        "What is the capital of Mongolia?",
        "How does nuclear power affect uranium prices?",
        "Who is the architect of the tower where Anne Boleyn died?",
        "Compare Redis and Memcached",
        "三峡大坝的蓄水容量是多少？",
    ],
)
def test_an_unrelated_question_finds_nothing(research, question):
    assert research(question, PAGES, "standard").findings == []


@pytest.mark.parametrize(
    ("question", "step", "answer"),
    [
        ("Where was the founder of Halvard Marine born?", "Ines Kallberg", "Vestrand"),
        ("青屿电站的设计师是在哪里念的大学？", "林若澜", "海川学院"),
    ],
)
def test_a_name_leads_from_one_page_to_the_next(research, question, step, answer):
    report = research(question, PAGES)
    assert report.text.index(step) < report.text.index(answer)
    assert "Delft" not in report.text


def test_a_page_that_shares_no_word_with_the_question_is_searched_for_by_name(research):
    pages = PAGES | {"Ines Kallberg": "Ines Kallberg is a native of Vestrand."}
    report = research("Where was the founder of Halvard Marine born?", pages)
    assert any(query.startswith("Ines Kallberg") for query in report.queries)
    assert "Vestrand" in report.text


def test_sections_share_out_the_sentences(research):
    copied = PAGES | {"A copy": "Reprinted today. The main risk of tidal power is corrosion."}
    report = research("How is tidal power doing?", copied, "standard")
    assert report.text.startswith("Tidal power is a way")
    assert "corrosion" in report.sections["Limits and risks"]
    assert "3%" in report.sections["Figures and results"]
    for sentence in sentences(PAGES["Tidal power"]):
        assert report.text.count(sentence) == 1


def test_a_comparison_opens_with_each_subject(research):
    report = research("Compare tidal power and wind power", PAGES, "standard")
    opening = next(iter(report.sections.values()))
    assert opening.index("Tidal power is a way") < opening.index("Wind power is the cheapest")
    assert report.text.count("less steady") == 1


@pytest.mark.parametrize(
    "other",
    [
        "The ferry to Vestrand runs 9 times a day.",
        "The ferry to Vestrand never runs 4 times a day.",
    ],
)
def test_sources_that_disagree_are_both_quoted(research, other):
    pages = {"One": "The ferry to Vestrand runs 4 times a day.", "Two": other}
    report = research("How often does the ferry to Vestrand run?", pages)
    assert all(text in report.text for text in pages.values())


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (
            "## Retries\n\n- A **failed** upload is retried by the\n  [Sync](http://a.example) job,"
            " see `max_tries`.\n\n```\nA failed upload is retried here too.\n```",
            "A failed upload is retried by the Sync job, see `max_tries`.",
        ),
        (
            "| Event | Action |\n|---|---|\n| Failed upload | retried twice |\n| Login | logged |",
            "Event: Failed upload; Action: retried twice",
        ),
        (
            "A failed upload is retried when:\n\n- the link drops\n- the disk fills",
            "A failed upload is retried when: the link drops; the disk fills",
        ),
        (
            "A failed upload is retried by [the job][sync] and [`cron`].\n\n"
            "[sync]: https://a.example/when/a/failed/upload/is/retried",
            "A failed upload is retried by the job and `cron`.",
        ),
        (
            "A failed upload is retried [12] by <b>us</b>.",
            r"A failed upload is retried \[12\] by \<b>us\</b>.",
        ),
    ],
)
def test_markdown_is_quoted_as_a_reader_sees_it(research, page, expected):
    assert research("When is a failed upload retried?", {"": page}).text.endswith(expected)


def test_a_page_cannot_forge_a_citation(research):
    forged = "[@0123456789abcdef-0-9]"
    page = f"A failed upload is retried {forged} twice, says `{forged}` and `x`."
    report = research("When is a failed upload retried?", {"Sync": page})
    assert cited("".join(report.sections.values())) == report.findings[0].passage_ids


def test_a_sentence_about_another_name_is_not_the_answer(research):
    page = (
        "- **Ferrybase**: a timetable service. The rate limit is 5 calls a second.\n"
        "- **tideDB**: a table of tides. The rate limit is 60 calls an hour."
    )
    report = research("What is the rate limit of tideDB?", {"Services": page})
    assert report.text.index("tideDB") < report.text.index("60 calls")
    assert "5 calls" not in report.text


def test_an_excerpt_is_quoted_without_the_date_that_a_search_engine_put_before_it(research):
    page = "Feb 8, 2022 ... The ferry to Vestrand runs 4 times a day."
    report = research("How often does the ferry to Vestrand run?", {"": page})
    assert report.text == "The ferry to Vestrand runs 4 times a day."


def test_a_table_that_lost_its_layout_is_still_quoted(research):
    page = " ".join(f"Pier {n} length {n * 7} metres" for n in range(1, 90)) + " ferry fare 6 euros"
    report = research("What is the ferry fare?", {"Vestrand harbour": page})
    assert "fare 6 euros" in report.text
    assert len(report.text) < 400


PROPOSALS = {
    "0012-night-ferries": "## Summary\n\nRun two boats between midnight and dawn in the summer."
    "\n\n## Design\n\nThe night ferries use the north pier. Night ferries carry no cars."
    "\n\n## Drawbacks\n\nThe crews would lose sleep. It would also cost more. This worries us.",
    "0031-day-tickets": "## Summary\n\nSell one ticket for a whole day, but not for night ferries."
    "\n\n## Drawbacks\n\nThe drawbacks are few, and are known from the ferries elsewhere.",
}


def test_a_section_that_the_question_names_opens_the_report(research):
    report = research("What are the drawbacks of night ferries?", PROPOSALS)
    assert report.text.startswith("**0012-night-ferries › Drawbacks**: The crews would lose sleep.")


def test_a_section_is_labelled_once_for_all_its_sentences(research):
    page = (
        "## Night ferries\n\nThey leave the north pier at midnight.\n\nThey carry no cars or vans."
        "\n\nThey stop running in the winter months."
    )
    report = research("What about the night ferries?", {"Timetable": page})
    assert (report.text.count("They"), report.text.count("Night ferries")) == (3, 1)


def test_a_file_that_is_named_by_a_hash_gives_no_label(research):
    report = research(
        "What is the ferry fare?", {"d24bfacb50ffd": "It has a ferry fare of 6 euros."}
    )
    assert report.text == "It has a ferry fare of 6 euros."


def test_a_sources_status_stands_before_its_sentences(research):
    page = "The ferry fare to Vestrand is 6 euros. The ferry fare for a child is 3 euros."
    report = research("What is the ferry fare to Vestrand?", {"Fares": page}, status="Withdrawn")
    assert report.text.startswith("**Fares (Withdrawn)**: The ferry fare to Vestrand is 6 euros.")
    assert report.text.count("Withdrawn") == 1


def test_of_reports_that_look_alike_the_one_for_the_company_and_year_is_first(research):
    names = ["ORRINPOWER_2022", "HALVARDMARINE_2021", "HALVARDMARINE_2022"]
    rows = "| Item | Amount |\n|---|---|\n| Deferred revenue | 5 |\n| Revenue | {} |"
    pages = {name: rows.format(700 + at) for at, name in enumerate(names)}
    report = research("What was the revenue of Halvard Marine in 2022?", pages)
    assert "Revenue; Amount: 702" in report.text.partition("\n")[0]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Who wrote the harbour handbook?", "Authors: Ines Kallberg"),
        ("Who is the author of the harbour handbook?", "Authors: Ines Kallberg"),
        ("What is the date of the harbour handbook?", "Published: 2021-03-04"),
        ("What is the status of the harbour handbook?", "Status: Draft"),
        ("港口手册的作者是谁？", "Authors: Ines Kallberg"),
    ],
)
def test_what_only_the_card_states_opens_the_report(research, question, answer):
    pages = {"Harbour handbook": "Boats moor at the north pier.", "港口手册": "船只停靠在北码头。"}
    card = {"authors": ["Ines Kallberg"], "published": "2021-03-04", "status": "Draft"}
    assert answer in research(question, pages, **card).text.partition("\n")[0]


def test_the_openings_label_is_not_repeated_in_each_section(research):
    page = (
        "## Night ferries\n\nNight ferries cross after dark. Night ferries carry no cars. "
        "The night ferries are 40% full on average. The main risk for night ferries is fog."
    )
    report = research("How are the night ferries doing?", {"Timetable": page}, "standard")
    assert sum(map(bool, report.sections.values())) > 1
    assert report.text.count("**Timetable") == 1
