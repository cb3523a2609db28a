"""The benchmark corpora, and the harder variants made from them.

A corpus is `NAME.jsonl.gz` with rows of id, timestamp, text and labels, in time order.
"""

import time
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from topictide.config import Config
from topictide.evaluate.generators import PointStream
from topictide.evaluate.incidence import codes
from topictide.readers import intake
from topictide.readers.files import list_files

ARTICLES = "nyt_2017_2019"
HEADLINES = "nyt_headlines_1997_2007"
TREC = ("tr11", "tr12", "tr23", "tr31", "tr41", "tr45")
# The thesis uses KDD Cup 99's continuous features: all but seven symbolic ones and one that is always 0.
KDD_FEATURES = [column for column in range(41) if column not in (1, 2, 3, 6, 11, 19, 20, 21)]


def read(path: Path) -> pa.Table:
    """A file's documents, by topictide's own readers."""
    config, now = Config(), time.time_ns() // 1000
    parts = intake.plan(list_files([str(path)]), config).parts
    return pa.concat_tables(chunk.documents for part in parts for chunk in intake.read(part, config, now))


@cache
def load(corpora: Path, name: str) -> pa.Table:
    return read(corpora / f"{name}.jsonl.gz").select(["id", "timestamp", "text", "labels"]).combine_chunks()


def replaced(documents: pa.Table, name: str, column: pa.Array | pa.ChunkedArray) -> pa.Table:
    return documents.set_column(documents.schema.get_field_index(name), name, column)


def by_months(documents: pa.Table, months: int) -> list[tuple[int, int, pa.Table]]:
    """Each calendar window's start and end in microseconds, and its documents."""
    numbers = documents["timestamp"].to_numpy().astype("datetime64[M]").astype(np.int64) // months
    windows = []
    for number, first, count in zip(*np.unique(numbers, return_index=True, return_counts=True), strict=True):
        bounds = (np.array([number, number + 1]) * months).astype("datetime64[M]").astype("datetime64[us]")
        start, end = bounds.astype(np.int64).tolist()
        windows.append((start, end, documents.slice(first, count)))
    return windows


def quarter(corpora: Path) -> pa.Table:
    """The articles of the first quarter of 2019."""
    return by_months(load(corpora, ARTICLES), 3)[8][2]


def shuffled(documents: pa.Table) -> pa.Table:
    """The same documents in a random order, over the same timestamps."""
    order = np.random.default_rng(0).permutation(len(documents))
    return replaced(documents.take(order), "timestamp", documents["timestamp"])


def with_word(documents: pa.Table, word: str) -> pa.Table:
    """As a feed filtered by one keyword would be."""
    return replaced(documents, "text", pc.binary_join_element_wise(documents["text"], word, " "))


def diluted(documents: pa.Table, background: pa.Table, ratio: int = 9) -> pa.Table:
    """Each document followed by `ratio` unlabelled ones, on the timestamps of `background`."""
    count = len(documents)
    others = background.slice(0, count * ratio)
    others = replaced(others, "labels", pa.nulls(len(others), others["labels"].type))
    order = np.column_stack([np.arange(count), count + np.arange(len(others)).reshape(count, ratio)]).ravel()
    mixed = pa.concat_tables([documents, others]).take(order)
    return replaced(mixed, "timestamp", background["timestamp"].slice(0, len(mixed)))


def with_vectors(documents: pa.Table, vectors: np.ndarray) -> pa.Table:
    column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
    return documents.append_column("vector", column.cast(pa.list_(pa.float64())))


def kdd_cup(corpora: Path, every: int = 1) -> PointStream:
    """Every so many connections of KDD Cup 99, each feature scaled to 0..1."""
    table = csv.read_csv(corpora / "kdd99_10pct.csv.gz", csv.ReadOptions(autogenerate_column_names=True))
    points = np.column_stack([table[column].to_numpy() for column in KDD_FEATURES]).astype(float)
    points = (points - points.min(axis=0)) / np.ptp(points, axis=0)
    return PointStream(points[::every].copy(), codes(table[41])[::every], [])
