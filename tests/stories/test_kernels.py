"""The compiled clusterer against the same rules written plainly, with dictionaries and no index."""

import math
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest

from topictide.stories.centroids import BUCKETS
from topictide.stories.clusterer import GRACE, TextClusterer
from topictide.stories.contracts import MERGED
from topictide.stories.settings import StorySettings
from topictide.stories.weighting import TermCounts
from topictide.text.settings import TextSettings
from topictide.text.tokenize import tokenize

SETTINGS = StorySettings()


def random_tokens(seed, count, words, longest):
    rng = np.random.default_rng(seed)
    centres = rng.integers(0, words // 12, count) * 12
    texts = [
        " ".join(f"w{int(word) % words}x" for word in rng.laplace(centre, 7, rng.integers(2, longest)))
        for centre in centres
    ]
    return tokenize(pa.array(texts), TextSettings())


def as_dictionaries(vectors):
    return [
        dict(zip(vectors.terms[start:end], vectors.weights[start:end], strict=True))
        for start, end in pairwise(vectors.offsets)
    ]


def unit(vector):
    length = math.hypot(*vector.values())
    return {term: value / length for term, value in vector.items()}


@dataclass(eq=False)
class Story:
    born: int
    last: int
    gap: float
    members: int = 0
    terms: int = 0
    weight: float = 0
    scale: float = 0.75
    sums: dict = field(default_factory=dict)
    background: list = field(default_factory=list)

    def add(self, vector, weight, kept=1.0):
        terms = {**self.sums, **vector}
        self.sums = {term: kept * self.sums.get(term, 0) + weight * vector.get(term, 0) for term in terms}
        self.centroid = unit({term: total**0.75 for term, total in self.sums.items()})

    def compare(self, vector):
        products = [value * self.centroid.get(term, 0) for term, value in vector.items()]
        return sum(products), sum(products) - 0.45 * max(products)

    def bar(self, now):
        wait = self.gap + (now - self.last) / 2
        own = (1 + 0.8 / self.members) * (1 + 1.5 * sprawl(self.members))
        return SETTINGS.min_similarity * own * ((wait + 144 / wait) / 100) ** 0.25

    def stands_out(self, cosine, now):
        others = max(now - self.born - self.members, 0) + 100
        mean = sum(self.background) / others
        variance = (sum(value**2 for value in self.background) + 0.1) / others - mean**2
        return cosine - mean >= SETTINGS.outlier_bound * math.sqrt(variance)


def sprawl(members):
    return members**2 / (members**2 + 2000**2)


class Oracle:
    """For streams too short and narrow to end a story or fill a centroid."""

    def __init__(self):
        self.stories, self.now, self.merges = [], 0, []

    def take(self, vector):
        self.now = now = self.now + 1
        bids, cosines = {}, {}
        for story in self.stories:
            cosine, found = story.compare(vector)
            if found > 0.8 * 0.24**0.25 * SETTINGS.min_similarity:
                cosines[story] = cosine
            if found >= story.bar(now) and story.stands_out(cosine, now):
                bids[story] = found / story.bar(now) * story.weight**-0.1
        chosen, weight, kept = max(bids, key=bids.get, default=None), 1.0, 1.0
        for story in cosines.keys() - {chosen}:
            story.background.append(cosines[story])
        if chosen is None:
            chosen = Story(now, now, min(SETTINGS.temporal_scale, now))
            chosen.review_at = 2
            self.stories.append(chosen)
        else:
            distance, idle = 1 - cosines[chosen], now - chosen.last
            weight = math.exp(-distance / (2 * chosen.scale))
            chosen.scale += (distance - chosen.scale) / min(chosen.members + 1, 32)
            chosen.gap += (idle - chosen.gap) / min(chosen.members + 1, 10)
            kept = math.exp(-idle / (400 * chosen.gap))
        chosen.add(vector, weight, kept)
        chosen.members, chosen.terms, chosen.last = chosen.members + 1, chosen.terms + len(vector), now
        chosen.weight = kept * chosen.weight + weight
        if chosen.members >= chosen.review_at:
            self.review(chosen)
        for infant in [story for story in self.stories if story.born == now - GRACE and story.members <= 3]:
            home = self.partner(infant, self.adopting_bar)
            if home:
                self.merge(infant, home)
        return weight

    def merging_bar(self, story, other):
        members = story.members + other.members
        terms = (story.terms + other.terms) / members
        return SETTINGS.merge_similarity * (1 + 0.5 * sprawl(members)) / (1 + 0.013 * terms)

    def adopting_bar(self, infant, other):
        leniency = 1.6 * math.sqrt(min(6 * infant.members / infant.terms, 1)) / infant.members**0.3
        return other.bar(self.now) / leniency if other.members >= 8 else math.inf

    def partner(self, story, bar):
        leading = dict(Counter(story.centroid).most_common(32))
        margins = {other: other.compare(leading)[1] / bar(story, other) for other in self.stories}
        return max(
            (other for other in margins if other is not story and margins[other] > 1),
            key=margins.get,
            default=None,
        )

    def review(self, story):
        while other := self.partner(story, self.merging_bar):
            story, other = (other, story) if other.members >= story.members else (story, other)
            self.merge(other, story)
        story.review_at = story.members + min(max(story.members // 2, 1), 32)

    def merge(self, story, into):
        into.add(story.sums, 1)
        into.scale = np.average([into.scale, story.scale], weights=[into.weight, story.weight])
        into.gap = max(1 / (1 / into.gap + 1 / (story.gap + self.now - story.last)), 1)
        into.members, into.terms = into.members + story.members, into.terms + story.terms
        into.weight, into.last = into.weight + story.weight, max(into.last, story.last)
        self.stories.remove(story)
        self.merges.append(self.now - 1)


@pytest.mark.parametrize("seed", range(3))
def test_clustering_equals_the_oracle(seed):
    vectors = TermCounts(SETTINGS).weigh(random_tokens(seed, 700, 600, 7))
    clustering, oracle = TextClusterer(SETTINGS).cluster(vectors, np.zeros(700, np.int64)), Oracle()
    weights = [oracle.take(vector) for vector in as_dictionaries(vectors)]
    np.testing.assert_allclose(clustering.weight, weights, rtol=1e-4)
    assert len(oracle.merges) > 5
    assert clustering.events[:, :2].tolist() == [[position, MERGED] for position in oracle.merges]


def test_weights_equal_the_oracle():
    tokens, holders = random_tokens(0, 300, 120, 40), Counter()
    vectors = as_dictionaries(TermCounts(StorySettings(document_terms=8)).weigh(tokens))
    for seen, (start, end) in enumerate(pairwise(tokens.offsets), 1):
        repeats = Counter(tokens.hashes[tokens.terms[start:end]] >> np.uint64(33))
        holders.update(repeats.keys())
        weights = Counter()
        for term, count in repeats.items():
            inverse = math.log(1 + (seen + 2000) / (holders[term] + 0.0005 * seen))
            weights[term] = inverse * (1 - (holders[term] - 1) / (seen + 1)) ** 2 * (1 + 2 * math.log(count))
        heaviest = weights.most_common(8)
        cap = 4 * heaviest[len(heaviest) // 3][1]
        assert vectors[seen - 1] == pytest.approx(unit({term: min(weight, cap) for term, weight in heaviest}))


def test_the_index_mirrors_the_centroids_through_trims_evictions_and_rebuilds():
    settings = StorySettings(max_stories=40, forgetting="constant", temporal_scale=50)
    clusterer = TextClusterer(settings)
    clusterer.cluster(
        TermCounts(settings).weigh(random_tokens(0, 6000, 60_000, 90)), np.zeros(6000, np.int64)
    )
    size, terms, sums, square, lists, postings = clusterer._model.centroids
    indexed = np.concatenate(
        [postings[start : start + length] for start, length, _ in lists[:BUCKETS] if length]
    )
    expected = {
        (terms[slot, at], slot): sums[slot, at] ** 0.75 for slot in range(40) for at in range(size[slot])
    }
    assert len(indexed) == len(expected) > 500
    assert {(term, slot): value for term, slot, value in indexed.tolist()} == pytest.approx(
        expected, rel=1e-5
    )
    np.testing.assert_allclose(square, np.bincount(indexed["slot"], indexed["value"] ** 2, 40), rtol=1e-5)
