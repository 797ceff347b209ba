"""Files that users keep: how a release wrote each, and the numbers that are read from it."""

import contextlib
import csv
import json
from functools import partial

import tomli_w
import torch
from release.outputs import printed
from release.results import rounded
from training_help import TINY_FLAGS, mid_game

from pokerzoo import envs
from pokerzoo.training.agents import load_agent
from pokerzoo.training.arena import load_arrays
from pokerzoo.training.networks import make_network, save_network
from pokerzoo.training.selfplay.config import TrainConfig, load_config
from pokerzoo.training.solving import Endgame
from pokerzoo.training.train import train

SLOTS = {"slot_width": 4, "table_width": 4}
IN_BOTH_GAMES = {
    "slots": SLOTS,
    "mlp": {"width": 4},
    "cards": {"width": 4},
    "history": {"width": 4},
}
NETWORKS = {
    "cow_poke": IN_BOTH_GAMES | {"cow_poke_search": SLOTS | {"bet_width": 4}},
    "israeli_poker": IN_BOTH_GAMES | {"afterstates": SLOTS, "gains": SLOTS},
}
BOARDS = [
    ["7c 7d 2c 9s ?", "6s 6h 9c Ac", "As 7h Kh Ks ?", "2h Kd 9h 3s", "Qh 4h 8h 3h"],
    ["2s Qd Td 4d", "8c 6d Th Tc", "Ah Ad 5d 5c", "8d Jd 9d Ts ?", "Kc Qc 3c 6c"],
]
HIDDEN_START = {
    "format": 2,
    "game": "cow_poke_v0",
    "options": {"stack": [30, 50], "max_quiet_sows": 1, "lone_sower": "clock"},
    "deck": "As Kd 7c Ah",
    "actions": [12],
    "origin": {"deck": "As"},
}
RECORDS = {
    "cow_poke-match.jsonl": ["hands=2", "num_players=3", "limit=pot", "max_quiet_sows=1"],
    "cow_poke-start.jsonl": ["start=cow_poke-start.json", "max_quiet_sows=1"],
    "israeli_poker-start.jsonl": ["start=israeli_poker-start.toml"],
    "cow_poke-origin.jsonl": ["start=cow_poke-origin.json"],
}
PLAN = "plan:agent=greedy-v0,samples=4"
TOTAL_STEPS = 2048
EVERY_RUN = {
    "game": "israeli_poker_v0",
    "total_steps": TOTAL_STEPS,
    "learn_from": "every_seat",
    "num_envs": 8,
    "rollout_steps": 32,
    "minibatch": 128,
    "panel": ["random-v0"],
    "panel_deals": 8,
    "evaluations": 4,
    "save_seconds": 0,
}
RUNS = {
    "israeli_poker-ppo": {
        "architecture": "gains",
        **SLOTS,
        "optimizer": "muon",
        "critic": True,
        "magnet": 0.1,
        "proximity": 0.05,
        "averaging": 0.5,
        "opponents": {"self": 0.5, "past": 0.4, "greedy-v0": 0.1},
        "pool_size": 4,
    },
    "israeli_poker-column_td": {
        "architecture": "israeli_poker_search",
        "network": {"width": 4, "depth": 1, "shared_width": 4},
        "algorithm": "column_td",
    },
    "israeli_poker-mmd": SLOTS | {"algorithm": "mmd", "panel": ["israeli_poker-slots.safetensors"]},
    "israeli_poker-rnad": SLOTS | {"algorithm": "rnad"},
    "israeli_poker-nfsp": SLOTS | {"algorithm": "nfsp", "hyperparameters": {"reservoir": 8}},
    "israeli_poker-plan": SLOTS | {"algorithm": "nash_pg", "panel": [PLAN], "panel_deals": 2},
}
RECIPE = {"game": "cow_poke", "opponents": {"self": 2, "past": 1, "greedy": 1}, **SLOTS}
CONFIGS = {"recipe.toml": RECIPE, "recipe-mmd.toml": RECIPE | {"algorithm": "mmd"}}
SWEEP = [
    *("sweep", "israeli_endgame_tiny", "--grid", "algorithm=ppo,mmd", "--seeds", 2, "--jobs", 1),
    *TINY_FLAGS,
    *("--set", "slot_width=2", "--set", "table_width=2", "--set", "evaluations=1"),
]
BENCHMARK = [
    *("benchmark", "ppo", "--game", "cow_endgame_small", "--grid", "network.width=4"),
    *("--scale", 0.005, "--jobs", 1),
]


def write(folder, left_out):
    folder.mkdir()
    with contextlib.chdir(folder):
        write_starts(folder)
        printed("solve", "israeli_endgame_tiny", "--out", "solved.npz")
        for name, options in RECORDS.items():
            flags = [word for option in options for word in ("--option", option)]
            agents = "greedy-v0", "random-v0"
            printed("evaluate", name.split("-")[0], *agents, "--deals", 2, "--record", name, *flags)
        match = "israeli_poker", PLAN, "random-v0", "--deals", 2
        printed(
            "evaluate", *match, "--record", "israeli_poker-plan.jsonl", "--record-probabilities"
        )
        printed(*SWEEP, "--out", "sweep")
        printed(*BENCHMARK, "--out", "benchmark")
    for name, values in CONFIGS.items():
        (folder / name).write_text(tomli_w.dumps(values))
    torch.manual_seed(0)
    for game, networks in NETWORKS.items():
        spec = envs.game_spec(game)
        for name, keywords in networks.items():
            network = make_network(spec, name, **keywords)
            for weights in network.parameters():  # some begin at zero, which would hide a mix-up
                weights.data += 0.1 * torch.randn_like(weights)
            save_network(folder / f"{game}-{name}.safetensors", network, spec, **keywords)
    for name in RUNS.keys() - left_out:
        with contextlib.chdir(folder), contextlib.suppress(KeyboardInterrupt):
            train(TrainConfig(**EVERY_RUN | RUNS[name]), name, progress=interrupt)
    for never_read in [*folder.rglob(".lock"), *folder.rglob("*.png")]:
        never_read.unlink()


def write_starts(folder):
    start = {"deck": "As ? Ah ?", "dealer": 1, "actions": [12]}
    (folder / "cow_poke-start.json").write_text(json.dumps(start))
    (folder / "cow_poke-origin.json").write_text(json.dumps(HIDDEN_START))
    (folder / "israeli_poker-start.toml").write_text(
        tomli_w.dumps({"boards": BOARDS, "card": "Qs"})
    )


def interrupt(row):
    if row["steps"] >= TOTAL_STEPS * 0.6:
        raise KeyboardInterrupt


def game_of(path):
    return getattr(envs, f"{path.name.split('-')[0]}_v0")


def read_start(path):
    return rounded(game_of(path).position(1, start=str(path)).state())


def read_equilibrium(path):
    return rounded(Endgame(envs.game_spec("israeli_endgame_tiny")).best_response(path).by_seat)


def read_record(path):
    moves = load_arrays(path)
    columns = [moves[name] for name in ("action", "player", "forced", "episode")]
    return rounded([*sum(columns), *moves["rewards"].ravel(), *moves["observation"].sum(axis=1)])


def read_checkpoint(path):
    env, step = mid_game(game_of(path), tables=4, moves=12, history=True)
    turns = {"observation": step.observation, "action_mask": step.action_mask}
    agent, turns = load_agent(path, env), turns | {"history": env.history_tokens()}
    return rounded([*agent.action_probs(turns).max(axis=1), *agent.value(turns)])


def read_on_record(game, path):
    moves = load_arrays(path.with_name(f"{game}.jsonl"))
    agent = load_agent(path, envs.game_spec(game))
    likeliest = agent.action_probs(moves)[::10].max(axis=1)
    return rounded([*moves["action"], *agent.value(moves)[::10], *likeliest])


def read_config(path):
    return json.loads(load_config(path).model_dump_json())


def read_groups(*folders):
    shown = json.loads(printed("results", *folders, "--column", "exploitability", "--json"))
    return rounded(sorted(group["mean"] for group in shown["groups"]))


def read_benchmark(path):
    return read_groups(*path.glob("*/tuning/*")) + read_groups(*path.glob("*/final/*"))


def log_of(run):
    with (run / "progress.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    return [{name: float(cell) for name, cell in row.items() if cell} for row in rows]


READERS = {
    "cow_poke-start.json": read_start,
    "israeli_poker-start.toml": read_start,
    "cow_poke-origin.json": read_start,
    "solved.npz": read_equilibrium,
    "sweep": read_groups,
    "benchmark": read_benchmark,
    "israeli_poker-plan.jsonl": read_record,
    **dict.fromkeys(RECORDS, read_record),
    **dict.fromkeys(RUNS, read_checkpoint),
    **{
        f"{game}-{name}.safetensors": read_checkpoint
        for game in NETWORKS
        for name in NETWORKS[game]
    },
}
FIRST_READERS = {  # of the files that only 98f3cc6 wrote
    "cow_poke.safetensors": partial(read_on_record, "cow_poke"),
    "israeli_poker.safetensors": partial(read_on_record, "israeli_poker"),
    "afterstates.safetensors": partial(read_on_record, "israeli_poker"),
}
