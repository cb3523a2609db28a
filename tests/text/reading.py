"""Tokens as plain lists."""

import pyarrow as pa

from topictide.text.settings import TextSettings
from topictide.text.tokenize import tokenize


def listed(tokens):
    """Per document, its (spelling, term, adjacent) triples."""
    spellings, vocabulary = tokens.spellings.to_pylist(), tokens.vocabulary.to_pylist()
    flat = [
        (spellings[word], vocabulary[term], bool(adjacent))
        for word, term, adjacent in zip(tokens.words, tokens.terms, tokens.adjacent, strict=True)
    ]
    return [flat[start:end] for start, end in zip(tokens.offsets, tokens.offsets[1:], strict=False)]


def read(texts, **settings):
    return tokenize(pa.array(texts, pa.string()), TextSettings(**settings))


def words(text, **settings):
    return [word for word, _, _ in listed(read([text], **settings))[0]]


def terms(text, **settings):
    return [term for _, term, _ in listed(read([text], **settings))[0]]
