"""The configs of the runs that train a response to one frozen agent."""

from collections.abc import Sequence
from pathlib import Path

from pokerzoo.envs import GameSpec
from pokerzoo.training.agents import Agent
from pokerzoo.training.agents.loading import PRETRAINED, shipped_names
from pokerzoo.training.agents.pretrained import checkpoint_named
from pokerzoo.training.selfplay.config import recipe_for, with_settings
from pokerzoo.training.selfplay.schema import Origin, TrainConfig, config_from

SCRATCH, GIVEN_INIT = "from_scratch", "from_init"
OWN_WEIGHTS, SHIPPED_WEIGHTS = "from_own_weights", "from_pretrained"
# The entropy weight at the start. With less, a novice that is raised at every turn learns to fold
# at once, and never finds out how to win.
_EXPLORING = 0.3
_GENTLER = 0.3  # of the learning rate, so that a warm start keeps what it knows
_NOT_INHERITED = ("device", "threads", "init")  # they were for another machine, and another run


def response_configs(
    target: Agent, spec: GameSpec, steps: int | None, seed: int, settings: Sequence[str]
) -> dict[str, TrainConfig]:
    """By where each starts. A checkpoint is answered with its own recipe, if it holds one."""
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
    exploring = recipe.replace(entropy=(max(recipe.entropy[0], _EXPLORING), recipe.entropy[1]))
    first, warm = _changed(exploring, settings), _changed(recipe, settings)
    warm = warm.replace(learning_rate=[rate * _GENTLER for rate in warm.learning_rate])

    configs = {GIVEN_INIT if first.init else SCRATCH: first}
    if weights:
        configs[OWN_WEIGHTS] = warm.starting_from(weights)
    for newest in shipped_names(spec)[-1:]:
        if newest != weights:
            configs[SHIPPED_WEIGHTS] = warm.starting_from(newest)
    return configs


def _weights_of(target: Agent) -> str | None:
    """The name under which `init` finds them."""
    if target.id.startswith(f"{PRETRAINED}-v"):
        return target.id.split()[0]
    is_file = target.id.startswith("sha256:") and Path(target.name).expanduser().exists()
    return target.name if is_file else None


def _recipe_of(weights: str | None, spec: GameSpec) -> TrainConfig:
    own = checkpoint_named(weights, spec).config if weights else {}
    if not own:
        return recipe_for(spec.game)
    inherited = {key: value for key, value in own.items() if key not in _NOT_INHERITED}
    return config_from(inherited, f"the config of {weights}").having(Origin(names_design=False))


def _changed(config: TrainConfig, settings: Sequence[str]) -> TrainConfig:
    values = with_settings(config.model_dump(), settings)
    return config.replace(**{key: values[key] for key in with_settings({}, settings)})
