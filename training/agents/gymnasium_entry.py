"""The entry points of the Gymnasium ids, which load opponents from their names."""

from typing import Any

from pokerzoo.envs import GameSpec, game_spec
from pokerzoo.envs.api.gym import SeatEnv, SeatVectorEnv
from pokerzoo.envs.checks import as_list
from pokerzoo.training.agents import Agent, load_agent


def make_env(
    game: str,
    opponent: Any = "random",
    seat: int | str = "random",
    on_illegal: str = "forfeit",
    render_mode: str | None = None,
    history: bool = False,
    **options: Any,
) -> SeatEnv:
    """Make a `SeatEnv`. `opponent` is anything that `load_agent` takes, or a list to draw from."""
    spec = game_spec(game, **options)
    env = SeatEnv(spec, _agents(opponent, spec), seat, on_illegal, render_mode, history)
    env.load_opponent = _agent
    return env


# Gymnasium looks here before it offers "rgb_array_list" and "ansi_list".
make_env.metadata = SeatEnv.metadata  # type: ignore[attr-defined]


def make_vector_env(
    game: str,
    num_envs: int = 1,
    opponent: Any = "random",
    seat: int | str = "random",
    on_illegal: str = "forfeit",
    autoreset_mode: Any = "NextStep",
    num_threads: int = 1,
    render_mode: str | None = None,
    history: bool = False,
    **options: Any,
) -> SeatVectorEnv:
    """Make a `SeatVectorEnv`, with opponents as for `make_env`."""
    spec = game_spec(game, **options)
    settings = seat, on_illegal, autoreset_mode, num_threads, render_mode, history
    envs = SeatVectorEnv(spec, num_envs, _agents(opponent, spec), *settings)
    envs.load_opponent = _agent
    return envs


def _agents(opponent: Any, spec: GameSpec) -> list[Agent]:
    return [_agent(each, spec) for each in as_list(opponent)]


def _agent(opponent: Any, spec: GameSpec) -> Agent:
    return load_agent(opponent, spec, seed=None)
