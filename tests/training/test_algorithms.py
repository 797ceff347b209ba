"""The standard algorithms. tests/slow/test_equilibria.py shows that they converge."""

import ast
import copy
import inspect
import re
from pathlib import Path

import network_help  # noqa: F401 (it registers the network "counting")
import numpy as np
import pytest
import torch
from training_help import tiny_config, trainer_of

from pokerzoo.envs import game_spec
from pokerzoo.training.agents import load_agent
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.arena import evaluate
from pokerzoo.training.networks import load_checkpoint, make_network
from pokerzoo.training.ranges.boards import Boards
from pokerzoo.training.selfplay import Reservoir, Rollout
from pokerzoo.training.selfplay.algorithms import escher
from pokerzoo.training.selfplay.algorithms.rnad import received_payments
from pokerzoo.training.selfplay.config import load_config
from pokerzoo.training.solving import Endgame
from pokerzoo.training.train import train

SMALL = {
    "mmd": {},
    "nash_pg": {"rounds": 2},
    "rnad": {"rounds": 2},
    "nfsp": {"reservoir": 100},
    "psro": {"rounds": 2, "deals": 20},
    "descent": {"samples": 2},
    "escher": {"reservoir": 100},
}


def config_of(algorithm, game, *settings):
    config = tiny_config(game, *settings)
    return config.replace(algorithm=algorithm, hyperparameters=SMALL[algorithm])


@pytest.mark.parametrize("algorithm", SMALL)
@pytest.mark.parametrize(("game", "network"), [("cow_poke", "history"), ("israeli_poker", "gains")])
def test_a_resumed_trainer_goes_on_as_the_first_would(algorithm, game, network):
    config = config_of(algorithm, game, f"architecture={network}")
    first, resumed = trainer_of(config), trainer_of(config)
    for _ in range(3):
        first.iterate()
    state = copy.deepcopy(first.state())
    for trainer in first, resumed:
        trainer.restore(*copy.deepcopy(state))
        trainer.iterate()
    torch.testing.assert_close(resumed.state()[0], first.state()[0])
    assert not all(tensor.equal(state[0].get(key)) for key, tensor in first.state()[0].items())


@pytest.mark.parametrize("algorithm", ["rnad", "psro", "descent", "escher"])
def test_a_method_for_two_players_refuses_more(algorithm):
    with pytest.raises(ValueError, match=f"'{algorithm}' .* two players"):
        trainer_of(config_of(algorithm, "cow_poke", "options.num_players=3"))


def test_an_algorithm_brings_its_defaults_but_never_over_what_was_set():
    assert load_config("cow_poke", ["algorithm=mmd"]).magnet[0] > 0
    assert load_config("cow_poke", ["algorithm=mmd"]).replace(algorithm="ppo").magnet == (0, 0)
    assert load_config("cow_poke", ["magnet=3"]).replace(algorithm="mmd").magnet == (3, 3)


def test_a_psro_run_plays_its_mixture_and_can_be_extended(tmp_path):
    config = config_of("psro", "cow_endgame_tiny", "evaluations=1", "learning_rate=0.02")
    train(config, tmp_path)
    log = train(config.replace(total_steps=3072), tmp_path, resume=True)
    spec, latest = game_spec("cow_endgame_tiny"), tmp_path / "latest.safetensors"
    weights, agent = load_checkpoint(latest).network.weights, load_agent(latest, spec)
    assert weights.sum() == pytest.approx(1)
    assert agent.weights.tolist() == pytest.approx(weights[weights > 0].tolist())
    assert Endgame(spec).best_response(agent).exploitability == log[-1]["exploitability"]
    with pytest.raises(ValueError, match="not a single network"):
        train(tiny_config("cow_endgame_tiny", f"init={latest}"), tmp_path.parent / "from_psro")


def test_psro_answers_the_mixture_that_it_has_solved_for():
    config = config_of("psro", "cow_poke", "learning_rate=0.01", "epochs=4")
    trainer = trainer_of(config.replace(hyperparameters={"rounds": 2, "deals": 200}))
    for _ in range(4):
        trainer.iterate()
    psro = trainer.algorithm
    assert psro.payoffs[2, 0] == -psro.payoffs[0, 2] > 0
    assert psro.self_opponent.weights[0] == 0
    assert (psro.payoffs.numpy() @ psro.self_opponent.weights <= 1e-6).all()


def test_descent_plays_a_response_that_learns_while_a_magnet_holds_the_policy():
    settings = "magnet=100", "magnet_averaging=0.999", "learning_rate=0.01", "reward_scale=0.1"
    trainer, spec = trainer_of(config_of("descent", "cow_poke", *settings)), game_spec("cow_poke")
    policy = NeuralAgent(trainer.network, spec)

    def won_by_the_response():
        agents = [trainer.algorithm.self_opponent, policy]
        return evaluate(spec, agents, deals=200, seed=0).results[0].ci95

    before = won_by_the_response()
    for _ in range(8):
        trainer.iterate()
    assert won_by_the_response()[0] > before[1]


def test_descent_refuses_a_network_with_memory():
    config = config_of("descent", "cow_poke").replace(architecture="counting", network={})
    with pytest.raises(ValueError, match=r"'descent' .* without memory"):
        trainer_of(config)


def test_a_seat_is_paid_for_its_rivals_moves_until_it_decides_again():
    arrays = {
        "next_move": [2, 4, 3, 5, -1, -2, 7, -1],
        "seat": [0, 1, 1, 1, 0, 0, 1, 0],
        "payment": [1.0, 2, 4, 8, 16, 32, 64, 128],
    }
    rollout = Rollout({name: np.array(each) for name, each in arrays.items()}, np.arange(8), {})
    assert received_payments(rollout).tolist() == [4 + 8, 16, 0, 32, 0, 0, 128, 0]


@pytest.mark.parametrize("algorithm", ["rnad", "escher"])
@pytest.mark.parametrize("setting", ["learn_from=one_seat", "opponents.past=1"])
def test_a_method_of_pure_self_play_refuses_other_seats(algorithm, setting):
    with pytest.raises(ValueError, match=f"'{algorithm}' .*every_seat.* no opponent but"):
        trainer_of(config_of(algorithm, "cow_poke", setting))


def test_rnad_refuses_a_discount():
    with pytest.raises(ValueError, match="not zero-sum"):
        trainer_of(config_of("rnad", "cow_poke", "gamma=0.99"))


def test_neurds_forces_are_unbiased_even_for_a_rare_move():
    rnad = trainer_of(config_of("rnad", "cow_poke")).algorithm
    rnad.beta, policy, gains = 99, torch.tensor([0.99, 0.01]), torch.tensor([0.0, 1.0])
    logits = policy.log().requires_grad_()
    for action, chance in enumerate(policy):
        turn = {"action": torch.tensor(action), "advantage": gains[action], "probabilities": policy}
        turn |= {"action_mask": torch.ones(2), "log_regulariser": policy.log(), "payment": gains[0]}
        batch = {name: each[None] for name, each in turn.items()}
        (chance * rnad._neurd_loss(batch, logits.log_softmax(0)[None])).backward()
    assert logits.grad.tolist() == pytest.approx([0.5, -0.5])


def test_the_reservoir_keeps_early_and_late_rows_alike_and_grows_as_it_fills():
    spec, random = game_spec("israeli_poker"), np.random.default_rng(0)
    reservoir, sizes = Reservoir(1000, make_network(spec), spec, ["n"]), []
    for part in np.split(np.arange(30_000), 100):
        arrays = dict.fromkeys(["observation", "action_mask", "n"], part)
        reservoir.add(arrays, np.arange(len(part)), random)
        sizes.append(len(reservoir.saved()["reservoir_n"]))
    assert sizes[0] < 400 < sizes[1] < sizes[-1] == len(reservoir) == 1000
    counts = np.bincount(reservoir.sample(9000, random)["n"] // 10_000)
    assert counts == pytest.approx([3000] * 3, rel=0.2)


def test_nfsp_explores_less_and_less():
    trainer = trainer_of(config_of("nfsp", "cow_poke"))
    assert [trainer.iterate()["epsilon"] for _ in range(4)] == pytest.approx(
        [0.1, 0.075, 0.05, 0.025]
    )


@pytest.mark.parametrize("game", ["israeli_poker", "cow_poke_late"])
def test_psros_budget_pays_for_every_decision(game, monkeypatch):
    played, decide = [], NeuralAgent.decide

    def counted(agent, turns):
        played.append(len(turns["action_mask"]))
        return decide(agent, turns)

    monkeypatch.setattr(NeuralAgent, "decide", counted)
    config = tiny_config(game, "algorithm=psro", "hyperparameters.rounds=2", "total_steps=16384")
    trainer = trainer_of(config.replace(rollout_steps=128, minibatch=2048))
    for _ in range(4):
        trainer.iterate()
    assert sum(played) == pytest.approx(trainer.steps, rel=0.05)


def test_escher_uses_only_the_names_that_the_reference_shows():
    pages = Path(__file__).parents[2].glob("docs/reference/*.md")
    public = set(re.findall(r"\.\. auto\w+:: (\w+)", "".join(page.read_text() for page in pages)))
    imports = [
        x for x in ast.parse(inspect.getsource(escher)).body if isinstance(x, ast.ImportFrom)
    ]
    ours = {name.name for x in imports if x.module.startswith("pokerzoo") for name in x.names}
    assert "Tables" in ours
    assert ours <= public


def test_a_run_can_log_what_a_trained_response_wins(tmp_path):
    settings = "algorithm=mmd", "total_steps=256", "response_steps=8192", "panel_deals=300"
    config = tiny_config("cow_poke", *settings, "magnet=100", "log_barrier=1")
    assert train(config, tmp_path)[-1]["approximate_exploitability"] > 2


def test_descent_takes_exact_responses_where_the_solver_has_them():
    config = config_of("descent", "cow_endgame_tiny", "learning_rate=0.01", "reward_scale=0.15")
    trainer, endgame = trainer_of(config), Endgame(game_spec("cow_endgame_tiny"))
    before = endgame.best_response(NeuralAgent(trainer.network, endgame.spec)).exploitability
    found = [trainer.iterate()["board_exploitability"] for _ in range(20)]
    assert found[0] == pytest.approx(before, abs=1e-4)
    assert found[-1] < before / 2
    for change in {"hyperparameters.exact": False}, {"opponents.random": 1}:
        assert trainer_of(config.replace(**change)).algorithm.self_opponent


def test_exact_descent_never_trains_on_the_boards_that_judge_it(monkeypatch):
    trainer, seeds = trainer_of(config_of("descent", "cow_poke_late")), []
    of_seed = Boards.of_seed
    monkeypatch.setattr(Boards, "of_seed", lambda x, seed: seeds.append(seed) or of_seed(x, seed))
    trainer.iterate(), trainer.iterate()
    assert len(set(seeds) - {0, 1}) == len(seeds) == 2
