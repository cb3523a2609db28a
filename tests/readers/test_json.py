import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from readers.loading import FIELDS, configured, json_lines, load, post, seeded, utc
from topictide.errors import TopictideError
from topictide.readers import limits
from topictide.readers.files import list_files
from topictide.readers.intake import plan

WHEN = "2021-03-04T05:06:07Z"


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"id": "x", "text": "cut', "invalid JSON"),
        (json.dumps(post(1)) * 2, "invalid JSON"),
        ("null", "not a JSON object"),
        ("{}", "no time"),
        (json.dumps(post(1, text=None)), "no text"),
        (json.dumps(post(1, text=" \n")), "no text"),
        ('{"a":' * 300 + "1" + "}" * 300, "nested too deeply"),
        ('{"a":' + "[" * 50_000 + "]" * 50_000 + "}", "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_lines_are_rejects_with_their_numbers_in_any_part(write, small_pieces, line, reason):
    numbers = [1, 2, 50, 77, 149, 150]
    rows = [line if number in numbers else "" if number == 30 else post(number) for number in range(1, 151)]
    path = write("a.jsonl", json_lines(rows).rstrip())
    loaded = load(path)
    assert len(plan(list_files([str(path)]), configured()).parts) > 3
    assert loaded.column("id") == [str(n) for n in range(1, 151) if n not in (*numbers, 30)]
    assert (loaded.lines, loaded.reasons) == (numbers, [reason] * 6)
    assert all(reject["raw"].replace(" ", "")[:50] == line.replace(" ", "")[:50] for reject in loaded.rejects)


def test_parts_share_out_the_lines_wherever_they_are_cut(write, monkeypatch, small_pieces):
    path = write("a.jsonl", json_lines([post(1), post(2, text="long " * 60), "bad", post(4)]))
    for size in range(30, 300, 13):
        monkeypatch.setattr(limits, "PART_BYTES", size)
        loaded = load(path)
        assert (loaded.column("id"), loaded.lines) == (["1", "2", "4"], [3])


def test_rows_past_the_size_limits_are_rejects(write, monkeypatch, small_pieces):
    monkeypatch.setattr(limits, "LINE_BYTES", 3000)
    monkeypatch.setattr(limits, "TEXT_BYTES", 1000)
    rows = [post(1), post(2, text="a" * 1001), post(3, text="a" * 20_000), post(4)]
    loaded = load(write("a.jsonl.gz", gzip.compress(json_lines(rows).encode())))
    assert loaded.column("id") == ["1", "4"]
    assert (loaded.lines, loaded.reasons) == ([2, 3], ["text too large", "row too large"])


def test_links_emoji_and_numbers_are_text(write):
    texts = ["https://example.com/a", "🎉", "the of", 42, ["One.", "Two."]]
    for text, expected in zip(texts, [*texts[:3], "42", "One.\nTwo."], strict=True):
        assert load(write("a.jsonl", json_lines([post(1, text=text)]))).column("text") == [expected]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_what_python_and_javascript_write(write, name):
    rows = [post(1, text="cut \ud83d", author=float("nan")), post(2, author="Ann")]
    loaded = load(
        write(name, "\ufeff" + (json_lines(rows) if name == "a.jsonl" else json.dumps(rows, indent=1)))
    )
    assert (loaded.column("text"), loaded.column("author")) == (["cut ", "post 2"], [None, "Ann"])


def test_large_ids_and_date_like_text_survive_the_fast_path(write, small_pieces):
    ids = [1.5, *range(2**53, 2**53 + 40), 2**64 + 1, *range(2**63 - 40, 2**63)]
    loaded = load(write("a.jsonl", json_lines(post(0, id=id, seen="2021-03-04") for id in ids)))
    assert loaded.column("id") == [str(id) for id in ids]
    assert set(loaded.column("seen")) == {"2021-03-04"}


@seeded(60)
@given(changes=st.lists(FIELDS, min_size=1, max_size=3))
def test_arrow_reads_a_line_as_python_does(write, monkeypatch, changes):
    """With a line to a piece, the first of two equal lines teaches the schema and the second uses it."""
    monkeypatch.setattr(limits, "SAMPLE_BYTES", 20)
    monkeypatch.setattr(limits, "CHUNK_BYTES", 20)
    rows = [post(0), *(post(1) | change for change in changes for _ in range(2))]
    loaded = load(write("a.jsonl", json_lines(rows)))
    documents = loaded.documents.to_pylist()[1:]
    assert len(documents) + len(loaded.rejects) == len(rows) - 1
    assert documents[::2] == documents[1::2]
    assert loaded.reasons[::2] == loaded.reasons[1::2]


def test_columns_that_appear_late_are_kept(write, small_pieces):
    rows = [*map(post, range(60)), post(60, labels=["late"], user={"name": "Ann"})]
    loaded = load(write("a.jsonl", json_lines(rows)))
    assert (loaded.column("labels")[-1], loaded.column("user_name")[-1]) == (["late"], "Ann")


def test_keys_that_are_data_give_a_bounded_number_of_columns(write):
    loaded = load(write("a.jsonl", json_lines(post(n, likes={f"user{n}": True}) for n in range(1000))))
    assert len(loaded.documents) == 1000
    assert loaded.documents.num_columns <= limits.KEPT_COLUMNS + 5


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "page",
    [
        [post(1), post(2)],
        {"meta": {"count": 2}, "response": {"docs": [post(1), post(2)]}},
        {"data": [post(1), post(2)], "includes": {"tweets": [post(3)]}},
        [{"data": [post(1)]}, {"data": [post(2)]}],
        {"hits": {"hits": [{"_id": n, "_source": {"date": WHEN, "text": f"post {n}"}} for n in (1, 2)]}},
        {"thread": {"post": post(1), "replies": [{"post": post(2), "replies": []}]}},
        {"a": post(1), "b": post(2)},
        {"title": "A feed", "date": WHEN, "items": [post(1), post(2)]},
    ],
)
def test_records_are_found_inside_pages(write, page, indent):
    loaded = load(write("page.json", json.dumps(page, indent=indent)))
    assert (loaded.column("id"), loaded.column("text"), loaded.rejects) == (
        ["1", "2"],
        ["post 1", "post 2"],
        [],
    )


def test_authors_and_empty_lists_are_not_taken_for_records(write):
    row = {"ts": WHEN, "words": "a", "items": [], "user": {"description": "b", "created_at": WHEN}}
    with pytest.raises(TopictideError, match=r"--text-column.*'words'"):
        load(write("a.jsonl", json_lines([row])))


def test_records_can_be_named(write):
    path = write(
        "a.jsonl", json_lines([{"data": [post(1)], "more": {"posts": [post(2)]}}, {"error": "busy"}])
    )
    loaded = load(path, records="more.posts")
    assert (loaded.column("id"), loaded.reasons, loaded.lines) == (["2"], ["no records"], [2])


def test_tweets(write):
    tweet = {"id": 1.0e18, "id_str": "1000000000000000001", "created_at": "Thu Mar 04 05:06:07 +0000 2021"}
    tweet |= {"text": "cut…", "extended_tweet": {"full_text": "cut no more"}}
    tweet |= {"user": {"screen_name": "ann", "created_at": "2009"}, "entities": {"hashtags": [{"text": "a"}]}}
    loaded = load(write("a.jsonl", json_lines([tweet])), label_column="entities.hashtags.text")
    assert loaded.documents.select(["id", "timestamp", "text", "labels", "user_screen_name"]).to_pylist() == [
        post(0, id=tweet["id_str"], timestamp=utc(2021, 3, 4, 5, 6, 7), text="cut no more")
        | {"labels": ["a"], "user_screen_name": "ann"}
    ]
    assert {"id from id_str", "time from created_at"} <= set(loaded.notes)


def test_a_post_without_words_takes_those_that_it_shares(write):
    toot = {"id": "1", "created_at": WHEN, "content": "", "reblog": {"content": "<p>shared</p>"}}
    assert load(write("a.jsonl", json_lines([toot]))).column("text") == ["<p>shared</p>"]


def test_an_array_is_read_in_pieces_and_its_cut_end_is_a_reject(write, small_pieces):
    loaded = load(write("a.json", json.dumps([*map(post, range(100))], indent=1)[:-12]))
    assert loaded.column("id") == [str(number) for number in range(99)]
    assert (loaded.reasons, loaded.lines) == (["invalid JSON"], [497])


def test_a_deep_element_of_an_array_is_a_reject(write):
    deep = '{"a":' + "[" * 5000 + '"]"' + "]" * 5000 + "}"
    loaded = load(write("a.json", f"[{json.dumps(post(1))},\n{deep},\n{json.dumps(post(2))}]"))
    assert (loaded.column("id"), loaded.reasons, loaded.lines) == (["1", "2"], ["nested too deeply"], [2])


def test_a_broken_array_names_the_line(write):
    text = json.dumps([post(1), post(2), post(3)], indent=1).replace('"post 2"', "post 2")
    with pytest.raises(TopictideError, match=r"a\.json:10 is not valid JSON"):
        load(write("a.json", text))


def test_a_file_cut_inside_a_character_loses_only_its_last_line(write):
    loaded = load(write("a.jsonl", (json_lines([post(1)]) + '{"text": "é').encode()[:-1]))
    assert (loaded.column("id"), loaded.reasons) == (["1"], ["invalid JSON"])
