"""How to read one input, decided from a sample of it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.config import Config
from topictide.errors import TopictideError
from topictide.readers import limits, time_numbers
from topictide.readers.calendar import Fault
from topictide.readers.ids import without_rounded
from topictide.readers.kept import stored_name
from topictide.readers.names import Header, Roles, plain
from topictide.readers.settings import NUMBER_FORMATS, DateOrder
from topictide.readers.time_spellings import order_evidence
from topictide.readers.times import TimeRules, join_time, parse_times
from topictide.readers.values import as_numbers, as_text, as_vectors, filled, whole


class Layout(NamedTuple):
    roles: Roles
    times: TimeRules
    dimensions: int | None = None  # of the vectors
    notes: Sequence[str] = ()

    def with_order(self, order: DateOrder | None) -> "Layout":
        if order is None:
            return self
        note = f"dates have the {'day' if order == 'dmy' else 'month'} first"
        return self._replace(times=self.times._replace(order=order), notes=[*self.notes, note])


class OrderEvidence(NamedTuple):
    order: DateOrder | None = None  # proved by some date
    undecided: str | None = None  # a date that could be in either order


def column_of(table: pa.Table, name: str | None) -> pa.Array:
    """A column, or nulls if these rows do not have it."""
    return whole(table[name]) if name in table.column_names else pa.nulls(len(table), pa.string())


def time_column(table: pa.Table, roles: Roles) -> pa.Array:
    return join_time([column_of(table, name) for name in roles.time])


def given_rules(config: Config) -> TimeRules:
    return TimeRules(config.timezone, config.input.time_format, config.input.date_order)


def choose_layout(sample: pa.Table, source: str, config: Config, records: str = "") -> Layout:
    """Raises TopictideError if the sample lacks a column, or its times are of no use."""
    sample = sample.slice(0, limits.CHUNK_ROWS)
    roles = _choose_roles(sample, source, config)
    rules = _time_rules(time_column(sample, roles)[: limits.SAMPLE_ROWS], roles, source, config)
    dimensions = None
    if roles.vector:
        vectors = as_vectors(column_of(sample, roles.vector)[: limits.SAMPLE_ROWS])
        modes = pc.mode(pc.list_value_length(vectors))
        dimensions = modes[0]["mode"].as_py() if len(modes) else None
    notes = _notes(roles, sample.column_names, records)
    ids = as_text(column_of(sample, roles.id)[: limits.SAMPLE_ROWS])
    if without_rounded(ids).null_count > ids.null_count:
        notes.append(f"ids derived from the content where {roles.id} holds a rounded number")
    return Layout(roles, rules, dimensions, notes)


def _choose_roles(sample: pa.Table, source: str, config: Config) -> Roles:
    """Columns with values come before empty ones, whatever their names."""
    everything = Header(filter(None, sample.column_names), config).roles(source)
    names = [name for name in sample.column_names if sample[name].null_count < len(sample)]
    try:
        roles = Header(names, config).roles(source)
    except TopictideError:
        return everything
    # A column that is only empty so far must still count if it has the very name of its role.
    return roles._replace(
        id=roles.id or everything.id,
        labels=roles.labels or everything.labels,
        time=everything.time if everything.time == ("timestamp",) else roles.time,
        text=everything.text if "text" in sample.column_names or len(everything.text) > 1 else roles.text,
    )


def _time_rules(column: pa.Array, roles: Roles, source: str, config: Config) -> TimeRules:
    rules = given_rules(config)
    if rules.format or pa.types.is_temporal(column.type):
        return rules
    text = filled(as_text(column)).drop_null()
    numbers = as_numbers(text).drop_null().to_numpy()
    if 2 * len(numbers) <= len(text):
        return rules
    if time_numbers.are_compact_minutes(numbers):
        return rules._replace(format="%Y%m%d%H%M")
    rules = rules._replace(unit=time_numbers.usual_unit(numbers))
    small = parse_times(text, rules).faults == Fault.SMALL_NUMBER
    if 4 * np.count_nonzero(small) > len(text):
        example = text[small.argmax()].as_py()
        raise TopictideError(
            f"column {'+'.join(roles.time)!r} of {source} holds numbers such as {example},"
            " which are not dates; name a column of full dates with --time-column, or say how to read these"
            f" with --time-format ({', '.join(NUMBER_FORMATS)} or a pattern such as %Y%m)"
        )
    return rules


def weigh_order(tables: Iterable[pa.Table], layout: Layout, source: str) -> OrderEvidence:
    """Read on until some date shows whether the day or the month comes first."""
    undecided = None
    if layout.times.order or layout.times.format:
        return OrderEvidence()
    for table in tables:
        column = time_column(table, layout.roles)
        if not pa.types.is_string(column.type):
            continue
        proofs, either = order_evidence(column)
        undecided = undecided or either
        if len(proofs) > 1 and undecided:
            raise TopictideError(
                f"column {'+'.join(layout.roles.time)!r} of {source} has both {proofs['dmy']!r} and"
                f" {proofs['mdy']!r}, so {undecided!r} is in doubt; give --date-order dmy or --date-order mdy"
            )
        if len(proofs) == 1:
            return OrderEvidence(next(iter(proofs)), undecided)
    return OrderEvidence(None, undecided)


def undecided_order(layout: Layout, source: str, example: str) -> TopictideError:
    return TopictideError(
        f"nothing settles whether {example!r} in column {'+'.join(layout.roles.time)!r} of {source} has the"
        " day or the month first; give --date-order dmy, --date-order mdy or a --time-format"
    )


def _notes(roles: Roles, names: list[str], records: str) -> list[str]:
    """What the user should know of the choice. Columns with their roles' own names go without saying."""
    text = [" or ".join(name for name in part if name in names) for part in roles.text]
    chosen = {
        "id": roles.id,
        "time": " + ".join(roles.time),
        "text": " + ".join(text),
        "labels": roles.labels,
    }
    notes = [f"records from {records}"] if records else []
    notes += [
        f"{role} from {name}" for role, name in chosen.items() if name and name not in (role, "timestamp")
    ]
    if not roles.id:
        notes.append("ids derived from the content")
    if not roles.feed and (feed := next((name for name in names if plain(name) == "feed"), None)):
        notes.append(
            f"column {feed} kept as {stored_name(feed)}; --feed-column {feed} would separate the feeds"
        )
    return notes
