"""The loops of tokenising that touch every byte or every token."""

from typing import NamedTuple

import numpy as np

from topictide.jit import kernel

_SPACE, _NEWLINE, _APOSTROPHE, _S = b" \n's"
_OPENING = np.isin(np.arange(256), list(b'(",'))
_CLOSING = np.isin(np.arange(256), list(b')",.:;!?'))
_CURLY_QUOTE = tuple(
    "’".encode()
)  # the last bytes of ‘ ’ ‚ ‛ “ ” run from one below this one's to four above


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


@kernel(inline="always")
def _hash(data: np.ndarray, start: int, end: int) -> np.uint64:
    """FNV-1a, mixed so that any bits serve as a bucket. Stored state depends on these values."""
    value = np.uint64(0xCBF29CE484222325)
    for at in range(start, end):
        value = (value ^ np.uint64(data[np.uint64(at)])) * np.uint64(0x100000001B3)
    value = (value ^ (value >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return value ^ (value >> np.uint64(29))


@kernel
def hash_strings(offsets: np.ndarray, data: np.ndarray) -> np.ndarray:
    hashes = np.empty(len(offsets) - 1, np.uint64)
    for index in range(len(hashes)):
        hashes[index] = _hash(data, offsets[index], offsets[index + 1])
    return hashes


@kernel
def _is_curly_quote(first: int, second: int, third: int) -> bool:
    return first == _CURLY_QUOTE[0] and second == _CURLY_QUOTE[1] and -1 <= third - _CURLY_QUOTE[2] <= 4


@kernel(inline="always")
def _trim(data: np.ndarray, start: int, end: int) -> tuple[int, int]:
    """A run without the punctuation around it or a final 's, which leaves most runs a bare word."""
    while start < end and _OPENING[data[start]]:
        start += 1
    if end - start >= 3 and _is_curly_quote(data[start], data[start + 1], data[start + 2]):
        start += 3
    if end - start >= 3 and _is_curly_quote(data[end - 3], data[end - 2], data[end - 1]):
        end -= 3
    while start < end and _CLOSING[data[end - 1]]:
        end -= 1
    if end - start >= 5 and data[end - 1] == _S:
        if data[end - 2] == _APOSTROPHE:
            end -= 2
        elif (data[end - 4], data[end - 3], data[end - 2]) == _CURLY_QUOTE:
            end -= 4
    return start, end


@kernel
def _spread(hashes: np.ndarray, size: int) -> np.ndarray:
    """An open-addressed table of the positions of distinct hashes."""
    table = np.full(size, -1, np.int32)
    for index in range(len(hashes)):
        slot = hashes[index] & (size - 1)
        while table[slot] >= 0:
            slot = (slot + 1) & (size - 1)
        table[slot] = index
    return table


@kernel
def cut_at_spaces(offsets: np.ndarray, data: np.ndarray) -> tuple[Chunks, np.ndarray, np.ndarray]:
    """The chunks, and the offsets and bytes of the distinct ones. Chunks with one 64-bit hash count as equal."""
    documents, size = len(offsets) - 1, offsets[-1] - offsets[0]
    most = (size + documents) // 2 + 1  # pages that are never written cost nothing
    chunk_offsets, numbers = np.empty(documents + 1, np.int64), np.empty(most, np.int32)
    after_break = np.empty(most, np.bool_)
    hashes, text_offsets, text = (
        np.empty(most, np.int64),
        np.empty(most + 1, np.int64),
        np.empty(size, np.uint8),
    )
    table = _spread(hashes[:0], 16)
    chunk_offsets[0] = text_offsets[0] = count = distinct = 0
    for document in range(documents):
        at, last, broken = offsets[document], offsets[document + 1], True
        while 2 * distinct + last - at >= len(table):  # room for as many chunks as the document can have
            table = _spread(hashes[:distinct], 4 * len(table))
        while at < last:
            first = at
            while at < last and data[np.uint64(at)] > _SPACE:
                at += 1
            if at > first:
                start, end = _trim(data, first, at)
                key = np.int64(_hash(data, start, end))
                slot = key & (len(table) - 1)
                while table[slot] >= 0 and hashes[table[slot]] != key:
                    slot = (slot + 1) & (len(table) - 1)
                if table[slot] < 0:
                    table[slot], hashes[distinct] = distinct, key
                    for byte in range(end - start):
                        text[text_offsets[distinct] + byte] = data[start + byte]
                    text_offsets[distinct + 1] = text_offsets[distinct] + end - start
                    distinct += 1
                numbers[count], after_break[count] = table[slot], broken or start > first
                broken = end < at
                count += 1
            broken |= at < last and data[at] == _NEWLINE
            at += 1
        chunk_offsets[document + 1] = count
    chunks = Chunks(chunk_offsets, numbers[:count], after_break[:count])
    return chunks, text_offsets[: distinct + 1], text[: text_offsets[distinct]]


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
