"""A feed's query: it chooses the documents that reach the stories, and learns from them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.config import Config
from topictide.stories.contracts import Arrays
from topictide.stories.query import rocchio
from topictide.stories.query.clauses import parse
from topictide.stories.query.memory import Leads, Memory, read_leads
from topictide.stories.query.rocchio import Expansion
from topictide.stories.query.source_filter import SourceFilter
from topictide.stories.schemas import QUERIES
from topictide.text.buffers import string_buffers
from topictide.text.scan import hash_strings
from topictide.text.tokenize import tokenize
from topictide.text.tokens import Tokens

_ROWS = QUERIES.remove(QUERIES.get_field_index("feed"))
_SHORTEST_SEGMENT, _USUAL_SEGMENT = 16, 128  # documents between boundaries
_NEVER = 1 << 60
_LEAST_NEWS = 4  # documents admitted, for a revision without a milestone


class Query:
    """Call `admit` on at most `room()` documents, then `revise`.

    The query changes only at boundaries that follow from the count of documents, so cuts change nothing.
    """

    def __init__(self, config: Config) -> None:
        self._settings = settings = config.query
        self._text = config.text
        self._clauses = parse(settings.terms, config.text)
        exclusions = [clause._replace(titles=0) for clause in parse(settings.exclude, config.text)]
        self.active = bool(self._clauses or exclusions or settings.irrelevant_ids)
        self._learns = settings.reformulate and bool(self._clauses)
        self._wanted, self._unwanted = SourceFilter(self._clauses), SourceFilter(exclusions)
        self._relevant_ids = _hash_ids(pa.array(settings.relevant_ids, pa.string()))
        self._irrelevant_ids = _hash_ids(pa.array(settings.irrelevant_ids, pa.string()))
        self._matched = Memory("matched", settings.memory // 4, spelled=True)
        self._unmatched = Memory("unmatched", settings.memory, spelled=False)
        self._relevant = Memory("relevant", len(settings.relevant + settings.relevant_ids), spelled=True)
        self._irrelevant = Memory(
            "irrelevant", len(settings.irrelevant + settings.irrelevant_ids), spelled=False
        )
        self._memories = (
            self._matched,
            self._unmatched,
            self._relevant,
            self._irrelevant,
        )  # in order of kind
        self._expansion = Expansion.empty()
        self._vocabulary: pa.Array | None = None
        self._seen = self._revised = 0  # documents so far, and by the last revision
        self._news = 0  # documents admitted since
        self._boundary = 1  # the initial query is recorded with the first document
        self._due = False

    def room(self) -> int:
        """How many documents may come before the query can next change."""
        return self._boundary - self._seen

    def admit(self, tokens: Tokens, ids: pa.Array, times: np.ndarray) -> np.ndarray:
        """Which documents pass. Those with the user's own words do, unless excluded."""
        if self._learns and not self._seen:
            self._read_examples()
        self._index(tokens)
        hashed_ids = _hash_ids(ids)
        relevant, irrelevant = (
            _among(hashed_ids, self._relevant_ids),
            _among(hashed_ids, self._irrelevant_ids),
        )
        allowed = ~(self._unwanted.match(tokens) | irrelevant)
        admitted = matched = allowed & self._wanted.match(tokens) if self._clauses else allowed
        if self._learns:
            keys, words = read_leads(tokens.offsets, tokens.terms, tokens.words, self._term_keys)
            admitted = matched | (allowed & (rocchio.scores(keys, self._expansion) >= 1))
            leads = Leads(keys, self._seen + 1 + np.arange(len(tokens)), hashed_ids, times)
            kinds = (matched & ~relevant, ~(matched | relevant | irrelevant), relevant, irrelevant)
            for memory, chosen in zip(self._memories, kinds, strict=True):
                memory.add(leads, words, self._spellings, chosen)
            self._due |= bool((relevant | irrelevant).any())
            self._news += int(np.count_nonzero(admitted))
        self._seen += len(tokens)
        return admitted | relevant

    def revise(self, milestone: bool, clock: int) -> pa.Table | None:
        """At a boundary, reformulate if there is cause. A revision is a row of `queries`, less `feed`."""
        self._due |= milestone
        if self.room():
            return None
        recent = self._matched.leads.serials > max(0, self._seen - self._settings.memory)
        quota = max(_LEAST_NEWS, int(np.count_nonzero(recent)) // 2)
        segment = max(min(self._seen // 4, _USUAL_SEGMENT), _SHORTEST_SEGMENT, quota)
        self._boundary += segment if self._learns else _NEVER
        if self._seen == 1:
            return self._row(clock, None) if self._clauses else None
        # A young story has no milestone yet, and that is when the query has most to learn.
        has_passed = self._seen - self._revised > self._settings.memory and len(self._expansion.keys)
        if not (self._due or self._news >= quota or has_passed):
            return None
        had_terms = len(self._expansion.keys)
        precision = self._reformulate()
        self._news, self._revised, self._due = 0, self._seen, False
        return self._row(clock, precision) if had_terms or len(self._expansion.keys) else None

    def forget(self, ids: pa.Array | None, before: int | None) -> None:
        """Drop documents from memory, and whatever was learned from them."""
        hashed = _hash_ids(pa.array([], pa.string()) if ids is None else ids)
        if sum(memory.forget(hashed, before) for memory in self._memories):
            self._reformulate()
            self._due = True

    def to_arrays(self) -> Arrays:
        arrays = {
            "counts": np.array([self._seen, self._news, self._revised, self._boundary, self._due], np.int64),
            "name_evidence": self._wanted.name_evidence,
            **self._expansion._asdict(),
        }
        for memory in self._memories:
            arrays |= memory.to_arrays()
        return arrays

    def restore(self, arrays: Arrays) -> None:
        self._seen, self._news, self._revised, self._boundary, due = arrays["counts"].tolist()
        self._due = bool(due)
        self._wanted.name_evidence = arrays["name_evidence"]
        self._expansion = Expansion(arrays["keys"], arrays["weights"])
        for memory in self._memories:
            memory.restore(arrays)

    def _index(self, tokens: Tokens) -> None:
        """The work on a batch's vocabulary, which its slices share."""
        if tokens.vocabulary is self._vocabulary:
            return
        self._vocabulary = tokens.vocabulary
        self._wanted.index(tokens)
        self._unwanted.index(tokens)
        if self._learns:
            # The user's own words are the labels, so they cannot also be the evidence.
            own = pc.is_in(tokens.vocabulary, pa.concat_arrays(self._wanted.terms))
            self._term_keys = np.where(own, np.uint32(0), tokens.hashes.astype(np.uint32))
            self._spellings = tokens.spellings.to_numpy(zero_copy_only=False)

    def _read_examples(self) -> None:
        for memory, texts in (
            (self._relevant, self._settings.relevant),
            (self._irrelevant, self._settings.irrelevant),
        ):
            tokens = tokenize(pa.array(texts, pa.string()), self._text)
            self._index(tokens)
            keys, words = read_leads(tokens.offsets, tokens.terms, tokens.words, self._term_keys)
            memory.add(Leads.blank(len(texts))._replace(keys=keys), words, self._spellings, keys[:, 0] > 0)
        self._reformulate()

    def _reformulate(self) -> float:
        keys = np.concatenate([memory.leads.keys for memory in self._memories])
        serials = np.concatenate([memory.leads.serials for memory in self._memories])
        kinds = np.repeat(np.arange(len(self._memories)), [memory.capacity for memory in self._memories])
        freshness = 0.5 ** (2 * (self._seen - serials) / self._settings.memory)
        # Rates are compared, so the unmatched documents must not reach further back than the matched ones.
        freshness[(kinds == rocchio.UNMATCHED) & (serials < self._matched.leads.serials.min())] = 0
        freshness[kinds >= rocchio.RELEVANT] = 1
        sample = rocchio.take_sample(keys, kinds, freshness)
        self._expansion, precision = rocchio.reformulate(sample, self._settings)
        return precision

    def _row(self, clock: int, precision: float | None) -> pa.Table:
        """The user's alternatives as given, then the learned terms as a remembered document wrote them."""
        words = self._relevant.spell(self._expansion.keys) | self._matched.spell(self._expansion.keys)
        terms = [clause.text for clause in self._clauses]
        terms += [words[key].lower() for key in self._expansion.keys.tolist()]
        return pa.table({"timestamp": [clock], "terms": [terms], "precision": [precision]}, _ROWS)


def _hash_ids(ids: pa.Array) -> np.ndarray:
    return hash_strings(*string_buffers(ids)).view(np.int64)


def _among(values: np.ndarray, listed: np.ndarray) -> np.ndarray:
    return np.isin(values, listed) if len(listed) else np.zeros(len(values), np.bool_)
