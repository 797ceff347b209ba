"""The code in docs/integrations.md runs, and its versions are the ones tested."""

import re
from pathlib import Path

import pytest

HERE = Path(__file__).parent
MANUAL = (HERE.parents[1] / "docs" / "integrations.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)


@pytest.mark.parametrize("number", range(len(BLOCKS)))
def test_each_block_runs_on_its_own(number):
    exec(BLOCKS[number], {})


def test_the_table_has_the_pinned_versions():
    pins = re.findall(r"^(\S+)==(\S+)$", (HERE / "constraints.txt").read_text(), re.MULTILINE)
    assert pins
    assert [name for name, version in pins if f"{name} {version}" not in MANUAL] == []


def test_the_examples_that_it_names_exist():
    named = set(re.findall(r"`(\w+\.py)", MANUAL))
    assert named
    assert named <= {path.name for path in (HERE.parents[1] / "examples").iterdir()}
