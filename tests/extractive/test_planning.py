import random
from contextlib import suppress

import pytest

from footnoted.errors import UsageError
from footnoted.models.steps import Exchange
from footnoted.reasoning.extractive.follow_up import standalone
from tests.support.research import job_for


def names(sketch):
    return [angle.name for angle in sketch.angles]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("对比 LangChain LlamaIndex AutoGen", ["LangChain", "LlamaIndex", "AutoGen"]),
        ("对比 LangChain 与 AutoGen 框架", ["LangChain", "AutoGen", "直接对比"]),
        ("潮汐发电和海上风电有什么区别？", ["潮汐发电", "海上风电", "直接对比"]),
        ("Compare tidal, wind and solar power", ["Tidal power", "Wind power", "Solar power"]),
        ("Compare the cost of Redis, etcd and Consul", ["Redis", "etcd", "Consul"]),
        ("Rust vs. Go for web servers", ["Rust", "Go", "Side by side"]),
        ("What is the difference between TCP and UDP?", ["TCP", "UDP", "Side by side"]),
        ("RustとGoの違い", ["Rust", "Go", "比較"]),
    ],
)
def test_a_comparison_gives_each_subject_an_angle(plan, question, expected):
    sketch = plan(question)
    assert (sketch.query_type, names(sketch)) == ("breadth_first", expected)


def test_no_subject_is_lost_when_there_are_more_than_sub_tasks(plan):
    sketch = plan("Compare Ada, Go, Lua, Perl, Ruby, Rust and Zig")
    assert names(sketch) == ["Ada", "Go", "Lua", "Perl", "Ruby, Rust, Zig"]


@pytest.mark.parametrize(
    ("question", "complexity"),
    [
        ("What does tidal power cost?", "simple"),
        ("青屿潮汐电站的总装机容量是多少？", "simple"),
        ("Where was the founder of Halvard Marine born?", "complex"),
        ("青屿潮汐电站的设计师毕业于哪所大学？", "complex"),
    ],
)
def test_a_fact_gets_one_angle_and_a_chain_gets_cycles(plan, question, complexity):
    sketch = plan(question)
    assert sketch.query_type == "simple"
    assert [angle.complexity for angle in sketch.angles] == [complexity]


@pytest.mark.parametrize(
    ("question", "first"),
    [
        ("How does tidal power work?", "Overview"),
        ("请调研潮汐发电的现状", "概述"),
        ("¿Cómo funciona la energía solar?", "Panorama"),
    ],
)
def test_an_open_question_gets_angles_in_its_language(plan, question, first):
    sketch = plan(question, "deep")
    assert sketch.query_type == "depth_first"
    assert 3 <= len(sketch.angles) <= 5
    assert names(sketch)[0] == first


def test_a_long_request_is_split_by_what_it_asks(plan):
    sketch = plan(
        "Research the Orrin Sound array. I work for a small island council. "
        "How is it maintained at sea? Also, analyze its effect on seals. Cite your sources."
    )
    assert names(sketch) == ["Overview", "How is it maintained at sea?", "Its effect on seals"]
    assert all("Orrin Sound" in angle.queries[0] for angle in sketch.angles)


@pytest.mark.parametrize(
    "question",
    ["?", "the", "compare", "对比", "vs vs vs", "x" * 10_000, "of the a " * 1_000, "和" * 9_000],
)
def test_any_question_gets_a_plan(plan, question):
    sketch = plan(question)
    assert sketch.angles
    assert all(angle.name and all(angle.queries) for angle in sketch.angles)


def test_only_the_angles_that_nobody_asked_for_are_optional(plan):
    assert [a.name for a in plan("How does tidal power work?").angles if not a.optional] == [
        "Overview"
    ]
    assert [a.optional for a in plan("Compare Rust and Go").angles] == [False, False, True]


@pytest.mark.parametrize(
    ("question", "halves"),
    [
        ("青屿电站和白沙湾电站投产时间", ["青屿电站投产时间", "白沙湾电站投产时间"]),
        ("《潮与汐》的作者和译者是谁？", ["《潮与汐》的作者是谁？", "《潮与汐》的译者是谁？"]),
        ("2021年和2022年的发电量", ["2021年的发电量", "2022年的发电量"]),
    ],
)
def test_each_half_of_a_question_is_searched_for(plan, question, halves):
    assert plan(question).angles[0].queries[1:3] == halves


@pytest.mark.parametrize(
    ("earlier", "question", "meant"),
    [
        (["How does tidal power work?"], "And what does it cost?", "What does tidal power cost?"),
        (["What does tidal power cost?"], "What about wind power?", "What does wind power cost?"),
        (["Tell me about Redis"], "What are its limits?", "What are Redis's limits?"),
        (["What is tidal power?"], "What are the risks?", "Tidal power: What are the risks?"),
        (["What is tidal power?"], "And the cost?", "Tidal power: the cost"),
        (["Compare Rust and Go"], "Are they safe?", "Are Rust and Go safe?"),
        (["Who runs Halvard Marine?"], "Where was she born?", "Where was Ines Kallberg born?"),
        (["What is Redis?", "Is it fast?"], "Who made it?", "Who made Redis?"),
        (["青屿电站的容量是多少？"], "它是谁设计的？", "青屿电站是谁设计的？"),
        (["潮汐发电的成本是多少？"], "那海上风电呢？", "海上风电的成本是多少？"),
        (["什么是潮汐发电？"], "成本呢？", "潮汐发电成本"),
    ],
)
def test_a_follow_up_takes_its_subject_from_the_session(plan, earlier, question, meant):
    answer = "The company is run by Ines Kallberg."
    sketch = plan(question, earlier=[Exchange(question=one, answer=answer) for one in earlier])
    assert sketch == plan(meant)


@pytest.mark.parametrize(
    "question",
    [
        "How is sourdough baked?",
        "Who founded Halvard Marine, and where is it based?",
        "And who founded Halvard Marine?",
        "绿茶的水温是多少？",
    ],
)
def test_a_new_subject_in_a_session_is_left_alone(plan, question):
    earlier = [Exchange(question="What does tidal power cost?", answer="178 euros.")]
    assert plan(question, earlier=earlier) == plan(question)


OPEN = "How does tidal power work?"
STOCK = ["Overview", "How it works", "Figures and results", "Limits and risks", "Outlook"]


@pytest.mark.parametrize(
    ("question", "feedback", "expected"),
    [
        (OPEN, ["Drop the outlook section, please."], STOCK[:4]),
        (OPEN, ["remove 2 and 3"], [STOCK[0], *STOCK[3:]]),
        (OPEN, ["Skip risks and add effects on seals"], [*STOCK[:3], STOCK[4], "Effects on seals"]),
        (OPEN, ["Also cover cables", "No figures"], [*STOCK[:2], *STOCK[3:], "Cables"]),
        (OPEN, ["Focus on the risks"], [STOCK[3], *STOCK[:3], STOCK[4]]),
        (OPEN, ["Only the overview and outlook"], ["Overview", "Outlook"]),
        (OPEN, ["Don't cover the outlook. Thanks!"], STOCK[:4]),
        (OPEN, ["Remove limits and risks"], [*STOCK[:3], STOCK[4]]),
        ("Compare Ada, Go and Lua", ["Add Rust, but leave out Go"], ["Ada", "Lua", "Rust"]),
        (
            "潮汐发电的现状如何？",
            ["去掉趋势和局限，加上对鱼类的影响"],
            ["概述", "原理与方法", "数据与结果", "对鱼类的影响"],
        ),
    ],
)
def test_feedback_changes_the_plan(revised, question, feedback, expected):
    assert [task.name for task in revised(question, *feedback).subtasks] == expected


@pytest.mark.parametrize(
    ("feedback", "reason"),
    [
        ("Don't forget about tidal power", "not understood"),
        ("Never drop tidal power", "not understood"),
        ("I also want to know about solar power", "not understood"),
        ("Drop the second one", "not understood"),
        ("Drop wind power but not tidal power", "not understood"),
        ("Drop wind power, not tidal power", "not understood"),
        ("Drop wind power, tidal power stays", "names no sub-task"),
        ("Drop wind power. Tidal power!", "not understood"),
        ("Drop everything except tidal power", "not understood"),
        ("Add hydro and make it shorter", "not understood"),
        ("Looks good, thanks!", "not understood"),
        ("不要忘记潮汐发电", "names no sub-task"),
        ("Only use recent sources", "names no sub-task"),
        ("Drop 9", "names no sub-task"),
        ("Drop power", "more than one"),
        ("Add tidal power", "change nothing"),
        ("drop 1, 2 and 3", "at least one"),
        ("Add " + ", ".join(f"plant {n}" for n in range(10)), "at most 12 sub-tasks, not 13"),
    ],
)
def test_feedback_that_is_not_wholly_understood_is_refused(revised, feedback, reason):
    with pytest.raises(UsageError, match=reason):
        revised("Compare tidal power, wind power and wave power", feedback)


@pytest.mark.parametrize(
    ("selection", "question", "meant"),
    [
        (
            "Brannock Bank lies off Vestrand Harbour Wall.",
            "Who built it?",
            "Who built Brannock Bank?",
        ),
        ("flow battery", "What does it cost?", "What does flow battery cost?"),
        ("flow battery", "Who is the supplier?", "Flow battery: Who is the supplier?"),
        ("flow battery", "Is a flow battery safe?", "Is a flow battery safe?"),
        ("Barnacles wear the turbines out fast.", "Why?", "Barnacles wear the turbines out fast"),
        ("It fell by a third in 2023.", "Tell me more", "Tidal power fell by a third in 2023"),
        ("青屿电站的容量为24兆瓦。", "它是谁设计的？", "青屿电站是谁设计的？"),
        ("堤坝会阻挡部分鱼类洄游。", "请详细解释一下", "堤坝会阻挡部分鱼类洄游"),
    ],
)
def test_a_selected_passage_is_the_subject(selection, question, meant):
    earlier = [Exchange(question="What does tidal power cost?", answer="178 euros.")]
    assert standalone(job_for(question, selection=selection), earlier) == meant


def test_a_selected_sentence_from_a_folder_is_no_query_for_the_web(tmp_path):
    places = {"docs": [str(tmp_path)], "search": ["docs", "wikipedia"]}
    job = job_for("Why?", selection="Our bid for Orrin Sound is 170 euros.", **places)
    assert standalone(job, []) == "Orrin Sound"


def test_an_added_angle_is_searched_for_with_the_subject(revised):
    added = revised("What does tidal power cost?", "Add maintenance").subtasks[-1]
    assert added.search_queries == ["tidal power maintenance"]


def test_any_follow_up_and_any_feedback_leave_a_plan(plan, revised):
    words = "add drop only no it and what about 2 the ? . , # cost Go vs 呢 那 它 去掉 加上 和 潮汐"
    chance = random.Random(4)
    for _ in range(60):
        one, other = (" ".join(chance.choices(words.split(), k=chance.randint(1, 6))) for _ in "ab")
        assert plan(one, earlier=[Exchange(question=other, answer="")]).angles
        assert standalone(job_for(one, selection=other), [])
        with suppress(UsageError):
            assert all(task.name and task.search_queries for task in revised(one, other).subtasks)
