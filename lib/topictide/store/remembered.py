"""Which remembered settings a later job may change."""

import msgspec

from topictide.config import Config, flatten
from topictide.errors import TopictideError
from topictide.readers.settings import InputSettings
from topictide.store.output import Output
from topictide.window_size import parse_size

HALVES = ("topics", "stories")

# The settings, by prefix, that each half's stored results were made with.
_SHAPING = {
    "topics": ("window", "periods", "timezone", "text.", "topics."),
    "stories": ("text.", "stories.", "vectors.", "subtopics.", "sentiment.", "query."),
}
_FREE = ("topics.garbage.", "query.relevant", "query.irrelevant")
_SHAPING_DOCUMENTS: tuple[str, ...] = ("window", "periods", "timezone")


def recalled(stored: Config) -> Config:
    """The stored settings that a new job starts from.

    How one file was encoded or wrote its dates says nothing of the next, and would misread it silently.
    """
    columns = {
        name: getattr(stored.input, name) for name in stored.input.__struct_fields__ if "_column" in name
    }
    return msgspec.structs.replace(stored, input=InputSettings(**columns))


def differences(stored: Config, wanted: Config, prefixes: tuple[str, ...]) -> list[str]:
    """One phrase for each setting under `prefixes` that differs."""
    old, new = (dict(flatten(msgspec.to_builtins(config))) for config in (stored, wanted))
    if stored.window and wanted.window and parse_size(stored.window) == parse_size(wanted.window):
        new["window"] = old["window"]
    return [
        f"{name} = {old[name]!r}, not {new[name]!r}"
        for name in old
        if name.startswith(prefixes) and not name.startswith(_FREE) and old[name] != new[name]
    ]


def changed_for(half: str, stored: Config, wanted: Config) -> list[str]:
    return differences(stored, wanted, _SHAPING[half])


def moves_windows(stored: Config, wanted: Config) -> bool:
    return bool(differences(stored, wanted, _SHAPING_DOCUMENTS))


def made_halves(output: Output) -> list[str]:
    begun = (output.table("windows").version, output.table("documents").mark("stories_begun"))
    return [half for half, is_begun in zip(HALVES, begun, strict=True) if is_begun]


def refuse_contradictions(output: Output, wanted: Config) -> None:
    if output.manifest is None:
        return
    if output.manifest.rebuilding:
        raise TopictideError(f"a rebuild of {output.uri} is unfinished; run `topictide rebuild` on it again")
    if not output.table("documents").mark("arrival"):
        return
    binding = sum((_SHAPING[half] for half in made_halves(output)), _SHAPING_DOCUMENTS)
    if found := differences(output.config, wanted, binding):
        raise TopictideError(
            f"{output.uri} was made with {'; '.join(found)}. "
            "Leave the setting out, or apply it to all documents with `topictide rebuild`"
        )
