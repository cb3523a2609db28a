"""How time and memory grow with a window and with a stream, and inputs that could make them explode."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa

from benchmarks import ours
from benchmarks.corpora import ARTICLES, HEADLINES, load, replaced
from benchmarks.measure import Row, fresh_processes, measure, portable
from topictide.config import Config

BATCH = 5000
RETWEETS = 100_000
POSTS = 20


def run(corpora: Path) -> Iterator[Row]:
    yield from _window(load(corpora, ARTICLES))
    headlines = load(corpora, HEADLINES)
    yield measure(ours.topics, headlines, Config()).row("All the headlines as one window", len(headlines))
    retweets = _retweets(headlines[:RETWEETS], load(corpora, "harvey_irma")["text"][:POSTS].to_pylist())
    for half, work in (("topics", ours.topics), ("stories", ours.stories)):
        yield measure(work, retweets, Config()).row(
            f"{RETWEETS:,} retweets of {POSTS} posts, {half}", RETWEETS
        )
    yield from _stream(headlines)


def _window(articles: pa.Table) -> Iterator[Row]:
    tenth = len(articles) // 10
    small, large = (measure(ours.topics, part, Config()) for part in (articles[:tenth], articles))
    work, beside = f"A window of {len(articles):,} articles", f"one of {tenth:,}"
    yield large.row(work, len(articles), beside=beside, theirs=small.seconds, at_most=13)
    yield _megabytes(f"{work}, memory added", large.added_bytes, beside, small.added_bytes, 10)


def _retweets(frame: pa.Table, posts: list[str]) -> pa.Table:
    """Each under another handle, and one in three with a word of comment."""
    comments = [
        text.split()[-1] if row % 3 == 0 else "" for row, text in enumerate(frame["text"].to_pylist())
    ]
    texts = [f"{comment} RT @user{row}: {posts[row % len(posts)]}" for row, comment in enumerate(comments)]
    return replaced(frame, "text", pa.array(texts))


def _stream(headlines: pa.Table) -> Iterator[Row]:
    with fresh_processes() as pool:
        seconds, sizes = pool.submit(_batches, portable(headlines)).result()
    tenth = len(seconds) // 10
    late, early = (float(np.median(seconds[end - tenth // 2 : end])) for end in (len(seconds), tenth))
    work, beside = f"After a stream of {len(headlines):,} headlines", "after a tenth of it"
    yield Row(f"{work}, a batch of {BATCH:,}", late, BATCH, beside=beside, theirs=early, at_most=1.2)
    yield _megabytes(f"{work}, memory without the input", max(sizes), beside, max(sizes[:tenth]), 1.2)


def _batches(documents: pa.Table) -> tuple[np.ndarray, list[int]]:
    clock, sizes, process, held = [time.process_time()], [], psutil.Process(), documents.nbytes
    for _ in ours.story_batches(documents, Config(), BATCH):
        clock.append(time.process_time())
        sizes.append(process.memory_info().rss - held)
    return np.diff(clock), sizes


def _megabytes(work: str, size: int, beside: str, theirs: int, at_most: float) -> Row:
    return Row(work, size / 1e6, beside=beside, theirs=theirs / 1e6, at_most=at_most, unit="MB")
