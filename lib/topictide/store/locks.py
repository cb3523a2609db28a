"""Locks that work on any storage and that a crash does not leave behind.

A job writes a claim, then lists the claims, and holds the lock if no other is alive. Of two jobs that
race, at least one sees the other, so no conditional write is needed. A claim is dead when its process is
gone, or, seen from another machine, when it has not been renewed for a minute.

The locks, in the order in which a job may take them:
`stream` (one stream an output), `pause` (asks a stream to let go of the stories), `stories` (runs the
query), `documents` (writes the ingest tables), `results` (replaces files of any other table).
"""

import os
import random
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import psutil

from topictide.errors import BusyError
from topictide.store import filesystem
from topictide.store.output import Output

LEASE_SECONDS = 60
_RENEW_SECONDS = 10


class Lock:
    def __init__(self, output: Output, name: str) -> None:
        self._folder = f"{output.private}/locks/{name}"
        self._claim: str | None = None
        self._released = threading.Event()
        self._renewal: threading.Thread | None = None

    def acquire(self) -> bool:
        """One attempt, without waiting."""
        name = f"{_machine()}_{os.getpid()}_{_started(os.getpid())}_{uuid.uuid4().hex}"
        claim = f"{self._folder}/{name}"
        filesystem.write_bytes(claim, b"")
        if self._live_claims(beside=name):
            filesystem.remove(claim)
            return False
        self._claim = claim
        self._released.clear()
        self._renewal = threading.Thread(target=self._renew, args=(claim,), daemon=True)
        self._renewal.start()
        return True

    def release(self) -> None:
        if self._claim and self._renewal:
            self._released.set()
            self._renewal.join()
            filesystem.remove(self._claim)
            self._claim = None

    @contextmanager
    def held(self) -> Iterator[None]:
        """Wait for the lock, and hold it."""
        while not self.acquire():
            time.sleep(random.uniform(0.05, 0.3))
        try:
            yield
        finally:
            self.release()

    def is_taken(self) -> bool:
        return bool(self._live_claims())

    def is_taken_here(self) -> bool:
        """Whether a process of this machine holds it, which no waiting for a lease will change."""
        return any(name.startswith(_machine()) for name in self._live_claims())

    def _live_claims(self, beside: str | None = None) -> list[str]:
        claims = {entry.base_name: entry.mtime_ns / 1e9 for entry in filesystem.listing(self._folder)}
        now = claims.pop(beside, time.time())  # by the storage's clock, when taking the lock
        live = []
        for name, renewed in claims.items():
            machine, pid, started, _ = name.split("_")
            if _started(int(pid)) == started if machine == _machine() else now - renewed < LEASE_SECONDS:
                live.append(name)
            elif beside:
                with suppress(FileNotFoundError):  # another job may be clearing it too
                    filesystem.remove(f"{self._folder}/{name}")
        return live

    def _renew(self, claim: str) -> None:
        while not self._released.wait(_RENEW_SECONDS):
            with suppress(OSError):  # the lease outlasts several failures
                if not filesystem.exists(claim):
                    # Cut off for so long that another job took over: any further write could double rows.
                    os.write(2, b"topictide: another job took over the output while this one was stalled\n")
                    os._exit(75)
                filesystem.write_bytes(claim, b"")


@contextmanager
def sole_stream(output: Output) -> Iterator[None]:
    """Keep every stream but the caller off an output, or raise BusyError if one is running."""
    lock = Lock(output, "stream")
    # A holder on another machine may have crashed a moment ago; only its lease can tell.
    deadline = time.monotonic() + LEASE_SECONDS + _RENEW_SECONDS
    attempts = 0
    while not lock.acquire():
        attempts += 1  # two that start together may both back off
        if (attempts > 3 and lock.is_taken_here()) or time.monotonic() > deadline:
            raise BusyError(f"a stream or a rebuild is already running on {output.uri}")
        time.sleep(random.uniform(0.05, 0.3))
    try:
        yield
    finally:
        lock.release()


@cache
def _machine() -> str:
    """Names the space in which process ids mean something: containers can share a host name."""
    namespace = Path("/proc/self/ns/pid")
    space = namespace.readlink() if namespace.is_symlink() else ""
    return uuid.uuid5(uuid.NAMESPACE_DNS, f"{socket.gethostname()} {space}").hex[:16]


def _started(pid: int) -> str | None:
    """Tells a process from a later one with the same id; None if it is not running."""
    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
        return str(round((process.create_time() - psutil.boot_time()) * 100))
    except psutil.NoSuchProcess:
        return None
