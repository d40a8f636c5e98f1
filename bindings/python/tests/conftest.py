import re
from pathlib import Path

import pytest


@pytest.fixture
def run_manual(tmp_path, monkeypatch):
    """Runs the Python blocks of a page under docs/, in order, in an empty folder."""

    def run(page, **names):
        text = (Path(__file__).parents[3] / "docs" / page).read_text()
        blocks = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
        assert blocks
        monkeypatch.chdir(tmp_path)
        for block in blocks:
            exec(compile(block, page, "exec"), names)  # noqa: S102

    return run
