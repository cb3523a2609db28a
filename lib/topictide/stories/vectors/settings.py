"""The `[vectors]` table of the configuration."""

from topictide.settings import Settings


class VectorSettings(Settings, frozen=True):
    pass
