"""The `[stories]` table of the configuration."""

from typing import Annotated, Literal

from msgspec import Meta

from topictide.settings import Settings, Share

Days = Annotated[float, Meta(ge=0, le=1_000_000)]


class StorySettings(Settings, frozen=True):
    vector_column: str | None = None  # cluster these numbers instead of the text; see [vectors]
    max_stories: Annotated[int, Meta(ge=2, le=65_536)] = 4096  # K_max: live stories in a feed
    lateness: Days = 7.0  # how far behind the feed's newest document one may be and still join a story
    patience: Annotated[float, Meta(gt=0)] = 14.0  # the silence that ends stories, in days or longer ticks
    forgetting: Literal["adaptive", "constant"] = "adaptive"  # constant gives RINO-Streams
    regression_window: Annotated[int, Meta(ge=3, le=1_000_000)] = 12  # Δ_Reg, in members of a story

    # For text alone.
    min_similarity: Share = 0.11  # the outlier test, for a story that takes one document in a hundred
    merge_similarity: Share = 0.22  # the merge test
    outlier_bound: Annotated[float, Meta(ge=0)] = 1.5  # Chebyshev's t, against a story's non-members
    temporal_scale: Annotated[float, Meta(ge=1)] = 500.0  # τ₀ in documents, or RINO-Streams' constant τ
    document_terms: Annotated[int, Meta(ge=1, le=128)] = 128  # a document's vector keeps this many
