import pytest

import connote as cn
from tests.files.cells import cells


@pytest.fixture
def read(tmp_path):
    """Save this content under a name, and read it as a table."""

    def read(content, name="t.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return cells(cn.read_table(tmp_path / name, **options))

    return read
