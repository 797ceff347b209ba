"""Training approximate best responses to a frozen agent.

Each game has one config for them, in `configs/responses/`. It takes nothing from the run that made
the agent, so that the measure is the same for every algorithm.
"""

import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from pokerzoo import configs
from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.training.agents import Agent
from pokerzoo.training.agents.names import BuiltinName, parse_name, shipped_names
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.agents.pretrained import checkpoint_named
from pokerzoo.training.networks.protocol import Network
from pokerzoo.training.selfplay.config import TrainConfig, changes_in, config_from
from pokerzoo.training.selfplay.schema import RESPONSE
from pokerzoo.training.selfplay.trainer import Trainer

SCRATCH, GIVEN_INIT = "from_scratch", "from_init"
OWN_WEIGHTS, SHIPPED_WEIGHTS = "from_own_weights", "from_pretrained"
_FROM_WEIGHTS = "from_weights"  # with SCRATCH, the tables of a game's file
_FEWEST_UPDATES, _FEWEST_TABLES = 32, 64
_FROM_THE_RUN = {"game", "options", "tables", "seed", "device", "threads"}


def response_configs(
    target: Agent, spec: GameSpec, steps: int | None, seed: int, settings: Sequence[str]
) -> dict[str, TrainConfig]:
    """Return the config of each response that `exploit` trains, by where its weights start."""
    name, weights, changes = target.name, _weights_of(target), changes_in(settings)
    task: dict[str, Any] = {"options": spec.option_values(), "seed": seed % 2**32}
    task |= {"opponents": {name: 1.0}, "panel": [name]}
    task |= {} if steps is None else {"total_steps": steps}
    first_start = _FROM_WEIGHTS if changes.get("init") else SCRATCH
    first, warm = (
        _config(spec, start, **task).replace(**changes) for start in (first_start, _FROM_WEIGHTS)
    )
    found = {GIVEN_INIT if first.init else SCRATCH: first}
    if weights:
        found[OWN_WEIGHTS] = warm.replace(init=weights)
    for newest in shipped_names(spec)[-1:]:
        if newest != weights:
            found[SHIPPED_WEIGHTS] = warm.replace(init=newest)
    return found


def approximate_exploitability(
    run: Trainer,
    target: Agent,
    panel: Mapping[str, Agent],
    scores: Mapping[str, float],
    play: Callable[[Agent, Agent], Array],
) -> float:
    """Return the most that a trained response, one of the panel or a copy wins from `target`.

    `scores` has what `target` won from each of the panel, as "panel/NAME". `play(agent, rival)`
    returns the agent's payoffs, with the rival in all other seats.
    """
    if all(spec.num_players == 2 for spec in run.config.specs()):
        won = [-scores[f"panel/{name}"] for name in panel]
    else:  # the panel sat in all the other seats, and a response has only one
        won = [play(rival, target).mean().item() for rival in panel.values()]
    won += [play(response, target).mean().item() for response in _responses(run, target)]
    return max(0.0, *won)


def _responses(run: Trainer, target: Agent) -> Iterator[Agent]:
    """Fine-tune the target's own network and the shipped model, for `response_steps` each."""
    own = target.network if isinstance(target, NeuralAgent) else run.network
    shipped = [checkpoint_named(name, target.spec) for name in shipped_names(target.spec)[-1:]]
    for network in own, *(checkpoint.network for checkpoint in shipped):
        yield NeuralAgent(_fine_tuned(network, target, run.config), target.spec)


def _fine_tuned(network: Network, target: Agent, run: TrainConfig) -> Network:
    task = run.model_dump(include=_FROM_THE_RUN)
    task |= {"total_steps": run.response_steps, "opponents": {"target": 1}, "init": "its weights"}
    config = _config(target.spec, _FROM_WEIGHTS, **task).with_design(**network.design)
    trainer = Trainer(config, {"target": target}, network)
    while trainer.steps < config.total_steps:
        trainer.iterate()
    return trainer.average


def _config(spec: GameSpec, start: str, /, **task: Any) -> TrainConfig:
    """A game without a file of its own gets the defaults of a config."""
    file = files(configs) / "responses" / f"{spec.game.name}.toml"
    values = tomllib.loads(file.read_text("utf-8")) if file.is_file() else {}
    starts = {each: values.pop(each, {}) for each in (SCRATCH, _FROM_WEIGHTS)}
    values |= starts[start] | {"game": spec.game.id, "recipe": RESPONSE}
    while True:  # a small budget gets smaller rollouts, or it would make too few updates
        config = config_from(values, "the responses' config", **task)
        enough = config.total_steps >= _FEWEST_UPDATES * config.rollout_size
        if enough or config.num_envs <= _FEWEST_TABLES:
            return config
        values |= {"num_envs": config.num_envs // 2, "minibatch": config.minibatch // 2}


def _weights_of(target: Agent) -> str | None:
    """Return the name that `init` takes for the target's weights, or None if it has none."""
    parsed = parse_name(target.name, target.spec)
    has_weights = isinstance(target, NeuralAgent) and isinstance(parsed, BuiltinName | Path)
    return (target.name if isinstance(parsed, Path) else str(parsed)) if has_weights else None
