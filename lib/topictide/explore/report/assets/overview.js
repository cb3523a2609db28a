// The first page.

function overviewPage(feed, title) {
  const { documents, topics, stories } = feed.totals;
  const facts = div(
    "facts",
    span(null, dates(...feed.span)),
    fact(documents, "document"),
    fact(topics, "topic"),
    fact(stories, "story", "stories"),
  );
  return [
    div(
      "hero",
      heading(null, title, facts),
      div(
        null,
        barChart(stepBars(feed.volume), feed.volume.documents.length, 44),
        axis(stepNames(feed.volume, true), 6),
      ),
    ),
    feed.stories.length > 0 && risingSection(feed),
    feed.trends.length > 0 && trendSection(feed),
    feed.stories.length > 0 && storySection(feed),
    feed.queries.length > 0 && querySection(feed.queries),
    !feed.trends.length &&
      !feed.stories.length &&
      section("Nothing found yet", [], note("Topics and stories need a few documents on one subject.")),
  ];
}

function risingCard(feed, { story_id, signal, recent, expected, counts, documents }) {
  const bars = counts.map((value, slot) => ({
    slot,
    value,
    kind: slot < counts.length - 1 ? "past" : signal === "strong" ? "now" : "",
  }));
  return html(
    "a",
    { class: `card ${signal}`, href: route({ story: story_id }) },
    html("strong", { dir: "auto" }, tag(signal), feed.story.get(story_id).label),
    html("span", { class: "quote", dir: "auto" }, feed.documents[documents[0]]?.text),
    span(
      "figures",
      span("note", html("b", {}, number(recent)), expected ? `up from ${number(expected)}` : "from none"),
      barChart(bars, bars.length, 28),
    ),
  );
}

function risingSection(feed) {
  // Every strong signal has a card. Weak ones fill up the last row, and the rest are chips.
  const strong = feed.rising.filter((story) => story.signal === "strong").length;
  const cards = Math.max(Math.ceil(strong / 4), 1) * 4;
  const chip = ({ story_id, recent }) =>
    html(
      "a",
      { class: "chip", href: route({ story: story_id }) },
      feed.story.get(story_id).label,
      html("small", {}, number(recent)),
    );
  return section(
    "Rising",
    `Documents in ${periodName(feed)}, against each story's own past`,
    !feed.rising.length && note("No story grew clearly in this period."),
    paged(feed.rising.slice(0, cards), 4, (story) => risingCard(feed, story), "cards"),
    feed.rising.length > cards && [
      html("h3", {}, "Weak signals: small, but growing"),
      div("chips", feed.rising.slice(cards, cards + 8).map(chip)),
    ],
  );
}

// One bar for each window of some topics, which leads to the largest of them.
function windowBars(feed, topics, first = 0) {
  return [...grouped(topics, (topic) => topic.window)].map(([window, mates]) => {
    const largest = mates.reduce((a, b) => (b.size > a.size ? b : a));
    const value = sum(mates.map((topic) => topic.size));
    const others = mates.length > 1 ? `\n${number(value)} in ${mates.length} topics` : "";
    return {
      slot: window - first,
      value,
      href: route({ topic: largest.topic_id }),
      tip: topicTip(feed, largest) + others,
    };
  });
}

function lane(item, href, kind, bars, slots) {
  const name = html(
    "a",
    { class: "name", href, tip: `${item.label}\n${item.recurring ? "A recurring column" : kind}` },
    html("bdi", {}, item.label),
  );
  const peak = greatest(bars.map((bar) => bar.value));
  const shaded = bars.map((bar) => ({ ...bar, opacity: 0.3 + 0.7 * (bar.value / peak) ** 2 }));
  return div(
    item.recurring ? "lane recurring" : "lane",
    name,
    barChart(shaded, slots, 21),
    span("number", number(item.size)),
  );
}

const laneAxis = (names) => div("lane", span(null), axis(names), span("number", "total"));

function trendSection(feed) {
  const FIRST = 20;
  // The first screen runs in order of time, so that it reads as a history.
  const peak = (trend) => feed.topic.get(trend.topic_id).window;
  const leading = feed.trends.slice(0, FIRST).sort((a, b) => a.recurring - b.recurring || peak(a) - peak(b));
  const render = (trend) =>
    lane(
      trend,
      route({ topic: trend.topic_id }),
      `A ${trend.class} trend`,
      windowBars(feed, feed.inTrend.get(trend.topic_id)),
      feed.windows.length,
    );
  return section(
    "Largest trends",
    "Documents per window, each row on its own scale. Pick a bar to open that topic",
    laneAxis(feed.windows.map((window) => window.tick)),
    paged([...leading, ...feed.trends.slice(FIRST)], FIRST, render),
  );
}

function storySection(feed) {
  const render = (story) => {
    const href = route({ story: story.story_id });
    return lane(
      story,
      href,
      dates(story.born, story.last_seen),
      lifeBars(feed, story).map((bar) => ({ ...bar, href })),
      feed.volume.documents.length,
    );
  };
  return section(
    "Largest stories",
    `Followed document by document. Documents per ${feed.volume.step}, each row on its own scale`,
    laneAxis(stepNames(feed.volume, true)),
    paged(feed.stories, 12, render),
  );
}

function querySection(queries) {
  const revision = ({ timestamp, added, dropped, precision }) =>
    div(
      "row",
      span("note", moment(timestamp)),
      span(
        "what",
        div(
          "chips",
          added.map((term) => keywordChip(term)),
          dropped.map((term) => span("chip dropped", term)),
        ),
      ),
      precision != null && span("number", `precision ${precision.toFixed(2)}`),
    );
  return section(
    "The query",
    "The terms that choose which documents reach the stories",
    div(
      "chips",
      queries.at(-1).terms.map((term) => keywordChip(term)),
    ),
    html("h3", {}, "Latest revisions"),
    paged([...queries].reverse(), 5, revision),
  );
}
