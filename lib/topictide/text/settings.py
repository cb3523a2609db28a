"""The `[text]` table of the configuration."""

from topictide.settings import Settings


class TextSettings(Settings, frozen=True):
    stop_words: tuple[str, ...] = ()
    mute: tuple[str, ...] = ()
