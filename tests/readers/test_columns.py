from datetime import date, datetime, time
from decimal import Decimal

import deltalake
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from readers.loading import NOW, configured, json_lines, load, post, seeded, utc
from topictide.errors import TopictideError
from topictide.readers.flatten import Flattener
from topictide.readers.intake import plan_table, read_table
from topictide.readers.kept import conform, kept_columns, stored_name, widen
from topictide.readers.schemas import DOCUMENTS


def from_table(table, **settings):
    config = configured(**settings)
    return read_table(table, "table", plan_table(table, "table", config), config, NOW)


def test_labels_of_every_shape(write):
    given = [["a", "b"], "a, b", 3, [1, 2.5], None, "['x', \"it's\"]", ["", None], "[draft]"]
    expected = [["a", "b"], ["a, b"], ["3"], ["1", "2.5"], [], ["x", "it's"], [], ["[draft]"]]
    rows = [post(number, labels=labels) for number, labels in enumerate(given)]
    assert load(write("a.jsonl", json_lines(rows))).column("labels") == expected
    assert [load(write("a.jsonl", json_lines([row]))).column("labels")[0] for row in rows] == expected


def test_a_column_named_feed_is_kept_unless_it_is_chosen(write):
    path = write("a.jsonl", json_lines([post(1, feed="acme"), post(2, feed=None), post(3, feed=7)]))
    assert load(path, feed_column="feed").column("feed") == ["acme", "default", "7"]
    loaded = load(path)
    assert (loaded.column("feed"), loaded.column("input_feed")) == (["default"] * 3, ["acme", None, "7"])
    assert "--feed-column" in loaded.notes[0]


def test_derived_ids_tell_authors_apart_and_never_change(write):
    path = write("a.csv", "date,text,author\n2021-03-04,Same,Ann\n2021-03-04,Same,Bob\n2021-03-04,Same,Ann\n")
    first, second, repeat = load(path).column("id")
    assert first == repeat == "115c7115b6b845216153" != second


def test_a_row_without_an_id_gets_one(write):
    ids = load(write("a.jsonl", json_lines([post(1), post(2, id=None), post(3, id=" ")]))).column("id")
    assert ids[0] == "1"
    assert len(set(filter(None, ids))) == 3


def test_kept_columns_can_be_written_to_delta(tmp_path):
    columns = {
        "URL": pa.array(["a"], pa.large_string()),
        "url": pa.array(["b"]).dictionary_encode(),
        "Window Start": pa.array([2**64 - 1], pa.uint64()),
        "_seen (local)": pa.array([datetime(2021, 3, 4)], pa.timestamp("ns")),
        "vector": pa.array([[0.5, 1]], pa.list_(pa.float32(), 2)),
        "counts": pa.array([[1]], pa.large_list(pa.uint8())),
        "nothing": pa.nulls(1),
        "price": [Decimal("1.50")],
        "on": [date(1500, 1, 2)],
        "at": [time(1, 2)],
        "digest": [b"\xff\x00"],
        "user": [{"name": "Ann", "deep": {"er": 1}}],
        "meta": pa.array([[("lang", "fr")]], pa.map_(pa.string(), pa.string())),
    }
    documents = from_table(pa.table({"date": ["2021"], "text": ["a"]} | columns)).documents
    deltalake.write_deltalake(tmp_path, documents)
    stored = deltalake.DeltaTable(tmp_path)
    assert stored.protocol().min_reader_version == 1
    assert pq.read_table(stored.file_uris()[0]).drop_columns(DOCUMENTS.names).to_pylist() == [
        {"URL": "a", "url_2": "b", "input_Window_Start": str(2**64 - 1), "seen_local": utc(2021, 3, 4)}
        | {
            "vector": [0.5, 1],
            "counts": [1],
            "price": "1.50",
            "on": date(1500, 1, 2),
            "at": "01:02:00.000000",
        }
        | {"digest": "ff00", "user_name": "Ann", "meta_lang": "fr"}
    ]


def test_tables_report_which_rows_they_took():
    intake = from_table(pa.Table.from_pylist([post(0), post(1, text=""), post(2)]).slice(1))
    assert (intake.rows.tolist(), intake.rejects["source"].to_pylist()) == ([1], ["table: row 1"])
    assert not from_table(pa.Table.from_pylist([post(0)]).slice(1)).documents


def test_vectors_need_no_text(write):
    vectors = ['"[1, 2.5]"', "[3. 4e-1]", "5;6", "[1 x]", "[1 2 3]", "[nan 1]", ""]
    path = write("a.csv", "date,My Vector\n" + "".join(f"2021,{vector}\n" for vector in vectors))
    loaded = load(path, vector="my vector")
    assert loaded.column(stored_name("my vector")) == [[1, 2.5], [3, 0.4], [5, 6]]
    assert loaded.reasons == [*["invalid vector"] * 3, "no vector"]
    with pytest.raises(TopictideError, match="--vector-column"):
        load(path, vector="embedding")


def test_sentiment_from_numbers_and_words(write):
    rows = [
        post(n, mood={"score": score}) for n, score in enumerate([0.5, "Negative", "-0,25", None, "glad"])
    ]
    loaded = load(write("a.jsonl", json_lines(rows)), sentiment="mood.score")
    assert loaded.column(stored_name("mood.score")) == [0.5, -1, -0.25, None]
    assert loaded.reasons == ["invalid sentiment"]


SCALARS = st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.booleans()
SCALARS |= st.sampled_from(["007", "7", "1.50", "true", "word", "", "[1]", 2**53 + 1, 7, 7.0])


def kept(values):
    flat = Flattener(configured()).from_records([{"x": value} for value in values])
    return pa.table({"id": ["a"] * len(values)} | kept_columns(flat, {}, "UTC"))


@seeded(300)
@given(st.lists(SCALARS | st.lists(SCALARS, min_size=1, max_size=2), min_size=2, max_size=4))
def test_a_value_is_stored_alike_in_any_company_and_is_never_lost(values):
    together, alone = kept(values), [kept([value]) for value in values]
    schemas = [together.schema, *(table.schema for table in alone)]
    schema = widen(alone[0].schema, schemas)
    assert schema == widen(alone[0].schema, reversed(schemas))
    assert list(schema)[:2] == list(alone[0].schema)
    rows = conform(together, schema).to_pylist()
    assert rows == [conform(table, schema).to_pylist()[0] for table in alone]
    assert all((row["x"] is None) != (row.get("x__text") is None) for row in rows)


def test_values_that_do_not_fit_go_to_the_companion_column():
    incoming = pa.table({"Likes": ["5", "007", "many", None]})
    schema = widen(pa.schema({"likes": pa.int64()}), [incoming.schema])
    assert conform(incoming, schema).to_pydict() == {
        "likes": [5, None, None, None],
        "likes__text": [None, "007", "many", None],
    }
