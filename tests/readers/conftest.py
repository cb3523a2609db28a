import pytest

from topictide.readers import limits


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def small_pieces(monkeypatch):
    """Small files then have many chunks and parts."""
    for name, size in {"SAMPLE_BYTES": 300, "CHUNK_BYTES": 700, "PART_BYTES": 2000, "CHUNK_ROWS": 20}.items():
        monkeypatch.setattr(limits, name, size)
