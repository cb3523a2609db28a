"""One story, as `Results.story` returns it."""

import networkx as nx
import pandas as pd

from topictide.explore import documents, history, stories, subtopics
from topictide.explore.source import Source, Time


class Story:
    """A story together with all that merged into it. `info` is its row when it was looked up."""

    def __init__(self, source: Source, story_id: str) -> None:
        self._source = source
        self.info = source.local(stories.find_story(source, story_id, stories.survivors(source))).iloc[0]
        self.id: str = self.info["story_id"]

    def __repr__(self) -> str:
        label, size, state = self.info[["label", "size", "state"]]
        return f"<Story {self.id}: {label!r}, {size:,} documents, {state}>"

    def _members(self) -> pd.DataFrame:
        merges = stories.survivors(self._source)
        return documents.story_members(self._source, [merges.get(self.id, self.id)], merges)

    def volume(self) -> pd.DataFrame:
        """Documents per calendar step; with sentiment, also by polarity and as a mean score."""
        return history.volume_frame(self._source, self._members())

    def events(self) -> pd.DataFrame:
        """Births, milestones, merges, splits and ends, of the story and of all that merged into it."""
        return self._source.local(history.events(self._source, [self.id], stories.survivors(self._source)))

    def milestones(self) -> pd.DataFrame:
        """The times at which the story's behaviour changed."""
        events = self.events()
        return self._source.local(events[(events["kind"] == "milestone") & (events["story_id"] == self.id)])

    def genealogy(self) -> nx.DiGraph:
        """Edges run the way documents went, with `kind` and `timestamp`. Nodes have the stories' columns."""
        ties = history.lineage(self.events())
        graph = nx.from_pandas_edgelist(ties, edge_attr=True, create_using=nx.DiGraph)
        rows = self._source.local(stories.find_stories(self._source, [self.id, *graph]))
        graph.add_nodes_from(rows.set_index("story_id").to_dict("index").items())
        return graph

    def subtopics(self, as_of: Time = None) -> pd.DataFrame:
        """The subtopics now or as of a time, the largest first."""
        return self._source.local(
            subtopics.current_subtopics(self._source, [self.id], self._source.time(as_of))
        )

    def summary(self, groups: int | None = None) -> pd.DataFrame:
        """The subtopics agglomerated into a few groups. `members` are row numbers of `subtopics`."""
        found = self.subtopics()
        return subtopics.summarise(found, subtopics.agglomerate(found), groups)

    def topics(self) -> pd.DataFrame:
        """The topics that the story became, with the share of its documents that each holds."""
        return self._source.local(documents.topics_of_story(self._source, self._members()))
