"""A model of Stable-Baselines3 is played as it was trained, or refused with the reason."""

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import wrappers
from network_help import Plain, scrambled
from sb3_contrib import QRDQN, MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import (
    DummyVecEnv,
    VecEnvWrapper,
    VecFrameStack,
    VecMonitor,
    VecNormalize,
)
from training_help import mid_game

from pokerzoo.envs import game_spec, israeli_poker_v0
from pokerzoo.training.agents import from_sb3, load_agent
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.arena import evaluate
from pokerzoo.training.networks import register_network
from pokerzoo.training.selfplay import NetworkPolicy, SeatVecEnv, WithHistory

pytestmark = pytest.mark.filterwarnings("ignore:.*is illegal for player")
GAME, TABLES = "israeli_poker", 3


class Mapped(VecEnvWrapper):
    def __init__(self, venv, change=lambda observations: observations):
        super().__init__(venv)
        self.change = change

    def reset(self):
        return self.change(self.venv.reset())

    def step_wait(self):
        observations, *rest = self.venv.step_wait()
        return self.change(observations), *rest


@register_network("mask_reading")
class MaskReading(Plain):
    def forward(self, observations, masks):
        return self.judge(self.body(observations) / 10 + masks.sum(dim=1, keepdim=True) - 4)


def tables(**options):
    return SeatVecEnv(GAME, TABLES, seed=0, options=options, on_illegal="random")


def gym_tables(wrap=lambda env: env, **more):
    return DummyVecEnv([lambda: wrap(gymnasium.make("pokerzoo/IsraeliPoker-v0", **more))] * TABLES)


def model_in(env, kind=MaskablePPO, steps=12):
    policy, design = "MlpPolicy", {"net_arch": [8]}
    if kind is RecurrentPPO:
        policy, design = "MlpLstmPolicy", {**design, "lstm_hidden_size": 4, "n_lstm_layers": 2}
    model = kind(policy, env, n_steps=4, batch_size=12, n_epochs=1, policy_kwargs=design, seed=0)
    torch.nn.init.normal_(model.policy.action_net.weight)  # so that it minds what it is shown
    return model.learn(steps) if steps else model


def reloaded(model, tmp_path, env=None):
    model.save(tmp_path / "model.zip")
    return type(model).load(tmp_path / "model.zip", env)


@pytest.mark.parametrize(
    ("kind", "wrap", "options"),
    [
        (MaskablePPO, VecNormalize, {}),
        (MaskablePPO, lambda env: VecNormalize(env, norm_obs=False), {}),
        (MaskablePPO, Mapped, {"features": False}),
        (PPO, VecMonitor, {"encoding": "planes"}),
        (PPO, VecNormalize, {"encoding": "planes_uint8"}),
        (MaskablePPO, VecMonitor, {"encoding": "planes_uint8"}),
        (MaskablePPO, lambda env: VecNormalize(VecFrameStack(env, 3)), {"features": False}),
        (MaskablePPO, lambda env: VecFrameStack(VecNormalize(Mapped(env)), 2), {}),
        (RecurrentPPO, lambda env: VecFrameStack(env, 2), {}),
    ],
)
@pytest.mark.filterwarnings("ignore:The environment is already wrapped")
def test_the_agent_gives_the_probabilities_that_the_model_gave_in_training(kind, wrap, options):
    inner, raw = Mapped(tables(**options), lambda seen: raw.append(seen) or seen), []
    env = wrap(inner)
    model = model_in(env, kind)
    agent = load_agent(from_sb3(model), game_spec(GAME))
    for layer in (env, env.venv):
        layer.training = False
    seen, starts, states = env.reset(), np.ones(TABLES), (torch.zeros(2, TABLES, 4),) * 2
    for _ in range(20):  # into a second episode
        masks, seen = inner.action_masks(), model.policy.obs_to_tensor(seen)[0]
        if kind is RecurrentPPO:
            odds, states = model.policy.get_distribution(seen, states, torch.tensor(starts).float())
        else:
            odds = model.policy.get_distribution(seen)
        wanted = odds.distribution.probs.detach().numpy() * masks
        agent.reset(np.flatnonzero(starts))
        for row in reversed(range(TABLES)):
            turn = {"observation": inner.game_spec.with_features(raw[-1])[row], "table": row}
            played = agent.action_probs({**turn, "action_mask": masks[row]})
            assert played == pytest.approx(wanted[row] / wanted[row].sum(), abs=1e-4)
        seen, _, starts, _ = env.step(masks.argmax(axis=1))
    assert evaluate(GAME, [from_sb3(model), "random"], deals=2).deals == 2


def test_a_model_that_was_trained_with_features_plays_without_them():
    policy = from_sb3(model_in(tables()))
    results = [
        evaluate(game_spec(GAME, **form), [policy, "random"], deals=5).payoffs.tolist()
        for form in ({}, {"features": False}, {"encoding": "planes"})
    ]
    assert results[0] == results[1] == results[2]


def dqn_in(env, kind=DQN):
    settings = {"buffer_size": 50, "learning_starts": 6, "policy_kwargs": {"net_arch": [8]}}
    return kind("MlpPolicy", env, seed=0, **settings).learn(24)


@pytest.mark.parametrize("train", [model_in, lambda env: model_in(env, PPO), dqn_in])
def test_a_saved_model_needs_its_own_normalizer_back(train, tmp_path):
    model, turn = train(VecNormalize(tables())), (tables().reset(), np.ones((TABLES, 5)))
    model.get_env().save(tmp_path / "statistics")
    for make, cause in [
        (lambda: None, "normalized or changed"),
        (tables, "VecNormalize.load"),
        (lambda: VecNormalize(tables()), "lacks the statistics"),
    ]:
        with pytest.raises(ValueError, match=cause):
            from_sb3(reloaded(model, tmp_path), make())
        with pytest.raises(ValueError, match=cause):
            from_sb3(reloaded(model, tmp_path, make()))
    own = VecNormalize.load(tmp_path / "statistics", tables())
    for policy in (
        from_sb3(reloaded(model, tmp_path), own),
        from_sb3(reloaded(model, tmp_path, own)),
    ):
        assert (policy(*turn) == from_sb3(model)(*turn)).all()

    with pytest.raises(ValueError, match="trained on plain observations"):
        from_sb3(reloaded(train(tables()), tmp_path), own)


@pytest.mark.parametrize("train", [model_in, dqn_in])
def test_a_normalizer_that_leaves_observations_alone_serves_only_a_model_trained_so(
    train, tmp_path
):
    def statistics(**changes):
        normalizer = VecNormalize.load(tmp_path / "statistics", tables())
        vars(normalizer).update(changes)
        return normalizer

    model = train(VecNormalize(tables()))
    model.get_env().save(tmp_path / "statistics")
    for env in statistics(norm_obs=False), VecNormalize(tables(), norm_obs=False):
        with pytest.raises(ValueError, match="normalized"):
            from_sb3(reloaded(model, tmp_path), env)
        with pytest.raises(ValueError, match="normalized"):
            from_sb3(reloaded(model, tmp_path, env))

    model, turn = train(VecNormalize(tables(), norm_obs=False)), (tables().reset(), np.ones((3, 5)))
    model.get_env().save(tmp_path / "statistics")
    assert (
        from_sb3(reloaded(model, tmp_path, statistics()))(*turn) == from_sb3(model)(*turn)
    ).all()


@pytest.mark.parametrize(
    "make",
    [lambda: gym_tables(wrappers.NormalizeObservation), lambda: Mapped(tables(), np.negative)],
)
def test_a_saved_model_shows_that_a_wrapper_changed_its_observations(make, tmp_path):
    model = reloaded(model_in(make(), PPO), tmp_path)
    for env in (None, tables()):
        with pytest.raises(ValueError, match="normalized or changed"):
            from_sb3(model, env)


def test_a_saved_model_that_shows_nothing_needs_its_env(tmp_path):
    twice_loaded = reloaded(reloaded(model_in(tables()), tmp_path, tables()), tmp_path)
    with pytest.raises(ValueError, match="saved without its last observations"):
        from_sb3(twice_loaded)
    assert evaluate(GAME, [from_sb3(twice_loaded, tables()), "random"], deals=2).deals == 2


@pytest.mark.parametrize("kind", [DQN, QRDQN])
def test_a_q_learner_takes_its_best_legal_move(kind, tmp_path):
    model, seen = dqn_in(gym_tables(), kind), SeatVecEnv(GAME, 20, seed=0).reset()
    policy, masks = from_sb3(reloaded(model, tmp_path)), np.ones((20, 5))
    best, _ = model.predict(seen, deterministic=True)
    assert (policy(seen, masks) == np.eye(5)[best]).all()
    masks[range(20), best] = 0
    assert (policy(seen, masks) * masks).max(axis=1).tolist() == [1] * 20
    assert evaluate(GAME, [policy, "random"], deals=2).deals == 2


@pytest.mark.parametrize(
    "make",
    [
        gym_tables,
        lambda: gym_tables(wrappers.FlattenObservation),
        lambda: VecNormalize(tables(), norm_obs=False),
    ],
)
def test_wrappers_that_leave_observations_alone_are_no_bar(make, tmp_path):
    model, turn = model_in(make()), (tables().reset(), np.ones((TABLES, 5)))
    for env in (None, make()):
        assert (from_sb3(reloaded(model, tmp_path), env)(*turn) == from_sb3(model)(*turn)).all()


def without_features(observations):
    return observations * (np.arange(observations.shape[1]) < game_spec(GAME).layout.raw_size)


@pytest.mark.parametrize(
    ("make", "kind", "message"),
    [
        (lambda: gym_tables(wrappers.NormalizeObservation), PPO, "normalized or changed"),
        (lambda: Mapped(tables(), np.negative), PPO, "normalized or changed"),
        (lambda: Mapped(tables(), without_features), PPO, "normalized or changed"),
        (lambda: Mapped(VecNormalize(tables())), PPO, "VecNormalize"),
        (
            lambda: gym_tables(lambda env: wrappers.FrameStackObservation(env, 2)),
            PPO,
            "no game gives",
        ),
        (lambda: VecFrameStack(gym_tables(), 2), PPO, "VecFrameStack"),
        (gym_tables, RecurrentPPO, "recurrent model.*forced moves"),
    ],
)
def test_what_cannot_be_played_as_it_was_trained_is_refused(make, kind, message, tmp_path):
    trained = model_in(make(), kind)
    for model in (trained, reloaded(trained, tmp_path, make()), model_in(make(), kind, steps=0)):
        with pytest.raises(ValueError, match=message):
            from_sb3(model)


def network_model(env, network):
    design = {"spec": game_spec(GAME), "network": network}
    return MaskablePPO(NetworkPolicy, env, n_steps=4, batch_size=12, policy_kwargs=design, seed=0)


@pytest.mark.parametrize(
    ("architecture", "make"),
    [
        ("mask_reading", tables),
        ("listening", lambda: WithHistory(SeatVecEnv(GAME, TABLES, history=True))),
        ("history", lambda: WithHistory(gym_tables(history=True))),
    ],
)
def test_any_network_trains_in_ones_own_model_and_plays_as_it_is(architecture, make, tmp_path):
    spec = game_spec(GAME)
    network = scrambled(spec, architecture).requires_grad_()
    before = torch.nn.utils.parameters_to_vector(network.parameters())
    model = network_model(make(), network).learn(72)  # past an episode's end
    assert not torch.equal(before, torch.nn.utils.parameters_to_vector(network.parameters()))
    turn = mid_game(israeli_poker_v0, 8, history=True)[0].turn()
    wanted = NeuralAgent(network, spec).action_probs(turn)
    for each in (model, reloaded(model, tmp_path)):
        assert load_agent(from_sb3(each), spec).action_probs(turn) == pytest.approx(
            wanted, abs=1e-5
        )


@pytest.mark.parametrize(
    "wrap",
    [
        lambda env: WithHistory(VecNormalize(env)),
        lambda env: VecNormalize(WithHistory(env), norm_obs_keys=["observation"]),
    ],
)
def test_a_stock_policy_reads_the_history_beside_normalized_observations(wrap):
    env = wrap(inner := SeatVecEnv(GAME, TABLES, history=True))
    model = MaskablePPO("MultiInputPolicy", env, n_steps=4, batch_size=12, seed=0).learn(72)
    seen = model.policy.obs_to_tensor(env.reset())[0]
    wanted = model.policy.get_distribution(seen).distribution.probs.detach().numpy()
    assert load_agent(from_sb3(model), inner).action_probs(inner.turn()) == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("architecture", "cause"), [("listening", "use WithHistory"), ("counting", "pokerzoo train")]
)
def test_a_network_that_the_model_cannot_feed_is_refused(architecture, cause):
    with pytest.raises(ValueError, match=cause):
        network_model(tables(), scrambled(game_spec(GAME), architecture)).learn(12)


def test_the_wrong_thing_is_named():
    model = model_in(tables(), steps=0)
    with pytest.raises(ValueError, match="a model such as PPO or DQN, not str"):
        from_sb3("model.zip")
    with pytest.raises(ValueError, match="another shape"):
        from_sb3(model, tables(features=False))
    with pytest.raises(ValueError, match="must be a VecEnv"):
        from_sb3(model, "statistics.pkl")
    with pytest.raises(ValueError, match="israeli_poker"):
        evaluate("cow_poke", [from_sb3(model), "random"], deals=2)
