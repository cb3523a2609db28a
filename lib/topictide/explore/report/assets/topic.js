// The page of one topic.

function topicPage(feed, topic) {
  const trend = feed.trend(topic);
  const windows = new Set([...trend.keys()].map((member) => member.window)).size;
  const mates = feed.inWindow.get(topic.window);
  const invariant = trend.get(topic);
  const chips = topic.keywords.map((keyword, place) =>
    keywordChip(keyword, windows > 1 && !invariant.includes(topic.terms[place]) ? "variant" : ""),
  );
  const bridges = feed.bridges.filter((bridge) => bridge.topic_id === topic.topic_id);
  return [
    heading(
      `Topic · ${feed.windows[topic.window].name}`,
      topic.label,
      div(
        "facts",
        fact(topic.size, "document"),
        topic.specificity != null && span(null, `specificity ${topic.specificity}`),
        tag(windows >= feed.persistentWindows ? "persistent" : "spot"),
        topic.recurring && tag("recurring"),
      ),
      div("chips", chips),
    ),
    windows > 1 && flowSection(feed, trend, topic, windows),
    div(
      "columns",
      div("stack", documentSection(feed, topic), commandNote(topic.topic_id)),
      div(
        "stack",
        section(
          "Keywords",
          "Tied when they share a topic of this window; central ones are larger",
          graphChart(keywordGraph(topic, mates)),
        ),
        bridges.length > 0 &&
          section(
            "Made of these stories",
            "Documents in common",
            paged(bridges, 5, (bridge) =>
              storyRow(feed, feed.story.get(bridge.story_id), number(bridge.documents)),
            ),
          ),
        nearbySection(topic, mates),
      ),
    ),
  ];
}

function flowSection(feed, trend, topic, windows) {
  const { chart, leftOut } = flowChart(feed, trend, topic);
  const bars = windowBars(feed, [...trend.keys()]).map((bar) => ({
    ...bar,
    kind: bar.slot === topic.window ? "now" : "",
  }));
  const lasting = correlations(
    [...trend].map(([member, terms]) => ({
      ...member,
      terms,
      keywords: terms.map((term) => member.keywords[member.terms.indexOf(term)]),
    })),
    new Set(),
  );
  return section(
    "Trend",
    [
      `${plural(trend.size, "topic")} over ${plural(windows, "window")}`,
      ...Object.entries(LINK_NAMES).map(([kind, name]) => key(kind, name)),
    ],
    windows > 8 && [
      barChart(bars, feed.windows.length, 36),
      axis(feed.windows.map((window) => window.tick)),
      html("br", {}),
    ],
    chart,
    leftOut > 0 && note(`${plural(leftOut, "small or distant topic")} not drawn.`),
    html("h3", {}, "Invariant keywords, and how many topics they last for"),
    div(
      "chips",
      lasting.map(({ keyword, topics }) => keywordChip(keyword, "", topics)),
    ),
  );
}

// The nearest part of the topic's expansion (Definition 6): the topics that share keywords with it.
function nearbySection(topic, mates) {
  const nearby = mates
    .filter((mate) => mate !== topic)
    .map((mate) => ({
      mate,
      shared: mate.keywords.filter((_, place) => topic.terms.includes(mate.terms[place])),
    }))
    .filter(({ shared }) => shared.length)
    .sort(
      (a, b) =>
        a.mate.recurring - b.mate.recurring || b.shared.length - a.shared.length || b.mate.size - a.mate.size,
    );
  return (
    nearby.length > 0 &&
    section(
      "Nearby topics",
      "In the same window",
      paged(nearby, 5, ({ mate, shared }) => topicRow(mate, `shares ${shared.join(", ")}`)),
    )
  );
}
