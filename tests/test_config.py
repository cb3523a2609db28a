from pathlib import Path

import pytest

from topictide.config import load_config
from topictide.errors import TopictideError

CONF = Path(__file__).parents[1] / "conf"


@pytest.mark.parametrize("file", sorted(CONF.glob("*.toml")), ids=lambda file: file.name)
def test_shipped_configurations_change_something(file):
    assert load_config(file) != load_config()


def test_keywords_win_over_the_file(tmp_path):
    file = tmp_path / "settings.toml"
    file.write_text('window = "day"\ntimezone = "Asia/Tokyo"\n[kafka]\nsecurity.protocol = "SSL"\n')
    config = load_config(file, window="week", text_column="title", jobs={"poll_seconds": "2"})
    assert (config.window, config.timezone, config.jobs.poll_seconds) == ("week", "Asia/Tokyo", 2)
    assert config.input.text_columns == ("title",)
    assert config.kafka == {"security.protocol": "SSL"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"windw": "day"}, "no setting windw; did you mean window"),
        ({"jobs.batch_documents": 0}, r"jobs.batch_documents = 0: .* >= 1"),
        ({"timezone": "Mars/Olympus"}, "timezone must be"),
        ({"periods": [{"since": "2000-01-01", "window": "eon"}]}, "window must be"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(TopictideError, match=message):
        load_config(**settings)
