"""The few lines that end every job."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from topictide.explore import stories, topics
from topictide.explore.source import Source, to_frame
from topictide.explore.terminal import print_table
from topictide.store.filesystem import Location
from topictide.store.output import Output

SHOWN_TOPICS = 8
SHOWN_STORIES = 5
SMALLEST_STORY = 3
SAMPLED_MEMBERSHIPS = 200_000


class Tally(NamedTuple):
    found: int
    covered: int  # the documents in what was found
    examples: pd.DataFrame


def print_summary(uri: Location) -> None:
    """Print some of the largest topics and stories, and the share of documents that are in none."""
    source = Source(Output.open(uri))
    documents = source.output.table("documents").count()
    if not documents:
        print("No documents yet.")
        return
    topic_tally, story_tally = tally_topics(source), tally_stories(source)
    if topic_tally.found:
        headings = {"window_start": "Window", "size": "Documents", "label": "Topic", "topic_id": "Id"}
        print()
        print_table(source.local(topic_tally.examples), headings, group="window_start")
    if story_tally.found:
        headings = {"born": "Since", "size": "Documents", "label": "Story", "story_id": "Id"}
        print()
        print_table(source.local(story_tally.examples), headings)
    print()
    halves = [("Topics", topic_tally, "no topic")]
    if source.output.table("story_documents").count():  # none after --only topics
        halves.append((f"Stories of {SMALLEST_STORY} or more", story_tally, "no such story"))
    for name, tally, none in halves:
        left_out = max(0, 1 - tally.covered / documents)
        print(f"{name}: {tally.found:,}; {left_out:.0%} of {documents:,} documents are in {none}.")


def tally_topics(source: Source) -> Tally:
    columns = [*topics.WINDOW, "topic_id", "label", "size", "specificity", "recurring"]
    table = source.read("topics", columns, topics.VISIBLE)
    # What fills every window is large but not specific, and tells a reader nothing about any of them.
    salience = pc.multiply(table["size"], pc.max_element_wise(table["specificity"], 0.0))
    order = [
        ("recurring", "ascending"),
        ("salience", "descending"),
        ("size", "descending"),
        ("topic_id", "ascending"),
    ]
    largest = to_frame(table.append_column("salience", salience).sort_by(order))
    # Cut the windows into as many eras as there are lines, and take the largest topic of each.
    window = largest["window_start"].rank(method="dense") - 1
    era = (window * SHOWN_TOPICS // (window.max() + 1)).rename("era")
    place = largest.groupby(era).cumcount()
    chosen = np.lexsort((place, largest["recurring"].astype(bool)))[:SHOWN_TOPICS]
    examples = largest.iloc[chosen].sort_values(["recurring", "window_start"], kind="stable")
    return Tally(len(table), documents_in_topics(source, table["window_start"]), examples)


def documents_in_topics(source: Source, windows: pa.ChunkedArray) -> int:
    """A document may be in several topics. In a large output, how often is measured on some windows."""
    memberships = source.output.table("topic_documents").count()
    starts = pc.unique(windows).sort()[:: memberships // SAMPLED_MEMBERSHIPS + 1]
    sampled = [pc.field("window_start").isin(starts)] if memberships >= SAMPLED_MEMBERSHIPS else []
    members = source.read("topic_documents", [*topics.WINDOW, "doc_id"], *sampled)
    distinct = members.group_by(members.column_names).aggregate([])
    return memberships * len(distinct) // max(len(members), 1)


def tally_stories(source: Source) -> Tally:
    columns = ["story_id", "label", "size", "state", "born", "recurring", "feed"]
    table = stories.current(source, columns, SMALLEST_STORY)
    largest = table.sort_by(stories.LARGEST_FIRST)[:SHOWN_STORIES]
    return Tally(len(table), pc.sum(table["size"]).as_py() or 0, to_frame(largest))
