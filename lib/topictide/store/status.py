"""The state of an output and of the jobs on it, read without a JVM."""

import time
from collections import Counter
from dataclasses import dataclass
from datetime import datetime

import pyarrow as pa
import pyarrow.compute as pc

from topictide.columns import TIMESTAMP
from topictide.store import filesystem
from topictide.store.census import stale_windows
from topictide.store.files import Snapshot
from topictide.store.locks import Lock
from topictide.store.output import Output
from topictide.store.progress import awaiting_stories
from topictide.windows import to_datetime

RATE_MINUTES = 10


@dataclass
class Status:
    streaming: bool
    window: str | None
    documents: int
    newest_document: datetime | None
    lag_documents: int  # stored, and not yet in the stories
    lag_seconds: float  # since the first of those was stored
    stale_windows: int
    documents_per_second: float  # ingested in the last RATE_MINUTES
    live_stories: int
    late_documents: int
    state_bytes: int
    checkpoint_bytes: int
    repeats: int
    rejects: dict[str, int]


def short_reasons(reasons: pa.ChunkedArray) -> pa.ChunkedArray:
    """Reasons without the detail that follows a colon."""
    return pc.list_element(pc.split_pattern(reasons, ": ", max_splits=1), 0)


def tally(values: pa.Array | pa.ChunkedArray) -> Counter[str]:
    return Counter({each["values"]: each["counts"] for each in values.value_counts().to_pylist()})


def rejects_by_reason(output: Output) -> dict[str, int]:
    batches = output.table("rejects").batches(["reason"])
    return dict(sum((tally(short_reasons(batch["reason"])) for batch in batches), Counter()).most_common())


def status(output: Output) -> Status:
    documents, now = output.table("documents").snapshot(), time.time()
    waiting = documents.overlapping("arrival", output.table("story_documents").mark("arrival") + 1)
    newest = documents.overlapping("timestamp", documents.greatest("timestamp")).read(["timestamp"])
    metrics = output.table("metrics").snapshot()
    late = output.table("story_documents").snapshot().dataset().count_rows(pc.field("status") == "late")
    return Status(
        streaming=Lock(output, "stream").is_taken(),
        window=output.config.window,
        documents=documents.rows,
        newest_document=to_datetime(pc.max(newest["timestamp"]).value) if len(newest) else None,
        lag_documents=awaiting_stories(output),
        lag_seconds=round(max((now - file.written / 1000 for file in waiting.files), default=0), 1),
        stale_windows=len(stale_windows(output, documents)),
        documents_per_second=round(
            _ingested(metrics, "documents", now - 60 * RATE_MINUTES) / 60 / RATE_MINUTES, 2
        ),
        live_stories=_latest_of_feeds(metrics, "live_stories"),
        late_documents=late,
        state_bytes=_latest_of_feeds(metrics, "state_bytes"),
        checkpoint_bytes=sum(file.size for file in filesystem.listing(output.checkpoints, recursive=True)),
        repeats=_ingested(metrics, "repeats"),
        rejects=rejects_by_reason(output),
    )


def _ingested(metrics: Snapshot, name: str, since: float = 0) -> int:
    recent = pc.field("timestamp") >= pa.scalar(int(since * 1e6), TIMESTAMP)
    values = metrics.read(["value"], (pc.field("scope") == "ingest") & (pc.field("name") == name) & recent)
    return int(pc.sum(values["value"], min_count=0).as_py())


def _latest_of_feeds(metrics: Snapshot, name: str) -> int:
    rows = metrics.read(
        ["feed", "timestamp", "value"], (pc.field("scope") == "stories") & (pc.field("name") == name)
    )
    latest = rows.sort_by("timestamp").group_by("feed", use_threads=False).aggregate([("value", "last")])
    return int(pc.sum(latest["value_last"], min_count=0).as_py())
