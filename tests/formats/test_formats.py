import json
import tarfile
from collections import Counter
from pathlib import Path

import pytest

import topictide
from benchmarks.jobs.outputs import contents, rows
from formats.sample import SETTINGS, STORED, documents
from topictide.errors import TopictideError
from topictide.store.output import FORMAT

HERE = Path(__file__).parent


def unpacked(version, name, folder):
    with tarfile.open(HERE / f"format-{version}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / name


@pytest.mark.parametrize("name", SETTINGS)
@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stored_output_opens_and_its_stories_go_on(spark, version, name, tmp_path):
    out = unpacked(version, name, tmp_path)
    before = contents(out, ("documents", "story_documents", "story_events", "stories"))
    assert len(topictide.open(out).topics()) > 0
    largest = {
        story for story, _ in Counter(row["story_id"] for row in before["story_documents"]).most_common(2)
    }

    assert topictide.backfill(documents(STORED + 200), out).documents == 200
    after = contents(out, before)
    assert all(row in after[table] for table in before for row in before[table])
    assert len(after["story_documents"]) == STORED + 200
    assert (
        sum(row["story_id"] in largest for row in after["story_documents"] if int(row["doc_id"]) >= STORED)
        > 180
    )
    assert len({link["window_start"] for link in rows(out, "links")}) >= 3


def test_a_newer_format_is_refused(tmp_path):
    out = unpacked(FORMAT, "text", tmp_path)
    manifest = out / "_topictide/output.json"
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), "format": FORMAT + 1}))
    for command in (lambda: topictide.open(out), lambda: topictide.backfill(documents(1), out)):
        with pytest.raises(TopictideError, match="upgrade topictide"):
            command()
