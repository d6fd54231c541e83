import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footnoted.text.inline import masked, readable, without_targets


@pytest.mark.parametrize(
    ("markdown", "words"),
    [
        ("It is ~~not~~ due[^1].", "It is  due."),
        ("See [the ~~old~~ rule](https://a.example/x_(y)).", "See the  rule."),
        ("`a[i](x) ~~b~~` and \\# c", "`a[i](x) ~~b~~` and # c"),
        ("About ~5 to ~~ 7\n~~~~~~~~", "About ~5 to ~~ 7\n~~~~~~~~"),
        ("~~One\n\ntwo~~", "~~One\n\ntwo~~"),
    ],
)
def test_only_marks_are_removed(markdown, words):
    assert readable(markdown) == words


def test_a_model_still_sees_what_was_struck_out():
    assert without_targets("[A](https://a.example) is ~~not~~ due.") == "A is ~~not~~ due."


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["~~", "[", "](", ")", "[^1]", "`", "a. ", "\n", "!"])))
def test_masking_keeps_every_offset(parts):
    assert len(masked(text := "".join(parts))) == len(text)
