"""topictide without Spark: the calls that its tasks make, which give the same tables."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.corpora import by_months
from topictide.columns import DEFAULT_FEED
from topictide.config import Config
from topictide.evaluate.periods import stories_by_period
from topictide.evaluate.scores import final_stories, first_stories
from topictide.stories import feed
from topictide.topics import assimilation, window

CONF = Path(__file__).parent.parent / "conf"
BATCH = 50_000

Tables = dict[str, pa.Table]


def topics(documents: pa.Table, config: Config) -> window.WindowTopics:
    """All the documents as one window."""
    times = documents["timestamp"].cast(pa.int64()).to_numpy()
    return window.discover(
        window.Window(DEFAULT_FEED, int(times.min()), int(times.max()) + 1), documents, config
    )


def linked_topics(documents: pa.Table, months: int, config: Config) -> Tables:
    """The tables of calendar windows, none of which is empty."""
    found = [
        window.discover(window.Window(DEFAULT_FEED, start, end), part, config)
        for start, end, part in by_months(documents, months)
    ]
    summaries = [None, *(each.summary for each in found), None]
    rows = [assimilation.assimilate(*summaries[at : at + 3], config) for at in range(len(found))]
    return {
        "clusters": pa.concat_tables(each.clusters for each in found),
        "topic_documents": pa.concat_tables(each.topic_documents for each in found),
        "topics": pa.concat_tables(topics for topics, _ in rows),
        "links": pa.concat_tables(links for _, links in rows),
    }


def story_batches(documents: pa.Table, config: Config, size: int = BATCH) -> Iterator[Tables]:
    """Each batch's rows. The state is loaded and saved around a batch, as in the streaming operator."""
    state = feed.FeedModel(DEFAULT_FEED, config).to_bytes()
    for start in range(0, len(documents), size):
        batch = documents.slice(start, size)
        batch = batch.append_column("arrival", pa.array(np.arange(len(batch)) + start + 1))
        model = feed.FeedModel.from_bytes(state, DEFAULT_FEED, config)
        tables = model.process(feed.prepare(batch, config))
        state = model.to_bytes()
        yield tables


def stories(documents: pa.Table, config: Config) -> Tables:
    batches = list(story_batches(documents, config))
    return {name: pa.concat_tables(batch[name] for batch in batches) for name in batches[0]}


def story_ids(documents: pa.Table, tables: Tables) -> pa.ChunkedArray:
    return final_stories(documents["id"], tables["story_documents"], tables["story_events"])


def assign(documents: pa.Table, config: Config) -> pa.ChunkedArray:
    """Each document's story after all merges."""
    return story_ids(documents, stories(documents, config))


def assign_by_period(documents: pa.Table, config: Config) -> pa.ChunkedArray:
    """Each document's story at the end of its tenth of the stream."""
    tables = stories(documents, config)
    arrived = first_stories(documents["id"], tables["story_documents"])
    return stories_by_period(arrived, documents["timestamp"], tables["story_events"])
