"""The responses that measure exploitability are the same whatever trained their target."""

import dataclasses

import numpy as np
import pytest
from training_help import TINY, tiny_config, trainer_of

from pokerzoo.envs import game_spec
from pokerzoo.training.agents import load_agent
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.networks.checkpoint import load_checkpoint, save_checkpoint
from pokerzoo.training.selfplay import responses
from pokerzoo.training.selfplay.config import load_config
from pokerzoo.training.selfplay.responses import approximate_exploitability, response_configs
from pokerzoo.training.selfplay.run_folder import RunFolder
from pokerzoo.training.train import check_training

COW = game_spec("cow_poke")


def configs_against(name, *settings, spec=COW):
    return response_configs(load_agent(name, spec), spec, None, 0, settings)


def test_responses_take_nothing_from_the_config_of_their_target(tiny_run, tmp_path):
    checkpoint, file, found = load_checkpoint(tiny_run), tmp_path / "a.safetensors", []
    odd = {"algorithm": "not_imported", "entropy": [9, 9], "device": "cuda:3", "total_steps": 1}
    for config in checkpoint.config, checkpoint.config | odd, {}:
        save_checkpoint(file, dataclasses.replace(checkpoint, config=config))
        found.append(configs_against(file))
    assert found[0] == found[1] == found[2]
    assert {start: each.init for start, each in found[0].items()} == {
        "from_scratch": "",
        "from_own_weights": str(file),
        "from_pretrained": "pretrained-v1",
    }


def test_a_setting_reaches_every_response_as_it_was_typed(tiny_run):
    configs = configs_against(tiny_run, *TINY, "learning_rate=0.001", "entropy=0.2")
    assert {(each.learning_rate[0], each.entropy[0]) for each in configs.values()} == {(0.001, 0.2)}
    assert "from_scratch" not in configs_against("caller", "init=pretrained-v0")


@pytest.mark.parametrize("game", ["israeli_poker", "cow_poke_late", "israeli_endgame_tiny"])
def test_responses_can_train_in_any_named_game(game, tmp_path):
    spec = game_spec(game)
    for config in configs_against("random", "num_envs=16", spec=spec).values():
        assert config.specs() == [spec]
        check_training(config, tmp_path)


def test_a_response_that_an_older_release_began_keeps_its_own_config(tmp_path):
    new = configs_against("caller")["from_scratch"]
    old = new.replace(entropy=0.5, total_steps=1024)
    (tmp_path / "config.toml").write_text(old.to_toml())
    (tmp_path / "provenance.json").write_text('{"recipe": "cow_poke_v0", "starts": []}')
    assert RunFolder(tmp_path).check(new, resume=True) == load_config(tmp_path / "config.toml")


def test_a_runs_response_starts_from_its_checkpoint_and_ignores_its_settings():
    settings = "entropy=5", "learning_rate=0", "algorithm=mmd", "reward_scale=9", "averaging=0.9"
    runs = [
        trainer_of(tiny_config("israeli_poker", "response_steps=1", *x)) for x in ((), settings)
    ]
    target = NeuralAgent(runs[0].average, runs[0].config.specs()[0])
    runs[1].network.out.weight.data.fill_(3)
    first, second = (next(responses._responses(run, target)).network.out.weight for run in runs)
    assert first.equal(second)
    assert not first.equal(target.network.out.weight)


@pytest.mark.parametrize(
    ("players", "score", "by_a_response", "wanted"),
    [(2, 1, -1, 0), (2, -2, 1, 2), (2, -2, 3, 3), (3, -2, -1, 0.5)],
)
def test_approximate_exploitability_is_the_most_that_any_one_seat_wins(
    monkeypatch, players, score, by_a_response, wanted
):
    monkeypatch.setattr(responses, "_responses", lambda *_: ["response"])
    run = trainer_of(tiny_config("cow_poke", f"options.num_players={players}"))
    won = {"response": by_a_response, "bot": 0.5}
    found = approximate_exploitability(
        run, "target", {"bot": "bot"}, {"panel/bot": score}, lambda one, _: np.array([won[one]])
    )
    assert found == wanted
