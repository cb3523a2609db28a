"""Where the time goes, for `metrics`."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager


class Stopwatch:
    def __init__(self) -> None:
        self._began = time.perf_counter()
        self._steps: dict[str, float] = defaultdict(float)

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self._steps[name] += time.perf_counter() - began

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._began

    def steps(self) -> dict[str, float]:
        return {f"{name}_seconds": seconds for name, seconds in self._steps.items()}

    def metrics(self) -> dict[str, float]:
        return {"seconds": self.seconds, **self.steps()}
