"""Excel and OpenDocument workbooks. Cells become text, as they would in a CSV file."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from itertools import chain, islice
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from topictide.config import Config
from topictide.errors import TopictideError
from topictide.readers.chunks import Chunk, Span
from topictide.readers.grids import HEADER_ROWS, find_header, grid_chunks
from topictide.readers.streams import open_bytes
from topictide.readers.values import value_text


def sheet_spans(uri: str, config: Config) -> list[Span]:
    """The worksheets, or the one that the user named."""
    with _opened(uri) as workbook:
        sheets = [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    wanted = config.input.records
    if wanted and wanted not in sheets:
        raise TopictideError(f"{uri} has no sheet {wanted!r} (--records). Its sheets: {', '.join(sheets)}")
    return [Span(uri, "excel", sheet=sheet) for sheet in ([wanted] if wanted else sheets)]


def read_chunks(span: Span, config: Config) -> Iterator[Chunk]:
    with _opened(span.uri) as workbook:
        sheet = workbook.get_sheet_by_name(span.sheet or "", load_merged_cells=False)
    if sheet.start is None:
        return
    rows = ([_cell_text(cell) for cell in row] for row in sheet.iter_rows())
    head = list(islice(rows, HEADER_ROWS))
    top = find_header(head, f"{span.uri} (sheet {span.sheet})", config)
    below = enumerate(chain(head[top + 1 :], rows), top + 2)
    yield from grid_chunks(head[top], below, lambda row: f"{span.uri}: sheet {span.sheet}, row {row}")


@contextmanager
def _opened(uri: str) -> Iterator[CalamineWorkbook]:
    try:
        with open_bytes(uri) as file, CalamineWorkbook.from_filelike(io.BytesIO(file.read())) as workbook:
            yield workbook
    except CalamineError as error:
        raise TopictideError(
            f"cannot read {uri} as a workbook (unpack a zip archive first): {error}"
        ) from error


def _cell_text(cell: Any) -> str:
    if isinstance(cell, date | time | timedelta):
        return str(cell)
    return value_text(cell) or ""
