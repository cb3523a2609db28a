"""Find the records inside JSON values such as API pages."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from topictide.config import Config
from topictide.readers.chunks import Chunk, Reject
from topictide.readers.exports import with_plain_text
from topictide.readers.flatten import Flattener, Record
from topictide.readers.json_values import to_json
from topictide.readers.names import Header

Path = tuple[str, ...]

_EVERY_KEY = "*"
_THREAD_KEYS = ("parent", "replies")  # in a conversation, each holds the same shape again
_BY_COLUMN = "whole columns"  # stands for a path where pandas has written a table a column at a time
_REDDIT_LISTING = ("data", "children", "data")
_CHANNEL_KEYS = ("items", "item", "entries", "entry")
_PAGE_KEYS = (*_CHANNEL_KEYS, "results", "articles", "posts", "messages", "docs")
_ASIDES = ("user", "users", "author", "account", "includes")  # these too have a time and a description
_DEEPEST_PATH = 6
_EXAMINED = 100  # objects at one path, and paths at one depth


def find_path(values: Sequence[Any], config: Config) -> Path | None:
    """The shallowest path to objects with a time and a text, or failing that to objects with a text."""
    if config.input.records is not None:
        return tuple(filter(None, config.input.records.split(".")))
    roots = _objects(values)
    if len(roots) == 1 and _rows_of_columns(roots[0]) and Header(roots[0], config).is_complete():
        return (_BY_COLUMN,)
    flattener = Flattener(config)
    for test in (Header.is_complete, Header.has_content):

        def fits(objects: list[Record], test: Callable[[Header], bool] = test) -> bool:
            return any(test(Header(flattener.names(item), config)) for item in objects)

        path = _search(roots, fits)
        if path is not None:
            return path
    if len(roots) == 1 and not Header(roots[0], config).has_time():
        # The last page of an API often has no records.
        return next(((key,) for key in ("data", *_PAGE_KEYS) if roots[0].get(key) == []), None)
    return None


def _search(roots: list[Record], fits: Callable[[list[Record]], bool]) -> Path | None:
    if fits(roots):
        return _inside_pages(roots, fits)
    level: list[tuple[Path, list[Record]]] = [((), roots)]
    for _ in range(_DEEPEST_PATH):
        deeper = []
        for path, objects in level[:_EXAMINED]:
            keys = list({key: None for item in objects for key in item if key not in _ASIDES})[:_EXAMINED]
            children = {key: _objects(item.get(key) for item in objects) for key in keys}
            found = [key for key, held in children.items() if fits(held)]
            if found:
                step = found[0] if len(found) == 1 else _EVERY_KEY
                return (*path, step, *_inside_pages(_objects(children[key] for key in found), fits))
            deeper += [((*path, key), held) for key, held in children.items() if held]
        level = deeper
    return None


def _inside_pages(objects: list[Record], fits: Callable[[list[Record]], bool]) -> Path:
    """A page or a channel may have a title and a date of its own, and is then no record."""
    # Many objects that each hold posts or messages are themselves posts, with their threads.
    usual = _PAGE_KEYS if len(objects) == 1 else _CHANNEL_KEYS
    keys = (key for key in usual if all(isinstance(item.get(key), list) for item in objects))
    return next(((key,) for key in keys if fits(_objects(item[key] for item in objects))), ())


def _rows_of_columns(table: Record) -> list[Record]:
    """The rows of an object whose values are all columns, as lists or by row name. Otherwise none."""
    columns = [dict(enumerate(value)) if isinstance(value, list) else value for value in table.values()]
    if not columns or not all(
        isinstance(item, dict) and item.keys() == columns[0].keys() for item in columns
    ):
        return []
    return [{name: column[row] for name, column in zip(table, columns, strict=True)} for row in columns[0]]


def _objects(values: Iterable[Any]) -> list[Record]:
    objects: list[Record] = []
    for value in values:
        items = value[:_EXAMINED] if isinstance(value, list) else [value]
        objects += [item for item in items if isinstance(item, dict)]
        if len(objects) >= _EXAMINED:
            break
    return objects


def records_at(value: Any, path: Path) -> Iterator[Any]:
    """What stands at a path, through lists. Where the path breaks off, the value that lacks it, boxed."""
    if isinstance(value, list):
        for item in value:
            yield from records_at(item, path)
    elif not path:
        yield value
        replies = value.get("replies") if isinstance(value, dict) else None
        if isinstance(replies, dict) and replies.get("kind") == "Listing":
            yield from records_at(replies, _REDDIT_LISTING)
    elif not isinstance(value, dict):
        yield [value]
    elif path[0] == _BY_COLUMN:
        yield from _rows_of_columns(value) or [value]
    elif path[0] == _EVERY_KEY:
        yield from records_at([child for child in value.values() if isinstance(child, dict | list)], path[1:])
    elif (child := value.get(path[0])) is None:
        yield [value]
    else:
        if len(path) == 1 and isinstance(child, dict):
            # An envelope around one record often holds its id.
            child = {key: item for key, item in value.items() if not isinstance(item, dict | list)} | child
        yield from records_at(child, path[1:])
        for key in _THREAD_KEYS:
            if key != path[0] and isinstance(value.get(key), dict | list):
                yield from records_at(value[key], path)


def split_records(
    values: Iterable[tuple[int, Any]], path: Path, rejects: list[Reject]
) -> tuple[list[int], list[Record]]:
    """The records in numbered values, each with its value's number. Whatever else is there is rejected."""
    rows, records = [], []
    for row, value in values:
        for item in (value,) if not path and type(value) is dict else records_at(value, path):
            if type(item) is dict:
                rows.append(row)
                records.append(with_plain_text(item))
            elif type(item) is list:
                rejects.append(Reject(row, to_json(item[0]), f"no records: nothing at {'.'.join(path)}"))
            else:
                rejects.append(Reject(row, to_json(item), "not a JSON object"))
    return rows, records


def record_chunk(
    rows: Sequence[int],
    records: Sequence[Record],
    source: Callable[[int], str],
    rejects: list[Reject],
    config: Config,
) -> Chunk:
    table = Flattener(config).from_records(records)
    return Chunk(
        table,
        np.array(rows, np.int64),
        source,
        lambda indices: [to_json(records[i]) for i in indices],
        rejects,
    )
