// The page of one story.

function storyPage(feed, story) {
  const bridges = feed.bridges.filter((bridge) => bridge.story_id === story.story_id);
  const rising = feed.rising.find(({ story_id }) => story_id === story.story_id);
  const became = ({ topic_id, documents }) => {
    const topic = feed.topic.get(topic_id);
    return topicRow(topic, feed.windows[topic.window].name, number(documents));
  };
  return [
    heading(
      "Story",
      story.label,
      div(
        "facts",
        fact(story.size, "document"),
        span(null, dates(story.born, story.last_seen)),
        tag(story.state),
        rising ? tag("rising") : story.state === "live" && story.profile && tag(story.profile),
        story.recurring && tag("recurring"),
      ),
      div(
        "chips",
        story.keywords.map((keyword) => keywordChip(keyword)),
      ),
    ),
    story.volume && volumeSection(story),
    story.subtopics && subtopicSection(story.subtopics),
    story.genealogy.ties.length > 0 && genealogySection(feed, story.genealogy),
    div(
      "columns",
      div("stack", documentSection(feed, story), commandNote(story.story_id)),
      div(
        "stack",
        rising?.documents.length > 0 &&
          section(
            "Latest",
            `From ${periodName(feed)}`,
            rising.documents.map((index) => documentItem(feed, index)),
          ),
        bridges.length > 0 &&
          section("Became these topics", "Documents in common", paged(bridges, 6, became)),
        extrasSection(story),
      ),
    ),
  ];
}

function volumeSection({ volume, milestones }) {
  return section(
    "Volume",
    [
      `Documents per ${volume.step}`,
      milestones.length > 0 && key("milestone", "milestone: its behaviour changed"),
    ],
    volumeChart(volume, milestones),
    volume.polarities && [
      html("h3", {}, "Sentiment"),
      sentimentChart(volume),
      div(
        "meta",
        POLARITIES.map((name, side) =>
          key(name, `${percent(sum(volume.polarities[side]) / sum(volume.polarities.flat()))} ${name}`),
        ),
      ),
    ],
  );
}

function subtopicSection(subtopics) {
  const group = ({ terms, share }) =>
    div(
      "row",
      span("number", percent(share)),
      div(
        "chips",
        terms.map((term) => keywordChip(term)),
      ),
    );
  return section(
    "Subtopics",
    "Joined by Ward linkage; stronger cells are more alike",
    div("scroll", subtopicChart(subtopics)),
    subtopics.summary.length < subtopics.leaves.length && [
      html("h3", {}, "In short"),
      div(null, subtopics.summary.map(group)),
    ],
  );
}

function genealogySection(feed, genealogy) {
  const name = ({ story_id, label }) =>
    html(
      feed.story.has(story_id) ? "a" : "span",
      { class: "name", href: feed.story.has(story_id) && route({ story: story_id }) },
      html("bdi", {}, label),
    );
  const drawn =
    genealogy.ties.length < genealogy.total
      ? `. The largest ${genealogy.ties.length} of ${number(genealogy.total)}`
      : "";
  return section(
    "Genealogy",
    `Merges are solid lines, splits dashed${drawn}`,
    genealogyChart(genealogy, name),
  );
}

function extrasSection({ hashtags, mentions, links }) {
  const chips = (title, values) =>
    values.length > 0 && [
      html("h3", {}, title),
      div(
        "chips",
        values.map((value) => span("chip", value)),
      ),
    ];
  return (
    hashtags.length + mentions.length + links.length > 0 &&
    section(
      "In the posts",
      [],
      chips("Hashtags", hashtags),
      chips("Mentions", mentions),
      links.length > 0 && [html("h3", {}, "Links"), links.map((link) => note(outsideLink(link, link)))],
    )
  );
}
