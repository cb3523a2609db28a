"""The `[input]` table of the configuration."""

from topictide.settings import Settings


class InputSettings(Settings, frozen=True):
    id_column: str | None = None
    time_column: str | None = None
    text_columns: tuple[str, ...] = ()
    label_column: str | None = None
    feed_column: str | None = None
    encoding: str = "utf-8"
