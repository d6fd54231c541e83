"""Each kind of sentence through a whole run, over model-written files and with a scripted model."""

import pytest

from tests.support.research import body_of
from tests.verification.scripting import backed, calls, details, refuted, steps

FARM = {"farm": "# Skarn wind farm\n\nThe wind farm has twelve turbines, which run 20 hours a day."}
ABOUT_THE_FARM = "How many turbines has the Skarn wind farm?"
STORAGE = {"copies": "# Cluster storage\n\nA cluster keeps 6 copies of all data that it stores."}
OUR_CLUSTER = "How much storage does our 35 TB cluster need?"
MARK = "(**⚠ "


def verdicts(report):
    return [(claim.kind, claim.verdict) for claim in details(report)]


@pytest.mark.parametrize(
    ("sentence", "working"),
    [
        ("The copies take 35 TB × 6 = 210 TB.", []),
        ("The copies take 210 TB [= 35 * 6].", []),
        ("The copies take about 210 TB.", ["35 * 6"]),
    ],
    ids=["spelt out", "by the writer", "by the judge"],
)
async def test_a_calculation_with_the_readers_figure_is_recomputed(
    checked_answer, rule, world, sentence, working
):
    rule({"210": backed(kind="calculation", working=working)})
    report = await checked_answer(f"{sentence} {{6 copies}}", OUR_CLUSTER, STORAGE)
    [claim] = details(report)
    assert (claim.kind, claim.verdict, steps(world)) == ("calculation", "supported", ["judge"])
    [worked] = claim.working
    assert (worked.result, [o.origin for o in worked.operands]) == (
        "210 TB",
        ["question", "source"],
    )
    assert "6 copies" in worked.operands[1].quote.text
    assert "[=" not in report.result


@pytest.mark.parametrize(
    "sentence", ["You need 240 TB [= 35 * 6] in all.", "You need 4795 TB [= 35 * 137] in all."]
)
async def test_bad_arithmetic_or_an_invented_operand_is_marked_though_the_judge_agrees(
    checked_answer, rule, rewrite, sentence
):
    rule({"You need": backed("keeps 6 copies", kind="calculation")})
    rewrite("")
    report = await checked_answer(f"{sentence} {{6 copies}}", OUR_CLUSTER, STORAGE)
    assert verdicts(report) == [("calculation", "unconfirmed")]
    assert MARK in report.result


async def test_an_identifier_is_a_name_and_the_card_gives_it(checked_answer, rule, world):
    text = "# Mail headers\n\nRFC: 2119\n\n## Rules\n\nAs in RFC 822, a header must have a name."
    claim = "RFC 2119 requires a name for every header."
    rule({claim: backed("must have a name")})
    report = await checked_answer(f"{claim} {{822}}", "What rules have mail headers?", {"a": text})
    assert (verdicts(report), steps(world)) == ([("fact", "supported")], ["judge"])
    assert 'number="RFC 2119"' in calls(world, "judge")[0].prompt


async def test_a_topic_sentence_and_advice_with_a_digit_stand(checked_answer, rule, world):
    topic, advice = "Size is what matters most here.", "Order 3 spare blades before the winter."
    rule(
        {
            topic: backed(kind="background"),
            advice: backed(kind="judgement", premises=["c2"]),
            "dozen": backed("has twelve turbines"),
        }
    )
    text = f"{topic} The farm has a dozen turbines. {{twelve}} {advice}"
    report = await checked_answer(text, ABOUT_THE_FARM, FARM)
    checked = report.metadata.verification
    assert report.result.startswith(text.replace("{twelve}", "[1]"))
    assert (checked.total_claims, checked.supported_claims, steps(world)) == (1, 1, ["judge"])
    assert [claim.kind for claim in checked.commentary] == ["background", "judgement"]
    assert checked.commentary[1].quotes == checked.claim_details[0].quotes


async def test_advice_falls_with_a_premise_that_is_contradicted(checked_answer, rule, rewrite):
    rule({"You should": backed(kind="judgement", premises=["c1"]), "20": refuted("has twelve")})
    rewrite("")
    text = "The farm has 20 turbines. {twelve} You should hire a second crew."
    report = await checked_answer(text, ABOUT_THE_FARM, FARM)
    assert f"second crew. {MARK}unconfirmed" in report.result


async def test_a_chinese_claim_may_rest_on_code_and_its_reasons_are_chinese(
    checked_answer, rule, rewrite
):
    text = "# 数据库表的空间\n\n```sql\nVACUUM FULL orders;\n```\n\n每次整理需要锁表12分钟。"
    rule({"回收": backed("VACUUM FULL orders"), "锁表": backed("需要锁表12分钟")})
    rewrite("")
    said = "用这条语句可以回收磁盘。{VACUUM}整理一次要锁表20分钟。{锁表}"
    report = await checked_answer(said, "怎样整理数据库表的空间？", {"db": text})
    assert [(claim.verdict, claim.reasoning) for claim in details(report)] == [
        ("supported", "模型在所引原文中找到了依据。"),
        ("unconfirmed", "来源中没有20分钟。"),
    ]


@pytest.mark.parametrize(
    "rewritten",
    [
        "This suggests that the farm has 20 turbines.",
        "The turbines work on most hours. {twelve} This suggests that the farm has 20 turbines.",
        "I did not find how many turbines the farm has.",
    ],
    ids=["as a view", "as a view beside a fact", "as an absence"],
)
async def test_a_contradicted_fact_stays_marked_however_it_is_reworded(
    checked_answer, rule, rewrite, world, rewritten
):
    rule(
        {
            "This suggests": backed(kind="judgement"),
            "not find": backed(kind="absence"),
            "most hours": backed("run 20 hours"),
            "20 turbines": refuted("has twelve turbines"),
        }
    )
    rewrite(rewritten)
    report = await checked_answer("The farm has 20 turbines. {twelve}", ABOUT_THE_FARM, FARM)
    assert report.result.startswith(f"The farm has 20 turbines. [1] {MARK}contradicted")
    assert report.metadata.verification.supported_claims == 0
    assert steps(world)[:3] == ["judge", "mend", "judge"]


async def test_an_unconfirmed_fact_is_not_cleared_by_a_second_look_that_calls_it_a_view(
    checked_answer, rule, rewrite
):
    rule({"prize": backed(kind="judgement")}, again=True)
    rule({"prize": {"verdict": "unconfirmed"}})
    rewrite("")
    report = await checked_answer("The farm won a prize. {twelve}", ABOUT_THE_FARM, FARM)
    assert verdicts(report) == [("fact", "unconfirmed")]


REPLICAS = {
    "overview": "# Replicas\n\nA replica of the database serves reads within a second.",
    "limits": "# Limits\n\nA replica of the database can never run an older release.",
}
ABOUT_REPLICAS = "What can a replica of the database do?"
SERVES = "A replica of the database serves reads within a second."


async def test_an_absence_is_searched_for_and_the_answer_is_used(checked_answer, rule, rewrite):
    absence = "The sources do not say whether a replica can run an older release."
    rule({absence: refuted("can never run an older")}, again=True)
    rule({absence: backed(kind="absence", search="older release"), "": backed("can never run")})
    rewrite("No replica can run an older release. {never}")
    text = f"{SERVES} {{serves}} {absence}"
    report = await checked_answer(text, ABOUT_REPLICAS, REPLICAS, unnoted="never")
    assert report.result.startswith(f"{SERVES} [1] No replica can run an older release. [2]\n")
    assert verdicts(report) == [("fact", "supported")] * 2
    assert report.metadata.citations[1].url.endswith("limits.md")


async def test_an_absence_that_the_search_confirms_says_where_it_was_sought(checked_answer, rule):
    absence = "I did not find what a replica costs."
    rule({absence: backed(kind="absence", search="replica price")})
    report = await checked_answer(f"{SERVES} {{serves}} {absence}", ABOUT_REPLICAS, REPLICAS)
    claim = details(report)[1]
    assert (claim.kind, claim.verdict) == ("absence", "supported")
    assert (claim.search.words, claim.search.sources) == ("replica price", 2)


LOGGING = {
    "logging": "# Statement logging\n\n## Use\n\nStatement logging records every query.\n\n"
    "## Caution\n\nNever keep it running in production, where it fills the disk."
}
ADVICE = "Leave statement logging on."


@pytest.fixture
def advise(checked_answer, rule, world):
    """The judge faults the advice whenever it is shown the warning, which no note points at."""

    def is_warned(request):
        return request.schema == "judge" and "fills the disk" in request.prompt

    ruling = {"id": "c1", **refuted("Never keep it running", kind="judgement")}
    world.reply(
        {"verdicts": [ruling]},
        when=lambda r: is_warned(r) and "logging on." in r.prompt,
        times=None,
    )
    rule({"logging on.": backed(kind="judgement", search="risk"), "": backed("fills the disk")})

    async def run():
        text = f"Statement logging records every query. {{records}} {ADVICE}"
        return await checked_answer(text, "Is statement logging useful?", LOGGING, unnoted="Never")

    return run


async def test_a_warning_that_follows_the_cited_passage_reaches_the_report(advise, rewrite):
    rewrite("Turn statement logging off in production, since it fills the disk. {Never}")
    report = await advise()
    assert "off in production, since it fills the disk. [1]" in report.result
    assert ADVICE not in report.result


async def test_advice_that_is_only_reworded_stays_marked_with_its_warning(advise, rewrite):
    rewrite("It is best to keep statement logging on.")
    report = await advise()
    assert f"{ADVICE} {MARK}contradicted" in report.result
    [advice] = report.metadata.verification.commentary
    assert "fills the disk" in advice.quotes[-1].text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("# Fees\n\nStatus: Superseded\n\n## Filing\n\n{}", 'status="Superseded"'),
        ("# Fees\n\nStatus: Draft\n\n## Filing\n\n{}", 'status="Draft"'),
        ("# Fees\n\n## Rejected alternatives\n\n### Filing\n\n{}", "Rejected alternatives"),
    ],
)
async def test_a_sentence_copied_from_a_lapsed_source_goes_to_the_judge_with_its_status(
    checked_answer, rule, rewrite, world, text, shown
):
    claim = "The filing fee is 70 euros."
    rule({claim: {"verdict": "contradicted", "problem": "That does not hold today."}})
    rewrite("")
    files = {"fees": text.format(claim)}
    report = await checked_answer(f"{claim} {{70}}", "What is the filing fee?", files)
    assert shown in calls(world, "judge")[0].prompt
    assert f"{claim} [1] {MARK}" in report.result


async def test_each_cell_has_its_own_verdict_and_quote(checked_answer, rule, rewrite):
    files = {
        "size": "# Size of each farm\n\nThe Skarn farm has 12 turbines.",
        "staff": "# Staff of each farm\n\nThe Skarn farm employs 45 people.",
    }
    rule({"Turbines": backed("has 12 turbines"), "People": backed("employs 45 people")})
    rewrite("")
    table = "| Farm | People | Turbines |\n|---|---|---|\n| Skarn | 54 {45} | 12 {12} |"
    report = await checked_answer(table, "What are the size and staff of the Skarn farm?", files)
    people, turbines = details(report)
    assert report.result[people.start : people.end].startswith(f"54 [1] {MARK}")
    assert report.result[turbines.start : turbines.end] == "12 [2]"
    assert [(q.citation, q.text) for q in turbines.quotes] == [
        (2, "The Skarn farm has 12 turbines.")
    ]


async def test_an_invented_figure_in_the_title_or_a_heading_is_marked(
    checked_answer, rule, rewrite
):
    rule({"": backed("has twelve turbines")})
    rewrite("")
    text = (
        "The farm has a dozen turbines. {twelve}\n\n### Its 12 turbines\n\nThere are 12 turbines."
        " {twelve}\n\n### Output grew by 64%\n\nThe farm has 12 turbines. {twelve}"
    )
    options = {"title": "A farm of 37 turbines", "report_mode": True}
    report = await checked_answer(text, ABOUT_THE_FARM, FARM, **options)
    assert report.result.startswith(f"# A farm of 37 turbines {MARK}")
    assert f"# Output grew by 64% {MARK}" in report.result
    assert "# Its 12 turbines\n" in report.result


async def test_a_title_is_rewritten(checked_answer, rule, rewrite):
    rule({"": backed("has twelve turbines")})
    rewrite("A farm of 12 turbines")
    options = {"title": "A farm of 37 turbines", "report_mode": True}
    text = "The farm has a dozen turbines. {twelve}"
    report = await checked_answer(text, ABOUT_THE_FARM, FARM, **options)
    assert report.result.startswith("# A farm of 12 turbines\n")


async def test_a_rewrite_sees_all_the_sentences_premises(checked_answer, rule, rewrite, world):
    files = STORAGE | {"price": "# Price of cluster storage\n\nEach TB of storage costs 9 euros."}
    rule({"euros": backed(kind="calculation"), "210": backed(kind="calculation")})
    rewrite("That costs 1,890 euros [= 210 * 9]. {9 euros}")
    text = "You need 210 TB [= 35 * 6]. {6 copies} That costs 1,980 euros [= 210 * 9]. {9 euros}"
    report = await checked_answer(text, OUR_CLUSTER, files)
    [mend] = calls(world, "mend")
    premises = (OUR_CLUSTER, "keeps 6 copies", "costs 9 euros", "35 × 6 = 210 TB", "210 * 9")
    assert [premise for premise in premises if premise not in mend.prompt] == []
    assert report.result.startswith("You need 210 TB. [1] That costs 1,890 euros. [2]\n")
    assert verdicts(report) == [("calculation", "supported")] * 2


async def test_two_pages_that_disagree_are_both_shown_once(checked_answer, rule):
    files = {
        "news": "# Skarn Bridge opens\n\nThe Skarn Bridge cost 420 million euros.",
        "audit": "# The audit is out\n\nThe Skarn Bridge cost 610 million euros.",
    }
    rule(
        {
            "420": backed("cost 420 million", conflicts=["cost 610 million"]),
            "610": backed("cost 610 million", conflicts=["cost 420 million"]),
        }
    )
    text = "The Skarn Bridge took 420 million euros. {420} Its cost was 610 million euros. {610}"
    report = await checked_answer(text, "What did the Skarn Bridge cost?", files)
    [line] = body_of(report).split("## Where sources disagree\n\n")[1].split("\n\n")[0].splitlines()
    assert all(part in line for part in ("420 million", "610 million", "[1]", "[2]"))


async def test_reports_for_two_years_do_not_disagree_whatever_the_judge_says(checked_answer, rule):
    files = {
        "old": "# Annual report 2022\n\nRevenue was 51 million euros.",
        "new": "# Annual report 2023\n\nRevenue was 58 million euros.",
    }
    rule({"58": backed("was 58 million", conflicts=["was 51 million"])})
    text = "Revenue reached 58 million euros. {58}{51}"
    report = await checked_answer(text, "What revenue does each annual report give?", files)
    assert verdicts(report) == [("fact", "supported")]
    assert not report.metadata.verification.conflicts


async def test_a_source_that_replaces_another_is_not_said_to_disagree(checked_answer, rule):
    files = {
        "old": "# Old fees\n\nThe filing fee is 70 euros.",
        "new": "# New fees\n\nThe filing fee is 90 euros.",
    }
    rule({"90": backed("is 90 euros", conflicts=["is 70 euros"], supersedes=True)})
    report = await checked_answer("The fee for filing is 90 euros. {90}", "What is the fee?", files)
    assert [conflict.superseded for conflict in report.metadata.verification.conflicts] == [True]
    assert "## Where one source replaces another" in report.result
    assert "disagree" not in report.result


async def test_an_earlier_result_is_not_told_as_the_readers_figure(checked_answer, rule):
    rule({"TB": backed(kind="calculation")})
    text = "The copies take 210 TB [= 35 * 6] {6 copies}. Two sites take 420 TB [= 210 * 2]."
    _, second = details(await checked_answer(text, OUR_CLUSTER, STORAGE))
    assert [operand.origin for operand in second.working[0].operands] == ["report", "constant"]


async def test_an_operand_may_come_from_a_noted_passage_that_nothing_cites(checked_answer, rule):
    files = {"sites": "# Cluster storage\n\nEach cluster needs storage at 21 sites."}
    rule({"735": backed(kind="calculation")})
    text = "That makes 735 TB [= 35 * 21]. Budget for 735 TB today."
    report = await checked_answer(text, OUR_CLUSTER, files)
    assert verdicts(report) == [("calculation", "supported")] * 2
    assert not report.metadata.warnings


async def test_a_figure_that_the_writer_assumes_can_be_calculated_with(checked_answer, rule, world):
    rule({"I assume": backed(kind="judgement"), "TB": backed(kind="calculation")})
    text = "I assume 17 TB [= assumed 17] of growth. That needs 102 TB [= 17 * 6] more {6 copies}."
    assumed, used = details(await checked_answer(text, OUR_CLUSTER, STORAGE))
    assert (assumed.verdict, used.verdict, steps(world)) == ("supported", "supported", ["judge"])
    assert [operand.origin for operand in assumed.working[0].operands] == ["assumption"]
    assert used.working[0].operands[0].origin == "report"
