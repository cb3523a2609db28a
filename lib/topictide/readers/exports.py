"""Well-known exports whose records do not hold their words as plain text."""

from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from topictide.readers.flatten import Record
from topictide.readers.values import only

REDDIT_BODIES = ("selftext", "body")


def without_removed(bodies: pa.Array) -> pa.Array:
    """Reddit's placeholders would make one topic of all the posts that it took down."""
    return only(bodies, pc.invert(pc.is_in(bodies, pa.array(["[removed]", "[deleted]"]))))


def with_plain_text(record: Record) -> Record:
    text = record.get("text")
    if type(text) is list and dict in map(type, text):  # Telegram, where a message has a link or bold type
        pieces = [piece.get("text") if type(piece) is dict else piece for piece in text]
        return record | {"text": "".join(piece for piece in pieces if type(piece) is str)}
    if text is not None:
        return record
    if type(data := record.get("data")) is list and "timestamp" in record:  # a Facebook post
        posts = [item["post"] for item in data if type(item) is dict and type(item.get("post")) is str]
        return record | {"text": _from_meta("\n".join(posts))} if posts else record
    if "sender_name" in record and "timestamp_ms" in record:  # Messenger and Instagram
        return {key: _from_meta(value) if type(value) is str else value for key, value in record.items()}
    return record


def _from_meta(text: str) -> str:
    """Meta's downloads write each byte of UTF-8 as a character of its own."""
    with suppress(UnicodeError):
        return text.encode("latin-1").decode()
    return text
