// Charts give x in percent, so they follow the page's width while their text keeps its size.

const LANE = 26;
const across = (share) => `${100 * share}%`;

// Each bar is {slot, value, base?, kind?, tip?, href?, opacity?}, in one of `slots` equal columns.
function barChart(bars, slots, height, top = greatest(bars.map((bar) => (bar.base ?? 0) + bar.value))) {
  const width = Math.min(Math.max((slots > 150 ? 1 : 0.84) / slots, 0.002), 0.1);
  const marks = bars
    .filter((bar) => bar.value > 0)
    .map(({ slot, value, base = 0, kind = "", tip, href, opacity }) => {
      const place = { x: across((slot + 0.5) / slots - width / 2), width: across(width) };
      const tall = Math.max((height * value) / top, 1.5);
      const y = height - (height * base) / top - tall;
      return svg(
        href ? "a" : "g",
        { tip, href },
        tip && !base ? svg("rect", { ...place, class: "reach", height }) : null,
        svg("rect", { ...place, class: `mark ${kind}`, y, opacity, height: tall, rx: slots > 150 ? 0 : 1.5 }),
      );
    });
  return svg(
    "svg",
    { class: "bars", height },
    svg("line", { class: "rule", x2: "100%", y1: height, y2: height }),
    marks,
  );
}

function axis(names, most = 12) {
  const room = Math.min(innerWidth, 1240) / 1240;
  const longest = greatest(names.map((name) => name.length));
  const least = names.length / Math.max(2, Math.floor(most * room * Math.min(1, 8 / longest)));
  const every = [1, 2, 3, 4, 6].find((step) => step >= least) ?? 12 * Math.ceil(least / 12);
  const ticks = names.map((name, slot) =>
    slot % every
      ? null
      : svg("text", { x: across((slot + 0.5) / names.length), y: 14, "text-anchor": "middle" }, name),
  );
  return svg("svg", { class: "axis", height: 20 }, ticks);
}

const stepNames = ({ edges }, short) => edges.slice(1).map((end, slot) => spanName(edges[slot], end, short));

function stepBars(volume) {
  return stepNames(volume).map((name, slot) => {
    const value = volume.documents[slot];
    return { slot, value, tip: `${name}\n${plural(value, "document")}` };
  });
}

// A bar chart that names the height of its tallest bar.
function scaled(bars, slots, height) {
  const chart = barChart(bars, slots, height);
  chart.prepend(
    svg("line", { class: "rule scale", x2: "100%" }),
    svg("text", { y: -4 }, number(greatest(bars.map((bar) => bar.value)))),
  );
  chart.style.marginTop = "24px";
  return chart;
}

function volumeChart(volume, milestones) {
  const chart = scaled(stepBars(volume), volume.documents.length, 150);
  const [first, last] = [volume.edges[0], volume.edges.at(-1)];
  for (const time of milestones) {
    const x = across(Math.min(Math.max((time - first) / (last - first), 0), 1));
    chart.append(
      svg("line", { class: "milestone", x1: x, x2: x, y2: 150 }),
      svg("circle", { class: "milestone", cx: x, cy: -4, r: 4, tip: `Milestone\n${moment(time)}` }),
    );
  }
  return [chart, axis(stepNames(volume, true))];
}

const POLARITIES = ["negative", "neutral", "positive"];

function sentimentChart(volume) {
  const bars = stepNames(volume).flatMap((name, slot) => {
    const counts = volume.polarities.map((row) => row[slot]);
    const total = sum(counts);
    const tip = [
      name,
      ...counts.map((count, side) => `${number(count)} ${POLARITIES[side]}`),
      `mean ${volume.sentiment[slot]}`,
    ];
    return counts.map((count, side) => ({
      slot,
      value: count / total,
      base: sum(counts.slice(0, side)) / total,
      kind: POLARITIES[side],
      tip: tip.join("\n"),
    }));
  });
  return barChart(bars, volume.documents.length, 56, 1);
}

// A lane for each story's life. A tie ends with a dot on the story that received the documents.
function genealogyChart({ lanes, ties }, nameOf) {
  const times = [...lanes.flatMap((lane) => [lane.born, lane.last_seen]), ...ties.map((tie) => tie[3])];
  const [first, last] = [Math.min(...times), Math.max(...times)];
  const x = (time) => across(0.01 + (0.98 * (time - first)) / (last - first || 1));
  const y = (lane) => (lane + 0.5) * LANE;
  const largest = greatest(lanes.map((lane) => lane.size));
  const lives = lanes.map((lane, place) => [
    svg("line", { class: "rule", x2: "100%", y1: y(place), y2: y(place) }),
    svg("line", {
      class: place ? "life" : "life self",
      x1: x(lane.born),
      x2: x(lane.last_seen),
      y1: y(place),
      y2: y(place),
      "stroke-width": 3 + 9 * Math.sqrt(lane.size / largest),
      tip: `${lane.label}\n${plural(lane.size, "document")}, ${dates(lane.born, lane.last_seen)}`,
    }),
  ]);
  const joins = ties.map(([source, target, kind, time]) =>
    svg(
      "g",
      { tip: `${kind === "split" ? "Split" : "Merged"} on ${moment(time)}` },
      svg("line", { class: `tie ${kind}`, x1: x(time), x2: x(time), y1: y(source), y2: y(target) }),
      svg("circle", { cx: x(time), cy: y(target), r: 3.5 }),
    ),
  );
  const bottom = lanes.length * LANE + 14;
  return div(
    "genealogy",
    div(null, lanes.map(nameOf)),
    svg(
      "svg",
      { width: "100%", height: bottom + 4 },
      lives,
      joins,
      svg("text", { y: bottom }, moment(first)),
      svg("text", { x: "100%", y: bottom, "text-anchor": "end" }, moment(last)),
    ),
  );
}

// The dendrogram, the subtopics and the heat map share their rows.
function subtopicChart({ leaves, divergence, branches }) {
  const height = leaves.length * LANE;
  const tallest = greatest(branches.flatMap(([, heights]) => heights)) || 1;
  const forks = branches.map(([places, heights]) =>
    svg("polyline", {
      points: places
        .map((place, corner) => `${88 - (86 * heights[corner]) / tallest},${(place + 0.5) * LANE}`)
        .join(" "),
    }),
  );
  const brief = (leaf) => leaves[leaf].terms.slice(0, 3).join(", ");
  const cells = divergence.map((row, a) =>
    row.map((value, b) =>
      svg("rect", {
        x: b * LANE,
        y: a * LANE + 1,
        width: LANE - 2,
        height: LANE - 2,
        rx: 3,
        opacity: 0.07 + 0.93 * Math.sqrt(Math.max(1 - value, 0)),
        tip: `${brief(a)}\n${brief(b)}\nJensen-Shannon divergence ${value}`,
      }),
    ),
  );
  const names = leaves.map(({ terms, share, sentiment }) =>
    html(
      "span",
      { class: "name", tip: terms.join(", ") },
      span("number", percent(share)),
      sentiment && html("span", { class: `key ${sentiment}`, tip: sentiment }),
      terms.join(", "),
    ),
  );
  return div(
    "subtopics",
    svg("svg", { width: 88, height }, forks),
    div(null, names),
    svg("svg", { width: leaves.length * LANE, height }, cells),
  );
}
