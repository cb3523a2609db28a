"""Any table of documents, written in any supported form, reads back the same."""

import csv
import gzip
import json
from datetime import UTC, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from readers.loading import json_lines, load, seeded

AWKWARD = st.sampled_from([*"\"',;|\t\n\\ {}[]=é語🎉", "null", "NA", "007"])
PLAIN = st.characters(exclude_categories=["Cs", "Cc", "Cn"])
TEXT = st.lists(AWKWARD | PLAIN, min_size=1, max_size=12).map("".join).filter(str.strip)
DOCUMENT = st.fixed_dictionaries(
    {
        "id": st.integers(0, 2**64).map(str) | st.sampled_from(["007", "1e5", "a b"]),
        "timestamp": st.datetimes(datetime(1500, 1, 1), datetime(2026, 1, 1), timezones=st.just(UTC)),
        "text": TEXT,
        "labels": st.lists(TEXT, max_size=2),
        "author": st.none() | TEXT,
    }
)


def spelled(rows):
    return [row | {"timestamp": row["timestamp"].isoformat()} for row in rows]


def grid(rows):
    cells = [
        [json.dumps(v) if isinstance(v, list) else v for _, v in sorted(row.items())] for row in spelled(rows)
    ]
    return [sorted(rows[0]), *cells]


def write_csv(path, rows, title=(), encoding="utf-8", **dialect):
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, **dialect).writerows([*title, *grid(rows)])


def write_workbook(path, rows):
    book = openpyxl.Workbook()
    for row in grid(rows):
        book.active.append(row)
        for cell in book.active[book.active.max_row]:
            cell.data_type = "s"  # never a formula
    book.save(path)


WRITERS = {
    "a.jsonl": lambda path, rows: path.write_text(json_lines(spelled(rows))),
    "a.jsonl.gz": lambda path, rows: path.write_bytes(gzip.compress(json_lines(spelled(rows)).encode())),
    "array.json": lambda path, rows: path.write_bytes(json.dumps(spelled(rows), ensure_ascii=False).encode()),
    "page.json": lambda path, rows: path.write_text(json.dumps({"a": {"b": spelled(rows)}}, indent=1)),
    "a.csv": write_csv,
    "a.tsv": lambda path, rows: write_csv(path, rows, delimiter="\t"),
    "excel.csv": lambda path, rows: write_csv(path, rows, [["Export"], []], "utf-8-sig", delimiter=";"),
    "quoted.txt": lambda path, rows: write_csv(path, rows, quoting=csv.QUOTE_ALL, lineterminator="\n"),
    "a.parquet": lambda path, rows: pq.write_table(pa.Table.from_pylist(rows), path, row_group_size=3),
    "a.xlsx": write_workbook,
}


@pytest.mark.parametrize("name", WRITERS)
@seeded(25)
@given(rows=st.lists(DOCUMENT, min_size=1, max_size=10))
def test_documents_read_back_the_same(tmp_path, small_pieces, name, rows):
    WRITERS[name](tmp_path / name, rows)
    loaded = load(tmp_path / name)
    assert not loaded.rejects
    assert [{key: row.get(key) for key in rows[0]} for row in loaded.documents.to_pylist()] == rows


@seeded(25)
@given(rows=st.lists(DOCUMENT, min_size=1, max_size=3), likes=st.integers(0, 99), seen=st.booleans())
def test_derived_ids_are_the_same_in_every_form(tmp_path, rows, likes, seen):
    more = {"likes": float(likes), "seen": seen, "tags": ["a", "b"]}
    rows = [{key: value for key, value in row.items() if key != "id"} | more for row in rows]
    ids = []
    for name in ("a.jsonl", "a.csv", "a.parquet"):
        WRITERS[name](tmp_path / name, rows)
        ids.append(load(tmp_path / name).column("id"))
    assert ids[0] == ids[1] == ids[2]
