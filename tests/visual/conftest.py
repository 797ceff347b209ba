import pytest

from pokerzoo.training.arena import evaluate


@pytest.fixture(scope="session")
def record_file(tmp_path_factory):
    """Two matches of Israeli Poker, of two hands each."""
    path = tmp_path_factory.mktemp("records") / "déjà vu.jsonl"
    evaluate("israeli_poker", ["random", "random"], deals=2, options={"hands": 2}, record=path)
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:2]))
    return path
