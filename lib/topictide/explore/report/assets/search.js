// The results of a search.

function periodPicker(feed, query, from, to) {
  const select = (name, value) =>
    html(
      "select",
      {
        "aria-label": name,
        onchange: (event) => (location.hash = route({ search: query, from, to, [name]: event.target.value })),
      },
      feed.windows.map((window, index) =>
        html("option", { value: index, selected: index === value }, window.name),
      ),
    );
  return [span(null, "from ", select("from", from)), span(null, "to ", select("to", to))];
}

function searchPage(feed, query, asked) {
  const last = feed.windows.length - 1;
  const [from, to] = [asked.get("from") ?? 0, asked.get("to") ?? last]
    .map((value) => Math.min(Math.max(+value || 0, 0), last))
    .sort((a, b) => a - b);
  const found = feed.search(query);
  const topics = found.topics.filter((topic) => topic.window >= from && topic.window <= to);
  const stories = found.stories.filter(
    (story) =>
      last < 0 ||
      ((from === 0 || story.last_seen >= feed.windows[from].window_start) &&
        (to === last || story.born < feed.windows[to].window_end)),
  );
  const top = heading(
    "Search",
    query,
    div(
      "facts",
      fact(topics.length, "topic"),
      fact(stories.length, "story", "stories"),
      last > 0 && periodPicker(feed, query, from, to),
    ),
    found.ignored.length > 0 &&
      found.asked.size > 0 &&
      note(`Left out, since it is no keyword of anything: ${found.ignored.join(", ")}`),
  );
  if (!topics.length && !stories.length) {
    return [
      top,
      section(
        "Nothing matches",
        [],
        note("Try fewer words, a name or a longer period. Separate alternatives with commas."),
      ),
    ];
  }
  const windows = feed.windows.slice(from, to + 1);
  const group = ([window, mates]) =>
    div(
      "window",
      html("b", {}, feed.windows[window].name),
      paged(mates, 3, (topic) => topicRow(topic, topic.keywords.join(", "))),
    );
  const tied = correlations(topics, found.asked)
    .sort((a, b) => b.documents - a.documents)
    .slice(0, 30);
  return [
    top,
    topics.length > 0 &&
      windows.length > 1 &&
      section(
        "Coverage",
        "The sizes of these topics, added up per window",
        scaled(windowBars(feed, topics, from), windows.length, 130),
        axis(windows.map((window) => window.tick)),
      ),
    div(
      "columns",
      topics.length > 0 &&
        section(
          "Topics",
          "By window, the most specific first",
          paged([...grouped(topics, (topic) => topic.window)], 16, group),
        ),
      div(
        "stack",
        tied.length > 0 &&
          section(
            "Tied to",
            "Keywords, by documents in shared topics",
            div(
              "chips",
              tied.map((tie) => keywordChip(tie.keyword, "", number(tie.documents))),
            ),
          ),
        stories.length > 0 &&
          section(
            "Stories",
            [],
            paged(stories, 8, (story) => storyRow(feed, story)),
          ),
      ),
    ),
  ];
}
