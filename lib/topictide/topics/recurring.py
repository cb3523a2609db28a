"""Telling a column or template from news: it comes day after day, with the same words in the same place."""

import re
from collections import defaultdict

import numpy as np
import pyarrow as pa

from topictide.topics.garbage import DAY
from topictide.topics.sparse import Rows, offsets_of, strongest

BUSIEST_DAY = 0.25  # greatest share of a recurring topic's documents on one day
SPAN = 0.5  # least share of the window's time between its first document and its last
SAMPLE = 15  # documents read of a topic
TITLED = 0.5  # least share of them with a fixed title
SERIES = 50  # least documents of a topic that is recurring although it came in a burst
MIN_PART = 500  # documents that a topic may hold undivided, whatever its share

# A title is the first three words of a line, or fewer before a colon; or the last two, less any date.
_OPENING = re.compile(r"[^\s:;|：】]*(?: [^\s:;|：】]+){0,2}")
_TRAILING = "0123456789 .,/-\r"
_DATE = re.compile(r"\d+[/.-]\d\d?[/.-]\d+")
_MARKUP = re.compile("[#@]|http")


def find_recurring(documents: Rows, times: np.ndarray, texts: pa.Array, keywords: pa.Array) -> np.ndarray:
    """A flag for each topic, given its documents and its keywords as written. `times` is ascending."""
    flags = np.zeros(documents.height, np.bool_)
    if not documents.height:
        return flags
    is_steady = _is_steady(documents, times)
    read = np.flatnonzero(is_steady | (documents.lengths >= SERIES))
    documents = documents.take(read)
    counts = np.minimum(documents.lengths, SAMPLE)
    ends, topic = offsets_of(counts), np.repeat(np.arange(len(read)), counts)
    spread = (np.arange(ends[-1]) - ends[topic]) * documents.lengths[topic] // counts[topic]
    sampled = texts.take(documents.columns[documents.offsets[topic] + spread]).to_pylist()
    for at, (number, words) in enumerate(zip(read, keywords.take(read).to_pylist(), strict=True)):
        sample = sampled[ends[at] : ends[at + 1]]
        flags[number] = _is_titled(sample, words) if is_steady[number] else _is_dated(sample)
    return flags


def _is_dated(texts: list[str]) -> bool:
    """Whether most texts end with a date of their own, as the archive of a series does."""
    return len({date[0] for text in texts if (date := _DATE.search(text[-12:]))}) >= TITLED * len(texts)


def _is_steady(documents: Rows, times: np.ndarray) -> np.ndarray:
    days = ((times - times[0] + DAY // 2) // DAY).astype(np.int32)
    dates, starts = days[documents.columns], documents.offsets[:-1]
    span = np.maximum.reduceat(dates, starts) - np.minimum.reduceat(dates, starts)
    busiest = strongest(documents.binary()._replace(columns=dates, width=int(days[-1]) + 1), 1).weights
    return (span >= SPAN * days[-1]) & (busiest <= BUSIEST_DAY * documents.lengths)


def _is_titled(texts: list[str], keywords: list[str]) -> bool:
    """Whether most texts open or close their first or second line with one of a few fixed phrases."""
    lines = [(line, number) for number, text in enumerate(texts) for line in text.split("\n", 2)[:2]]
    needed = max(3, len(texts) / 4)
    distinct = min(
        len({line[:6] for line, _ in lines}), len({line.rstrip(_TRAILING)[-6:] for line, _ in lines})
    )
    if len(lines) - distinct < max(
        needed - 1, TITLED * len(texts) - 2
    ):  # most topics stop here, which saves time
        return False
    users = defaultdict(list)
    for line, number in lines:
        opening = _OPENING.match(line[:60])[0]  # type: ignore[index]
        for phrase in {line, opening, " ".join(line.rstrip(_TRAILING).rsplit(" ", 2)[-2:])}:
            users[phrase].append(number)
    titled = set()
    for phrase, numbers in users.items():
        # A feed's sign-off is no topic's keyword. A name may open many headlines, but stands elsewhere too.
        if (
            len(numbers) >= needed
            and not _MARKUP.search(phrase)
            and any(word.lower() in phrase.lower() for word in keywords[:5])
            and sum(line.count(phrase) for line, _ in lines) <= 1.25 * len(numbers)
        ):
            titled.update(numbers)
    return len(titled) >= TITLED * len(texts)


def divide(documents: Rows, recurring: np.ndarray, share: float) -> tuple[Rows, np.ndarray]:
    """Cut each recurring topic that dwarfs its window into equal parts. Also returns each part's topic."""
    sizes, limit = documents.lengths, max(int(share * documents.width), MIN_PART)
    parts = np.where(recurring, -(-sizes // limit), 1)
    source = np.repeat(np.arange(len(parts)), parts)
    number = np.arange(len(source)) - offsets_of(parts)[source]
    starts = documents.offsets[source] + number * sizes[source] // parts[source]
    return documents._replace(offsets=np.append(starts, len(documents.columns))), source
