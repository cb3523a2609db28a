"""Tell a file's format from its first bytes, and hand it to that format's reader."""

import re
from collections.abc import Iterator
from importlib import import_module

from topictide.config import Config
from topictide.readers import limits
from topictide.readers.chunks import Chunk, Span
from topictide.readers.json_values import BadJsonError, parse_json
from topictide.readers.settings import Format, InputSettings
from topictide.readers.streams import explained, open_bytes

# Imported on use, so that no job pays for the libraries of formats that it does not meet.
_READERS = {
    "jsonl": "json_lines",
    "json": "json_documents",
    "csv": "delimited",
    "tsv": "delimited",
    "parquet": "parquet",
    "excel": "workbooks",
}
_ARRAY = re.compile(r"\[\s*(\{|$)")
_SIGNATURES: dict[bytes, Format] = {b"PAR1": "parquet", b"PK\x03\x04": "excel", b"\xd0\xcf\x11\xe0": "excel"}


def read_chunks(span: Span, config: Config) -> Iterator[Chunk]:
    reader = import_module(f"topictide.readers.{_READERS[span.format]}")
    with explained(span.uri, config.input.encoding):
        yield from reader.read_chunks(span, config)


def detect_format(uri: str, settings: InputSettings) -> Format:
    if settings.format:
        return settings.format
    with explained(uri, settings.encoding), open_bytes(uri) as file:
        head = file.read(limits.SAMPLE_BYTES)
    if head[:4] in _SIGNATURES:
        return _SIGNATURES[head[:4]]
    suffixes = set(uri.rpartition("/")[2].lower().split(".")[1:])
    if suffixes & {"csv", "tsv"}:
        return "csv"
    # Only the look of the text matters here; the reader decodes strictly.
    text = head.decode(settings.encoding, "ignore").lstrip("\ufeff \t\r\n")
    first, *others = (line.rstrip() for line in text.split("\n", 20)[:20])
    if first.startswith("window.YTD."):  # Twitter's archive
        return "json"
    opens_document = first == "{" or (bool(_ARRAY.match(first)) and not _is_json(first))
    if suffixes & {"jsonl", "ndjson"}:
        return "json" if opens_document else "jsonl"
    if not opens_document and any(line.startswith("{") and _is_json(line) for line in (first, *others)):
        return "jsonl"
    return "json" if first.startswith(("{", "[")) or "json" in suffixes else "csv"


def _is_json(line: str) -> bool:
    try:
        parse_json(line.encode())
    except BadJsonError:
        return False
    return True
