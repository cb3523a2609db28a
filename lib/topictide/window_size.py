"""Window sizes as users write them: `day`, `5years`, `15minutes`."""

import re
from typing import Literal, NamedTuple

MINUTE = 60_000_000
DAY = 1440 * MINUTE

_MINUTES = {"minute": 1, "hour": 60, "day": 1440, "week": 7 * 1440}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_SIZE = re.compile(rf"([1-9]\d{{0,2}})?\s*({'|'.join([*_MINUTES, *_MONTHS])})s?")


class WindowSize(NamedTuple):
    unit: Literal["minute", "day", "month"]
    count: int  # type: ignore[assignment]

    @property
    def length(self) -> int:
        """In microseconds, a month taken as 31 days."""
        return self.count * {"minute": MINUTE, "day": DAY, "month": 31 * DAY}[self.unit]


def parse_size(text: str) -> WindowSize:
    found = _SIZE.fullmatch(text.strip().lower())
    if not found:
        raise ValueError(
            "window must be minute, hour, day, week, month, quarter or year, with an optional count "
            f"under 1000 (5years, 15minutes), not {text!r}"
        )
    count, name = int(found[1] or 1), found[2]
    if name in _MONTHS:
        return WindowSize("month", count * _MONTHS[name])
    days, minutes = divmod(count * _MINUTES[name], 1440)
    if days and minutes:
        raise ValueError(f"a window longer than a day must be whole days, not {text!r}")
    return WindowSize("day", days) if days else WindowSize("minute", minutes)
