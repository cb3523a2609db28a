"""What a section of the quality benchmark yields."""

import math
import re
from collections.abc import Iterable

Table = tuple[str, list[dict[str, object]]]  # a title, and rows by heading


def figure(value: float, digits: int = 3) -> str:
    """Without a leading zero; blank if undefined."""
    return "" if math.isnan(value) else re.sub(r"^(-?)0\.", r"\1.", f"{value:.{digits}f}")


def figures(values: Iterable[float], digits: int = 3) -> str:
    return " / ".join(figure(value, digits) for value in values)
