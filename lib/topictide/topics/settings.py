"""The `[topics]` table of the configuration."""

from topictide.settings import Settings


class TopicSettings(Settings, frozen=True):
    pass
