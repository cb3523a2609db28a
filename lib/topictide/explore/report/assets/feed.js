// One feed's data, and the operators whose results are too many to store: they follow trends.py and
// correlation.py, and the tests hold the two to the same answers.

const sum = (values) => values.reduce((total, value) => total + value, 0);
const greatest = (values) => values.reduce((most, value) => Math.max(most, value), 0);
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

const wordsOf = (text) => fold(text).match(/[\p{L}\p{N}]+(?:['’.&][\p{L}\p{N}]+)*/gu) ?? [];
const addTo = (sets, key, value) => sets.get(key)?.add(value) ?? sets.set(key, new Set([value]));

// Chinese and Japanese are typed without spaces.
const segments = (word) =>
  Intl.Segmenter
    ? [...new Intl.Segmenter("zh", { granularity: "word" }).segment(word)].map((piece) => piece.segment)
    : word;

function rows(columns) {
  const names = Object.keys(columns);
  return columns[names[0]].map((_, index) => {
    const row = {};
    for (const name of names) row[name] = columns[name][index];
    return row;
  });
}

function grouped(items, keysOf) {
  const groups = new Map();
  for (const item of items) {
    for (const key of [keysOf(item)].flat()) groups.get(key)?.push(item) ?? groups.set(key, [item]);
  }
  return groups;
}

class Feed {
  constructor(content) {
    Object.assign(this, content);
    for (const name of [
      "windows",
      "topics",
      "links",
      "trends",
      "stories",
      "bridges",
      "rising",
      "queries",
      "documents",
    ]) {
      this[name] = rows(content[name]);
    }
    for (const window of this.windows) {
      window.name = spanName(window.window_start, window.window_end);
      window.tick = spanName(window.window_start, window.window_end, true);
    }
    this.topic = new Map(this.topics.map((topic) => [topic.topic_id, topic]));
    this.story = new Map(this.stories.map((story) => [story.story_id, story]));
    this.inWindow = grouped(this.topics, (topic) => topic.window);
    this.inTrend = grouped(this.topics, (topic) => topic.trend_id);
    this.linksInto = grouped(this.links, (link) => link.to_topic_id);
    this.linksFrom = grouped(this.links, (link) => link.from_topic_id);
  }

  // Each term and each way of writing it, without case or accents, to the terms that it stands for.
  get vocabulary() {
    if (this.knownWords) return this.knownWords;
    const written = new Map();
    for (const { keywords, terms } of [...this.topics, ...this.stories]) {
      terms.forEach((term, place) => addTo(written, term, keywords[place]));
    }
    this.knownWords = new Map();
    for (const [term, spellings] of written) {
      for (const word of wordsOf([term, ...spellings].join(" "))) addTo(this.knownWords, word, term);
    }
    return this.knownWords;
  }

  // There is no stemmer here. A word stands for itself, else for what it begins, else for its stem.
  termsOf(word, isUnfinished) {
    if (this.vocabulary.has(word)) return this.vocabulary.get(word);
    const begun = isUnfinished ? [...this.vocabulary].filter(([known]) => known.startsWith(word)) : [];
    if (begun.length) return new Set(begun.flatMap(([, terms]) => [...terms]));
    const stems = [1, 2, 3, 4]
      .map((cut) => word.slice(0, -cut))
      .filter((stem) => stem.length > 3 || `${stem}s` === word);
    return this.vocabulary.get(stems.find((stem) => this.vocabulary.has(stem))) ?? new Set();
  }

  // Definition 4. Commas separate alternatives, and each needs all of its words that are keywords at all.
  search(query) {
    const typed = query.split(",").map((phrase) =>
      wordsOf(phrase)
        .flatMap((word) => (this.vocabulary.has(word) ? word : segments(word)))
        .map((word, place, all) => ({ word, forms: this.termsOf(word, place === all.length - 1) })),
    );
    const ignored = typed
      .flat()
      .filter(({ forms }) => !forms.size)
      .map(({ word }) => word);
    const phrases = typed
      .map((words) => words.map(({ forms }) => forms).filter((forms) => forms.size))
      .filter((phrase) => phrase.length);
    const matches = ({ terms }) =>
      phrases.some((phrase) => phrase.every((forms) => terms.some((term) => forms.has(term))));
    const asked = new Set(phrases.flat().flatMap((forms) => [...forms]));
    return { topics: this.topics.filter(matches), stories: this.stories.filter(matches), asked, ignored };
  }

  // Definitions 8 and 9: the topics in reach, each with the terms that last all the way to it.
  walk(start, links, end) {
    const reached = new Map();
    const frontier = [[start, start.terms]];
    for (const [topic, carried] of frontier) {
      for (const link of links.get(topic.topic_id) ?? []) {
        const other = this.topic.get(link[end]);
        const known = reached.get(other) ?? [];
        const added = carried.filter((term) => other.terms.includes(term) && !known.includes(term));
        if (!added.length) continue;
        reached.set(other, [...known, ...added]);
        frontier.push([other, added]);
      }
    }
    return reached;
  }

  // Definition 7, as a map from each topic of the trend to its invariant terms.
  trend(topic) {
    const paths = [
      ...this.walk(topic, this.linksInto, "from_topic_id"),
      ...this.walk(topic, this.linksFrom, "to_topic_id"),
    ];
    return new Map([...paths, [topic, [...new Set(paths.flatMap(([, terms]) => terms))]]]);
  }
}

// Definition 5: for one term's topics, how many of them each other term is in.
function correlations(topics, excluded) {
  return [...grouped(topics, (topic) => topic.terms)]
    .filter(([term]) => !excluded.has(term))
    .map(([term, holders]) => ({
      term,
      keyword: holders[0].keywords[holders[0].terms.indexOf(term)],
      topics: holders.length,
      documents: sum(holders.map((topic) => topic.size)),
    }))
    .sort((a, b) => b.topics - a.topics || b.documents - a.documents);
}

// Closeness centrality in hops, scaled by the share of the window's keywords in reach.
function closeness(term, holders) {
  const hops = new Map([[term, 0]]);
  const visited = new Set();
  for (const [current, distance] of hops) {
    for (const topic of holders.get(current)) {
      if (visited.has(topic)) continue;
      visited.add(topic);
      for (const other of topic.terms) if (!hops.has(other)) hops.set(other, distance + 1);
    }
  }
  return hops.size < 2 ? 0 : (hops.size - 1) ** 2 / sum([...hops.values()]) / (holders.size - 1);
}
