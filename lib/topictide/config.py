"""The one configuration that TOML files, flags and Python all fill."""

import os
from collections.abc import Iterator, Mapping
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec

from topictide.errors import TopictideError
from topictide.readers.settings import InputSettings
from topictide.settings import Count, Positive, Settings, Share
from topictide.stories.query.settings import QuerySettings
from topictide.stories.settings import StorySettings
from topictide.stories.subtopics.settings import SubtopicSettings
from topictide.stories.vectors.settings import VectorSettings
from topictide.text.settings import TextSettings
from topictide.topics.settings import TopicSettings
from topictide.window_size import parse_size

Changes = dict[str, Any]  # settings by dotted name

KEEP_HOURS = 48  # a table's log lists its replaced files for this long, which a busy stream pays for

# Flags and keyword arguments that stand for a setting of another name.
SHORT_NAMES = {
    **{name: f"input.{name}" for name in InputSettings.__struct_fields__},
    "text_column": "input.text_columns",
    "vector_column": "stories.vector_column",
    "sentiment": "sentiment.enabled",
    "sentiment_column": "sentiment.column",
    "query": "query.terms",
    "exclude": "query.exclude",
    "reformulate": "query.reformulate",
    "stop_words": "text.stop_words",
    "mute": "text.mute",
}


class SentimentSettings(Settings, frozen=True):
    enabled: bool = False
    column: str | None = None  # scores that the documents bring, instead of VADER's


class Period(Settings, frozen=True):
    """Another window size from a date on (Castano et al., 7.3)."""

    since: date
    window: str

    def __post_init__(self) -> None:
        parse_size(self.window)


class JobSettings(Settings, frozen=True):
    """How a job runs. These never change a result."""

    poll_seconds: Positive = 0.1  # between looks at a stream's source
    refresh_seconds: Positive = 60  # between computations of the open window
    batch_documents: Count = 100_000  # the most in one micro-batch
    split_window_above: Count = 200_000  # documents; the matching of a larger window is shared among tasks
    driver_documents: Annotated[int, msgspec.Meta(ge=0)] = 20_000  # less work is not worth a Spark task
    feed_partitions: Count | None = None  # of the story state, fixed at its first batch
    keep_hours: Annotated[int, msgspec.Meta(ge=0, le=KEEP_HOURS)] = KEEP_HOURS  # that a replaced file stays
    keep_commits: Annotated[int, msgspec.Meta(ge=10)] = 10_000  # in each table's log
    reject_limit: Share = 0.5  # of an input's rows; with more, the flags are taken to be wrong


class Config(Settings, frozen=True):
    window: str | None = None  # chosen from the data if not given
    periods: tuple[Period, ...] = ()
    timezone: str = "UTC"
    input_timezone: str | None = None  # of times without an offset, if it is not the windows' zone
    edits: Literal["reject", "replace"] = "reject"  # the fate of a second content under one id
    input: InputSettings = InputSettings()
    text: TextSettings = TextSettings()
    topics: TopicSettings = TopicSettings()
    stories: StorySettings = StorySettings()
    vectors: VectorSettings = VectorSettings()
    subtopics: SubtopicSettings = SubtopicSettings()
    sentiment: SentimentSettings = SentimentSettings()
    query: QuerySettings = QuerySettings()
    jobs: JobSettings = JobSettings()
    kafka: dict[str, str] = {}  # noqa: RUF012  # consumer properties; never stored

    def __post_init__(self) -> None:
        if self.window is not None:
            parse_size(self.window)
        for zone in (self.timezone, self.input_timezone or "UTC"):
            try:
                ZoneInfo(zone)
            except (ZoneInfoNotFoundError, ValueError, OSError):
                raise ValueError(f"timezone must be a name such as Europe/Paris, not {zone!r}") from None


def read_changes(
    file: str | os.PathLike[str] | None = None, settings: Mapping[str, Any] | None = None
) -> Changes:
    """What a TOML file sets and, on top of it, settings by short name, dotted name or table."""
    changes: Changes = {}
    if file is not None:
        try:
            changes.update(flatten(msgspec.toml.decode(Path(file).read_text(encoding="utf-8-sig"))))
        except (OSError, ValueError, msgspec.DecodeError) as error:
            raise TopictideError(f"cannot read the configuration {file}: {error}") from None
    for name, value in flatten(settings or {}):
        if value is not None:
            changes[SHORT_NAMES.get(name, name)] = value
    return changes


def flatten(tables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in tables.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def amend(config: Config, changes: Changes) -> Config:
    """`config` with some settings changed, validated as a whole."""
    tables = msgspec.to_builtins(config)
    for name, value in changes.items():
        if name.startswith("kafka."):
            text = str(value).lower() if isinstance(value, bool) else str(value)
            tables["kafka"][name.removeprefix("kafka.")] = text
            continue
        *path, field = name.split(".")
        table = tables
        for part in path:
            table = table.get(part) if isinstance(table, dict) else None
        if not isinstance(table, dict) or field not in table:
            raise TopictideError(f"there is no setting {name}{_suggestion(name, config)}")
        table[field] = [value] if isinstance(table[field], tuple | list) and isinstance(value, str) else value
    try:
        return msgspec.convert(tables, Config, strict=False)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$.")
        name = place.rstrip("`")
        given = f" = {changes[name]!r}" if name in changes else ""
        raise TopictideError(f"bad setting {name}{given}: {problem}" if name else problem) from None


def load_config(file: str | os.PathLike[str] | None = None, **settings: Any) -> Config:
    return amend(Config(), read_changes(file, settings))


def _suggestion(name: str, config: Config) -> str:
    from difflib import get_close_matches

    close = get_close_matches(name, dict(flatten(msgspec.to_builtins(config))), n=1)
    return f"; did you mean {close[0]}?" if close else ""
