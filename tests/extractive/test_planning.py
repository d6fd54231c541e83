import pytest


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
