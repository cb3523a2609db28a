"""The `[topics]` table of the configuration. conf/castano.toml holds the published choices."""

from typing import Annotated, Literal

import msgspec

from topictide.settings import Count, Positive, Settings, Share

Limit = Annotated[int, msgspec.Meta(ge=1, le=10_000)]


class GarbageSettings(Settings, frozen=True):
    """Which topics `maintain` hides (section 7.3), among those whose next window has closed."""

    marked: bool = True  # hide topics marked "discard"
    min_specificity: float = 0.0  # a topic below this ψ is unspecific
    short_trend: Count = 2  # windows; hide a trend this short if all its topics are unspecific
    old_days: Positive = 365.0  # hide an unspecific topic this old, unless it is in a longer trend


class TopicSettings(Settings, frozen=True):
    # Keywords (section 3)
    weighted: bool = True  # weigh keywords; false compares plain sets in every stage, as the paper does
    compounds: bool = False  # add pairs of words that mostly occur together as keywords
    max_keywords: Limit = 40  # of one document, |K_d|

    # Matching (section 3.1)
    exact: bool = False  # find every pair of plain sets above the threshold, not just each document's best
    pair_similarity: Share = 0.12  # least Jaccard index σ_d of a pair
    neighbours: Limit = 2  # pairs kept for each document, unless `exact`

    # Topic discovery (section 5)
    topic_similarity: Share = 0.1  # least σ_cl of two groups that merge; higher gives narrower topics
    refinements: Annotated[int, msgspec.Meta(ge=0, le=100)] = 2  # passes that move documents between topics
    membership: Share = 0.25  # least fit of a document to its topic; lower covers more, less precisely
    min_size: Count = 3  # documents
    documents_per_topic: Count = 15  # a large window keeps at most one topic for this many documents
    topic_keywords: Limit = 10  # stored for each topic
    flag_recurring: bool = True  # flag columns and templates, and rank them below the news
    # A recurring topic with more of a large window than this is divided by date.
    recurring_share: Annotated[float, msgspec.Meta(gt=0, le=1)] = 0.1

    # Assimilation (section 6)
    link_similarity: Share = 0.295  # least σ_T of two topics that are each other's best match
    branch_similarity: Share = 0.295  # least σ_T of any other link: a split or a join
    link_rule: Literal["share", "specificity"] = "share"  # what gives a link's kind; the latter is Figure 7
    trend_factor: Annotated[float, msgspec.Meta(gt=1)] = 1.5  # change in share that makes a link up or down

    garbage: GarbageSettings = GarbageSettings()
