"""What the slow peers would take for a large input, from a sample of it."""

import os
import time

import numpy as np

from benchmarks.measure import WARM_UP, fresh_processes, measure
from benchmarks.peers.streams import textclust
from benchmarks.peers.topics import gensim_lda

TOPICS = 400  # as in Castano et al.


def gensim_seconds(windows: list[list[str]], sample_each: int = 2) -> float:
    """Wall time from text to topics for all the windows, a window to a core, from `sample_each` a core."""
    cores = os.cpu_count() or 1
    sample = [windows[at] for at in np.linspace(0, len(windows) - 1, cores * sample_each).astype(int)]
    with fresh_processes(cores) as pool:
        list(pool.map(gensim_lda, [sample[0][:WARM_UP]] * cores, [TOPICS] * cores))
        started = time.perf_counter()
        list(pool.map(gensim_lda, sample, [TOPICS] * len(sample)))
        seconds = time.perf_counter() - started
    return seconds * sum(map(len, windows)) / sum(map(len, sample))


def textclust_seconds(texts: list[str], sample: int = 5000) -> float:
    """Time on one core for all the texts, from the first `sample`."""
    first = texts[:sample]
    return measure(_fastest_textclust, first).seconds * len(texts) / len(first)


def _fastest_textclust(texts: list[str]) -> None:
    textclust(texts, radius=0.9)  # a wide radius leaves the fewest micro-clusters to search
