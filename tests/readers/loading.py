"""Run the readers over files as a job does, and gather what they return."""

import json
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import msgspec
import pyarrow as pa
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st

from topictide.config import Config
from topictide.readers.files import list_files
from topictide.readers.intake import plan, read
from topictide.readers.kept import conform, widen
from topictide.readers.schemas import DOCUMENTS

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def utc(*fields):
    return datetime(*fields, tzinfo=UTC)


NOW = (utc(2026, 12, 1) - EPOCH) // timedelta(microseconds=1)


def seeded(examples):
    """Settings for a property test. Shrinking would write and read a file for minutes."""
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )


# Any JSON at all, under the keys that matter.
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["", "a", "text"]), inner),
    max_leaves=4,
)
FIELDS = st.dictionaries(st.sampled_from(["id", "timestamp", "text", "labels", "x", "X", "mood"]), VALUES)


class Loaded(NamedTuple):
    documents: pa.Table
    rejects: list
    notes: list

    def column(self, name):
        return self.documents[name].to_pylist()

    @property
    def reasons(self):
        return [reject["reason"].partition(":")[0] for reject in self.rejects]

    @property
    def lines(self):
        return [int(reject["source"].rpartition(":")[2]) for reject in self.rejects]


def configured(timezone="UTC", vector=None, sentiment=None, **given):
    tables = {"input": given, "stories": {"vector_column": vector}, "sentiment": {"column": sentiment}}
    return msgspec.convert({"timezone": timezone, **tables}, Config)


def gathered(intakes, notes=()):
    schema = widen(DOCUMENTS, (intake.documents.schema for intake in intakes))
    tables = [schema.empty_table(), *(conform(intake.documents, schema) for intake in intakes)]
    rejects = [reject for intake in intakes for reject in intake.rejects.to_pylist()]
    return Loaded(pa.concat_tables(tables), rejects, list(notes))


def load(path, **settings):
    config = configured(**settings)
    planned = plan(list_files([str(path)]), config)
    return gathered([intake for part in planned.parts for intake in read(part, config, NOW)], planned.notes)


def post(number, **fields):
    return {"id": str(number), "timestamp": "2021-03-04T05:06:07Z", "text": f"post {number}"} | fields


def json_lines(records):
    return "".join(f"{record if isinstance(record, str) else json.dumps(record)}\n" for record in records)
