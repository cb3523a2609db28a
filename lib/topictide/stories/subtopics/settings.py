"""The `[subtopics]` table of the configuration."""

from topictide.settings import Settings


class SubtopicSettings(Settings, frozen=True):
    pass
