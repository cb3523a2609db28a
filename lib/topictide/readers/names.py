"""Which columns hold the id, time, text and so on: by the user's word, or else by their usual names."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from topictide.config import Config
from topictide.errors import TopictideError

# Each list is in order of preference. Case, spaces and punctuation do not count.
_IDS = "id_str id tweet_id status_id doc_id document_id article_id message_id id.oid uuid guid uri"
_TIMES = """timestamp created_at record.created_at published_at pub_date published_date publication_date
    publish_date date_published published web_publication_date datetime date_gmt date_unixtime date
    created_utc created created_date created_time creation_date date_created create_time posted_at
    post_date posted sent_at timestamp_ms timestamp_utc event_time time ts created_at.date timestamp.date
    date.date seendate date_de_publication fecha_de_publicación datum fecha дата 发布时间 日時 日期 日付
    时间 year day month"""
_DATES = "date datum fecha дата 日期 日付"
_CLOCKS = "time uhrzeit zeit tijd heure hora время 时间 時刻 時間"
_TEXTS = "text full_text record.text tweet tweet_text"
_TITLES = """title headline headline.main title.rendered web_title subject titre titel überschrift titulo
    título titular заголовок 标题 タイトル"""
_BODIES = """content content.rendered raw_content content_text content_html body body_text selftext message
    article abstract summary description lead_paragraph snippet comment review review_text post
    texte contenu texto contenido inhalt текст 内容 正文 本文"""
_LABELS = "labels label"

# Where a tweet is cut short, one of these has all of it.
_WHOLE_TWEETS = ("extended_tweet.full_text", "note_tweet.text")
# A Mastodon or Bluesky post without words of its own is about the post or page that it shares.
SHARED_TEXTS = (
    "reblog.content",
    "embed.record.value.text",
    "embed.record.record.value.text",
    "embed.external.title",
)
_SHOWN_COLUMNS = 30


class MissingColumnError(TopictideError):
    pass


class Roles(NamedTuple):
    """The input column for each purpose."""

    id: str | None
    time: tuple[str, ...]  # a time, or a date and a time of day, or a year, month and day
    text: tuple[tuple[str, ...], ...]  # parts to join; each is the first of its columns that has a value
    labels: str | None
    feed: str | None
    vector: str | None
    sentiment: str | None


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name


@lru_cache(maxsize=64)
def _spellings(prefixes: tuple[str, ...], usual: str) -> list[tuple[str, str]]:
    return [(prefix + name, plain(prefix + name)) for prefix in prefixes for name in usual.split()]


def named_columns(config: Config) -> list[str]:
    """The columns that the user asked for."""
    given = config.input
    names = [given.id_column, *(given.time_column or "").split("+"), *given.text_columns, given.label_column]
    names += [given.feed_column, config.stories.vector_column, config.sentiment.column]
    return [name for name in names if name]


class Header:
    """The column names of an input. The earlier of two that differ only in spelling is preferred."""

    def __init__(self, names: Iterable[str], config: Config) -> None:
        self.names = list(names)
        self.config = config
        self.by_plain = {plain(name): name for name in reversed(self.names)}
        # With `--text-column post.text`, the time is likely to be `post.created_at`.
        given = (*config.input.text_columns, config.input.time_column or "")
        self.prefixes = tuple(dict.fromkeys(["", *(name.rpartition(".")[0] for name in given)]))

    def assume(self, names: Iterable[str]) -> None:
        """Count these columns as present, though empty."""
        self.names += [name for name in names if not self._find(name)]

    def has_content(self) -> bool:
        wanted = self.config.stories.vector_column or next(iter(self.config.input.text_columns), None)
        return bool(self._find(wanted) if wanted else self._usual_text())

    def has_time(self) -> bool:
        wanted = self.config.input.time_column
        return bool(self._find(wanted) or self._find(wanted.split("+")[0]) if wanted else self._usual(_TIMES))

    def is_complete(self) -> bool:
        return self.has_time() and self.has_content()

    def roles(self, source: str) -> Roles:
        given, vector = self.config.input, self.config.stories.vector_column

        def named(name: str, flag: str) -> str:
            return self._find(name) or self._fail(f"{source} has no column {name!r} ({flag})")

        def optional(name: str | None, flag: str) -> str | None:
            return named(name, flag) if name else None

        text = tuple((named(name, "--text-column"),) for name in given.text_columns) or self._usual_text()
        if not text and not vector:
            self._fail(f"{source} has no text column of a usual name; give one with --text-column")
        if given.time_column:
            parts = [given.time_column] if self._find(given.time_column) else given.time_column.split("+")
            time = tuple(named(part, "--time-column") for part in parts)
        elif not (time := self._usual_time()):
            self._fail(f"{source} has no time column, and every document needs a time; give --time-column")
        return Roles(
            id=self._usual(_IDS) if given.id_column is None else optional(given.id_column, "--id-column"),
            time=time,
            text=text,
            labels=optional(given.label_column, "--label-column") or self._usual(_LABELS),
            feed=optional(given.feed_column, "--feed-column"),
            vector=optional(vector, "--vector-column"),
            sentiment=optional(self.config.sentiment.column, "--sentiment-column"),
        )

    def _find(self, name: str) -> str | None:
        return name if name in self.names else self.by_plain.get(plain(name))

    def _usual(self, usual: str) -> str | None:
        for name, key in _spellings(self.prefixes, usual):
            if key in self.by_plain:
                return self._find(name)
        return None

    def _usual_text(self) -> tuple[tuple[str, ...], ...]:
        if text := self._usual(_TEXTS):
            return (tuple(dict.fromkeys((*_WHOLE_TWEETS, text, "text", "full_text", *SHARED_TEXTS))),)
        title, body = self._usual(_TITLES), self._usual(_BODIES)
        # In a Reddit thread the comments have a `body` and the post has a `selftext`.
        bodies = tuple(dict.fromkeys((body or "", "selftext", *SHARED_TEXTS)))
        return (*([(title,)] if title else []), *([bodies] if body else []))

    def _usual_time(self) -> tuple[str, ...]:
        time = self._usual(_TIMES)
        if not time:
            return ()
        finer = [self._usual(_CLOCKS)] if plain(time) in _DATES.split() else []
        if plain(time) == "year" and self._find("month"):
            finer = [self._find("month"), self._find("day")]
        return (time, *filter(None, finer))

    def _fail(self, problem: str) -> str:
        raise MissingColumnError(f"{problem}. Its columns: {_listed(self.names)}")


def _listed(names: Sequence[str]) -> str:
    shown = sorted(names, key=lambda name: name.count("."))[:_SHOWN_COLUMNS]
    more = f" and {len(names) - len(shown)} more" if len(names) > len(shown) else ""
    return (", ".join(repr(name[:40]) for name in shown) or "none") + more
