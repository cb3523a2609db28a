import gzip

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from readers.loading import configured, json_lines, load, post
from topictide.errors import TopictideError
from topictide.readers.files import list_files
from topictide.readers.intake import plan

DATA = ["a.csv", "b [1].csv", "deep/c.jsonl", "deep/er/d.csv", "part-0000"]
OTHERS = [".hidden.csv", "_SUCCESS", "_temporary/e.csv", "f.csv.tmp", "~$g.xlsx", "README.md"]


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ([""], DATA),
        (["*.csv", "a.csv"], DATA[:2]),
        (["**/*.csv"], [*DATA[:2], DATA[3]]),
        (["d*"], DATA[2:4]),
        (["b [1].csv", "_temporary/e.csv"], ["_temporary/e.csv", "b [1].csv"]),
    ],
)
def test_files_folders_and_globs(write, tmp_path, inputs, expected):
    for name in DATA + OTHERS:
        write(name, "abc")
    files = list_files([f"{tmp_path}/{name}" for name in inputs])
    assert [(file.uri, file.size) for file in files] == [(f"{tmp_path}/{name}", 3) for name in expected]


def test_missing_input(tmp_path):
    with pytest.raises(TopictideError, match=r"no input files at .*nothing"):
        list_files([f"{tmp_path}/nothing"])
    assert list_files([f"{tmp_path}/nothing/*.csv"], missing_ok=True) == []
    assert plan([], configured()).parts == []


def test_files_without_rows(write, tmp_path):
    for name, content in {"a.csv": "", "b.csv": "date,text\n", "c.json": "[]", "d.jsonl": "\n\n"}.items():
        write(name, content)
    write("e.json", '{"results": [], "count": 0}')
    write("f.jsonl", json_lines([post(1)]))
    assert load(tmp_path).column("id") == ["1"]


def test_many_files_are_all_read(write, tmp_path):
    for number in range(60):
        write(
            f"{number:02}", json_lines([post(number)]) if number % 2 else f"id,date,text\n{number},2021,a\n"
        )
    assert load(tmp_path).column("id") == [str(number) for number in range(60)]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "date,text\n" + "2021,plain\n" * 99 + "2021,café\n"),
        ("a.jsonl", '{"date": 2021, "text": "plain"}\n' * 99 + '{"date": 2021, "text": "café"}\n'),
        ("a.json", '[\n{"date": 2021, "text": "café"}]'),
    ],
    ids=["csv", "jsonl", "json"],
)
def test_other_encodings_need_the_flag(write, small_pieces, name, content, encoding):
    path = write(name, content.encode(encoding))
    with pytest.raises(TopictideError, match=rf"{name} is not utf-8.*--encoding"):
        load(path)
    assert load(path, encoding=encoding).column("text")[-1] == "café"


@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.csv.gz", "a.parquet", "a.xlsx"])
def test_damaged_files_are_named(write, small_pieces, name):
    content = {
        "a.jsonl.gz": gzip.compress(json_lines(map(post, range(500))).encode())[:-40],
        "a.csv.gz": gzip.compress(b"date,text\n" + b"2021,a\n" * 5000)[:-6],
        "a.parquet": b"PAR1 and no more",
        "a.xlsx": b"PK\x03\x04 and no more",
    }
    with pytest.raises(TopictideError, match=f"cannot read .*{name}"):
        load(write(name, content[name]))


def test_parquet_is_split_by_row_group(tmp_path, small_pieces):
    folder = tmp_path / "desk=New%20York"
    folder.mkdir()
    rows = [post(number, text=None) if number == 250 else post(number) for number in range(300)]
    pq.write_table(pa.Table.from_pylist(rows), folder / "a.parquet", row_group_size=30)
    loaded = load(tmp_path, feed_column="desk")
    assert len(plan(list_files([str(tmp_path)]), configured()).parts) > 2
    assert loaded.column("id") == [str(number) for number in range(300) if number != 250]
    assert set(loaded.column("feed")) == {"New York"}
    assert [reject["source"] for reject in loaded.rejects] == [f"{folder}/a.parquet: row 251"]
