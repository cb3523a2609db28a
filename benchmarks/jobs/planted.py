"""A generated stream with planted stories, for fault runs, soaks and tests."""

import json
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path

START = datetime(2024, 1, 1, tzinfo=UTC)


def word(number: int) -> str:
    """A made-up word that no stemmer or stop list touches."""
    return "z" + "".join("bdfgkmpqvx"[int(digit)] for digit in f"{number:06}") + "k"


def planted(
    count: int,
    seed: int = 0,
    stories: int = 6,
    start: datetime = START,
    minutes: float = 10,
    first: int = 0,
    first_story: int = 0,
) -> list[dict]:
    """Documents `minutes` apart, each with five of its story's eight words and two of a common thousand."""
    generator = random.Random(seed)
    rows = []
    for number in range(first, first + count):
        story = first_story + generator.randrange(stories)
        words = [word(1000 + 8 * story + own) for own in generator.sample(range(8), 5)]
        words += [word(generator.randrange(1000)) for _ in range(2)]
        rows.append(
            {
                "id": f"d{number:06}",
                "timestamp": (start + timedelta(minutes=minutes * number)).isoformat(),
                "text": " ".join(words),
                "labels": [f"story {story}"],
            }
        )
    return rows


def write_lines(path: Path, rows: list) -> Path:
    """JSON Lines that appear all at once; a string is written as it is."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}")
    draft.write_text("".join(f"{row if isinstance(row, str) else json.dumps(row)}\n" for row in rows))
    return draft.rename(path)
