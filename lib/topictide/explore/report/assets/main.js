// The address's fragment says which page is open, so the back button and bookmarks work.

const asked = () => new URLSearchParams(location.hash.slice(1));
let feedNumber = 0;

const route = (parts) => `#${new URLSearchParams(feedNumber ? { feed: feedNumber, ...parts } : parts)}`;

async function unpack() {
  const text = atob(document.getElementById("data").textContent);
  const bytes = new Uint8Array(text.length);
  for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function page(report, feed) {
  const parts = asked();
  if (!feed) return [heading(null, report.title, note("This output has no documents yet."))];
  if (feed.topic.has(parts.get("topic"))) return topicPage(feed, feed.topic.get(parts.get("topic")));
  if (feed.story.has(parts.get("story"))) return storyPage(feed, feed.story.get(parts.get("story")));
  if (parts.get("search")?.trim()) return searchPage(feed, parts.get("search"), parts);
  return overviewPage(feed, feed.name === "default" ? report.title : `${report.title}: ${feed.name}`);
}

function leftOut(report, feed) {
  const part = (shown, total, name) =>
    `${shown < total ? `${number(shown)} of` : "all"} ${number(total)} ${name}`;
  const { topics, stories, documents } = feed.totals;
  return [
    `This file holds ${part(feed.topics.length, topics, "topics")}, ${part(feed.stories.length, stories, "stories of three or more documents")}, `,
    `and the start of ${part(feed.documents.length, documents, "documents")}. `,
    feed.topics.length < topics &&
      "The smallest topics of each window are left out, also from searches, trends and graphs. ",
    feed.stories.length < stories && "The smallest stories are left out, unless they are rising. ",
    report.feedsLeftOut > 0 && `It leaves out the ${plural(report.feedsLeftOut, "smallest feed")}. `,
    `The topictide command and Python API reach everything. Times are in ${report.zone}.`,
  ];
}

async function main() {
  const report = await unpack();
  const [search, picker] = ["search", "feed"].map((id) => document.getElementById(id));
  const feeds = [];

  function show() {
    feedNumber = report.feeds[+asked().get("feed")] ? +asked().get("feed") : 0;
    const feed = report.feeds[feedNumber] && (feeds[feedNumber] ??= new Feed(report.feeds[feedNumber]));
    document.getElementById("page").replaceChildren(...present(page(report, feed)));
    document.getElementById("notes").replaceChildren(...present(feed ? leftOut(report, feed) : []));
    document.querySelector(".brand").href = route({});
    document.getElementById("tip").hidden = true;
    search.value = asked().get("search") ?? "";
    picker.value = feedNumber;
    scrollTo(0, 0);
  }

  function type() {
    // One entry in the history for a search, not one for each letter.
    const parts = asked().has("search") ? Object.fromEntries(asked()) : null;
    history[parts ? "replaceState" : "pushState"](null, "", route({ ...parts, search: search.value }));
    show();
  }

  picker.append(...report.feeds.map((feed, index) => html("option", { value: index }, feed.name)));
  picker.hidden = report.feeds.length < 2;
  picker.addEventListener("change", () => (location.hash = `#feed=${picker.value}`));
  search.addEventListener("input", (event) => event.isComposing || type());
  search.addEventListener("compositionend", type);
  addEventListener("hashchange", show);
  addEventListener("pointermove", showTip);
  search.value ? type() : show();
}

main();
