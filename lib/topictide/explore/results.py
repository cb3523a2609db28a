"""What `topictide.open` returns. The command line and the report stand on the same operators."""

from typing import TYPE_CHECKING

import pandas as pd
import pyarrow.compute as pc

from topictide.errors import TopictideError
from topictide.explore import documents, rising, stories, topics, trends
from topictide.explore.search import normalise
from topictide.explore.source import Source, Time
from topictide.store.filesystem import Location
from topictide.store.output import Output

if TYPE_CHECKING:
    import networkx as nx

    from topictide.explore.plots import Plots
    from topictide.explore.story import Story


class Results:
    """The topics and stories of an output, or of one feed of it. Each call reads the latest commit.

    A time is a date, a datetime, a year or ISO text. `since` is included and `until` is not.
    """

    def __init__(self, location: Location, feed: str | None = None) -> None:
        self.source = Source(Output.open(location), feed)

    def __repr__(self) -> str:
        feed = "" if self.source.feed is None else f", feed={self.source.feed!r}"
        return f"Results({self.source.output.uri!r}{feed})"

    def feeds(self) -> list[str]:
        """The names of the output's feeds."""
        batches = self.source.output.table("documents").batches(["feed"])
        return sorted({feed for batch in batches for feed in pc.unique(batch["feed"]).to_pylist()})

    def feed(self, name: str) -> "Results":
        """The results of one feed."""
        if name not in (feeds := self.feeds()):
            raise TopictideError(f"no feed is called {name!r}; try one of {feeds[:10]}")
        return Results(self.source.output.uri, name)

    @property
    def plot(self) -> "Plots":
        """Plotly figures, named after the methods whose results they draw."""
        from topictide.explore.plots import Plots

        return Plots(self)

    def topics(
        self,
        *keywords: str,
        since: Time = None,
        until: Time = None,
        limit: int | None = None,
        hidden: bool = False,
    ) -> pd.DataFrame:
        """Topics with any of the keywords, window by window, the most specific first."""
        period = self.source.time(since), self.source.time(until)
        found = topics.filter_topics(self.source, keywords, *period, hidden)
        return self.source.local(topics.ranked(found, limit))

    def coverage(self, *keywords: str, since: Time = None, until: Time = None) -> pd.DataFrame:
        """For each window, the documents in topics with any of the keywords, and the largest such topic."""
        return self.source.local(
            topics.coverage(self.source, self.topics(*keywords, since=since, until=until))
        )

    def related(
        self, *keywords: str, since: Time = None, until: Time = None, limit: int | None = 30
    ) -> pd.DataFrame:
        """The keywords that share topics with these, ranked by the documents in those topics."""
        from topictide.explore.correlation import related

        found = self.topics(*keywords, since=since, until=until)
        return self.source.local(related(found, normalise(self.source, keywords))[:limit])

    def keyword_graph(self, topic_id: str, neighbours: int | None = 20) -> "nx.Graph":
        """The correlation graph of a topic's window, cut to its keywords and their strongest neighbours.

        `neighbours=None` gives the whole window. Nodes have `keyword`, `topics`, `own` and `centrality`,
        which is always that of the whole graph. An edge's `weight` counts the topics with both keywords.
        """
        from topictide.explore import correlation

        return correlation.topic_graph(topics.window_of(self.source, topic_id), topic_id, neighbours)

    def central_keywords(self, topic_id: str, neighbours: int | None = None) -> pd.DataFrame:
        """The nodes of `keyword_graph` by falling closeness centrality."""
        nodes = pd.DataFrame(dict(self.keyword_graph(topic_id, neighbours).nodes).values())
        return self.source.local(nodes.sort_values(["centrality", "keyword"], ascending=[False, True]))

    def expand(self, topic_id: str, limit: int | None = None) -> pd.DataFrame:
        """The topics of the same window with a keyword of this one, or correlated with one."""
        from topictide.explore.correlation import expansion

        return self.source.local(expansion(topics.window_of(self.source, topic_id), topic_id)[:limit])

    def trend(self, topic_id: str) -> pd.DataFrame:
        """A topic's backward and forward paths, with each topic's invariant and variant keywords."""
        return self.source.local(trends.trend(self.source, topic_id).topics)

    def trend_graph(self, topic_id: str) -> "nx.DiGraph":
        """The trend with all its links. Nodes have the columns of `trend`; edges, `kind` and `similarity`."""
        import networkx as nx

        found = trends.trend(self.source, topic_id)
        graph = nx.from_pandas_edgelist(found.links, "from_topic_id", "to_topic_id", True, nx.DiGraph)
        graph.add_nodes_from(self.source.local(found.topics).set_index("topic_id").to_dict("index").items())
        return graph

    def trends(
        self, *keywords: str, since: Time = None, until: Time = None, limit: int | None = None
    ) -> pd.DataFrame:
        """The trends among the topics that `topics` finds, the largest first, each spot or persistent."""
        return self.source.local(
            trends.summarise(self.trend_members(*keywords, since=since, until=until))[:limit]
        )

    def trend_members(self, *keywords: str, since: Time = None, until: Time = None) -> pd.DataFrame:
        """Those topics, each with the `trend_id` of the one trend that it counts toward."""
        found = topics.filter_topics(self.source, keywords, self.source.time(since), self.source.time(until))
        return self.source.local(trends.share_out(self.source, found))

    def merged_topics(self, *keywords: str, since: Time = None, until: Time = None) -> pd.DataFrame:
        """The topics that `topics` finds, each as one row with all that merge links join it to."""
        found = self.topics(*keywords, since=since, until=until)["topic_id"]
        return self.source.local(topics.merged(self.source, found))

    def stories(
        self,
        *keywords: str,
        as_of: Time = None,
        live: bool = False,
        min_size: int = 2,
        limit: int | None = None,
    ) -> pd.DataFrame:
        """Stories with any of the keywords, now or as of a time, the largest first. Merges are resolved."""
        found = stories.list_stories(self.source, keywords, self.source.time(as_of), min_size, limit, live)
        return self.source.local(found)

    def rising(
        self, *keywords: str, period: str | None = None, as_of: Time = None, limit: int | None = None
    ) -> pd.DataFrame:
        """The stories that grew most in the last period against their own past: strong signals, then weak.

        The period, such as "week", ends with the latest document or at `as_of`. `attrs["period"]` names it.
        """
        found = rising.rising(self.source, keywords, period, self.source.time(as_of), limit)
        frame = self.source.local(found.stories)
        frame.attrs["period"] = found.period.describe(self.source)
        return frame

    def story(self, story_id: str) -> "Story":
        """One story, to look into. The id of a story that merged gives the story that took it in."""
        from topictide.explore.story import Story

        return Story(self.source, story_id)

    def stories_of(self, topic_id: str) -> pd.DataFrame:
        """The stories that make up a topic, with the share of its documents that each holds."""
        members = documents.topic_members(self.source, topics.find_topic(self.source, topic_id))
        return self.source.local(documents.stories_of_topic(self.source, members))

    def topics_of(self, story_id: str) -> pd.DataFrame:
        """The topics that a story became, with the share of its documents that each holds."""
        return self.story(story_id).topics()

    def documents(self, topic_or_story_id: str) -> pd.DataFrame:
        """All documents of a topic or story, the most typical first, with the input's other columns."""
        return self.source.local(documents.documents_of(self.source, topic_or_story_id))

    def examples(self, topic_or_story_id: str, count: int = 5) -> pd.DataFrame:
        """The most typical documents that are not copies of each other."""
        found = self.documents(topic_or_story_id)
        return self.source.local(found.iloc[documents.distinct(found["text"], count)])

    def document(self, doc_id: str | int) -> pd.DataFrame:
        """A document with its topics and story. An id in several feeds or windows gives a row for each."""
        return self.source.local(documents.describe_document(self.source, str(doc_id)))

    def queries(self) -> pd.DataFrame:
        """The query's revisions, each with the terms that it added and dropped."""
        from topictide.explore.history import query_history

        return self.source.local(query_history(self.source))

    def report(self, to: Location | None = None, title: str | None = None) -> str:
        """Write the report, by default as report.html in the output, and return its location."""
        from topictide.explore.report.page import write_report

        return write_report(self.source, to, title)
