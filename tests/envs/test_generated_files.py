"""The playthroughs and the docs' observation tables are what the code gives now."""

import runpy

import pytest
from env_kit.processes import ROOT

from pokerzoo.envs.engine.blocks import markdown


@pytest.fixture(scope="module")
def generated_files():
    return runpy.run_path(ROOT / "scripts/regenerate.py")["generated_files"]()


def test_the_playthrough_is_unchanged(module, generated_files):
    path = ROOT / f"tests/playthroughs/{module.GAME.id}.txt"
    committed = path.read_text(encoding="utf-8")
    assert generated_files[path] == committed, "if this is meant, run scripts/regenerate.py"


def test_the_games_page_shows_its_observation_table(module):
    page = (ROOT / f"docs/{module.GAME.name}.md").read_text(encoding="utf-8")
    assert f"\n\n{markdown(module.GAME.layout.blocks())}\n\n" in page, "run scripts/regenerate.py"
