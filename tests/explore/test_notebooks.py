from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
# What shows that a notebook found results, not merely that it ran.
EVIDENCE = {"historical-analysis": "persistent", "live-monitoring": "report.html", "spark-sql": "1790-01-01"}


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_on_the_demo(path, demo_output, tmp_path, monkeypatch):
    notebook = nbformat.read(path, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "notebooks are stored without outputs"
    monkeypatch.setenv("TOPICTIDE_OUT", str(demo_output))
    NotebookClient(notebook, timeout=900, resources={"metadata": {"path": tmp_path}}).execute()
    assert EVIDENCE[path.stem] in str([cell.get("outputs") for cell in notebook.cells])
