"""The report in headless Chromium. Every test also fails on a console error or a network request."""

import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from explore.example import (
    HOSTILE,
    TOPICS,
    add_topic,
    append,
    day,
    document,
    new_output,
    write_stories,
    write_topics,
)
from topictide.explore.report.excerpts import quotas
from topictide.explore.report.page import render
from topictide.explore.results import Results


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if chromium is None:
        pytest.skip("Chromium is not on the PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def example_report(example_folder):
    return Results(example_folder).report()


@pytest.fixture
def open_report(browser):
    page = browser.new_page(offline=True)
    faults = []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))

    def open_report(location, fragment=""):
        page.goto(Path(location).as_uri() + fragment)
        page.wait_for_selector("main h1")
        return page

    yield open_report
    page.close()
    assert not faults


def section(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True))


def test_it_opens_on_what_is_rising_and_the_largest_trends(open_report, example_report, example_folder):
    assert example_report == f"{example_folder}/report.html"
    page = open_report(example_report)
    expect(page.locator("h2")).to_have_text(["Rising", "Largest trends", "Largest stories", "The query"])
    expect(section(page, "Rising").locator("a")).to_contain_text(["flood news", "levee news"])
    expect(page.locator("footer")).to_contain_text("all 10 topics")


def test_from_a_search_to_a_topic_and_along_its_trend(open_report, example_report):
    page = open_report(example_report)
    page.fill("#search", "Tariff")
    expect(section(page, "Topics").locator(".name")).to_contain_text(["Canada", "Europe", "soybeans", "deal"])
    page.get_by_label("from").select_option(label="2018")
    expect(section(page, "Topics").locator(".name")).to_have_count(3)
    expect(section(page, "Tied to").locator(".chip").first).to_have_text("China10")
    section(page, "Topics").get_by_text("tariffs China soybeans").click()
    expect(page.locator(".document")).to_have_count(6)
    expect(page.locator(".document a").first).to_have_attribute("href", "https://example.org/2018/d0")
    expect(page.locator(".graph .own")).to_have_count(3)
    expect(page.locator(".flow path")).to_have_count(3)
    page.locator(".flow").get_by_text("China Huawei phone").click()
    expect(page.locator("h1")).to_have_text("China Huawei phone")
    page.go_back()
    expect(page.locator("h1")).to_have_text("tariffs China soybeans")


@pytest.mark.parametrize(
    ("query", "count"),
    [("Elections", 1), ("tariffs on China", 2), ("ballot, rain", 2), ("soyb", 2), ("zebra", 0)],
)
def test_search_forms(open_report, example_report, query, count):
    page = open_report(example_report)
    page.fill("#search", query)
    expect(page.locator(".facts")).to_contain_text(f"{count} topic")


def test_search_without_spaces_or_accents(open_report, tmp_path):
    output = new_output(tmp_path)
    append(output, "documents", [document("1", day(2020), "text")])
    add_topic(output, "a", 2020, "贸易 战争", ["1"])
    add_topic(output, "b", 2020, "Élysée 贸易", ["1"])
    page = open_report(Results(tmp_path).report())
    for query, label in (("贸易战争", "贸易 战争"), ("elysee", "Élysée 贸易")):
        page.fill("#search", query)
        expect(section(page, "Topics").locator(".name")).to_have_text([label])


def test_from_a_story_to_its_parts_and_its_topic(open_report, example_report):
    page = open_report(example_report)
    section(page, "Rising").get_by_text("flood news").click()
    expect(page.locator("circle.milestone")).to_have_count(1)
    expect(page.locator(".mark.negative")).to_have_count(10)
    expect(page.locator(".genealogy .name")).to_contain_text(["flood", "levee", "surge", "tiny"])
    expect(page.locator(".subtopics polyline")).to_have_count(3)
    expect(page.locator(".subtopics rect")).to_have_count(16)
    section(page, "Documents").get_by_role("button").click()
    expect(section(page, "Documents").locator(".document")).to_have_count(43)
    section(page, "Became these topics").get_by_text("flood levee").click()
    expect(section(page, "Made of these stories")).to_contain_text("flood news")


def test_the_scripts_operators_agree_with_pythons(open_report, example_report, example):
    visible = [topic_id for topic_id, *_ in TOPICS if topic_id != "gone"]
    answers = open_report(example_report).evaluate(
        """async (ids) => {
          const feed = new Feed((await unpack()).feeds[0]);
          return ids.map((id) => feed.topic.get(id)).map((topic) => [
            [...feed.trend(topic)].map(([member, terms]) => [member.topic_id, terms.length]),
            keywordGraph(topic, feed.inWindow.get(topic.window)).nodes.map((n) => [n.term, n.centrality]),
          ].map(Object.fromEntries));
        }""",
        visible,
    )
    for topic_id, (trend, centrality) in zip(visible, answers, strict=True):
        assert trend == {row.topic_id: len(row.invariant) for row in example.trend(topic_id).itertuples()}
        assert centrality == pytest.approx(dict(example.keyword_graph(topic_id).nodes(data="centrality")))


@pytest.mark.parametrize("fragment", ["", "#search=attack", "#topic=t", "#story=siege"])
def test_hostile_text_stays_text(open_report, hostile_folder, fragment):
    report = Results(hostile_folder).report(title=HOSTILE)
    assert "<img" not in Path(report).read_text()
    page = open_report(report, fragment)
    assert HOSTILE in page.text_content("main")
    assert "1500" in page.text_content("main")
    assert page.locator("main img, main script").count() == 0
    assert page.evaluate("window.attacked") is None
    links = page.locator("main a").evaluate_all("links => links.map(link => link.getAttribute('href'))")
    assert all(link.startswith(("#", "https://example.org/")) for link in links)


@pytest.mark.parametrize(("count", "words"), [(0, "no documents yet"), (1, "Nothing found yet")])
def test_an_output_with_next_to_nothing(open_report, tmp_path, count, words):
    append(new_output(tmp_path), "documents", [document("1", day(2020), "alone")][:count])
    page = open_report(Results(tmp_path).report())
    expect(page.locator("main")).to_contain_text(words)
    page.fill("#search", "alone")
    expect(page.locator("h1")).to_be_visible()


@pytest.mark.parametrize(("write", "word"), [(write_topics, "tariffs"), (write_stories, "flood")])
def test_an_output_of_one_half(open_report, tmp_path, write, word):
    write(new_output(tmp_path))
    page = open_report(Results(tmp_path).report())
    page.fill("#search", word)
    page.locator("a.row").first.click()
    expect(page.locator(".document").first).to_be_visible()
    expect(page.locator("h1")).to_contain_text(word)


def test_each_feed_has_its_own_pages(open_report, tmp_path):
    output = new_output(tmp_path / "out")
    for feed in ("north", "south"):
        append(output, "documents", [document("1", day(2020), f"<p>text &amp; {feed}</p>")], feed)
        add_topic(output, feed, 2020, f"river {feed}", ["1"], feed)
    page = open_report(Results(output.uri).report())
    page.select_option("#feed", label="south")
    page.get_by_text("river south").click()
    expect(page.locator(".document p")).to_have_text(["text & south"])
    page = open_report(Results(output.uri, "south").report(tmp_path / "south.html"))
    expect(page.locator("#feed option")).to_have_text(["south"])


def test_a_report_shrinks_to_fit_and_says_what_it_left_out(open_report, tmp_path):
    chance = random.Random(0)
    output = new_output(tmp_path)
    append(
        output, "documents", [document(str(n), day(2020), chance.randbytes(150).hex()) for n in range(200)]
    )
    add_topic(output, "t", 2020, "noise", [str(n) for n in range(200)])
    source = Results(tmp_path).source
    limit = len(render(source, "Noise")) // 2 + 20_000
    (tmp_path / "small.html").write_bytes(render(source, "Noise", limit))
    assert (tmp_path / "small.html").stat().st_size <= limit
    expect(open_report(tmp_path / "small.html").locator("footer")).to_contain_text(" of 200 documents")


def test_quotas_favour_small_lists_and_keep_the_budget():
    sizes = np.array([3, 100, 10_000])
    assert list(quotas(sizes, 1000)) == [3, 100, 200]
    small, middle, large = quotas(sizes, 60)
    assert 1 <= small < middle < large
    assert small + middle + large <= 60
