import pytest

from explore.example import write_example, write_hostile
from topictide.explore.results import Results


@pytest.fixture(scope="session")
def example_folder(tmp_path_factory):
    return write_example(tmp_path_factory.mktemp("example")).uri


@pytest.fixture(scope="session")
def hostile_folder(tmp_path_factory):
    return write_hostile(tmp_path_factory.mktemp("hostile")).uri


@pytest.fixture
def example(example_folder):
    return Results(example_folder)
