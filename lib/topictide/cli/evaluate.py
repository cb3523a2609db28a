"""The command that scores a run."""

import click

from topictide.errors import TopictideError


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON array, with each window and tenth too.")
@click.option("--feed", help="Score one feed only.")
def evaluate(folder: str, as_json: bool, feed: str | None) -> None:
    """Score topics and stories, and add the scores to `metrics`.

    Documents that have labels are also scored against them.
    """
    from topictide.explore.results import Results
    from topictide.explore.terminal import print_json

    results = Results(folder)
    if feed is not None:
        results = results.feed(feed)
    try:
        from topictide.evaluate import display, run
    except ModuleNotFoundError as error:
        raise TopictideError(f"evaluate needs {error.name}: pip install 'topictide[evaluate]'") from None

    scores = run.evaluate(results)
    if not len(scores):
        raise TopictideError(f"{folder} has no topics or stories to score yet")
    if as_json:
        print_json(scores.to_pandas())
    else:
        display.print_scores(scores)
        click.echo(display.SAMPLES, err=True)
        if not {"best_match", "nmi", "rand"} & set(scores["name"].to_pylist()):
            click.echo("No document has a label; backfill with --label-column for more scores.", err=True)
    run.record(results.source.output, scores)
