"""How often a watch checks, as people write it."""

import re
import unicodedata
from datetime import timedelta

from footnoted.errors import UsageError

SHORTEST, LONGEST = timedelta(minutes=1), timedelta(days=366)
_MINUTE, _HOUR, _DAY, _WEEK = 60, 3600, 86_400, 604_800
_UNITS = {
    name: seconds
    for seconds, names in {
        1: "s sec secs second seconds 秒 秒钟",
        _MINUTE: "m min mins minute minutes 分 分钟",
        _HOUR: "h hr hrs hour hours hourly 小时 个小时",
        _DAY: "d day days daily 天 日",
        _WEEK: "w wk wks week weeks weekly 周 星期 个星期",
    }.items()
    for name in names.split()
}
_PART = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?)? ?([^\W\d_]+)[ ,]*")
_MONTHS = re.compile(r"\d ?M\b|(?i:\d ?mos?\b|month)|月")


def interval_seconds(every: str | timedelta) -> int:
    """Read an interval. A program that gives a `timedelta` may go as low as a second."""
    is_text = not isinstance(every, timedelta)
    seconds = every.total_seconds() if isinstance(every, timedelta) else _parsed(str(every))
    shortest = int(SHORTEST.total_seconds()) if is_text else 1
    if not shortest <= seconds <= LONGEST.total_seconds():
        least, most = interval_text(shortest), f"{LONGEST.days}d"
        raise UsageError(
            f"every: the interval must be from {least} to {most}.",
            code="interval_out_of_range",
            least=least,
            most=most,
        )
    return round(seconds)


def interval_text(seconds: int) -> str:
    unit = next(name for name in "wdhms" if seconds % _UNITS[name] == 0)
    return f"{seconds // _UNITS[unit]}{unit}"


def _parsed(typed: str) -> float:
    line = " ".join(unicodedata.normalize("NFKC", typed[:100]).split())
    text = re.sub(r"^(?:every |每隔?) ?", "", line.lower())
    parts = _PART.findall(text)
    # Only a unit that stands alone may lack its number.
    is_whole = not _PART.sub("", text) and (len(parts) == 1 or all(count for count, _ in parts))
    is_months = _MONTHS.search(line)
    if parts and is_whole and not is_months and all(unit in _UNITS for _, unit in parts):
        return sum(float(count or 1) * _UNITS[unit] for count, unit in parts)
    advice = "Months differ in length, so write 30d. Minutes are a small m"
    raise UsageError(
        f"every: {line!r} is not an interval. "
        f"{advice if is_months else 'Write it as 30m, 12h, 1d or 1w'}.",
        code="not_an_interval",
        typed=line,
    )
