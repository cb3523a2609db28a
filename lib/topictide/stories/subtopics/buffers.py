"""The documents that wait for training: a list for each story, linked from the newest back."""

from typing import NamedTuple

import numpy as np

from topictide.stories.compiled import step
from topictide.stories.contracts import NONE
from topictide.stories.subtopics.compiled import routine


class Buffers(NamedTuple):
    owner: np.ndarray  # for each document: its story, or NONE once it has left
    earlier: np.ndarray  # for each document: the one before it in its list
    newest: np.ndarray  # for each story
    size: np.ndarray  # for each story
    unreported: np.ndarray  # for each story: the documents it has gained since its last rows


@step
def append(buffers: Buffers, document: int) -> None:
    story = buffers.owner[document]
    buffers.earlier[document], buffers.newest[story] = buffers.newest[story], document
    buffers.size[story] += 1


@routine
def contents(buffers: Buffers, story: int) -> np.ndarray:
    """A story's documents in order of arrival."""
    documents, document = np.empty(buffers.size[story], np.int64), buffers.newest[story]
    for at in range(len(documents) - 1, -1, -1):
        documents[at], document = document, buffers.earlier[document]
    return documents


@step
def clear(buffers: Buffers, story: int, offsets: np.ndarray) -> int:
    """Empty a buffer. Returns the number of tokens freed."""
    freed, document = 0, buffers.newest[story]
    while document != NONE:
        freed += offsets[document + 1] - offsets[document]
        buffers.owner[document], document = NONE, buffers.earlier[document]
    buffers.newest[story], buffers.size[story] = NONE, 0
    return freed


@step
def pour(buffers: Buffers, source: int, target: int) -> None:
    """Move one story's documents to another. Order of arrival is kept, as it is when lists are restored."""
    owner, earlier, newest, size, _ = buffers
    first, second, later = newest[source], newest[target], NONE
    while first != NONE or second != NONE:
        document = max(first, second)
        first, second = min(first, second), earlier[document]
        owner[document] = target
        if later == NONE:
            newest[target] = document
        else:
            earlier[later] = document
        later = document
    size[target] += size[source]
    newest[source], size[source] = NONE, 0
