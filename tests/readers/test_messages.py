import json

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from readers.loading import FIELDS, NOW, configured, gathered, post, seeded
from topictide.readers.intake import read_messages

GOOD = [
    post(1, likes=5),
    {"ID": 2, "created_at": 1614877567000, "content": "two", "likes": "many"},
    {"data": [post(3, likes=1.5), {"id": 4, "date": "25/03/2021", "title": "four"}]},
]
BAD = {
    None: "empty message",
    b"{": "invalid JSON",
    b"7": "not a JSON object",
    b'{"text": "caf\xe9"}': "undecodable bytes",
    b'{"text": "undated"}': "missing column",
    b'{"text": "a", "date": "03/04/2021"}': "ambiguous date",
    b"[" * 5000: "nested too deeply",
}
MESSAGES = [*(json.dumps(message).encode() for message in GOOD), *BAD]


def read(messages, **settings):
    sources = pa.array([f"topic:{offset}" for offset in range(len(messages))], pa.string())
    return read_messages(pa.array(messages, pa.binary()), sources, configured(**settings), NOW)


def test_every_message_is_accounted_for():
    intake = read(MESSAGES)
    loaded = gathered([intake])
    assert (loaded.column("id"), intake.rows.tolist()) == (["1", "2", "3", "4"], [0, 1, 2, 2])
    assert dict(zip(loaded.lines, loaded.reasons, strict=True)) == dict(enumerate(BAD.values(), len(GOOD)))
    assert not read([]).documents


def test_a_message_does_not_depend_on_its_batch():
    together = read(MESSAGES)
    both = gathered([together, *(read([message]) for message in MESSAGES)]).documents.to_pylist()
    assert both[:4] == both[4:]


def test_named_columns_may_be_absent_from_a_message():
    messages = [{"at": "2021", "words": "a", "client": "acme"}, {"body": {"at": "2021", "words": "b"}}]
    given = {"time_column": "at", "text_columns": ["words"], "feed_column": "client"}
    intake = read([json.dumps(message).encode() for message in messages], **given)
    assert intake.documents["feed"].to_pylist() == ["acme", "default"]


@seeded(80)
@given(st.lists(FIELDS, max_size=4))
def test_no_message_raises(changes):
    intake = read([json.dumps(post(1) | change).encode() for change in changes], sentiment="mood")
    rejected = gathered([intake]).lines
    assert sorted({*intake.rows.tolist(), *rejected}) == list(range(len(changes)))
