import pytest

from explore.example import new_output
from topictide.explore.results import Results


def test_figures_draw_what_the_operators_return(example):
    plot = example.plot
    assert list(plot.coverage("tariffs").data[0].y) == [4, 9, 4]
    assert plot.trends(limit=1).layout.yaxis.ticktext == ("tariffs China soybeans",)
    assert [trace.y[:2] for trace in plot.trend("china").data[:3]] == [(0.5, 0.2), (0.2, 0.6), (0.2, 0.3)]
    assert set(plot.keyword_graph("china", neighbours=0).data[1].text) == {"tariffs", "China", "soybeans"}
    assert [list(trace.x) for trace in plot.rising().data[:2]] == [[20], [5]]
    assert sum(sum(trace.y) for trace in plot.volume("flood").data) == 43
    assert sorted(trace.name for trace in plot.genealogy("flood").data[4:]) == ["merged", "merged", "split"]
    assert plot.subtopics("flood").data[-1].z.shape == (4, 4)


@pytest.mark.parametrize(
    ("name", "argument"),
    [
        ("coverage", "attack"),
        ("trends", "attack"),
        ("rising", "attack"),
        ("trend", "t"),
        ("keyword_graph", "t"),
    ]
    + [(name, "siege") for name in ("volume", "genealogy", "subtopics")],
)
def test_markup_in_text_is_escaped(hostile_folder, name, argument):
    drawn = str(getattr(Results(hostile_folder).plot, name)(argument).to_dict())
    assert "&lt;img" in drawn
    assert "<img" not in drawn


@pytest.mark.parametrize("name", ["coverage", "trends", "rising"])
def test_an_empty_result_says_so(tmp_path, name):
    figure = getattr(Results(new_output(tmp_path).uri).plot, name)()
    assert figure.layout.annotations[0].text == "Nothing to show"
