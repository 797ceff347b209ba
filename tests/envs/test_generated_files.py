"""The playthroughs and the docs' observation tables are what the code gives now."""

import runpy

import pytest
from env_kit.processes import ROOT


@pytest.fixture(scope="module")
def generated_files():
    return runpy.run_path(ROOT / "scripts/regenerate.py")["generated_files"]()


def test_the_playthrough_is_unchanged(module, generated_files):
    path = ROOT / f"tests/playthroughs/{module.GAME.id}.txt"
    committed = path.read_text(encoding="utf-8")
    assert generated_files[path] == committed, "if this is meant, run scripts/regenerate.py"


def test_the_games_page_shows_its_observations_table_and_sizes(module, generated_files):
    path = ROOT / f"docs/{module.GAME.name}.md"
    assert generated_files[path] == path.read_text(encoding="utf-8"), "run scripts/regenerate.py"
