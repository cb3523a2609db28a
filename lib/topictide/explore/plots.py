"""Plotly figures of the results."""

from collections.abc import Iterable
from html import escape
from itertools import chain
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from topictide.explore import history, subtopics
from topictide.explore.source import Time

if TYPE_CHECKING:
    from topictide.explore.results import Results

TEAL, AMBER, GREY, RED = "#0f7b8a", "#d9822b", "#aab4bc", "#c8503c"
LINK_COLOURS = {"up": "#7dbf98", "merge": "#8fc3ca", "down": "#e39d8f", "prune": GREY}
LABELLED_TOPICS = 20


def _text(values: Iterable[Any]) -> list[str]:
    """Plotly reads tags in labels, so users' text is escaped."""
    return [escape(str(value), quote=False) for value in values]


def _iso(times: Iterable[pd.Timestamp]) -> list[str]:
    """Plotly would turn times into nanoseconds, which do not reach back before 1677."""
    return [time.isoformat()[:19] for time in times]


def _diameters(sizes: pd.Series) -> pd.Series:
    return 4 + 26 * np.sqrt(sizes / sizes.max())


def _styled(figure: go.Figure, title: str, empty: bool, **layout: Any) -> go.Figure:
    figure.update_layout(template="plotly_white", title=_text([title])[0], **layout)
    if empty:
        figure.add_annotation(text="Nothing to show", showarrow=False, xref="paper", yref="paper")
    return figure


class Plots:
    def __init__(self, results: "Results") -> None:
        self._results = results

    def coverage(self, *keywords: str, since: Time = None, until: Time = None) -> go.Figure:
        """Documents per window in the topics with these keywords."""
        rows = self._results.coverage(*keywords, since=since, until=until)
        bars = go.Bar(
            x=_iso(rows["window_start"]),
            y=rows["documents"],
            hovertext=_text(rows["label"].fillna("")),
            marker_color=TEAL,
        )
        title = f"Coverage of {', '.join(keywords) or 'all topics'}"
        return _styled(go.Figure(bars), title, rows.empty, yaxis_title="Documents")

    def trends(self, *keywords: str, since: Time = None, until: Time = None, limit: int = 15) -> go.Figure:
        """The largest trends over time, a row each."""
        from topictide.explore.trends import summarise

        members = self._results.trend_members(*keywords, since=since, until=until)
        top = summarise(members)[:limit]
        members = members[members["trend_id"].isin(top["topic_id"])]
        points = go.Scatter(
            x=_iso(members["window_start"]),
            y=pd.Index(top["topic_id"]).get_indexer(members["trend_id"]),
            mode="markers",
            marker={"size": _diameters(members["size"]), "color": TEAL},
            hovertext=_text(
                members["label"] + " (" + members["size"].astype(str) + ") " + members["topic_id"]
            ),
            hoverinfo="x+text",
        )
        return _styled(go.Figure(points), "Largest trends", top.empty, **_rows(top["label"]))

    def trend(self, topic_id: str) -> go.Figure:
        """A topic's trend as in the paper's Figure 12: height is specificity, and area is size."""
        graph = self._results.trend_graph(topic_id)
        nodes = pd.DataFrame(dict(graph.nodes).values(), list(graph))
        places = dict(
            zip(graph, zip(_iso(nodes["window_start"]), nodes["specificity"], strict=True), strict=True)
        )
        figure = go.Figure()
        for kind, colour in LINK_COLOURS.items():
            edges = [
                (places[a], places[b], (None, None)) for a, b, own in graph.edges(data="kind") if own == kind
            ]
            if edges:
                x, y = zip(*chain(*edges), strict=True)
                figure.add_scatter(x=x, y=y, mode="lines", line={"color": colour, "width": 4}, name=kind)
        figure.add_scatter(
            x=_iso(nodes["window_start"]),
            y=nodes["specificity"],
            mode="markers+text" if len(nodes) <= LABELLED_TOPICS else "markers",
            marker={
                "size": _diameters(nodes["size"]),
                "color": np.where(nodes.index == topic_id, AMBER, TEAL),
                "opacity": 1,
            },
            text=["<br>".join(_text(variant[:3])) for variant in nodes["variant"]],
            textposition="top center",
            hovertext=_text(nodes["label"] + " (" + nodes["size"].astype(str) + ") " + nodes.index),
            hoverinfo="x+text",
            cliponaxis=False,
            showlegend=False,
        )
        return _styled(figure, f"Trend of {nodes['label'][topic_id]}", False, yaxis_title="Specificity")

    def keyword_graph(self, topic_id: str, neighbours: int | None = 20) -> go.Figure:
        """A topic's keywords and their neighbours. Central keywords are larger."""
        graph = self._results.keyword_graph(topic_id, neighbours)
        places = nx.kamada_kawai_layout(graph, weight=None)
        x, y = (
            np.array([point for a, b in graph.edges for point in (places[a], places[b], (np.nan,) * 2)])
            .reshape(-1, 2)
            .T
        )
        nodes = pd.DataFrame(dict(graph.nodes).values())
        points = go.Scatter(
            x=[places[node][0] for node in graph],
            y=[places[node][1] for node in graph],
            mode="markers+text",
            text=_text(nodes["keyword"]),
            textposition="top center",
            marker={
                "size": 6 + 18 * nodes["centrality"].rank(pct=True),
                "color": np.where(nodes["own"], AMBER, TEAL),
            },
            hovertext=[f"centrality {value:.3f}" for value in nodes["centrality"]],
            hoverinfo="text",
        )
        lines = go.Scatter(x=x, y=y, mode="lines", line={"color": "#dde3e7", "width": 1}, hoverinfo="skip")
        hidden = {"visible": False}
        figure = go.Figure([lines, points])
        return _styled(
            figure, "Keyword correlation", False, showlegend=False, xaxis=hidden, yaxis=hidden, height=560
        )

    def rising(
        self, *keywords: str, period: str | None = None, as_of: Time = None, limit: int = 10
    ) -> go.Figure:
        """Each rising story's recent documents beside what its past led one to expect."""
        rows = self._results.rising(*keywords, period=period, as_of=as_of, limit=limit)
        figure = go.Figure()
        for signal, colour in (("strong", AMBER), ("weak", TEAL)):
            part = rows[rows["signal"] == signal]
            figure.add_bar(
                x=part["recent"], y=part.index, orientation="h", name=f"{signal} signal", marker_color=colour
            )
        marker = {"symbol": "line-ns-open", "size": 16, "color": "black"}
        figure.add_scatter(x=rows["expected"], y=rows.index, mode="markers", marker=marker, name="expected")
        title = f"Rising in {rows.attrs['period']}"
        return _styled(
            figure, title, rows.empty, barmode="overlay", xaxis_title="Documents", **_rows(rows["label"])
        )

    def volume(self, story_id: str) -> go.Figure:
        """A story's documents over time, by sentiment where there is any, with its milestones."""
        story = self._results.story(story_id)
        rows = story.volume()
        series = (
            {"negative": RED, "neutral": GREY, "positive": TEAL}
            if "sentiment" in rows
            else {"documents": TEAL}
        )
        figure = go.Figure(
            [
                go.Bar(x=_iso(rows["start"]), y=rows[name], name=name, marker_color=colour, offset=0)
                for name, colour in series.items()
            ]
        )
        times = _iso(story.milestones()["timestamp"])
        marker = {"symbol": "diamond", "size": 10, "color": AMBER}
        figure.add_scatter(x=times, y=[0] * len(times), mode="markers", marker=marker, name="milestone")
        return _styled(figure, story.info["label"], rows.empty, barmode="stack", yaxis_title="Documents")

    def genealogy(self, story_id: str) -> go.Figure:
        """The lives of a story and its largest relatives, and the merges and splits between them."""
        story = self._results.story(story_id)
        graph = story.genealogy()
        sizes = nx.get_node_attributes(graph, "size")
        lanes = history.relatives(story.id, list(graph.edges), sizes)
        figure = go.Figure()
        for lane, relative in enumerate(lanes):
            row = graph.nodes[relative]
            line = {"color": TEAL if lane else AMBER, "width": 6}
            figure.add_scatter(
                x=_iso([row["born"], row["last_seen"]]), y=[lane] * 2, line=line, name=relative
            )
        for source, target, tie in graph.subgraph(lanes).edges(data=True):
            line = {"color": GREY, "dash": "dot" if tie["kind"] == "split" else "solid"}
            rows = [lanes.index(source), lanes.index(target)]
            figure.add_scatter(
                x=_iso([tie["timestamp"]] * 2), y=rows, mode="lines", line=line, name=tie["kind"]
            )
        labels = [graph.nodes[relative]["label"] for relative in lanes]
        return _styled(
            figure, f"Genealogy of {story.info['label']}", False, showlegend=False, **_rows(labels)
        )

    def subtopics(self, story_id: str) -> go.Figure:
        """The Jensen-Shannon divergences between a story's subtopics, under their Ward dendrogram."""
        story = self._results.story(story_id)
        rows = story.subtopics()
        tree = subtopics.agglomerate(rows)
        figure = make_subplots(rows=2, row_heights=[0.25, 0.75], shared_xaxes=True, vertical_spacing=0.01)
        for places, heights in tree.branches:
            figure.add_scatter(
                x=places, y=heights, mode="lines", line_color=GREY, hoverinfo="skip", row=1, col=1
            )
        ordered = tree.divergence[np.ix_(tree.order, tree.order)]
        figure.add_heatmap(z=ordered, zmin=0, zmax=1, colorscale=[TEAL, "#f4f8f9"], row=2, col=1)
        layout = _rows([", ".join(rows["terms"][leaf][:4]) for leaf in tree.order])
        figure.update_layout(
            yaxis_visible=False, xaxis2_visible=False, yaxis2=layout["yaxis"], showlegend=False
        )
        return _styled(
            figure, f"Subtopics of {story.info['label']}", rows.empty, height=layout["height"] + 160
        )


def _rows(labels: Iterable[str]) -> dict[str, Any]:
    """The layout of a chart with one labelled row for each of 0, 1, 2…, since labels may repeat."""
    text = _text(labels)
    axis = {"tickvals": list(range(len(text))), "ticktext": text, "autorange": "reversed", "zeroline": False}
    return {"yaxis": axis, "height": 200 + 32 * len(text)}
