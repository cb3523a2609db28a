"""What the executors run in the stories query: tokenising, the stateful operator, and writing files."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from topictide.columns import TIMESTAMP
from topictide.config import Config
from topictide.readers.kept import stored_name
from topictide.readers.values import as_sentiment, as_vectors
from topictide.runs import positions_by_value
from topictide.spark.parcels import pack, unpack
from topictide.spark.stopwatch import Stopwatch
from topictide.store.files import Snapshot
from topictide.store.status import tally

if TYPE_CHECKING:
    from pyspark.sql.streaming.state import GroupState

    from topictide.stories.feed import FeedModel

PREPARED = "feed string, arrival long, parcel binary, seconds double"
_PREPARED = pa.schema(
    {"feed": pa.string(), "arrival": pa.int64(), "parcel": pa.binary(), "seconds": pa.float64()}
)
STATE = "arrival long, request long, model binary"
OUTPUT = "name string, parcel binary"
WRITTEN = "name string, description string"
REPORT = "report"  # the name under which a feed's counts travel beside the tables' rows


@dataclass(frozen=True)
class Operator:
    config: Config
    targets: dict[str, Snapshot]
    committed: dict[str, int]  # the last arrival whose rows each table has
    forgotten: Snapshot
    last_request: int

    def prepare(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """One row for each feed in a batch of documents, holding all their tokens."""
        from topictide.stories.feed import prepare

        for batch in batches:
            documents = self._typed(batch)
            feeds = documents["feed"].combine_chunks().dictionary_encode()
            for number, rows in positions_by_value(feeds.indices.to_numpy()):
                stopwatch = Stopwatch()
                own = documents if len(rows) == len(documents) else documents.take(rows)
                # An edited article keeps the place in the stories that its first version took.
                new = own.filter(own["replaces"].is_null()) if own["replaces"].null_count < len(own) else own
                parcel = pack(prepare(new, self.config)) if len(new) else None
                row = [
                    feeds.dictionary[number].as_py(),
                    pc.max(own["arrival"]).as_py(),
                    parcel,
                    stopwatch.seconds,
                ]
                yield pa.record_batch([[value] for value in row], _PREPARED)

    def update(self, key: Any, chunks: Iterator[pd.DataFrame], state: "GroupState") -> Iterator[pd.DataFrame]:
        """Advance one feed's model over its new documents, in order of arrival."""
        from topictide.stories.feed import FeedModel

        (feed,), parcels, stopwatch = key, pd.concat(chunks), Stopwatch()
        with stopwatch.step("state"):
            seen, request, stored = state.get if state.exists else (0, self.last_request, None)
            model = (
                FeedModel.from_bytes(bytes(stored), feed, self.config)
                if stored
                else FeedModel(feed, self.config)
            )
        with stopwatch.step("kernels"):
            self._forget(model, request)
            results = list(self._process(model, _unseen(list(map(unpack, parcels["parcel"].dropna())), seen)))
        with stopwatch.step("state"):
            saved, seen = model.to_bytes(), max(seen, int(parcels["arrival"].max()))
            state.update((seen, self.last_request, saved))
        report = {
            "feed": feed,
            "arrival": seen,
            "live_stories": model.live_stories,
            "state_bytes": len(saved),
        }
        report |= {**_statuses(results), **stopwatch.steps(), "tokenising_seconds": parcels["seconds"].sum()}
        for name, rows in results:
            yield pd.DataFrame({"name": [name], "parcel": [pack(rows)]})
        yield pd.DataFrame({"name": [REPORT], "parcel": [json.dumps(report).encode()]})

    def write(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """One file a table for all the feeds of a partition. The driver gets only their descriptions."""
        parcels = defaultdict(list)
        for batch in batches:
            for name, parcel in zip(batch["name"].to_pylist(), batch["parcel"], strict=True):
                parcels[name].append(parcel.as_buffer())
        written = [(REPORT, report.to_pybytes().decode()) for report in parcels.pop(REPORT, [])]
        for name, tables in parcels.items():
            files = self.targets[name].write(pa.concat_tables(map(unpack, tables)))
            written += [(name, json.dumps(file)) for file in files]
        if written:
            yield pa.record_batch(list(zip(*written, strict=True)), names=["name", "description"])

    def _typed(self, batch: pa.RecordBatch) -> pa.Table:
        """A vector or a score may have been stored as text, before any flag said what it was."""
        columns = dict(zip(batch.column_names, batch.columns, strict=True))
        columns["timestamp"] = columns["timestamp"].cast(TIMESTAMP)
        carried = {self.config.stories.vector_column: as_vectors, self.config.sentiment.column: as_sentiment}
        columns |= {name: convert(columns[stored_name(name)]) for name, convert in carried.items() if name}
        return pa.table(columns)

    def _process(self, model: "FeedModel", documents: pa.Table | None) -> Iterator[tuple[str, pa.Table]]:
        """The rows that each table lacks.

        After a crash or a lost checkpoint, documents come again whose rows some tables have. The model
        gives the same rows wherever a batch is cut, so it is cut at each table's mark.
        """
        if documents is None:
            return
        arrivals = documents["arrival"].to_numpy()
        cuts = np.unique(
            [0, *np.searchsorted(arrivals, list(self.committed.values()), "right"), len(arrivals)]
        )
        for start, end in pairwise(cuts):
            for name, rows in model.process(documents[start:end]).items():
                if len(rows) and arrivals[start] > self.committed[name]:
                    yield name, rows

    def _forget(self, model: "FeedModel", done: int) -> None:
        if done < self.last_request:
            requests = self.forgotten.read(["arrival", "before", "story_id"], pc.field("request") > done)
            arrivals, stories = (requests[name].drop_null() for name in ("arrival", "story_id"))
            model.forget(np.array(arrivals), pc.max(requests["before"]).as_py(), stories.to_pylist())


def _statuses(results: list[tuple[str, pa.Table]]) -> Counter[str]:
    return sum((tally(rows["status"]) for name, rows in results if name == "story_documents"), Counter())


def _unseen(tables: list[pa.Table], seen: int) -> pa.Table | None:
    """In order and once each: a file written again without some rows brings its other rows again."""
    if not tables:
        return None
    documents = pa.concat_tables(sorted(tables, key=lambda table: table["arrival"][0].as_py()))
    arrivals, rows = np.unique(documents["arrival"].to_numpy(), return_index=True)
    rows = rows[arrivals > seen]
    return documents if np.array_equal(rows, np.arange(len(documents))) else documents.take(rows)
