"""What CSV files and worksheets share: a header somewhere near the top, and rows of text below it."""

from collections.abc import Callable, Iterable, Iterator, Sequence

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

Cells = list[str]


def header_merit(cells: Cells, config: Config) -> tuple[int, int]:
    """Sorts a row with the needed columns above a title, and failing that a wide row above a narrow one."""
    header = Header([cell.strip() for cell in cells], config)
    width = sum(map(bool, header.names))
    known = header.has_content() + header.has_time()
    return (known if width > 1 else 0), (0 if known == 2 else width)


def find_header(rows: Sequence[Cells], config: Config) -> int:
    return max(range(len(rows)), key=lambda index: header_merit(rows[index], config), default=0)


def grid_chunks(
    header: Cells, rows: Iterable[tuple[int, Cells] | Reject], source: Callable[[int], str]
) -> Iterator[Chunk]:
    """Chunks of the numbered rows below a header. Blank rows are not rows."""
    names = distinct_names(" ".join(cell.split()) or f"column_{n}" for n, cell in enumerate(header, 1))
    width = len(names)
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
            size += len(content) + width
            if len(row) > width and "".join(row[width:]).strip():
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
