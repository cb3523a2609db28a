"""The loops of tokenising that touch every byte or every token."""

from typing import NamedTuple

import numpy as np

from topictide.jit import kernel

_SPACE, _NEWLINE, _APOSTROPHE, _S, _LESS, _AMPERSAND = b" \n's<&"
_SEED = np.uint64(0xCBF29CE484222325)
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


@kernel
def _absorb(value: np.uint64, byte: np.uint8) -> np.uint64:
    return (value ^ np.uint64(byte)) * np.uint64(0x100000001B3)


@kernel
def _mix(value: np.uint64) -> np.uint64:
    value = (value ^ (value >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return value ^ (value >> np.uint64(29))


@kernel(inline="always")
def _hash(data: np.ndarray, start: int, end: int) -> np.uint64:
    """FNV-1a, which `_mix` makes fit for buckets. Stored state depends on these values."""
    value = _SEED
    for at in range(start, end):
        value = _absorb(value, data[np.uint64(at)])
    return value


@kernel
def hash_strings(offsets: np.ndarray, data: np.ndarray) -> np.ndarray:
    hashes = np.empty(len(offsets) - 1, np.uint64)
    for index in range(len(hashes)):
        hashes[index] = _mix(_hash(data, offsets[index], offsets[index + 1]))
    return hashes


@kernel
def may_need_spacing(offsets: np.ndarray, data: np.ndarray) -> np.ndarray:
    """Per document: does it hold < or &, or a character past U+07FF that is not punctuation or a sign?"""
    found = np.empty(len(offsets) - 1, np.bool_)
    for document in range(len(found)):
        suspect = False
        for at in range(np.uint64(offsets[document]), np.uint64(offsets[document + 1])):
            byte = data[at]
            suspect |= (byte == _LESS) | (byte == _AMPERSAND) | ((byte >= 0xE0) & (byte != _CURLY_QUOTE[0]))
        found[document] = suspect
    return found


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
    """The chunks, and the offsets and bytes of the distinct ones. A 64-bit hash tells chunks apart."""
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
            first, value = at, _SEED
            while at < last and data[np.uint64(at)] > _SPACE:
                value = _absorb(value, data[np.uint64(at)])
                at += 1
            if at > first:
                start, end = _trim(data, first, at)
                key = np.int64(_mix(value if end - start == at - first else _hash(data, start, end)))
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
def _most_voted(tally: np.ndarray) -> int:
    """The languages with the most votes. English takes any tie that it is in."""
    winners, highest = 1, tally[0]
    for language in range(1, len(tally)):
        if tally[language] > highest:
            winners, highest = 1 << language, tally[language]
        elif tally[language] == highest and winners != 1:
            winners |= 1 << language
    return winners


@kernel
def elect_languages(chunks: Chunks, lexicon: Lexicon) -> np.ndarray:
    """Each document's likeliest languages."""
    offsets, numbers, _ = chunks
    starts, ends, words, _, votes, capitalised = lexicon
    has_foreign_vote = np.zeros(len(starts), np.bool_)
    for chunk in range(len(starts)):
        for piece in range(starts[chunk], ends[chunk]):
            has_foreign_vote[chunk] |= votes[words[piece]] > 1
    elected = np.ones(len(offsets) - 1, np.int64)
    tally = np.zeros(63, np.int64)
    for document in range(len(elected)):
        first, last = offsets[document], offsets[document + 1]
        contested = False
        for at in range(first, last):
            contested |= has_foreign_vote[numbers[at]]
        if not contested:
            continue
        for language in range(len(tally)):
            tally[language] = 0
        for at in range(first, last):
            for piece in range(starts[numbers[at]], ends[numbers[at]]):
                word = words[piece]
                tally[0] += votes[word] & 1
                # After the first word, "Los" and "Des" are parts of names.
                if votes[word] > 1 and (at == first or not capitalised[word]):
                    for language in range(1, len(tally)):
                        tally[language] += votes[word] >> language & 1
        elected[document] = _most_voted(tally)
    return elected


@kernel
def drop_stop_words(
    chunks: Chunks, lexicon: Lexicon, languages: np.ndarray, muted: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The offsets, words and adjacency of the tokens. A word goes if all its document's languages drop it."""
    chunk_offsets, numbers, after_break = chunks
    starts, ends, pieces, stop_languages, _, _ = lexicon
    most = 0
    for chunk in numbers:
        most += ends[chunk] - starts[chunk]
    offsets = np.empty(len(languages) + 1, np.int64)
    words = np.empty(most, np.int32)
    adjacent = np.empty(most, np.bool_)
    offsets[0] = count = 0
    for document in range(len(languages)):
        follows, elected = False, languages[document]
        for at in range(chunk_offsets[document], chunk_offsets[document + 1]):
            follows &= not after_break[at]
            piece, end = starts[numbers[at]], ends[numbers[at]]
            while piece < end:
                word = pieces[piece]
                words[count], adjacent[count] = word, follows
                follows = stop_languages[word] & elected != elected
                count += follows
                piece += 1
        if muted[document]:
            count = offsets[document]
        offsets[document + 1] = count
    return offsets, words[:count], adjacent[:count]
