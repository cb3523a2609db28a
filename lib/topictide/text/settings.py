"""The `[text]` table of the configuration."""

from topictide.settings import Settings


class TextSettings(Settings, frozen=True):
    # Words to drop besides the built-in ones, in any letter case and inflection.
    stop_words: tuple[str, ...] = ()
    # A document that holds one of these phrases, such as a daily column's title, joins no topic or story.
    mute: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for phrase in self.mute:
            if not any(map(str.isalnum, phrase)):
                raise ValueError(f"a phrase in text.mute needs a letter or a digit, not {phrase!r}")
