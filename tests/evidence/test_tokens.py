import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footnoted.text.tokens import tokens


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The turbines were running", "turbine runs"),
        ("GPT-4", "ｇｐｔ４"),
        ("Gödel’s", "godel"),
        ("3,000", "3000"),
        ("электростанции", "электростанция"),
    ],
)
def test_spellings_of_one_thing_match(one, other):
    assert tokens(one) == tokens(other) != []


def test_chinese_gives_pairs_without_its_question_words():
    assert tokens("潮汐电站的成本是多少？") == ["潮汐", "汐电", "电站", "成本", "本是"]


def test_languages_named_by_a_symbol_stay_apart():
    assert len(set(tokens("C C++ C#"))) == 3


def test_vowel_marks_do_not_break_a_word():
    assert tokens("राजधानी") == ["राजधानी"]


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_a_token_is_safe_in_a_full_text_query(text):
    for token in tokens(text):
        assert token
        assert all(character.isalnum() for character in token if character.isascii())
