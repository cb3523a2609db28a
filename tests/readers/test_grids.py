from datetime import date, datetime

import openpyxl
import pytest

from readers.loading import load, utc
from topictide.errors import TopictideError
from topictide.readers import limits

TEXT = 'He said "no", twice;\nthen left'
QUOTED = '"He said ""no"", twice;\nthen left"'


@pytest.mark.parametrize(
    "content",
    [
        f"id,date,text\n007,2021-03-04,{QUOTED}\n",
        f"\ufeffID;Date;Text\r\n007;2021-03-04;{QUOTED}\r\n",
        f"id\tdate\ttext\r007\t2021-03-04\t{QUOTED}",
        f" id , date , text \n007, 2021-03-04, {QUOTED}\n",
        f"Export, March, all desks, by date\n\n,,\nid,date,text\n\n007,2021-03-04,{QUOTED}\n,,\n",
        f'"Unclosed title\nid,date,text\n007,2021-03-04,{QUOTED}\n',
        f"sep=;\n;text;date;id;;\n0;{QUOTED};2021-03-04;007;;\n",
        f"id|date|text|note\n007|2021-03-04|{QUOTED}\n",
        f"id,date,text\n007,2021-03-04,{QUOTED},,\n",
        'id,date,text\n007,2021-03-04,"He said \\"no\\", twice;\nthen left"\n',
    ],
)
def test_tables_as_saved(write, content):
    loaded = load(write("a.csv", content))
    assert loaded.documents.select(["id", "timestamp", "text"]).to_pylist() == [
        {"id": "007", "timestamp": utc(2021, 3, 4), "text": TEXT}
    ]
    assert not loaded.rejects


def test_files_whose_columns_differ_in_order(write, tmp_path):
    write("a.csv", "id,date,text\n1,2021-03-04,one\n")
    write("b.csv", "text;url;date;id\ntwo;http://b;2021-03-04;2\n")
    loaded = load(tmp_path)
    assert (loaded.column("text"), loaded.column("url")) == (["one", "two"], [None, "http://b"])


def test_a_bad_row_costs_only_itself(write):
    rows = ['1,2021,"two\nlines"', '2,2021,"unclosed', "3,2021,fine", '4,2021,"quoted"', "5,2021,a, comma"]
    loaded = load(write("a.csv", "\n".join(["id,date,text", *rows, "6,2021,fine", '7,2021,"cut'])))
    assert loaded.column("id") == ["1", "3", "4", "6"]
    assert (loaded.lines, loaded.reasons) == ([4, 7, 9], ["invalid CSV", "too many fields", "invalid CSV"])


def test_an_unquoted_comma_never_shifts_a_row(write):
    loaded = load(write("a.csv", "date,text,url\n2021,one,\n2021,two, and more,\n"))
    assert (loaded.column("text"), loaded.reasons) == (["one"], ["too many fields"])


def test_a_cut_last_row_is_a_reject(write):
    loaded = load(write("a.csv", "date,text,url\n2021,one,http://a\n2021,tw"))
    assert (loaded.column("text"), loaded.reasons) == (["one"], ["too few fields"])


def test_quotes_in_unquoted_tsv_are_text(write):
    texts = ['"No", she said', '"Unclosed', "plain", 'a 5" disk', 'He said "no"']
    loaded = load(write("a.tsv", "date\ttext\n" + "".join(f"2021\t{text}\n" for text in texts)))
    assert loaded.column("text") == texts


def test_long_fields(write, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 300_000)
    loaded = load(write("a.csv", f"date,text\n2021,{'a' * 200_000}\n2021,{'b' * 700_000}\n2021,c\n"))
    assert [len(text) for text in loaded.column("text")] == [200_000, 1]
    assert (loaded.lines, loaded.reasons) == ([3], ["row too large"])


def test_a_file_without_times_says_so(write):
    with pytest.raises(
        TopictideError, match=r"a\.csv has no time column.*--time-column.*'tweet id', 'tweet'"
    ):
        load(write("a.csv", 'tweet id, tweet\n1,"hello"\n'))


def test_unusual_names_need_flags(write):
    path = write("a.csv", "Report\nWann;Was;Wer\n2021-03-04;Hallo, Welt;Ann\n")
    with pytest.raises(TopictideError, match=r"--text-column.*'Wann', 'Was', 'Wer'"):
        load(path)
    with pytest.raises(TopictideError, match=r"no column 'Wo' \(--feed-column\)"):
        load(path, time_column="wann", text_columns=["Was"], feed_column="Wo")
    assert load(path, time_column="wann", text_columns=["Wer", "Was"]).column("text") == ["Ann\nHallo, Welt"]


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this export"])
    march, april = book.create_sheet("March"), book.create_sheet("April")
    for row in ([], [None, "Cuttings"], [None, "ID", "Date", "Headline"], [None, 7, date(2021, 3, 4), "one"]):
        march.append(row)
    march.append([None, 8, None, "undated"])
    for row in (
        ["text", "date", "id"],
        ["two", datetime(2021, 4, 5, 6, 7, 8), "008"],
        [1984, "1790-01-08", 9],
    ):
        april.append(row)
    book.create_sheet("Empty")
    book.save(tmp_path / "a.xlsx")
    return tmp_path / "a.xlsx"


def test_workbooks(workbook):
    loaded = load(workbook)
    assert (loaded.column("id"), loaded.column("text")) == (["7", "008", "9"], ["one", "two", "1984"])
    assert loaded.column("timestamp") == [utc(2021, 3, 4), utc(2021, 4, 5, 6, 7, 8), utc(1790, 1, 8)]
    assert [reject["source"] for reject in loaded.rejects] == [f"{workbook}: sheet March, row 5"]


def test_one_sheet_of_a_workbook(workbook):
    assert load(workbook, records="April").column("id") == ["008", "9"]
    with pytest.raises(TopictideError, match="no sheet 'May'"):
        load(workbook, records="May")
