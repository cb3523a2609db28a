"""What passes between a format's reader and the code that makes documents."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
import numpy as np
import pyarrow as pa

from topictide.readers import limits
from topictide.readers.schemas import REJECTS
from topictide.readers.settings import Format
from topictide.readers.values import as_text


class Span(NamedTuple):
    """A file or a stretch of it: bytes of JSON Lines, row groups of Parquet, or a workbook's sheet."""

    uri: str
    format: Format
    start: int = 0
    end: int | None = None
    sheet: str | None = None


class Reject(NamedTuple):
    row: int
    raw: str
    reason: str


@dataclass
class Chunk:
    """Rows of input as a flat table, whose column names are dotted paths."""

    table: pa.Table
    rows: np.ndarray  # each table row's line or row number in the input
    source: Callable[[int], str]  # names a line or row number for the user
    raw: Callable[[np.ndarray], Sequence[str]] | None = None  # the input behind some table rows
    rejects: list[Reject] = field(default_factory=list)  # what did not get as far as the table
    records: str = ""  # the path at which nested records were found

    def raw_rows(self, indices: np.ndarray) -> Sequence[str]:
        if self.raw:
            return self.raw(indices)
        columns = {name: as_text(self.table[name].take(indices)) for name in self.table.column_names}
        return [msgspec.json.encode(row).decode() for row in pa.table(columns).to_pylist()]

    def reject_table(self, more: Sequence[Reject] = ()) -> pa.Table:
        rejects = sorted([*self.rejects, *more])
        sources = [self.source(reject.row) for reject in rejects]
        raws = [reject.raw[: limits.RAW_CHARACTERS] for reject in rejects]
        return pa.table([sources, raws, [reject.reason for reject in rejects]], schema=REJECTS)


class Intake(NamedTuple):
    documents: pa.Table  # schemas.DOCUMENTS, then the kept columns
    rejects: pa.Table
    rows: np.ndarray  # each document's index in the given table or messages, or its line or row in a file
