"""What CSV files and worksheets share: a header somewhere near the top, and rows of text below it."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.config import Config
from topictide.readers import limits
from topictide.readers.chunks import Chunk, Reject
from topictide.readers.flatten import distinct_names
from topictide.readers.json_values import to_json
from topictide.readers.names import Header
from topictide.readers.values import only

HEADER_ROWS = 50  # how far down a header is looked for
_CELL_BYTES = 8

Cells = list[str]


def find_header(rows: Iterable[Cells], source: str, config: Config) -> int:
    """The first row that names the needed columns. Failing that, the error lists the likeliest row."""
    headers = []
    for index, cells in enumerate(rows):
        header = Header([cell.strip() for cell in cells], config)
        if header.is_complete():
            return index
        headers.append(header)
    likeliest = max(headers, key=_merit)
    likeliest.roles(source)
    return headers.index(likeliest)


def _merit(header: Header) -> tuple[bool, int]:
    return header.has_content() or header.has_time(), sum(map(bool, header.names))


def grid_chunks(
    header: Cells, rows: Iterable[tuple[int, Cells] | Reject], source: Callable[[int], str]
) -> Iterator[Chunk]:
    """Chunks of the numbered rows below a header. Blank rows are not rows."""
    names = distinct_names(" ".join(cell.split()) or f"column_{n}" for n, cell in enumerate(header, 1))
    width, widest = len(names), 0
    numbers: list[int] = []
    cells: Cells = []
    rejects: list[Reject] = []
    size, most = 0, limits.SAMPLE_BYTES
    for item in rows:
        if isinstance(item, Reject):
            rejects.append(item)
            size += len(item.raw)
        elif content := "".join(item[1]).strip():
            number, row = item
            size += len(content) + _CELL_BYTES * width
            # Empty fields past the header are harmless if the first row has them too. Otherwise they
            # betray an unquoted delimiter, which has pushed the fields along.
            widest = widest or max(len(row), width)
            if len(row) > width and (len(row) > widest or "".join(row[width:]).strip()):
                rejects.append(
                    Reject(number, to_json(row), f"too many fields: {len(row)} for {width} columns")
                )
            else:
                numbers.append(number)
                # Some programs leave out the empty fields at a row's end.
                cells += row if len(row) == width else (row + [""] * width)[:width]
        if size > most:
            yield _chunk(names, numbers, cells, rejects, source)
            numbers, cells, rejects, size, most = [], [], [], 0, limits.CHUNK_BYTES
    yield _chunk(names, numbers, cells, rejects, source)


def _chunk(
    names: list[str], numbers: list[int], cells: Cells, rejects: list[Reject], source: Callable[[int], str]
) -> Chunk:
    columns = [pa.array(cells[index :: len(names)], pa.string()) for index in range(len(names))]
    table = pa.table([only(column, pc.not_equal(column, "")) for column in columns], names=names)
    return Chunk(table, np.array(numbers, np.int64), source, rejects=rejects)
