// A trend as a flow: a column for each window, a bar for each topic and a ribbon for each link.

const FLOW = { column: 132, widest: 260, bar: 10, tallest: 72, text: 78, top: 28, perWindow: 4, reach: 60 };

function flowColumns(trend, picked) {
  const byWindow = [...grouped([...trend.keys()], (topic) => topic.window)].sort(([a], [b]) => a - b);
  const near = byWindow.filter(([window]) => Math.abs(window - picked.window) <= FLOW.reach);
  const rank = (a, b) => (b === picked) - (a === picked) || b.size - a.size;
  return near.map(([, topics]) =>
    topics
      .sort(rank)
      .slice(0, FLOW.perWindow)
      .sort((a, b) => b.size - a.size),
  );
}

// Bars stand on a common line in each row, with their words below it.
function flowPlaces(columns, step) {
  const largest = greatest(columns.flat().map((topic) => topic.size));
  const tall = (topic) => 4 + ((FLOW.tallest - 4) * topic.size) / largest;
  const places = new Map();
  let bottom = FLOW.top;
  for (let row = 0; columns.some((topics) => topics[row]); row++) {
    const line = bottom + greatest(columns.map((topics) => (topics[row] ? tall(topics[row]) : 0)));
    columns.forEach(({ [row]: topic }, column) => {
      if (topic) places.set(topic, { x: column * step, y: line - tall(topic), height: tall(topic) });
    });
    bottom = line + FLOW.text;
  }
  return { places, bottom };
}

function ribbon(from, to, kind) {
  const [left, right] = [from.x + FLOW.bar, to.x];
  const middle = (left + right) / 2;
  const [low, end] = [from.y + from.height, to.y + to.height];
  const d = `M${left} ${from.y}C${middle} ${from.y} ${middle} ${to.y} ${right} ${to.y}V${end}C${middle} ${end} ${middle} ${low} ${left} ${low}Z`;
  return svg("path", { class: kind, d, tip: LINK_NAMES[kind] });
}

const LINK_NAMES = { up: "gaining", merge: "holding (merged)", down: "losing", prune: "unspecific" };

function flowChart(feed, trend, picked) {
  const columns = flowColumns(trend, picked);
  const room = Math.min(innerWidth, 1240) - 104;
  const step = Math.min(Math.max(room / columns.length, FLOW.column), FLOW.widest);
  const { places, bottom } = flowPlaces(columns, step);
  const ribbons = [...places].map(([topic, to]) =>
    (feed.linksInto.get(topic.topic_id) ?? []).map((link) => {
      const from = places.get(feed.topic.get(link.from_topic_id));
      return from && ribbon(from, to, link.kind);
    }),
  );
  const steps = [...places].map(([topic, { x, y, height }]) => {
    const variant = topic.keywords.filter(
      (keyword, place) => !trend.get(topic).includes(topic.terms[place]) && !topic.label.includes(keyword),
    );
    return html(
      "a",
      {
        class: topic === picked ? "step self" : "step",
        style: `left:${x}px;top:${y}px;width:${step - 14}px`,
        href: route({ topic: topic.topic_id }),
        tip: `${topicTip(feed, topic)}\nspecificity ${topic.specificity}`,
      },
      html("i", { style: `height:${height}px` }, html("small", {}, number(topic.size))),
      span(null, html("b", {}, topic.label), variant.slice(0, 3).join(", ")),
    );
  });
  const names = columns.map(([topic], column) =>
    html("span", { class: "when", style: `left:${column * step}px` }, feed.windows[topic.window].name),
  );
  const flow = html(
    "div",
    { class: "flow", style: `width:${columns.length * step}px;height:${bottom}px` },
    svg("svg", {}, ribbons),
    names,
    steps,
  );
  const scroller = div("scroll", flow);
  requestAnimationFrame(
    () => (scroller.scrollLeft = places.get(picked).x + step / 2 - scroller.clientWidth / 2),
  );
  return { chart: scroller, leftOut: trend.size - places.size };
}
