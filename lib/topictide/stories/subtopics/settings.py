"""The `[subtopics]` table of the configuration."""

from typing import Annotated, Literal, NamedTuple

from msgspec import Meta

from topictide.settings import Count, Positive, Settings

Prior = Annotated[float, Meta(ge=0.01, le=100)]
TopicCount = Annotated[int, Meta(ge=1, le=1000)]


class SubtopicSettings(Settings, frozen=True):
    enabled: bool = True
    terms: Annotated[int, Meta(ge=1, le=1000)] = 10  # stored for each subtopic
    min_documents: Count = 5  # a smaller story has no subtopics
    max_subtopics: TopicCount = 8  # K
    adaptive: bool = True  # K grows by one each time the story doubles; otherwise it is max_subtopics
    alpha: Prior = 0.1  # α, the prior on a document's subtopics
    eta: Prior = 0.5  # η, the prior on a subtopic's terms
    tune_priors: bool = True  # α and η are only where Newton's method starts
    decay: Annotated[float, Meta(ge=0.5, le=1)] = 0.6  # κ in ρ = (τ₀ + t)^-κ
    delay: Annotated[float, Meta(ge=0)] = 0.0  # τ₀
    tolerance: Positive = 0.02  # the mean change in γ that ends a document's E-step
    pair_documents: Count = 3  # a word pair is a term once this many buffered documents hold it
    ranking: Literal["distinctive", "probable"] = "distinctive"  # of the stored terms
    buffer_documents: Count = 256  # a story is trained when it has buffered this many
    document_tokens: Count = 256  # the rest of a longer document is left out
    max_buffered_tokens: Count = 100_000  # over all stories of a feed
    max_models: Annotated[int, Meta(ge=3)] = 384  # for a feed; a story has one, or one per sentiment
    model_weights: Count = 512  # the (term, subtopic) weights that a model keeps


class Rules(NamedTuple):
    """The settings in the form that kernels take."""

    terms: int
    min_documents: int
    max_subtopics: int
    adaptive: bool
    alpha: float
    eta: float
    tune_priors: bool
    decay: float
    delay: float
    tolerance: float
    pair_documents: int
    distinctive: bool
    buffer_documents: int
    max_buffered_tokens: int
    model_weights: int

    @classmethod
    def of(cls, settings: SubtopicSettings) -> "Rules":
        values = {name: getattr(settings, name, None) for name in cls._fields}
        values["distinctive"] = settings.ranking == "distinctive"
        return cls(*(kind(values[name]) for name, kind in cls.__annotations__.items()))
