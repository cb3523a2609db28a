import pyarrow as pa
import pytest

from topictide.text.extras import extract


@pytest.mark.parametrize(
    ("text", "hashtags", "mentions", "links"),
    [
        ("RT@desk: #Flood at #1 pier, #Flood #बाढ़ @crew.", ["#Flood", "#बाढ़"], ["@desk", "@crew"], []),
        ("(see https://a.org/x#part?u=@me). Mail tips@a.org", [], [], ["https://a.org/x#part?u=@me"]),
        ("https://a.org/wiki/Dam_(film) http://t.co/ab…", [], [], ["https://a.org/wiki/Dam_(film)"]),
        (
            '<a href="http://a.org/?a=1&amp;b=2" style="color:#fff">it&#39;s</a>',
            [],
            [],
            ["http://a.org/?a=1&b=2"],
        ),
        (None, [], [], []),
    ],
)
def test_extras(text, hashtags, mentions, links):
    rows = extract(pa.chunked_array([["plain"], [text]], pa.string())).to_pylist()
    assert rows == [
        {"hashtags": [], "mentions": [], "links": []},
        {"hashtags": hashtags, "mentions": mentions, "links": links},
    ]


def test_no_texts_give_no_rows():
    assert extract(pa.array([], pa.string())).num_rows == 0
