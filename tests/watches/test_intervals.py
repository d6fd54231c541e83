import random
from datetime import timedelta

import pytest

from footnoted import UsageError
from footnoted.watches.intervals import interval_seconds, interval_text


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("30m", "30m"),
        (" 12H ", "12h"),
        ("2 days", "2d"),
        ("Daily", "1d"),
        ("every week", "1w"),
        ("1h 30min", "90m"),
        ("1.5h", "90m"),
        ("１ｄ", "1d"),
        ("每天", "1d"),
        ("每2小时", "2h"),
    ],
)
def test_an_interval_is_read_as_people_write_it(typed, meant):
    assert interval_text(interval_seconds(typed)) == meant


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        *((typed, "Write it as 30m") for typed in ("", "5", "-1d", "1,5h", "soon", "0 7 * * *")),
        *((typed, "write 30d") for typed in ("1M", "monthly", "2 mo", "每月")),
        *((typed, "from 1m to 366d") for typed in ("0d", "59s", "999999999w")),
        (timedelta(0), "from 1s"),
    ],
)
def test_a_wrong_interval_names_the_cause(typed, cause):
    with pytest.raises(UsageError, match=cause):
        interval_seconds(typed)


def test_an_interval_reads_back_as_it_is_shown():
    rng = random.Random(1)
    for _ in range(300):
        seconds = rng.choice([1, 60, 3600, 86_400]) * rng.randint(60, 366)
        assert interval_seconds(interval_text(seconds)) == seconds
