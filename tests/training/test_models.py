import hashlib
import inspect
import warnings
from pathlib import Path

import numpy as np
import pytest

from pokerzoo import models
from pokerzoo.envs import game_spec
from pokerzoo.envs.api.batch import BatchEnv
from pokerzoo.training.agents import load_agent, pretrained
from pokerzoo.training.agents.names import pinned_name, shipped_names
from pokerzoo.training.frozen.fingerprint import code_suffix
from pokerzoo.training.networks.checkpoint import load_checkpoint
from pokerzoo.training.selfplay.config import config_from, load_config, shipped_configs

FOLDER = Path(models.__file__).parent


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.safetensors")), ids=lambda path: path.stem)
def test_a_shipped_model_is_small_listed_and_made_by_a_shipped_recipe(path):
    assert path.stat().st_size < 5e6
    assert hashlib.sha256(path.read_bytes()).hexdigest() in (FOLDER / "README.md").read_text()
    recipe = config_from(load_checkpoint(path).config, path.name)
    assert recipe in [load_config(name) for name in shipped_configs()]


@pytest.mark.parametrize("limit", ["fixed", "pot", "no_limit"])
@pytest.mark.parametrize("num_players", range(2, 7))
def test_every_size_and_limit_has_a_model_trained_for_it(num_players, limit):
    spec = game_spec("cow_poke", num_players=num_players, limit=limit)
    with warnings.catch_warnings(action="error"):
        newest = "pretrained-v1" if limit == "fixed" else "pretrained-v2"
        assert load_agent("pretrained", spec).id.startswith(f"{newest} sha256:")
        race = spec.replace(lone_sower="clock")
        assert load_agent("pretrained", race).id.startswith("pretrained-v2 sha256:")
        assert load_agent("pretrained-v0", spec).id.startswith("pretrained-v0 sha256:")


@pytest.mark.parametrize("game", ["cow_poke", "cow_poke_race"])
def test_with_deep_stacks_the_newest_model_ends_its_hands(game):
    batch = BatchEnv(game_spec(game, limit="no_limit", stack=1_000_000), 24, seed=0)
    with pytest.warns(UserWarning, match="another table"):
        agent = load_agent("pretrained", batch)
    step, playing = batch.reset(), np.ones(24, bool)
    for _ in range(300):
        step = batch.step(np.where(playing, agent.act(step), -1))
        playing &= ~step.done
    assert not playing.any()


def test_choosing_a_model_opens_only_that_one(monkeypatch):
    opened = []

    def noting(path, spec):
        opened.append(path.name)
        return load_checkpoint(path, spec)

    monkeypatch.setattr(pretrained, "load_checkpoint", noting)
    with pytest.warns(UserWarning, match="ante=1 \\(here 7\\)"):
        load_agent("pretrained", game_spec("cow_poke", num_players=3, ante=7))
    assert opened == ["cow_poke_v0-ring-v1.safetensors"]


@pytest.mark.parametrize(
    ("options", "newest", "files"),
    [
        ({}, 1, ["heads_up-v1", "race_heads_up-v2"]),
        ({"lone_sower": "clock"}, 2, ["heads_up-v1", "race_heads_up-v2"]),
        ({"lone_sower": "clock", "num_players": 3}, 1, ["ring-v1"]),
        ({"limit": "pot"}, 2, ["big_bet-v2"]),
        ({"limit": "pot", "lone_sower": "clock"}, 2, ["race_big_bet-v2"]),
    ],
)
def test_a_model_for_the_tables_rule_comes_first(options, newest, files, monkeypatch):
    names = "big_bet-v2", "heads_up-v1", "race_big_bet-v2", "race_heads_up-v2", "ring-v1"
    shipped = [Path(f"cow_poke_v0-{name}.safetensors") for name in names]
    monkeypatch.setattr(models, "shipped_for", lambda game_id: shipped)
    spec = game_spec("cow_poke", **options)
    versions = models.versions_for("cow_poke_v0", spec.option_values())
    assert [versions[each].stem.partition("-")[2] for each in sorted(versions)] == files
    assert pinned_name("pretrained", spec) == shipped_names(spec)[-1] == f"pretrained-v{newest}"
    assert f"agent=(pretrained-v{newest})" in pinned_name("plan", spec)


def test_a_version_that_is_not_shipped_is_refused():
    with pytest.raises(ValueError, match="ships no pretrained-v9 for cow_poke_v0"):
        load_agent("pretrained-v9", game_spec("cow_poke"))


@pytest.mark.parametrize(
    ("game", "options", "code"),
    [
        ("cow_poke_race", {}, "7111d6e4ea15fd26"),
        ("cow_poke", {"limit": "pot"}, "3b2435e806831427"),
        ("israeli_poker", {}, "2ed0fd32119882d1"),
    ],
)
def test_an_id_covers_the_code_of_the_search(game, options, code, monkeypatch):
    spec, source_of = game_spec(game, **options), inspect.getsource

    def code_with(addition):
        edit = {True: addition, False: ""}
        monkeypatch.setattr(
            inspect, "getsource", lambda each: source_of(each) + edit[".frozen." in each.__name__]
        )
        return code_suffix.__wrapped__(type(agent.network).__module__)

    agent = load_agent("pretrained", spec)
    assert agent.id.endswith(f" code:{code}")
    assert code_with("# a comment\n") == f" code:{code}" != code_with("DEPTH = 1\n")
