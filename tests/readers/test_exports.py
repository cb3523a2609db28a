"""Files in the shapes that well-known programs give them."""

import bz2
import json
import lzma

import pandas as pd
import pyarrow as pa
import pytest

from readers.loading import json_lines, load, post, utc
from topictide.errors import TopictideError

SECONDS, MOMENT = 1614877567, utc(2021, 3, 4, 17, 6, 7)
MAILED = "Thu, 04 Mar 2021 17:06:07 GMT"
FIRST, SECOND = "Crue à Nîmes", "Second post"
GARBLED = FIRST.encode().decode("latin-1")


def listing(*posts):
    children = [{"kind": "t1", "data": {"created_utc": SECONDS, **post}} for post in posts]
    return {"kind": "Listing", "data": {"children": children}}


def channel(*titles):
    return {"title": "News", "pubDate": MAILED, "item": [{"title": t, "pubDate": MAILED} for t in titles]}


def telegram(text):
    return {"date": "2021-03-04T18:06:07", "date_unixtime": str(SECONDS), "text": text}


EXPORTS = {
    "telegram": {"messages": [telegram(["Crue à ", {"type": "bold", "text": "Nîmes"}]), telegram(SECOND)]},
    "reddit thread": [listing({"selftext": FIRST}), listing({"body": SECOND, "replies": ""})],
    "reddit replies": listing({"body": FIRST, "replies": listing({"body": SECOND})}),
    "rss": {"rss": {"channel": channel(FIRST, SECOND)}},
    "rss channels": [channel(FIRST), channel(SECOND)],
    "facebook": [
        {"timestamp": SECONDS, "title": "Ann updated her status.", "data": [{"post": post}, {"other": 1}]}
        for post in (GARBLED, SECOND)
    ],
    "messenger": {
        "messages": [
            {"sender_name": "Ann", "timestamp_ms": SECONDS * 1000, "content": post}
            for post in (GARBLED, SECOND)
        ]
    },
    "gdelt": {"articles": [{"seendate": "20210304T170607Z", "title": title} for title in (FIRST, SECOND)]},
    "lists": {"date": [MAILED] * 2, "text": [FIRST, SECOND]},
    "pandas": json.loads(pd.DataFrame({"date": MOMENT, "text": [FIRST, SECOND]}).to_json(date_format="iso")),
}


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("name", EXPORTS)
def test_json_exports(write, name, indent):
    loaded = load(write("a.json", json.dumps(EXPORTS[name], indent=indent)))
    assert (loaded.column("text"), loaded.column("timestamp")) == ([FIRST, SECOND], [MOMENT] * 2)
    assert not loaded.rejects


def test_every_chunk_of_json_lines_is_restored(write, small_pieces):
    loaded = load(write("a.jsonl", json_lines(EXPORTS["messenger"]["messages"] * 30)))
    assert loaded.column("text") == [FIRST, SECOND] * 30


def test_removed_reddit_posts_keep_only_their_titles(write):
    content = f"created_utc,title,selftext\n{SECONDS},One,[removed]\n{SECONDS},Two,[deleted] by whom?\n"
    assert load(write("a.csv", content)).column("text") == ["One", "Two\n[deleted] by whom?"]


def test_twitter_archive(write):
    tweets = [{"tweet": {"id_str": "7", "created_at": MAILED, "full_text": FIRST}}]
    loaded = load(write("tweets.js", f"window.YTD.tweets.part0 = {json.dumps(tweets, indent=2)}"))
    assert (loaded.column("id"), loaded.column("text")) == (["7"], [FIRST])


@pytest.mark.parametrize(
    ("header", "time"),
    [
        ("Datum;Uhrzeit;Überschrift;Inhalt", "25.03.2021;17:06"),
        ("Fecha;Hora;Titular;Contenido", "25/03/2021;17:06"),
        ("Date de publication;Titre;Contenu", "25 mars 2021 à 17h06"),
        ("Дата;Заголовок;Текст", "25 марта 2021 г. в 17:06"),
        ("日期;标题;内容", "2021年3月25日 17时06分"),
        ("发布时间;标题;正文", "2021/3/25 下午 5:06"),
        ("日時;タイトル;本文", "2021年3月25日(木) 17時06分00秒"),
    ],
)
def test_tables_in_other_languages(write, header, time):
    loaded = load(write("a.csv", f"{header}\n{time};One;Two\n"))
    assert (loaded.column("text"), loaded.column("timestamp")) == (["One\nTwo"], [utc(2021, 3, 25, 17, 6)])


def test_ids_that_a_spreadsheet_rounded_do_not_make_posts_one(write):
    rows = "".join(f"{id};2021-03-04;post {n}\n" for n, id in enumerate(["1,36752E+18"] * 2 + ["1e5", "a+b"]))
    loaded = load(write("a.csv", f"id;date;text\n{rows}"))
    first, second, *others = loaded.column("id")
    assert first != second
    assert others == ["1e5", "a+b"]
    assert "rounded" in loaded.notes[-1]


def test_row_numbers_can_be_declined_as_ids(write, tmp_path):
    for name in "ab":
        write(f"{name}.csv", f"id,date,text\n1,2021-03-04,post {name}\n")
    loaded = load(tmp_path, id_column="")
    assert len(set(loaded.column("id"))) == 2
    assert loaded.column("input_id") == ["1", "1"]


def test_posts_with_threads_are_not_taken_for_pages(write):
    rows = [post(number, messages=[post(9)]) for number in (1, 2)]
    assert load(write("a.jsonl", json_lines(rows))).column("id") == ["1", "2"]


def test_a_lone_column_of_text_is_not_taken_for_an_empty_table(write):
    with pytest.raises(TopictideError, match=r"no time column.*'text'"):
        load(write("a.csv", "text\nfirst\nlast, with a comma\n"))


def test_compressions(write):
    content = b"date,text\n2021-03-04,One\n"
    for packed in (
        bz2.compress(content, 1),
        bz2.compress(content),
        pa.compress(content, "zstd", asbytes=True),
    ):
        assert load(write("a", packed)).column("text") == ["One"]
    with pytest.raises(TopictideError, match="xz; unpack it"):
        load(write("a", lzma.compress(content)))
