// A topic's keywords, and their strongest neighbours in the window's correlation graph.

const GRAPH = { width: 440, height: 320, own: 10, neighbours: 14, rounds: 260 };

function keywordGraph(topic, mates) {
  const holders = grouped(mates, (mate) => mate.terms);
  const own = topic.terms.slice(0, GRAPH.own);
  const sharing = own.flatMap((term) => holders.get(term)).filter((mate) => mate !== topic);
  const nodes = [
    ...own.map((term, place) => ({ term, keyword: topic.keywords[place], own: true })),
    ...correlations(sharing, new Set(topic.terms)).slice(0, GRAPH.neighbours),
  ];
  for (const node of nodes) node.centrality = closeness(node.term, holders);
  const edges = nodes.flatMap((a, place) =>
    nodes.slice(0, place).map((b) => ({
      a,
      b,
      weight: holders.get(a.term).filter((mate) => mate.terms.includes(b.term)).length,
    })),
  );
  return { nodes, edges };
}

// Springs on edges, repulsion between all, and boxes that may not overlap.
// Nothing is random, so a page always looks the same.
function arrange(nodes, pairs) {
  nodes.forEach((node, place) => {
    const radius = node.own ? 50 : 140;
    [node.x, node.y] = [radius * Math.cos(2.4 * place), radius * Math.sin(2.4 * place)];
  });
  const within = (value, limit) => Math.min(Math.max(value, -limit), limit);
  for (let round = 0; round < GRAPH.rounds; round++) {
    const heat = Math.max(0, 1 - round / (0.8 * GRAPH.rounds));
    for (const { a, b, weight } of pairs) {
      const [dx, dy] = [b.x - a.x || 0.1, b.y - a.y || 0.1];
      const distance = Math.hypot(dx, dy);
      const pull = heat * ((weight ? 0.012 * (distance - 80) : 0) - Math.min(2600 / distance ** 2, 4));
      let [x, y] = [(pull * dx) / distance, (pull * dy) / distance];
      const overlap = [
        (a.width + b.width) / 2 + 6 - Math.abs(dx),
        (a.height + b.height) / 2 + 6 - Math.abs(dy),
      ];
      if (Math.min(...overlap) > 0) {
        if (overlap[0] < overlap[1]) x -= (Math.sign(dx) * overlap[0]) / 2;
        else y -= (Math.sign(dy) * overlap[1]) / 2;
      }
      [a.x, a.y, b.x, b.y] = [a.x + x, a.y + y, b.x - x, b.y - y];
    }
    for (const node of nodes) {
      node.x = within(node.x, (GRAPH.width - node.width) / 2);
      node.y = within(node.y, (GRAPH.height - node.height) / 2);
    }
  }
  // Stretching fills the frame, and can only move boxes apart.
  for (const [place, extent] of [
    ["x", "width"],
    ["y", "height"],
  ]) {
    const stretch = Math.min(
      2,
      ...nodes.map((node) => (GRAPH[extent] - node[extent]) / 2 / Math.abs(node[place])),
    );
    for (const node of nodes) node[place] *= stretch;
  }
}

function graphChart({ nodes, edges }) {
  const ruler = document.createElement("canvas").getContext("2d");
  const { fontFamily } = getComputedStyle(document.body);
  for (const node of nodes) {
    node.size =
      10.5 + (4 * nodes.filter((other) => other.centrality < node.centrality).length) / nodes.length;
    ruler.font = `600 ${node.size}px ${fontFamily}`;
    node.text = node.keyword.slice(0, 28);
    [node.width, node.height] = [ruler.measureText(node.text).width + 14, node.size + 9];
  }
  arrange(nodes, edges);
  const lines = edges
    .filter((edge) => edge.weight)
    .map(({ a, b, weight }) =>
      svg("line", { x1: a.x, y1: a.y, x2: b.x, y2: b.y, "stroke-width": Math.min(0.7 * weight, 5) }),
    );
  const boxes = nodes.map(({ x, y, width, height, size, text, keyword, centrality, own }) =>
    svg(
      "a",
      {
        class: own && "own",
        href: route({ search: keyword }),
        tip: `${keyword}\ncloseness centrality ${centrality.toFixed(3)}`,
      },
      svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: height / 2 }),
      svg("text", { x, y, style: `font-size:${size}px` }, text),
    ),
  );
  const viewBox = [-GRAPH.width / 2, -GRAPH.height / 2, GRAPH.width, GRAPH.height].join(" ");
  return svg("svg", { class: "graph", viewBox }, lines, boxes);
}
