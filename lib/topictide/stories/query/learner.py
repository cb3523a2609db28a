"""The learned part of a query, and the documents that it is learned from."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.config import Config
from topictide.stories.contracts import Arrays
from topictide.stories.query import rocchio
from topictide.stories.query.memory import Leads, Memory, read_leads
from topictide.stories.query.rocchio import IRRELEVANT, MATCHED, RELEVANT, UNMATCHED, Expansion
from topictide.text.tokenize import tokenize
from topictide.text.tokens import Tokens

_JUDGED_CAPACITY = 256


class Learner:
    def __init__(self, config: Config, own_terms: list[pa.Array]) -> None:
        self._config, self._own_terms = config, own_terms
        self.expansion = Expansion.empty()
        self.seen = 0
        self._memories = {
            MATCHED: Memory("matched", config.query.memory // 4, spelled=True),
            UNMATCHED: Memory("unmatched", config.query.memory, spelled=False),
        }
        if config.query.relevant_ids:
            self._memories[RELEVANT] = Memory("relevant", _JUDGED_CAPACITY, spelled=True)
        if config.query.irrelevant_ids:
            self._memories[IRRELEVANT] = Memory("irrelevant", _JUDGED_CAPACITY, spelled=False)

    def index(self, tokens: Tokens) -> None:
        """The work on a batch's vocabulary, once for all the slices of that batch."""
        self._term_keys, self._spellings = self._look_up(tokens)

    def read(self, tokens: Tokens, kinds: np.ndarray, arrivals: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Remember the documents. Returns which of them the learned terms admit."""
        keys, words = read_leads(tokens.offsets, tokens.terms, tokens.words, self._term_keys)
        leads = Leads(keys, self.seen + 1 + np.arange(len(tokens)), arrivals, times)
        for kind, memory in self._memories.items():
            memory.add(leads, words, self._spellings, kinds == kind)
        self.seen += len(tokens)
        return rocchio.scores(keys, self.expansion) >= 1

    def recent_matches(self) -> int:
        since = max(0, self.seen - self._config.query.memory)
        return int(np.count_nonzero(self._memories[MATCHED].leads.serials > since))

    def reformulate(self) -> float:
        """Learn the terms afresh. Returns the query's estimated precision."""
        sources = [*self._memories.items(), *self._examples]
        keys = np.concatenate([memory.leads.keys for _, memory in sources])
        serials = np.concatenate([memory.leads.serials for _, memory in sources])
        kinds = np.concatenate([np.full(memory.capacity, kind) for kind, memory in sources])
        freshness = np.exp2(2 * (serials - self.seen) / self._config.query.memory)
        # Rates are compared, so the unmatched documents must not reach further back than the matched ones.
        freshness[(kinds == UNMATCHED) & (serials < self._memories[MATCHED].leads.serials.min())] = 0
        freshness[(kinds == RELEVANT) | (kinds == IRRELEVANT)] = 1
        sample = rocchio.take_sample(keys, kinds, freshness)
        self.expansion, precision = rocchio.reformulate(sample, self._config.query)
        return precision

    def words(self) -> list[str]:
        """The learned terms, as the remembered documents write them."""
        words: dict[int, str] = {}
        for _, memory in (*self._memories.items(), *self._examples):
            words |= memory.spell(self.expansion.keys)
        return [words[key].lower() for key in self.expansion.keys.tolist()]

    def forget(self, arrivals: np.ndarray, before: int | None) -> bool:
        """Drop documents, and whatever was learned from them. Were any remembered?"""
        if found := sum(memory.forget(arrivals, before) for memory in self._memories.values()):
            self.reformulate()
        return bool(found)

    def to_arrays(self) -> Arrays:
        arrays = {"seen": np.array([self.seen]), **self.expansion._asdict()}
        for memory in self._memories.values():
            arrays |= memory.to_arrays()
        return arrays

    def restore(self, arrays: Arrays) -> None:
        self.seen = int(arrays["seen"][0])
        self.expansion = Expansion(arrays["keys"], arrays["weights"])
        for memory in self._memories.values():
            memory.restore(arrays)

    @cached_property
    def _examples(self) -> list[tuple[int, Memory]]:
        """The example texts of the settings. They are not stored, so they may change between runs."""
        examples = []
        settings = self._config.query
        for kind, texts in (RELEVANT, settings.relevant), (IRRELEVANT, settings.irrelevant):
            if texts:
                tokens = tokenize(pa.array(texts), self._config.text)
                term_keys, spellings = self._look_up(tokens)
                keys, words = read_leads(tokens.offsets, tokens.terms, tokens.words, term_keys)
                memory = Memory("examples", len(texts), spelled=True)
                memory.add(Leads.blank(len(texts))._replace(keys=keys), words, spellings, keys[:, 0] > 0)
                examples.append((kind, memory))
        return examples

    def _look_up(self, tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
        """Each term's key, and the spellings. The user's words are the labels, so they are no evidence."""
        own = pc.is_in(tokens.vocabulary, pa.concat_arrays(self._own_terms))
        term_keys = np.where(own, np.uint32(0), tokens.hashes.astype(np.uint32))
        return term_keys, tokens.spellings.to_numpy(zero_copy_only=False)
