"""What a section of the quality benchmark yields."""

import math
from collections.abc import Iterable

Table = tuple[str, list[dict[str, object]]]  # a title, and rows by heading


def figure(value: float, digits: int = 3) -> str:
    return (
        "" if math.isnan(value) else f"{value:.{digits}f}".replace("0.", ".", abs(round(value, digits)) < 1)
    )


def figures(values: Iterable[float], digits: int = 3) -> str:
    return " / ".join(figure(value, digits) for value in values)
