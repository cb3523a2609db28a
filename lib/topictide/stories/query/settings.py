"""The `[query]` table of the configuration."""

from topictide.settings import Settings


class QuerySettings(Settings, frozen=True):
    terms: str = ""
    exclude: str = ""
    reformulate: bool = True
