"""The `[query]` table of the configuration."""

from typing import Annotated

import msgspec

from topictide.settings import Count, Settings, Share


class QuerySettings(Settings, frozen=True):
    # Alternatives, parted by commas or OR. A document matches one by holding all its words. Empty: all pass.
    terms: str = ""
    # Written like `terms`. A document that matches never passes.
    exclude: str = ""
    # Whether the query learns further terms. The settings below matter only if it does, but for the ids.
    reformulate: bool = True
    # The most learned terms in the query at one time.
    max_terms: Count = 30
    # P_t: learned terms admit documents down to the score at which this share is estimated to be relevant.
    min_precision: Share = 0.3
    # γ / β in equation 2.40: how far the documents that do not match count against a term.
    contrast: Share = 0.2
    # How many recent documents that did not match are remembered, and a quarter as many that did.
    memory: Annotated[int, msgspec.Meta(ge=64, le=65_536)] = 2048
    # Explicit feedback: example texts, and ids of documents that always or never pass and then are examples.
    relevant: tuple[str, ...] = ()
    irrelevant: tuple[str, ...] = ()
    relevant_ids: tuple[str, ...] = ()
    irrelevant_ids: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.terms.strip() and (self.relevant or self.irrelevant or self.relevant_ids):
            raise ValueError("relevant and irrelevant examples refine a query: give query.terms too")
        if both := set(self.relevant_ids) & set(self.irrelevant_ids):
            raise ValueError(f"{min(both)!r} is in both query.relevant_ids and query.irrelevant_ids")
