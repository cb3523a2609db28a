"""`python -m benchmarks.speed CORPORA_DIR [SECTION...]` prints the table of docs/performance.md."""

from pathlib import Path

import click

from benchmarks import kernels
from benchmarks.command import arguments, print_head, print_row
from benchmarks.jobs import sections as jobs
from benchmarks.measure import Row

SECTIONS = {**kernels.SECTIONS, **jobs.SECTIONS}


def cells(row: Row) -> list[str]:
    theirs = ratio = target = ""
    if row.theirs is not None:
        theirs = _amount(row.theirs, row.unit)
        if row.at_most is None and row.ours <= row.theirs:
            ratio = f"{row.theirs / row.ours:,.1f}× faster"
        else:
            ratio = f"{row.ours / row.theirs:,.2f}× as much"
        if row.faster is not None:
            target = f"{row.faster:g}×, {'met' if row.theirs >= row.faster * row.ours else 'missed'}"
        elif row.at_most is not None:
            target = (
                f"at most {row.at_most:g}×, {'met' if row.ours <= row.at_most * row.theirs else 'missed'}"
            )
    rate = f"{row.documents / row.ours:,.0f}" if row.documents else ""
    peak = f"{row.peak_bytes / 1e6:,.0f} MB" if row.peak_bytes else ""
    return [row.work, _amount(row.ours, row.unit), row.beside, theirs, ratio, target, rate, peak]


def _amount(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


@click.command()
@arguments(SECTIONS)
def main(corpora: Path, sections: tuple[str, ...]) -> None:
    """Time topictide beside its peers, in all sections or the given ones."""
    print_head(
        ["Work", "topictide", "Beside", "Theirs", "Ratio", "Target", "Documents a second", "Peak memory"]
    )
    for name in sections or SECTIONS:
        for row in SECTIONS[name](corpora):
            print_row(cells(row))


if __name__ == "__main__":
    main()
