"""Objects that users save. Each has a function that makes one, and one that plays it on."""

import contextlib
import random
from pathlib import Path

import gymnasium
import numpy as np
import torch
from release.files import HIDDEN_START, NETWORKS
from release.results import any_legal, rounded, untrained_options_allowed
from sb3_contrib import MaskablePPO

from pokerzoo.envs import cow_poke_v0, game_spec, israeli_poker_v0
from pokerzoo.training.agents import from_sb3, load_agent
from pokerzoo.training.selfplay import SeatVecEnv, SlotPolicy

MATCH = {"num_players": 3, "limit": "pot", "stack": [40, 60, 80], "max_quiet_sows": 2, "hands": 3}
COW_POKE, ISRAELI_POKER = "pokerzoo/CowPoke-v0", "pokerzoo/IsraeliPoker-v0"
RACE = "pokerzoo/CowPokeRace-v0"
PLANNED_NETWORK = "plan:agent=cow_poke-cow_poke_search.safetensors,samples=4"
PLANNED_COLUMNS = "plan:agent=israeli_poker-column_td,samples=4"

START = {"deck": "As ? Ah ?", "actions": [12]}
ENDGAME = {"start": game_spec("israeli_endgame_tiny").option_values()["start"]}
FILES = Path(__file__).parent / "28c774b" / "files"


def first_legal(observations, masks):
    return masks.argmax(axis=1)


def summary(*arrays):
    """One number, which depends on every entry and its place."""
    numbers = np.concatenate([np.ravel(array) for array in arrays]).astype(np.float64)
    return round(float(numbers @ np.sin(np.arange(1, len(numbers) + 1))), 4)


def aec(env, chance):
    if not env.agents:
        env.reset()
    observation, reward, done, _, _ = env.last()
    seen = summary(*observation.values(), reward, env.state(), len(env.history("player_1")))
    env.step(None if done else any_legal(observation["action_mask"], chance)[0])
    return seen


def parallel(env, chance):
    if not env.agents:
        env.reset()
    observations, rewards, *_ = env.step({each: int(chance.random() * 5) for each in env.agents})
    return summary(*observations["player_1"].values(), list(rewards.values()))


def position(table, chance):
    if table.done:
        table.restart()
    rewards = table.step(any_legal(table.observe(table.player)["action_mask"], chance)[0])
    return summary(rewards, table.redeal(0, seed=1).state(), list(repr(table.history(1)).encode()))


def batch(env, chance):
    masks = env.step(np.full(env.num_envs, -1)).action_mask
    return summary(*env.step(any_legal(masks, chance)), env.state())


def gym(env, chance):
    *results, info = env.step(any_legal(env.unwrapped.action_masks(), chance)[0])
    following = env.reset()[0] if results[2] else 0
    return summary(*results, info["action_mask"], info["seat"], following)


def gym_ended(env, chance):
    """Resets only when it must, so that it can be saved at an episode's end."""
    try:
        return summary(*env.step(any_legal(env.unwrapped.action_masks(), chance)[0])[:3])
    except RuntimeError:
        return summary(env.reset()[0])


def gym_vector(env, chance):
    *results, infos = env.step(any_legal(env.action_masks(), chance))
    return summary(*results, infos["action_mask"], infos["seat"])


def vec_env(env, chance):
    *results, infos = env.step(any_legal(env.action_masks(), chance))
    return summary(*results, [info.get("opponent", -1) for info in infos])


def agent(player, chance):
    table = israeli_poker_v0.position(int(chance.random() * 1000))
    return player.act(table.observe(table.player))


def spiel(state, chance):
    if not state.is_terminal():
        state.apply_action(any_legal(state.legal_actions_mask(), chance)[0])
    words = f"{state.get_game()} {state} {state.information_state_string(0)}"
    return summary(state.observation_tensor(1), state.returns(), list(words.encode()))


def started(env, **seed):
    env.reset(**seed)
    return env


def due_to_end(make, play):
    """An episode of Israeli Poker ends with the 41st call, of which `in_mid_hand` makes 27."""
    env, chance = started(make(ISRAELI_POKER), seed=15), random.Random(0)
    for _ in range(14):
        play(env, chance)
    return env


def against(game, opponent, **options):
    return started(gymnasium.make(game, opponent=opponent, **options), seed=18)


@untrained_options_allowed()
def against_file(game, opponent, **options):
    with contextlib.chdir(FILES):
        return against(game, opponent, **options)


def against_networks(game):
    opponents = {f"{game}-{name}.safetensors": 1 for name in NETWORKS[game]}
    with contextlib.chdir(FILES):  # a pickle keeps these names, so they are relative
        return started(SeatVecEnv(f"{game}_v0", 4, opponents, seed=19))


def spiel_state():
    import pyspiel

    import pokerzoo.envs.openspiel  # noqa: F401

    name = "pokerzoo_cow_poke(num_players=3,max_quiet_sows=1,hands=2)"
    return pyspiel.load_game(name).new_initial_state()


PICKLED = {
    "aec": (aec, lambda: started(cow_poke_v0.env(render_mode="ansi", **MATCH), seed=1)),
    "aec_raw": (aec, lambda: started(israeli_poker_v0.env(features=False), seed=2)),
    "parallel": (
        parallel,
        lambda: started(israeli_poker_v0.parallel_env(on_illegal="random", hands=2), seed=3),
    ),
    "position": (position, lambda: cow_poke_v0.position(4, **MATCH)),
    "position_israeli": (position, lambda: israeli_poker_v0.position(5, wild_ranks="2J")),
    "batch": (batch, lambda: started(cow_poke_v0.batch_env(4, 6, num_threads=2, **MATCH))),
    "batch_israeli": (batch, lambda: started(israeli_poker_v0.batch_env(3, 7, hidden_row=4))),
    "gym_bots": (
        gym,
        lambda: started(
            gymnasium.make(COW_POKE, opponent=["caller-v0", "search-v0:samples=8"], **MATCH), seed=8
        ),
    ),
    "gym_neural": (
        gym,
        lambda: started(gymnasium.make(COW_POKE, opponent="pretrained-v0", seat=1), seed=9),
    ),
    "gym_vector": (
        gym_vector,
        lambda: started(gymnasium.make_vec(COW_POKE, 3, opponent="maniac-v0"), seed=10),
    ),
    "gym_vector_same_step": (
        gym_vector,
        lambda: started(
            gymnasium.make_vec(ISRAELI_POKER, 2, opponent="greedy-v0", autoreset_mode="SameStep"),
            seed=11,
        ),
    ),
    "gym_ended": (gym_ended, lambda: due_to_end(gymnasium.make, gym_ended)),
    "gym_vector_ended": (gym_vector, lambda: due_to_end(gymnasium.make_vec, gym_vector)),
    "vec_env": (
        vec_env,
        lambda: started(
            SeatVecEnv(
                "cow_poke_v0",
                4,
                {"greedy-v0": 2, "random-v0": 1, first_legal: 1},
                seed=12,
                variants=[{"num_players": 3}],
                reward_scale=0.5,
            )
        ),
    ),
    "vec_env_neural": (
        vec_env,
        lambda: started(SeatVecEnv("israeli_poker_v0", 2, "pretrained-v0", seed=13)),
    ),
    "agent": (agent, lambda: load_agent("search-v0:samples=8", game_spec("israeli_poker_v0"), 14)),
    "openspiel": (spiel, spiel_state),
    "aec_start": (aec, lambda: started(cow_poke_v0.env(start=START, encoding="planes"), seed=16)),
    "batch_endgame": (batch, lambda: started(israeli_poker_v0.batch_env(3, 17, **ENDGAME))),
    "gym_v1": (gym, lambda: against(COW_POKE, "pretrained-v1")),
    "gym_v1_israeli": (gym, lambda: against(ISRAELI_POKER, "pretrained-v1")),
    "gym_plan": (gym, lambda: against(ISRAELI_POKER, "plan-v0:agent=greedy-v0,samples=4")),
    "gym_plan_cow": (
        gym,
        lambda: against(COW_POKE, "plan-v0:agent=greedy-v0,samples=4", max_quiet_sows=1),
    ),
    "gym_mixture": (gym, lambda: against(COW_POKE, "mixture:greedy-v0=2,caller-v0=1")),
    "gym_equilibrium": (gym, lambda: against_file(ISRAELI_POKER, "solved.npz", **ENDGAME)),
    "vec_env_networks": (vec_env, lambda: against_networks("israeli_poker")),
    "vec_env_networks_cow": (vec_env, lambda: against_networks("cow_poke")),
    "gym_v2": (gym, lambda: against(RACE, "pretrained-v2")),
    "gym_search_v1": (gym, lambda: against(RACE, "search-v1:samples=8", num_players=3)),
    "gym_column_td": (gym, lambda: against_file(ISRAELI_POKER, "israeli_poker-column_td")),
    "gym_plan_network": (gym, lambda: against_file(RACE, PLANNED_NETWORK, max_quiet_sows=1)),
    "gym_plan_network_israeli": (gym, lambda: against_file(ISRAELI_POKER, PLANNED_COLUMNS)),
    "position_origin": (position, lambda: cow_poke_v0.position(20, start=HIDDEN_START)),
}
# `plan` is a method, whose play may change: what holds one must only open and play on.
HOLDS_PLAN = {name for name in PICKLED if "plan" in name}


def played_on(name, thing, moves=100):
    chance = random.Random(moves)
    return [PICKLED[name][0](thing, chance) for _ in range(moves)]


def in_mid_hand(name):
    thing = PICKLED[name][1]()
    played_on(name, thing, moves=27)
    return thing


MODELS = {"slots": "cow_poke_v0", "afterstates": "israeli_poker_v0", "gains": "israeli_poker_v0"}


def sb3_model(architecture):
    env = SeatVecEnv(MODELS[architecture], 4, seed=0)
    design = {"architecture": architecture, "slot_width": 8, "table_width": 8}
    settings = {"n_steps": 8, "batch_size": 32, "n_epochs": 4, "learning_rate": 0.02, "seed": 0}
    model = MaskablePPO(
        SlotPolicy, env, policy_kwargs={"spec": env.game_spec, **design}, **settings
    )
    return model.learn(64)


def judgements(model, architecture):
    """The model's probabilities, choices and values in some positions."""
    env = started(SeatVecEnv(MODELS[architecture], 4, "greedy-v0", seed=1))
    chance, numbers = random.Random(0), []
    for _ in range(6):
        observations, masks = env.step(any_legal(env.action_masks(), chance))[0], env.action_masks()
        values = model.policy.predict_values(torch.as_tensor(observations)).detach()
        choices, _ = model.predict(observations, action_masks=masks, deterministic=True)
        odds = from_sb3(model)(observations, masks)
        numbers += rounded([*odds.max(axis=1), *odds[range(4), choices], *values[:, 0]])
    return numbers
