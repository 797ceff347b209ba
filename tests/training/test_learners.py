"""Other networks, algorithms and starts, through the whole trainer."""

import json

import pytest
import torch
from sb3_contrib import MaskablePPO
from training_help import TINY_FLAGS, pokerzoo, tiny_config, trainer_of

from pokerzoo.envs import game_spec
from pokerzoo.training.agents import load_agent
from pokerzoo.training.networks import load_checkpoint, register_network
from pokerzoo.training.networks.protocol import ILLEGAL
from pokerzoo.training.selfplay import Algorithm, SeatVecEnv, SlotPolicy, register_algorithm
from pokerzoo.training.selfplay.config import TrainConfig, load_config
from pokerzoo.training.selfplay.ppo import log_barrier
from pokerzoo.training.solving.endgame import Endgame
from pokerzoo.training.train import train

START = {"deck": "As ? Ah ?", "actions": [12, 11]}


@register_network("reads_all")
class ReadsAll(torch.nn.Module):
    reads, reads_history, memory_size = "planes", True, 4

    def __init__(self, spec, fault=""):
        super().__init__()
        self.fault = fault
        self.cell = torch.nn.GRUCell(spec.observation_size + 5, self.memory_size)
        self.norm = torch.nn.BatchNorm1d(1)
        self.out = torch.nn.Linear(self.memory_size, spec.num_actions + 1)

    def forward(self, observations, masks, history, memory):
        memory = self.cell(torch.cat([observations, history.sum(dim=1) / 99], dim=1), memory)
        self.norm(observations[:, None])
        out = self.out(memory) * (torch.nan if self.fault == "numbers" else 1)
        return out[:, 1:], out[:, :1] if self.fault == "shape" else out[:, 0], memory


@register_algorithm("tally")
class Tally(Algorithm):
    def __init__(self, network, config, name="steps"):
        super().__init__(network, config)
        self.name, self.total = name, torch.zeros(())

    def saved(self):
        return {self.name: self.total}

    def learn(self, rollout, steps):
        self.total += len(rollout.ready)
        return {"total": self.total}


def weights_after(config, rollouts=3):
    trainer = trainer_of(config)
    figures = [trainer.iterate() for _ in range(rollouts)]
    return torch.nn.utils.parameters_to_vector(trainer.network.parameters()), figures


def test_a_network_of_planes_history_and_memory_trains_among_varied_tables(tmp_path):
    tables = [{"num_players": 3, "hands": 2}, {"start": START}]
    config = tiny_config("cow_poke", "architecture=reads_all", "opponents.past=1", "magnet=0.1")
    train(config.replace(tables=tables, critic=True, total_steps=512), tmp_path)
    trained, fresh = load_checkpoint(tmp_path).network, trainer_of(config).network
    assert not trained.cell.weight_hh.equal(fresh.cell.weight_hh)
    assert trained.norm.num_batches_tracked > 0


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (["architecture=reads_all", "network.fault=numbers"], "'reads_all' gave NaN"),
        (["architecture=reads_all", "network.fault=shape"], "'reads_all' gave values of shape"),
        (["network.widht=3"], "unknown keyword .*widht"),
        (["algorithm=unheard_of"], "unknown algorithm 'unheard_of'.*--import"),
        (["algorithm=tally", "hyperparameters.nam=x"], "'tally' 'nam': did you mean 'name'"),
        (["algorithm=tally", "hyperparameters.name=network"], "'network' under another name"),
    ],
)
def test_a_faulty_network_or_algorithm_is_named_before_any_training(tmp_path, settings, cause):
    with pytest.raises(ValueError, match=cause):
        train(tiny_config("cow_poke", *settings), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_an_own_algorithm_is_logged_and_resumed_in_a_group(tmp_path):
    command = "train", "cow_poke", "--out", tmp_path, "--seeds", 2, *TINY_FLAGS
    assert pokerzoo(*command, "--set", "algorithm=tally").code == 0
    run = tmp_path / "seed_1"
    log = train(load_config(run / "config.toml", ["total_steps=1536"]), run, resume=True)
    assert [row["total"] for row in log] == [256 * n for n in range(1, 7)]


@pytest.mark.parametrize("key", ["magnet", "proximity"])
def test_a_heavy_pull_keeps_the_policy_near(key):
    config = tiny_config("israeli_poker", "learning_rate=0.01", "epochs=4", "magnet_averaging=1")
    light, heavy = (
        weights_after(config.replace(value_weight=0, **{key: weight}))[1][-1][f"{key}_kl"]
        for weight in (1e-6, 30)
    )
    assert 0 <= heavy < light / 3


def test_the_log_barrier_pulls_on_rare_moves_by_each_rows_weight_and_on_no_illegal_move():
    logits = torch.tensor([[0, -30.0, ILLEGAL]] * 2, requires_grad=True)
    log_barrier(logits.log_softmax(dim=1), weights=torch.tensor([1.0, 3.0])).backward()
    assert logits.grad.tolist() == [[0.25, -0.25, 0], [0.75, -0.75, 0]]


@pytest.mark.parametrize("power", [0, 3])
def test_a_heavy_log_barrier_keeps_the_policy_mixed(power):
    config = tiny_config("cow_poke", "learning_rate=0.03", "epochs=4", "entropy=0")
    without, heavy = (
        -weights_after(config.replace(log_barrier=weight, barrier_power=power))[1][-1][
            "entropy_loss"
        ]
        for weight in (0, 3)
    )
    assert heavy > without + 0.1


def test_the_critic_sees_the_hidden_cards_and_stays_out_of_checkpoints(tmp_path):
    config = tiny_config("cow_poke", "critic=true", "learn_from=every_seat")
    seen = []
    for deck in ("As Ks Ah Kh", "As 7c Ah 2d", "7c Ks 2d Kh"):
        trainer = trainer_of(config.replace(options={"start": {"deck": deck}}))
        rollout = trainer.collector.collect(trainer.algorithm)
        seen.append((rollout["observation"][0].tolist(), rollout["views"][0].tolist()))
    [(_, views)] = [each for each in seen[1:] if each[0] == seen[0][0]]
    assert views != seen[0][1]

    train(config, tmp_path)
    assert load_agent(tmp_path, game_spec("cow_poke")).network.design == config.design
    resumed = trainer_of(config)
    untrained = resumed.algorithm.critic.layers[-1].weight.clone()
    trainer.iterate()
    resumed.restore(*trainer.state())
    assert not resumed.algorithm.critic.layers[-1].weight.equal(untrained)


def test_a_run_keeps_the_contents_of_a_start_not_its_path(tmp_path):
    (tmp_path / "start.json").write_text(json.dumps(START))
    config = tiny_config("cow_poke", f"options.start={tmp_path / 'start.json'}")
    (tmp_path / "start.json").unlink()
    train(config, tmp_path / "run")
    wanted = game_spec("cow_poke", start=START)
    assert load_config(tmp_path / "run/config.toml").specs() == [wanted]
    assert load_checkpoint(tmp_path / "run").specs == [wanted]


def test_a_run_on_an_endgame_logs_its_exact_exploitability(tmp_path):
    config = tiny_config("israeli_poker", "game=israeli_endgame_tiny")
    log = train(config, tmp_path)
    [spec] = load_config(tmp_path / "config.toml").specs()
    assert spec == game_spec("israeli_endgame_tiny")
    response = Endgame(spec).best_response(load_agent(tmp_path / "latest.safetensors", spec))
    assert log[-1]["exploitability"] == pytest.approx(response.exploitability)


STILL = {"total_steps": 16, "num_envs": 4, "rollout_steps": 4, "learning_rate": 0}
STILL |= {"panel": ["random"], "panel_deals": 2}


def test_init_brings_its_network_however_it_is_given(tiny_run, tmp_path):
    plain = TrainConfig(game="cow_poke", init=tiny_run, **STILL)
    recipe = load_config("cow_poke_mlp", [f"init={tiny_run}"]).replace(**STILL)
    changed = TrainConfig(game="cow_poke", slot_width=3, **STILL).replace(init=tiny_run)
    for number, config in enumerate([plain, recipe, changed]):
        for _ in range(2):
            train(config, tmp_path / str(number), resume=True)
    (tmp_path / "mine.toml").write_text(
        TrainConfig(game="cow_poke", slot_width=3, **STILL).to_toml()
    )
    for name, flags in ("3", ["--init", tiny_run]), ("4", ["--set", f"init={tiny_run}"]):
        assert pokerzoo("train", tmp_path / "mine.toml", "--out", tmp_path / name, *flags).code == 0
    for name in "01234":
        network = load_checkpoint(tmp_path / name).network
        assert network.slot_in.weight.equal(load_checkpoint(tiny_run).network.slot_in.weight)


def test_pretrained_as_an_init_is_never_an_older_model(tmp_path):
    widths = {"architecture": "afterstates", "slot_width": 64, "table_width": 32}
    config = load_config("israeli_poker").replace(**STILL)
    with pytest.raises(ValueError, match=r"'pretrained' is the network .*israeli_poker_search"):
        train(config.replace(init="pretrained", **widths), tmp_path)
    train(config.replace(init="pretrained-v0", **widths), tmp_path)
    assert load_checkpoint(tmp_path).network.design == widths


@pytest.mark.parametrize("optimizer", [torch.optim.Adam, torch.optim.RMSprop])
def test_a_slot_policy_takes_an_optimizer_and_is_saved_alone(tmp_path, optimizer):
    env = SeatVecEnv("israeli_poker", 4, seed=0)
    keywords = {"spec": env.game_spec, "slot_width": 4, "architecture": "afterstates"}
    keywords |= {"optimizer_class": optimizer, "optimizer_kwargs": {"weight_decay": 0.25}}
    model = MaskablePPO(SlotPolicy, env, n_steps=4, n_epochs=1, policy_kwargs=keywords).learn(16)
    model.policy.save(tmp_path / "policy.pt")
    loaded, observations = SlotPolicy.load(tmp_path / "policy.pt"), torch.as_tensor(env.reset())
    assert loaded.predict_values(observations).equal(model.policy.predict_values(observations))
    for policy in (model.policy, loaded):
        assert type(policy.optimizer) is optimizer
        assert policy.optimizer.defaults["weight_decay"] == 0.25
