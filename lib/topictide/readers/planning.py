"""Cut files into parts and settle how to read them, before any job starts."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import pyarrow as pa

from topictide.config import Config
from topictide.readers import limits
from topictide.readers.chunks import Span
from topictide.readers.files import InputFile
from topictide.readers.formats import detect_format, read_chunks
from topictide.readers.layout import Layout, OrderEvidence, choose_layout, undecided_order, weigh_order
from topictide.readers.names import MissingColumnError
from topictide.readers.settings import DateOrder
from topictide.readers.streams import explained, is_utf8, open_bytes

_SAMPLED_FILES = 24
_SEARCHED_CHUNKS = 8  # for a column that the first rows of JSON lack
_COMPRESSED = (".gz", ".bz2", ".zst", ".xlsx")
_USUAL_COMPRESSION = 4


class Part(NamedTuple):
    """What one task reads. Without a span it is a whole small file, which the task examines for itself."""

    uri: str
    size: int  # bytes, roughly, once decompressed
    span: Span | None = None
    layout: Layout | None = None  # None if the span has no rows but rejects
    order: DateOrder | None = None  # of day and month in the other files


class Plan(NamedTuple):
    parts: list[Part]
    notes: list[str]


class Survey(NamedTuple):
    """A file, or a sheet of it, as its first rows show it."""

    span: Span
    size: int
    layout: Layout | None
    evidence: OrderEvidence

    def settled(self, others: DateOrder | None) -> Layout | None:
        """The layout, with the day and month order that its own dates prove, or else that of other files."""
        if self.layout is None:
            return None
        order = self.evidence.order or others
        if self.evidence.undecided and not order:
            raise undecided_order(self.layout, _name(self.span), self.evidence.undecided)
        return self.layout.with_order(order)


def plan(files: Sequence[InputFile], config: Config) -> Plan:
    """Of many small files only some are examined here, so that planning stays quick."""
    files = sorted(file for file in files if file.size)
    step = -(-len(files) // _SAMPLED_FILES)
    notes: list[str] = []
    surveys: list[Survey] = []
    deferred = []
    for index, file in enumerate(files):
        if index % step == 0 or file.size > limits.PART_BYTES // 2:
            surveys += survey_file(file.uri, file.size, config, notes)
        else:
            deferred.append(file)
    while deferred and not _orders(surveys) and any(survey.evidence.undecided for survey in surveys):
        file = deferred.pop()
        surveys += survey_file(file.uri, file.size, config, notes)
    orders = _orders(surveys)
    order = orders.pop() if len(orders) == 1 else None
    parts = [Part(file.uri, _inflated(file.uri, file.size), order=order) for file in deferred]
    for survey in surveys:
        layout = survey.settled(order)
        notes += layout.notes if layout else ()
        parts += [Part(span.uri, size, span, layout) for span, size in _split(survey, config)]
    return Plan(sorted(parts, key=lambda part: part.uri), list(dict.fromkeys(notes)))


def _orders(surveys: list[Survey]) -> set[DateOrder]:
    return {survey.evidence.order for survey in surveys if survey.evidence.order}


def survey_file(uri: str, size: int, config: Config, notes: list[str]) -> list[Survey]:
    with explained(uri, config.input.encoding):
        found = detect_format(uri, config.input)
        if found != "excel":
            return [_survey(Span(uri, found), size, config)]
        from topictide.readers.workbooks import sheet_spans

        spans = sheet_spans(uri, config)
    # Workbooks often have a sheet of notes or totals beside their data.
    surveys, errors = [], []
    for span in spans:
        try:
            surveys.append(_survey(span, size // len(spans) + 1, config))
        except MissingColumnError as error:
            errors.append(error)
            notes.append(f"left out {_name(span)}, which lacks the columns")
    if errors and not any(survey.layout for survey in surveys):
        raise errors[0]
    return surveys


def _survey(span: Span, size: int, config: Config) -> Survey:
    chunks = (chunk for chunk in read_chunks(span, config) if len(chunk.table))
    error = None
    for chunk in islice(chunks, _SEARCHED_CHUNKS if span.format in ("json", "jsonl") else 1):
        try:
            layout = choose_layout(chunk.table, _name(span), config, chunk.records)
        except MissingColumnError as missing:
            error = error or missing
            continue
        evidence = weigh_order([chunk.table], layout, _name(span))
        if evidence.undecided and not evidence.order:
            evidence = weigh_order(tables_of(span, config), layout, _name(span))
        return Survey(span, size, layout, evidence)
    if error:
        raise error
    return Survey(span, size, None, OrderEvidence())


def tables_of(span: Span, config: Config) -> Iterator[pa.Table]:
    """All the rows of the file or sheet that a span is in."""
    return (chunk.table for chunk in read_chunks(span._replace(start=0, end=None), config))


def _split(survey: Survey, config: Config) -> list[tuple[Span, int]]:
    span, size = survey.span, survey.size
    if span.format == "parquet":
        from topictide.readers.parquet import group_spans

        return group_spans(span.uri)
    count = round(size / limits.PART_BYTES)
    if span.format == "jsonl" and count > 1 and is_utf8(config.input.encoding):
        with open_bytes(span.uri) as file:
            if file.seekable():
                cuts = [size * index // count for index in range(count + 1)]
                return [(span._replace(start=cuts[i], end=cuts[i + 1]), size // count) for i in range(count)]
    return [(span, _inflated(span.uri, size))]


def _inflated(uri: str, size: int) -> int:
    return size * _USUAL_COMPRESSION if uri.endswith(_COMPRESSED) else size


def _name(span: Span) -> str:
    return f"{span.uri} (sheet {span.sheet})" if span.sheet else span.uri
