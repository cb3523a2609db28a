"""A small output, written by hand, on which every operator's answer can be worked out.

Topics, by year (terms; size; specificity):

    2017  steel  tariff steel canada  4  0.5     vote   election senate ballot  3  0.9
    2018  china  tariff china soybean 6  0.2     metal  tariff steel europe     3  0.7
          farm   soybean farmer crop  3  0.4     rain   crop drought rain       3  0.1
          chess  chess puzzle         9  0.95, recurring
          gone   tariff whisky        3  -0.1, hidden
    2019  phone  china huawei phone   5  0.3     deal   tariff china deal       4  0.6

    steel -up-> china -down-> phone;  china -merge-> deal;  steel -merge-> metal;  steel -prune-> gone

Stories, in January 2020: `tiny` merges into `surge` on the 3rd, `surge` into `flood` on the 5th, and `levee`
splits from `flood` on the 9th.
"""

from datetime import UTC, datetime

import pyarrow as pa

from topictide.config import Config
from topictide.store.output import Output
from topictide.text.tokenize import search_terms

HOSTILE = '</script><img src=x onerror="window.attacked=1"> \x1b[31m\x9b[red]\''

TOPICS = [
    ("steel", 2017, "tariffs steel Canada", 4, 0.5),
    ("vote", 2017, "election Senate ballot", 3, 0.9),
    ("china", 2018, "tariffs China soybeans", 6, 0.2),
    ("metal", 2018, "tariffs steel Europe", 3, 0.7),
    ("farm", 2018, "soybeans farmers crop", 3, 0.4),
    ("rain", 2018, "crop drought rain", 3, 0.1),
    ("chess", 2018, "chess puzzle", 9, 0.95),
    ("gone", 2018, "tariffs whisky", 3, -0.1),
    ("phone", 2019, "China Huawei phone", 5, 0.3),
    ("deal", 2019, "tariffs China deal", 4, 0.6),
]
LINKS = [
    ("steel", "china", "up"),
    ("steel", "metal", "merge"),
    ("steel", "gone", "prune"),
    ("china", "phone", "down"),
    ("china", "deal", "merge"),
]
# Documents on each of the first ten days, and the final size.
STORIES = {
    "flood": ([2, 2, 2, 2, 2, 2, 2, 2, 2, 20], 43),
    "surge": ([0, 1, 1, 1, 0, 0, 0, 0, 0, 0], 5),
    "tiny": ([0, 2, 0, 0, 0, 0, 0, 0, 0, 0], 2),
    "levee": ([0, 0, 0, 0, 0, 0, 0, 0, 1, 5], 6),
    "market": ([0, 0, 0, 0, 0, 12, 12, 12, 12, 12], 60),
    "parade": ([3, 0, 0, 0, 0, 0, 0, 0, 0, 0], 3),
    "lone": ([0, 0, 0, 1, 0, 0, 0, 0, 0, 0], 1),
}
EVENTS = [
    ("tiny", 3, "merged", "surge"),
    ("surge", 5, "merged", "flood"),
    ("parade", 6, "ended", None),
    ("levee", 9, "split", "flood"),
    ("flood", 10, "milestone", None),
]
SUBTOPICS = [
    ("rescue boat", [0.5, 0.5], 0.4),
    ("donate shelter", [0.5, 0.5], 0.3),
    ("rescue roof", [0.5, 0.5], 0.2),
    ("donate shelter", [0.6, 0.4], 0.1),
]


def day(year, month=1, number=1):
    return datetime(year, month, number, tzinfo=UTC)


def term(word):
    return min(search_terms(word, Config().text)[0])


def append(output, name, rows, feed="default"):
    table = output.table(name)
    table.append(pa.Table.from_pylist([{"feed": feed, **row} for row in rows], table.schema))


def new_output(folder, **settings):
    output = Output.create(folder, Config(window="year", **settings))
    output.table("documents").widen(pa.schema([("url", pa.string()), ("author", pa.string())]))
    return output


def add_topic(output, topic_id, year, words, doc_ids, feed="default", weights=None, **columns):
    window = {"window_start": day(year), "topic_id": topic_id}
    row = {
        **window,
        "window_end": day(year + 1),
        "label": words,
        "keywords": words.split(),
        "terms": [term(word) for word in words.split()],
        "size": len(doc_ids),
        "share": len(doc_ids) / 50,
        "specificity": 0.5,
        "recurring": False,
        "hidden": False,
    }
    append(output, "topics", [row | columns], feed)
    weights = weights or [1 / (place + 1) for place in range(len(doc_ids))]
    members = [{**window, "doc_id": doc_id, "weight": w} for doc_id, w in zip(doc_ids, weights, strict=True)]
    append(output, "topic_documents", members, feed)


def add_story(output, story_id, times, feed="default", **columns):
    row = {
        "story_id": story_id,
        "timestamp": times[-1],
        "revision": 1,
        "label": f"{story_id} news",
        "keywords": [story_id, "news"],
        "terms": [term(story_id), "news"],
        "size": len(times),
        "state": "live",
        "profile": "stable",
        "recurring": False,
        "born": times[0],
        "last_seen": times[-1],
    }
    append(output, "stories", [row | columns], feed)


def document(doc_id, timestamp, text, **columns):
    return {
        "id": doc_id,
        "timestamp": timestamp,
        "text": text,
        "window_start": day(timestamp.year),
        **columns,
    }


def write_topics(output):
    documents = []
    for topic_id, year, words, size, specificity in TOPICS:
        # Ids repeat from year to year, as they may.
        first = sum(
            other[3]
            for other in TOPICS[: TOPICS.index((topic_id, year, words, size, specificity))]
            if other[1] == year
        )
        ids = [f"d{first + place}" for place in range(size)]
        documents += [
            document(
                doc_id,
                day(year, 3, place + 1),
                f"{topic_id} w{place} x{place}",
                url=f"https://example.org/{year}/{doc_id}",
            )
            for place, doc_id in enumerate(ids)
        ]
        flags = {"recurring": topic_id == "chess", "hidden": topic_id == "gone"}
        add_topic(output, topic_id, year, words, ids, specificity=specificity, **flags)
    append(output, "documents", documents)
    links = [{"from_topic_id": a, "to_topic_id": b, "kind": kind, "similarity": 0.5} for a, b, kind in LINKS]
    append(output, "links", links)


def write_stories(output):
    documents, members, events = [], [], []
    states = {story_id: kind for story_id, _, kind, _ in EVENTS if kind in ("merged", "ended")}
    for story_id, (counts, size) in STORIES.items():
        times = [day(2020, 1, number + 1) for number, count in enumerate(counts) for _ in range(count)]
        for place, time in enumerate(times):
            doc_id = f"{story_id}{place}"
            documents.append(document(doc_id, time, f"{story_id} y{place} z{place}"))
            score = (-0.5, 0.25)[place % 2]
            members.append(
                {"doc_id": doc_id, "timestamp": time, "story_id": story_id, "weight": 1.0, "sentiment": score}
            )
        events.append({"story_id": story_id, "timestamp": times[0], "kind": "born"})
        add_story(output, story_id, times[:1], revision=0, label=f"young {story_id}")
        add_story(output, story_id, times, size=size, state=states.get(story_id, "live"))
    events += [
        {"story_id": story_id, "timestamp": day(2020, 1, number), "kind": kind, "other_story_id": other}
        for story_id, number, kind, other in EVENTS
    ]
    append(output, "documents", documents)
    append(output, "story_documents", members)
    append(output, "story_events", events)
    old = {"story_id": "flood", "timestamp": day(2020, 1, 4), "revision": 1, "subtopic": 0, "share": 1.0}
    new = {"story_id": "flood", "timestamp": day(2020, 1, 10), "revision": 2}
    subtopics = [
        {**new, "subtopic": number, "terms": words.split(), "weights": weights, "share": share}
        for number, (words, weights, share) in enumerate(SUBTOPICS)
    ]
    append(output, "subtopics", [{**old, "terms": ["rain"], "weights": [1.0]}, *subtopics])
    revisions = [(1, ["flood"]), (5, ["flood", "surge"]), (9, ["flood", "levee"])]
    append(
        output,
        "queries",
        [{"timestamp": day(2020, 1, n), "terms": terms, "precision": 0.9} for n, terms in revisions],
    )


def write_example(folder):
    output = new_output(folder)
    write_topics(output)
    write_stories(output)
    add_topic(output, "water", 2020, "flood levee", ["flood0", "flood1", "tiny0", "levee0"])
    return output


def write_hostile(folder):
    """Markup, a formula and terminal escapes in every field that a user's text can reach."""
    output = new_output(folder)
    feed, times = f"feed {HOSTILE}", [day(1500)] * 3
    rows = [
        document("=1+1", times[0], f"=1+1 {HOSTILE}", url="javascript:window.attacked=1", author=HOSTILE),
        document("b", times[1], "plain words with a link", url='https://example.org/a?b=1&c="2"'),
        document("c", times[2], "@SUM(A1) and other words"),
    ]
    append(output, "documents", rows, feed)
    words = {"label": f"=cmd {HOSTILE}", "keywords": [HOSTILE, "attack"], "terms": [HOSTILE, term("attack")]}
    add_topic(output, "t", 1500, "attack", [row["id"] for row in rows], feed, **words)
    add_story(
        output, "siege", times, feed, hashtags=[HOSTILE], links=["javascript:window.attacked=1"], **words
    )
    members = [
        {"doc_id": row["id"], "timestamp": row["timestamp"], "story_id": "siege", "weight": 1.0}
        for row in rows
    ]
    append(output, "story_documents", members, feed)
    subtopic = {"story_id": "siege", "timestamp": times[2], "revision": 1, "weights": [1.0], "share": 0.5}
    append(output, "subtopics", [{**subtopic, "subtopic": n, "terms": [HOSTILE * n]} for n in (1, 2)], feed)
    append(output, "queries", [{"timestamp": times[0], "terms": [HOSTILE]}], feed)
    return output
