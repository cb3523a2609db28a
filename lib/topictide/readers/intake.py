"""The readers' public face: files, tables and messages in, documents and rejects out."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from topictide.config import Config
from topictide.readers.chunks import Chunk, Intake, Span
from topictide.readers.documents import no_documents, to_documents
from topictide.readers.flatten import Flattener
from topictide.readers.formats import read_chunks
from topictide.readers.layout import Layout, choose_layout, undecided_order, weigh_order
from topictide.readers.messages import read_messages
from topictide.readers.planning import Part, Plan, plan, survey_file, tables_of
from topictide.readers.streams import explained

__all__ = ["Intake", "Layout", "Part", "Plan", "plan", "plan_table", "read", "read_messages", "read_table"]


def read(part: Part, config: Config, now: int) -> Iterator[Intake]:
    """A part's documents and rejects, in bounded chunks. `now` is the time of ingest, in microseconds."""
    if part.span:
        yield from _read_span(part.span, part.layout, config, now)
    else:
        for survey in survey_file(part.uri, part.size, config, []):
            yield from _read_span(survey.span, survey.settled(part.order), config, now)


def _read_span(span: Span, layout: Layout | None, config: Config, now: int) -> Iterator[Intake]:
    searched = False
    with explained(span.uri, config.input.encoding):
        for chunk in read_chunks(span, config):
            if layout is None:
                yield no_documents(chunk)
                continue
            intake = to_documents(chunk, layout, config, now)
            if (
                len(intake.rejects)
                and not searched
                and weigh_order([chunk.table], layout, span.uri).undecided
            ):
                # Dates like 03/04/2021 begin only after the rows that planning saw.
                layout = layout.with_order(weigh_order(tables_of(span, config), layout, span.uri).order)
                intake, searched = to_documents(chunk, layout, config, now), True
            yield intake


def plan_table(sample: pa.Table, source: str, config: Config) -> Layout:
    """How to read a Delta table or DataFrame. Only the sample settles the order of day and month."""
    flat = Flattener(config).from_arrow(sample)
    layout = choose_layout(flat, source, config)
    order, undecided = weigh_order([flat], layout, source)
    if undecided and not order:
        raise undecided_order(layout, source, undecided)
    return layout.with_order(order)


def read_table(table: pa.Table, source: str, layout: Layout, config: Config, now: int) -> Intake:
    with explained(source, config.input.encoding):
        flat = Flattener(config).from_arrow(table)
        chunk = Chunk(flat, np.arange(len(table)), lambda row: f"{source}: row {row + 1}")
        return to_documents(chunk, layout, config, now)
