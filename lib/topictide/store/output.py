"""An output folder: its tables, and the settings that it remembers."""

import time
from collections.abc import Mapping

import msgspec
import pyarrow as pa

from topictide.config import Config, JobSettings
from topictide.errors import TopictideError
from topictide.store import filesystem
from topictide.store.schemas import METRICS, PRIVATE_TABLES, TABLES
from topictide.store.table import Table

FORMAT = 1


class Manifest(msgspec.Struct):
    format: int
    config: Config
    rebuilding: tuple[str, ...] = ()  # the halves that an unfinished rebuild has yet to clear


class Output:
    def __init__(self, location: filesystem.Location) -> None:
        """Names the folder, which need not exist yet."""
        self.uri = filesystem.absolute(location).rstrip("/")
        self.checkpoints = f"{self.uri}/_checkpoints"
        self.private = f"{self.uri}/_topictide"
        self.manifest: Manifest | None = None
        self._tables: dict[str, Table] = {}
        self.reload()

    @classmethod
    def open(cls, location: filesystem.Location) -> "Output":
        output = cls(location)
        if output.manifest is None:
            raise TopictideError(f"{location} is not a topictide output; make one with `topictide backfill`")
        return output

    @classmethod
    def create(cls, location: filesystem.Location, config: Config) -> "Output":
        output = cls(location)
        output.save(config)
        return output

    @property
    def config(self) -> Config:
        return self.manifest.config if self.manifest else Config()

    def reload(self) -> None:
        stored = filesystem.read_bytes(f"{self.private}/output.json")
        if stored is None:
            return
        try:
            fields = msgspec.json.decode(stored)
            if fields["format"] > FORMAT:
                raise TopictideError(
                    f"{self.uri} has format {fields['format']}, newer than this release's {FORMAT}; "
                    "upgrade topictide"
                )
            self.manifest = msgspec.convert(fields, Manifest)
        except (msgspec.DecodeError, msgspec.ValidationError, KeyError) as error:
            raise TopictideError(f"{self.private}/output.json is damaged: {error}") from None

    def save(self, config: Config, rebuilding: tuple[str, ...] = ()) -> None:
        """Remember settings, first making the tables if the output is new."""
        if self.manifest is None:
            for name, schema in TABLES.items():
                self.table(name).create(schema)
        manifest = Manifest(FORMAT, msgspec.structs.replace(config, kafka={}, jobs=JobSettings()), rebuilding)
        if manifest != self.manifest:
            filesystem.write_bytes(
                f"{self.private}/output.json", msgspec.json.format(msgspec.json.encode(manifest))
            )
            self.manifest = manifest

    def table(self, name: str) -> Table:
        root = self.private if name in PRIVATE_TABLES else self.uri
        return self._tables.setdefault(name, Table(f"{root}/{name}"))

    def write_bytes(self, name: str, data: bytes) -> str:
        filesystem.write_bytes(f"{self.uri}/{name}", data)
        return f"{self.uri}/{name}"

    def record_metrics(
        self, job: str, values: Mapping[str, float], scope: str = "", feed: str | None = None
    ) -> None:
        self.record_feed_metrics(job, {feed: values}, scope)

    def record_feed_metrics(
        self, job: str, feeds: Mapping[str | None, Mapping[str, float]], scope: str
    ) -> None:
        shared = {"job": job, "scope": scope, "timestamp": time.time_ns() // 1000}
        rows = [
            {**shared, "feed": feed, "name": name, "value": float(value)}
            for feed, values in feeds.items()
            for name, value in values.items()
        ]
        self.table("metrics").append(pa.Table.from_pylist(rows, METRICS))
