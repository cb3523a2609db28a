"""Small outputs, with their checkpoints, that every later release must open and continue.

After a change of format, add that format's archive and keep the others:
python tests/formats/sample.py
"""

import random
import shutil
import sys
import tempfile
from pathlib import Path

import pyarrow as pa

import topictide
from topictide.store.output import FORMAT

STORED = 300
SETTINGS = {
    "text": {"sentiment": True, "query": "harbour"},
    "vectors": {"vector_column": "point"},
}
_SUBJECTS = ["strike dockers wages union pickets walkout", "storm flooding sandbags surge tide barrier"]


def documents(count):
    generator = random.Random(0)
    return pa.Table.from_pylist(
        [
            {
                "id": f"{number:04}",
                "timestamp": 1_700_000_000 + 600 * number,
                "text": " ".join(["harbour", *generator.sample(_SUBJECTS[number % 2].split(), 4)]),
                "point": [generator.gauss(40 * (number % 2), 1) for _ in range(3)],
            }
            for number in range(count)
        ]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name, settings in SETTINGS.items():
            topictide.backfill(documents(STORED), f"{folder}/{name}", window="day", **settings)
        shutil.make_archive(str(Path(sys.argv[0]).with_name(f"format-{FORMAT}")), "xztar", folder)
