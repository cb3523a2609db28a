"""The `[topics]` table of the configuration. conf/castano.toml holds the published choices."""

from typing import Annotated, Literal

import msgspec

from topictide.settings import Count, Positive, Settings, Share

Natural = Annotated[int, msgspec.Meta(ge=0, le=2**31 - 1)]
Limit = Annotated[int, msgspec.Meta(ge=1, le=2**31 - 1)]


class GarbageSettings(Settings, frozen=True):
    """Which topics `maintain` hides (section 7.3). Only topics whose next window has closed are considered."""

    marked: bool = True  # hide topics marked "discard"
    min_specificity: float = 0.0  # a topic at or below this is unspecific
    old_days: Positive = 365.0  # hide an unspecific topic this old, unless it holds a long trend together
    short_trend: Count = 2  # hide a trend of at most this many windows whose topics are all unspecific


class TopicSettings(Settings, frozen=True):
    # Keywords (section 3)
    weighted: bool = True  # weigh keywords; false compares plain sets, as the paper does
    compounds: bool = False  # add pairs of words that mostly occur together as keywords
    max_keywords: Limit = 30  # of one document, |K_d|

    # Matching (section 3.1)
    exact: bool = False  # find every pair of plain sets above the threshold, not just each document's best
    pair_similarity: Share = 0.08  # least Jaccard index σ_d of a pair
    neighbours: Limit = 3  # pairs kept for each document, unless `exact`

    # Topic discovery (section 5)
    topic_similarity: Share = (
        0.1  # least similarity σ_cl of two groups that merge; higher gives narrower topics
    )
    refinements: Natural = 2  # passes that move each document to its nearest topic
    membership: Share = 0.15  # least cosine between a document and its topic
    min_size: Count = 3  # documents
    documents_per_topic: Count = 15  # a large window has at most one topic for this many documents
    max_share: Share = 0.1  # of a large window that one topic may grow to
    topic_keywords: Limit = 10  # stored for each topic
    flag_recurring: bool = True  # flag columns and templates, and rank them below the news

    # Assimilation (section 6)
    link_similarity: Share = 0.4  # least similarity σ_T of linked topics
    branch_similarity: Share = 0.6  # the same, for two topics that are not each other's best match
    link_rule: Literal["share", "specificity"] = (
        "share"  # what decides a link's kind; "specificity" is Figure 7
    )
    trend_factor: Annotated[float, msgspec.Meta(gt=1)] = 1.5  # change in share that makes a link up or down

    garbage: GarbageSettings = GarbageSettings()
