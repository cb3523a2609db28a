"""The `[stories]` table of the configuration."""

from topictide.settings import Settings


class StorySettings(Settings, frozen=True):
    vector_column: str | None = None
