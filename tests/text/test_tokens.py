import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from text.reading import listed, read, words
from topictide.text.settings import TextSettings
from topictide.text.tokenize import search_words, tokenize
from topictide.text.tokens import Tokens

seeded = settings(max_examples=80, derandomize=True, deadline=None)
ENGLISH = [
    "Flood",
    "waters",
    "the",
    "U.S.",
    "737",
    "12",
    "#BigStorm",
    "@desk",
    "http://a.b/c",
    "Café",
    "isn't",
]
JOINTS = [" ", " ", " ", ", ", ". ", "-", "--", "\n", "’s ", "'s ", " “", ".” ", " (", ") ", "—", "\u00a0"]
FOREIGN = ["der ", "Regierungen", "della ", "l'état", "выборы", "洪水", "が", "<b>", "&amp;", "😀", "muted"]
english = st.lists(st.tuples(st.sampled_from(ENGLISH), st.sampled_from(JOINTS)).map("".join), max_size=8).map(
    "".join
)
mixed = st.lists(st.sampled_from(ENGLISH + JOINTS + FOREIGN) | st.text(max_size=3), max_size=12).map("".join)
batches = st.lists(st.none() | mixed, max_size=8)


@seeded
@given(english)
def test_the_compiled_scan_agrees_with_splitting_in_python(text):
    assert words(text) == search_words(text, TextSettings())


@seeded
@given(batches)
def test_a_document_does_not_depend_on_its_batch(texts):
    tokens = read(texts)
    assert listed(tokens) == [listed(read([text]))[0] for text in texts]
    assert len(set(tokens.vocabulary.to_pylist())) == len(set(tokens.hashes)) == len(set(tokens.terms))
    assert "" not in tokens.vocabulary.to_pylist()


@seeded
@given(batches, batches, st.randoms())
def test_stored_tokens_can_be_joined_and_reordered(first, second, random):
    parts = [read(texts, mute=("muted",)) for texts in (first, second)]
    documents, muted = listed(parts[0]) + listed(parts[1]), [*parts[0].muted, *parts[1].muted]
    order = random.sample(range(len(documents)), len(documents))
    stored = pa.chunked_array([part.to_arrow() for part in parts])
    for tokens in (
        Tokens.from_arrow(stored.take(pa.array(order, pa.int64()))[1:]),
        Tokens.from_arrow(stored).take(order[1:]),
    ):
        assert listed(tokens) == [documents[n] for n in order[1:]]
        assert tokens.muted.tolist() == [muted[n] for n in order[1:]]


def test_sliced_chunked_and_large_strings_are_read_alike():
    texts = ["skipped", "Dam bursts", None, "Salt &amp; pepper"]
    for column in (
        pa.array(texts)[1:],
        pa.array(texts, pa.large_string())[1:],
        pa.chunked_array([texts[:2], [], texts[2:]], pa.string())[1:],
    ):
        assert listed(tokenize(column, TextSettings())) == listed(read(texts[1:]))


def test_many_distinct_words_stay_distinct():
    names = [f"w{n}" for n in range(20_000)]
    tokens = read([" ".join(names[n : n + 7]) for n in range(0, len(names), 7)])
    assert tokens.vocabulary.take(tokens.terms).to_pylist() == names


def test_hashes_are_those_that_stored_states_hold():
    assert read(["flood"]).hashes.tolist() == [16593477423466796324]
    assert read(["flood"]).hashes.dtype == np.uint64
