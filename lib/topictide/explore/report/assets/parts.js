// The pieces that several pages share.

const note = (...children) => html("p", { class: "note" }, children);
const tag = (name) => span(`tag ${name}`, name);
const key = (kind, name = kind) => span(`note key ${kind}`, name);
const fact = (count, one, many = `${one}s`) =>
  span(null, html("b", {}, number(count)), ` ${count === 1 ? one : many}`);

function section(title, aside, ...children) {
  const top = div(
    "top",
    html("h2", {}, title),
    [aside].flat().map((item) => (typeof item === "string" ? note(item) : item)),
  );
  return html("section", {}, top, children);
}

function heading(kind, title, ...children) {
  return div("heading", kind && html("h3", {}, kind), html("h1", { dir: "auto" }, title), children);
}

function keywordChip(keyword, kind = "", count = null) {
  return html(
    "a",
    { class: `chip ${kind}`, href: route({ search: keyword }), dir: "auto" },
    keyword,
    count && html("small", {}, count),
  );
}

const topicTip = (feed, topic) =>
  `${topic.label}\n${feed.windows[topic.window].name}, ${plural(topic.size, "document")}`;

function row(href, item, detail, ...right) {
  const what = span(
    "what",
    html("span", { class: "name" }, html("bdi", {}, item.label)),
    span("note", detail),
  );
  return html(
    "a",
    { class: item.recurring ? "row recurring" : "row", href },
    what,
    item.recurring && tag("recurring"),
    right,
  );
}

function topicRow(topic, detail, figure = number(topic.size)) {
  return row(route({ topic: topic.topic_id }), topic, detail, span("number", figure));
}

// A story's volume on the feed's own time axis, whose steps are never finer than the story's.
function lifeBars(feed, { volume }) {
  const { edges, documents } = feed.volume;
  const counts = documents.map(() => 0);
  volume?.documents.forEach((count, step) => {
    const middle = (volume.edges[step] + volume.edges[step + 1]) / 2;
    counts[
      Math.min(
        Math.max(
          edges.findLastIndex((edge) => edge <= middle),
          0,
        ),
        counts.length - 1,
      )
    ] += count;
  });
  return stepBars({ edges, documents: counts });
}

const periodName = ({ period }) => `the ${period.name} to ${moment(period.end)}`;

function storyRow(feed, story, figure = number(story.size)) {
  return row(
    route({ story: story.story_id }),
    story,
    dates(story.born, story.last_seen),
    barChart(lifeBars(feed, story), feed.volume.documents.length, 24),
    span("number", figure),
  );
}

// Links in the text become links. One that was cut short would lead nowhere, so it does not.
function linked(text) {
  return text
    .split(/(https?:\/\/[^\s<>"]*[^\s<>".,;:!?)])/i)
    .map((piece, place) => (place % 2 && !piece.endsWith("…") ? outsideLink(piece, piece) : piece));
}

function documentItem(feed, index) {
  const { time, text, link, details } = feed.documents[index];
  const [, headline, body] = text.match(/^(?:([^\n]{1,160})\n(?=.))?([^]*)$/);
  return html(
    "article",
    { class: "document" },
    html("p", { dir: "auto" }, headline && html("b", {}, linked(headline)), linked(body)),
    div(
      "meta",
      span(null, moment(time)),
      details.map((detail) => span(null, detail)),
      link && outsideLink(link, `${link.split("/")[2]} ↗`),
    ),
  );
}

function documentSection(feed, { documents, size }) {
  const shown =
    documents.length < size ? `${number(documents.length)} of ${number(size)}` : `All ${number(size)}`;
  return section(
    "Documents",
    `${shown}, the most typical first`,
    paged(documents, 8, (index) => documentItem(feed, index)),
  );
}

const commandNote = (id) => note("Every document: ", html("code", {}, `topictide documents DIR ${id}`));
