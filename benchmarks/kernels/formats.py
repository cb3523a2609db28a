"""Reading each input format into documents."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.corpora import ARTICLES, load, read
from benchmarks.measure import WARM_UP, Row, measure

WORKBOOK_ROWS = 20_000  # a workbook is slow to write

WRITERS: dict[str, Callable[[pd.DataFrame, Path], object]] = {
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "jsonl.gz": lambda frame, path: frame.to_json(
        path, orient="records", lines=True, compression={"method": "gzip", "compresslevel": 1}
    ),
    "json": lambda frame, path: frame.to_json(path, orient="records"),
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "xlsx": lambda frame, path: frame[:WORKBOOK_ROWS].to_excel(path, index=False),
}


def run(corpora: Path) -> Iterator[Row]:
    articles = load(corpora, ARTICLES).select(["id", "timestamp", "text"]).to_pandas()
    articles["timestamp"] = articles["timestamp"].dt.strftime("%Y-%m-%dT%H:%M:%SZ")
    with TemporaryDirectory() as folder:
        for suffix, write in WRITERS.items():
            small, large = Path(folder, f"small.{suffix}"), Path(folder, f"large.{suffix}")
            write(articles[:WARM_UP], small)
            write(articles, large)
            measured = measure(_read, large, warm_up=small)
            yield measured.row(f"Reading {measured.count:,} articles from `.{suffix}`", measured.count or 0)


def _read(path: Path) -> int:
    return len(read(path))
