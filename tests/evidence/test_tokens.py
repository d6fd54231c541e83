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
        ("FY2022", "2022"),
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
    assert len(tokens("राजधानी")) == 1


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("de", "Kündigungsfristen der Lagerverträge", "Kundigungsfrist Lagervertrag"),
        ("es", "alquileres de los almacenes", "alquiler almacén"),
        ("fr", "les chevaux nationaux", "cheval national"),
        ("fi", "taloissa", "talo"),
        ("pl", "umowami", "umowa"),
        ("en", "συμβάσεις", "συμβάσεων"),
    ],
)
def test_inflected_forms_match_in_their_own_language(language, one, other):
    assert tokens(one, language) == tokens(other, language) != []


def test_an_acronym_is_not_a_stop_word():
    assert tokens("What is WHO?") == ["who"]
    assert tokens("the U.N., MIT and IT") == tokens("UN MIT IT") == ["un", "mit", "it"]
    assert tokens("Who says it is so?") == tokens("says")
    assert tokens("WHO USES IT AT ALL") == tokens("uses all")


def test_marks_in_the_text_are_not_words():
    assert tokens("~~36~~ 6 [months](https://a.example/terms)[^2]") == ["6", "month"]
    assert tokens("10⁵") == ["10", "5"]


@settings(derandomize=True, deadline=None)
@given(st.text(), st.sampled_from(["de", "tr", "cs", "zh", "xx"]))
def test_the_language_changes_only_the_stems(text, language):
    assert len(tokens(text, language)) == len(tokens(text))


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_a_token_is_safe_in_a_full_text_query(text):
    for token in tokens(text):
        assert token
        assert all(character.isalnum() for character in token if character.isascii())
