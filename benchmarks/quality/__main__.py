"""`python -m benchmarks.quality CORPORA_DIR [SECTION...]` prints the tables of docs/evaluation.md."""

import os
from pathlib import Path

import click

from benchmarks.command import arguments, print_head, print_row
from benchmarks.quality import points, reformulation, sensitivity, stories, subtopics, topics

SECTIONS = {
    "stories": stories.run,
    "topics": topics.run,
    "links": topics.run_links,
    "subtopics": subtopics.run,
    "framework": subtopics.run_framework,
    "reformulation": reformulation.run,
    "points": points.run,
    "trec": stories.run_trec,
    "sensitivity": sensitivity.run,
}


@click.command()
@arguments(SECTIONS)
def main(corpora: Path, sections: tuple[str, ...]) -> None:
    """Score topictide beside its peers, in all sections or the given ones."""
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")  # MLlib runs locally
    for name in sections or SECTIONS:
        for title, rows in SECTIONS[name](corpora):
            click.echo(f"**{title}**\n")
            print_head(list(rows[0]))
            for row in rows:
                print_row(list(row.values()))
            click.echo()


if __name__ == "__main__":
    main()
