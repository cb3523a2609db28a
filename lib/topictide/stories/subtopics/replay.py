"""When each story's models are trained: a batch's documents and events, taken in their order.

Stories are numbered from 0 here, and the documents buffered by earlier batches come first.
"""

from typing import NamedTuple

import numpy as np

from topictide.jit import kernel
from topictide.stories.contracts import ENDED, MERGED, NONE
from topictide.stories.subtopics.bags import Corpus
from topictide.stories.subtopics.buffers import Buffers, append, clear, contents, pour
from topictide.stories.subtopics.compiled import routine
from topictide.stories.subtopics.learning import learn
from topictide.stories.subtopics.settings import Rules
from topictide.stories.subtopics.shelf import LANES, Shelf, documents_learnt, drop, join, load, store
from topictide.stories.subtopics.summary import count_background, summarise

# The kinds of step beside the events MERGED, MILESTONE and ENDED.
CARRY, ARRIVE, PREVIEW = -1, -2, -3

# A term to show. `step` is that of the training, and a subtopic's terms lie together.
SHOWN = np.dtype(
    [(name, "i4") for name in ("step", "story", "lane", "subtopic", "word", "next_word")]
    + [("weight", "f8"), ("share", "f8")]
)


class Steps(NamedTuple):
    kind: np.ndarray
    story: np.ndarray
    other: np.ndarray  # the document that arrives, or the story merged into


class Report(NamedTuple):
    shown: np.ndarray
    used: int


@routine
def _with_room(report: Report, more: int) -> np.ndarray:
    if report.used + more <= len(report.shown):
        return report.shown
    shown = np.empty(2 * (report.used + more), SHOWN)
    for at in range(report.used):
        shown[at] = report.shown[at]
    return shown


@routine
def _in_lane(documents: np.ndarray, lanes: np.ndarray, lane: int) -> np.ndarray:
    chosen, count = np.empty(len(documents), np.int64), 0
    for document in documents:
        chosen[count] = document
        count += lanes[document] == lane
    return chosen[:count]


@kernel(inline="always")
def _train(
    story: int,
    step: int,
    keep: bool,
    documents: np.ndarray,
    corpus: Corpus,
    lanes: np.ndarray,
    shelf: Shelf,
    report: Report,
    rules: Rules,
) -> Report:
    """Algorithm 4.2: one update for each sentiment. All are reported, so that a revision is complete."""
    total = documents_learnt(shelf, story) + len(documents)
    for lane in range(LANES):
        model, batch = load(shelf, story, lane, rules), _in_lane(documents, lanes, lane)
        if len(batch):
            model = learn(model, corpus, batch, keep and rules.tune_priors, rules)
            if keep:
                store(shelf, story, lane, model, rules)
        if not model.documents:
            continue
        chosen, scores, shares = summarise(model, shelf.background, rules)
        shown = _with_room(report, len(chosen))
        for index, at in enumerate(chosen):
            row, weight = shown[report.used + index], model.weights[at]
            row.step, row.story, row.lane, row.subtopic = step, story, lane, weight.topic
            row.word, row.next_word, row.weight = weight.word, weight.next_word, scores[at]
            row.share = shares[weight.topic] * model.documents / total
        report = Report(shown, report.used + len(chosen))
    return report


@kernel
def replay(
    steps: Steps, corpus: Corpus, lanes: np.ndarray, buffers: Buffers, shelf: Shelf, rules: Rules
) -> np.ndarray:
    """Take the steps, changing `buffers` and `shelf`. Returns the terms to show, as SHOWN records."""
    report = Report(np.empty(0, SHOWN), 0)
    buffered, oldest = 0, 0
    for step in range(len(steps.kind)):
        kind, story, other = steps.kind[step], steps.story[step], steps.other[step]
        due = True
        if kind in (CARRY, ARRIVE):
            append(buffers, other)
            buffered += corpus.offsets[other + 1] - corpus.offsets[other]
            if kind == CARRY:
                continue
            count_background(shelf.background, corpus, other)
            buffers.unreported[story] += 1
        elif kind == MERGED:
            buffers.unreported[other] += buffers.size[story] + documents_learnt(shelf, story)
            pour(buffers, story, other)
            if documents_learnt(shelf, story):
                join(shelf, story, other, rules)
            story = other
        if kind in (ARRIVE, MERGED):
            due = buffers.size[story] >= rules.buffer_documents
        crowded = False
        while due or buffered > rules.max_buffered_tokens:
            if not due:  # the story that has waited longest gives up its buffer
                while buffers.owner[oldest] == NONE:
                    oldest += 1
                story, kind, crowded = buffers.owner[oldest], ARRIVE, True
            enough = buffers.size[story] + documents_learnt(shelf, story) >= rules.min_documents
            if enough:
                documents, keep = contents(buffers, story), kind not in (ENDED, PREVIEW)
                report = _train(story, step, keep, documents, corpus, lanes, shelf, report, rules)
                buffers.unreported[story] = 0
            if (enough and kind != PREVIEW) or kind == ENDED or crowded:
                buffered -= clear(buffers, story, corpus.offsets)
            if kind == ENDED:
                for lane in range(LANES):
                    drop(shelf, story, lane)
            due = False
    return report.shown[: report.used]
