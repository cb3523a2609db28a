"""The `[vectors]` table of the configuration."""

from typing import Annotated, Literal

from msgspec import Meta

from topictide.settings import Count, Positive, Settings

Similarity = Annotated[float, Meta(gt=0, le=1)]


class VectorSettings(Settings, frozen=True):
    metric: Literal["auto", "euclidean", "cosine"] = "auto"  # auto is cosine from 64 dimensions up
    initial_scale: Annotated[float, Meta(ge=1e-50, le=1e50)] | None = None  # σ₀; learned unless given
    outlier_bound: Positive = 6.5  # t of the Euclidean outlier test, equation 3.19
    merge_bound: Positive = 1.0  # t of the Euclidean merge test, equation 3.21
    min_similarity: Similarity = 0.44  # the cosine outlier test, above the feed's background
    merge_similarity: Similarity = 0.66  # the cosine merge test
    # τ₀ in documents, or the τ of constant forgetting. By default 1,000, and 5,000 under the cosine rules.
    temporal_scale: Annotated[float, Meta(ge=1, le=1e12)] | None = None
    memory: Annotated[float, Meta(ge=1)] = 12.0  # the most that the past weighs against a new member
    maturity: Count = 1000  # a_mature, in documents
    min_density: Positive = 0.5  # δ_min, as a faded sum of weights
