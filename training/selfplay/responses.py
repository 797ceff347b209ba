"""Training approximate best responses to a frozen agent."""

from collections.abc import Sequence
from pathlib import Path

from pokerzoo.envs import GameSpec
from pokerzoo.training.agents import Agent
from pokerzoo.training.agents.names import BuiltinName, parse_name, shipped_names
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.agents.pretrained import checkpoint_named
from pokerzoo.training.selfplay.config import TrainConfig, changes_in, config_from, load_config
from pokerzoo.training.selfplay.overrides import without
from pokerzoo.training.selfplay.ppo import NO_REGULARISERS
from pokerzoo.training.selfplay.trainer import Trainer

SCRATCH, GIVEN_INIT = "from_scratch", "from_init"
OWN_WEIGHTS, SHIPPED_WEIGHTS = "from_own_weights", "from_pretrained"
# With a lower entropy weight, an untrained policy that is raised at every turn learns to fold at
# once, and never finds out how to win.
_INITIAL_ENTROPY = 0.3
_WARM_START_RATE = 0.3  # of the learning rate, so that a warm start keeps what it knows
_NOT_INHERITED = ("device", "threads", "init", "response_steps")  # specific to the target's run


def response_configs(
    target: Agent, spec: GameSpec, steps: int | None, seed: int, settings: Sequence[str]
) -> dict[str, TrainConfig]:
    """Return a config for each initialisation, based on the target's own config if it has one."""
    name, weights = target.name, _weights_of(target)
    recipe = _recipe_of(weights, spec).replace(
        game=spec.game.id,
        options=spec.option_values(),
        tables=[{}],
        opponents={name: 1.0},
        panel=[name],
        seed=seed % 2**32,
        **({} if steps is None else {"total_steps": steps}),
    )
    entropy = max(recipe.entropy[0], _INITIAL_ENTROPY), recipe.entropy[1]
    exploring = recipe.replace(entropy=entropy) if "entropy" in recipe.model_dump() else recipe
    first, warm = (each.replace(**changes_in(settings)) for each in (exploring, recipe))
    warm = _for_warm_start(warm)

    configs = {GIVEN_INIT if first.init else SCRATCH: first}
    if weights:
        configs[OWN_WEIGHTS] = warm.replace(init=weights)
    for newest in shipped_names(spec)[-1:]:
        if newest != weights:
            configs[SHIPPED_WEIGHTS] = warm.replace(init=newest)
    return configs


def trained_response(run: Trainer, target: Agent) -> Agent:
    """Train a response to `target` by `response_steps` of PPO, from the run's own weights."""
    config = run.config.replace(
        algorithm="ppo",
        init="the run",
        architecture=run.config.architecture,
        network=run.config.network,
        total_steps=run.config.response_steps,
        opponents={"target": 1},
        averaging=0,
    )
    trainer = Trainer(_for_warm_start(_plain_ppo(config)), {"target": target}, run.network)
    while trainer.steps < config.total_steps:
        trainer.iterate()
    return NeuralAgent(trainer.average, target.spec)


def _plain_ppo(config: TrainConfig) -> TrainConfig:
    """Replace an equilibrium method by plain PPO, since its regularisers hold a response back."""
    if config.algorithm not in ("ppo", "mmd", "nash_pg", "nfsp", "psro", "rnad", "descent"):
        return config
    return config.replace(algorithm="ppo", hyperparameters={}, **NO_REGULARISERS)


def _for_warm_start(config: TrainConfig) -> TrainConfig:
    return config.replace(learning_rate=[rate * _WARM_START_RATE for rate in config.learning_rate])


def _weights_of(target: Agent) -> str | None:
    """Return the name that `init` takes for the target's weights, or None if it has none."""
    parsed = parse_name(target.name, target.spec)
    has_weights = isinstance(target, NeuralAgent) and isinstance(parsed, BuiltinName | Path)
    return (target.name if isinstance(parsed, Path) else str(parsed)) if has_weights else None


def _recipe_of(weights: str | None, spec: GameSpec) -> TrainConfig:
    own = checkpoint_named(weights, spec).config if weights else {}
    if not own:
        return load_config(spec.game.id)
    return _plain_ppo(config_from(without(own, _NOT_INHERITED), f"the config of {weights}"))
