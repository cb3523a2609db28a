"""Assembles the report, within a size that can be mailed."""

import base64
import gzip
import hashlib
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

import msgspec

from topictide.errors import TopictideError
from topictide.explore.report.content import Limits, feed_content, feed_sizes
from topictide.explore.source import Source
from topictide.store import filesystem

MAX_BYTES = 14_000_000
MAX_FEEDS = 20
LIBRARY = ("dom", "format", "feed", "charts", "flow", "graph", "parts")
SCRIPTS = (*LIBRARY, "overview", "search", "topic", "story", "main")


def write_report(source: Source, to: filesystem.Location | None = None, title: str | None = None) -> str:
    page = render(source, title or source.output.uri.rpartition("/")[2])
    try:
        if to is None:
            return source.output.write_bytes("report.html", page)
        filesystem.write_bytes(location := filesystem.absolute(to), page)
        return location
    except OSError as error:
        raise TopictideError(f"cannot write the report ({error}); name another file with --to") from None


def render(source: Source, title: str, max_bytes: int = MAX_BYTES) -> bytes:
    """The page, with fewer and fewer documents, topics and stories until it fits."""
    sizes = feed_sizes(source)
    shown = sizes[:MAX_FEEDS]
    limits = Limits().scaled(1 / max(len(shown), 1))
    while True:
        content: dict[str, Any] = {
            "title": title,
            "zone": source.output.config.timezone,
            "feeds": [feed_content(Source(source.output, feed.name), feed, limits) for feed in shown],
            "feedsLeftOut": len(sizes) - len(shown),
        }
        page = _page(content)
        if len(page) <= max_bytes or not any(limits):
            return page
        quoted = max(len(feed["documents"]["text"]) for feed in content["feeds"])
        limits = limits._replace(documents=min(limits.documents, quoted)).scaled(0.85 * max_bytes / len(page))


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text("utf-8")


def _page(content: dict[str, Any]) -> bytes:
    """Users' text travels as Base64, so nothing in it can close a tag."""
    script = '"use strict";\n' + "\n".join(_asset(f"{name}.js") for name in SCRIPTS)
    packed = gzip.compress(msgspec.json.encode(content), compresslevel=6, mtime=0)
    page = Template(_asset("page.html")).substitute(
        title=escape(content["title"]),
        style=_asset("page.css") + _asset("charts.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=base64.b64encode(packed).decode(),
        outline="".join(map(_outline, content["feeds"])),
    )
    return page.encode()


def _outline(feed: dict[str, Any]) -> str:
    """What a mail preview shows, since it runs no script."""
    lists = {"Largest trends": feed["trends"], "Largest stories": feed["stories"]}
    return "".join(
        f"<h2>{heading}</h2><ol>{''.join(f'<li>{escape(label)}</li>' for label in rows['label'][:15])}</ol>"
        for heading, rows in lists.items()
        if rows["label"]
    )
