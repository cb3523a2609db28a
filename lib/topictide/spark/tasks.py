"""Items worked on in parallel: by Spark's executors, or on the driver when that would only add delay."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from pyspark import RDD


class Tasks(Protocol):
    def map(self, function: Callable[[Any], Any]) -> "Tasks": ...

    def flat_map(self, function: Callable[[Any], Iterable[Any]]) -> "Tasks": ...

    def grouped(self, groups: int) -> "Tasks":
        """From (group number, value) pairs to one (group number, values) pair a group."""

    def kept(self) -> AbstractContextManager["Tasks"]:
        """The same items, computed only once however often they are used."""

    def collect(self) -> list[Any]: ...


class OnDriver:
    def __init__(self, items: Iterable[Any]) -> None:
        self._items = items

    def map(self, function: Callable[[Any], Any]) -> Tasks:
        return OnDriver(map(function, self._items))

    def flat_map(self, function: Callable[[Any], Iterable[Any]]) -> Tasks:
        return OnDriver(result for item in self._items for result in function(item))

    def grouped(self, groups: int) -> Tasks:
        return OnDriver(_by_group(self._items))

    def kept(self) -> AbstractContextManager[Tasks]:
        return nullcontext(OnDriver(self.collect()))

    def collect(self) -> list[Any]:
        return list(self._items)


class OnExecutors:
    def __init__(self, items: "RDD") -> None:
        self._items = items

    def map(self, function: Callable[[Any], Any]) -> Tasks:
        return OnExecutors(self._items.map(function))

    def flat_map(self, function: Callable[[Any], Iterable[Any]]) -> Tasks:
        return OnExecutors(self._items.flatMap(function))

    def grouped(self, groups: int) -> Tasks:
        return OnExecutors(self._items.partitionBy(groups, int).mapPartitions(_by_group))

    @contextmanager
    def kept(self) -> Iterator[Tasks]:
        from pyspark import StorageLevel

        self._items.persist(StorageLevel.DISK_ONLY)
        try:
            yield self
        finally:
            self._items.unpersist()

    def collect(self) -> list[Any]:
        return self._items.collect()


def _by_group(pairs: Iterable[tuple[int, Any]]) -> list[tuple[int, list[Any]]]:
    groups = defaultdict(list)
    for group, value in pairs:
        groups[group].append(value)
    return sorted(groups.items(), key=lambda pair: pair[0])
