"""The `[input]` table of the configuration."""

import codecs
import re
from typing import Literal

from topictide.settings import Settings

Format = Literal["jsonl", "json", "csv", "tsv", "parquet", "excel"]
DateOrder = Literal["dmy", "mdy"]

# Microseconds in each unit of time since 1970.
EPOCH_UNITS = {"seconds": 1e6, "milliseconds": 1e3, "microseconds": 1.0, "nanoseconds": 1e-3}
NUMBER_FORMATS = (*EPOCH_UNITS, "excel")


class InputSettings(Settings, frozen=True):
    # Columns are dotted paths. One that is not given is found by its usual names.
    id_column: str | None = None  # "" derives the ids from the content
    time_column: str | None = None  # `date+time` or `year+month+day` joins several
    text_columns: tuple[str, ...] = ()  # joined by line breaks
    label_column: str | None = None
    feed_column: str | None = None
    encoding: str = "utf-8"
    date_order: DateOrder | None = None  # of 03/04/2021; by default the column's other dates settle it
    time_format: str | None = None  # a strptime pattern, or one of NUMBER_FORMATS
    records: str | None = None  # dotted path to the records inside JSON, or a workbook's sheet
    format: Format | None = None  # by default told from each file's first bytes

    def __post_init__(self) -> None:
        try:
            "".encode(codecs.lookup(self.encoding).name)
        except LookupError:
            raise ValueError(f"unknown encoding {self.encoding!r}; try cp1252, latin-1 or utf-16") from None
        if self.time_format and self.time_format not in NUMBER_FORMATS:
            directives = re.findall("%.", self.time_format)
            if not {"%Y", "%y", "%G", "%c"} & set(directives) or len(set(directives)) < len(directives):
                raise ValueError(
                    "time_format must be a pattern with a year and no field twice, such as %d.%m.%Y,"
                    f" or one of {', '.join(NUMBER_FORMATS)}, not {self.time_format!r}"
                )
