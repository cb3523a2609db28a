"""The loops of tokenising that touch every byte or every token."""

from typing import NamedTuple

import numpy as np

from topictide.jit import kernel

_SPACE, _NEWLINE = b" \n"
_OPENING = np.isin(np.arange(256), list(b'(",'))
_CLOSING = np.isin(np.arange(256), list(b')",.:;!?'))


class Chunks(NamedTuple):
    """The runs of bytes between spaces, as numbers that are equal where the runs are."""

    offsets: np.ndarray  # of each document
    numbers: np.ndarray
    after_break: np.ndarray  # punctuation or a new line comes before


class Lexicon(NamedTuple):
    """The words of each distinct chunk, and what is known of each distinct word."""

    starts: np.ndarray  # per chunk, into `words`
    ends: np.ndarray
    words: np.ndarray
    stop_languages: np.ndarray  # per word, a set of languages as bits
    votes: np.ndarray  # the same
    capitalised: np.ndarray


@kernel
def hash_strings(offsets: np.ndarray, data: np.ndarray) -> np.ndarray:
    """FNV-1a, mixed so that any bits serve as a bucket. Stored state depends on these values."""
    hashes = np.empty(len(offsets) - 1, np.uint64)
    for index in range(len(hashes)):
        value = np.uint64(0xCBF29CE484222325)
        for at in range(offsets[index], offsets[index + 1]):
            value = (value ^ np.uint64(data[at])) * np.uint64(0x100000001B3)
        value = (value ^ (value >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
        hashes[index] = value ^ (value >> np.uint64(29))
    return hashes


@kernel
def cut_at_spaces(offsets: np.ndarray, data: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each document's offset among the chunks, their `after_break`, and their own offsets and bytes.

    Plain punctuation is trimmed from a chunk's ends, which leaves most chunks a bare word.
    """
    documents, size = len(offsets) - 1, offsets[-1] - offsets[0]
    most = (size + documents) // 2 + 1
    document_offsets = np.empty(documents + 1, np.int64)
    after_break = np.empty(most, np.bool_)
    text_offsets = np.empty(most + 1, np.int64)
    text = np.empty(size, np.uint8)
    document_offsets[0] = text_offsets[0] = count = used = 0
    for document in range(documents):
        at, end, broken = offsets[document], offsets[document + 1], True
        while at < end:
            if data[at] <= _SPACE or _OPENING[data[at]]:
                broken |= data[at] == _NEWLINE or data[at] > _SPACE
                at += 1
                continue
            after_break[count], broken = broken, False
            while at < end and data[at] > _SPACE:
                text[used] = data[at]
                used += 1
                at += 1
            while used > text_offsets[count] and _CLOSING[text[used - 1]]:
                used -= 1
                broken = True
            count += 1
            text_offsets[count] = used
        document_offsets[document + 1] = count
    return document_offsets, after_break[:count], text_offsets[: count + 1], text[:used]


@kernel
def elect_languages(chunks: Chunks, lexicon: Lexicon) -> np.ndarray:
    """Per document, the languages with the most votes. English takes any tie that it is in."""
    elected = np.ones(len(chunks.offsets) - 1, np.int64)
    tally = np.zeros(63, np.int64)
    for document in range(len(elected)):
        english = highest = 0
        for at in range(chunks.offsets[document], chunks.offsets[document + 1]):
            chunk = chunks.numbers[at]
            for piece in range(lexicon.starts[chunk], lexicon.ends[chunk]):
                word = lexicon.words[piece]
                votes = lexicon.votes[word]
                english += votes & 1
                # In the middle of a sentence, "Los" and "Des" are parts of names.
                if votes > 1 and (chunks.after_break[at] or not lexicon.capitalised[word]):
                    for language in range(1, len(tally)):
                        tally[language] += votes >> language & 1
                        highest = max(highest, tally[language])
        if highest > 0:
            winners = 0
            for language in range(1, len(tally)):
                winners |= (tally[language] == highest) << language
                tally[language] = 0
            elected[document] = winners if highest > english else 1
    return elected


@kernel
def drop_stop_words(
    chunks: Chunks, lexicon: Lexicon, languages: np.ndarray, muted: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The offsets, words and adjacency of the tokens. A word goes if all its document's languages drop it."""
    most = 0
    for chunk in chunks.numbers:
        most += lexicon.ends[chunk] - lexicon.starts[chunk]
    offsets = np.empty(len(languages) + 1, np.int64)
    words = np.empty(most, np.int32)
    adjacent = np.empty(most, np.bool_)
    offsets[0] = count = 0
    for document in range(len(languages)):
        follows, elected = False, languages[document]
        for at in range(chunks.offsets[document], chunks.offsets[document + 1]):
            chunk = chunks.numbers[at]
            follows &= not chunks.after_break[at]
            for piece in range(lexicon.starts[chunk], lexicon.ends[chunk]):
                words[count], adjacent[count] = lexicon.words[piece], follows
                follows = lexicon.stop_languages[words[count]] & elected != elected
                count += follows
        if muted[document]:
            count = offsets[document]
        offsets[document + 1] = count
    return offsets, words[:count], adjacent[:count]
