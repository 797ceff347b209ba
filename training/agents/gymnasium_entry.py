"""What the Gymnasium ids call: here the names of opponents become agents."""

from typing import Any

from pokerzoo.envs import GameSpec, game_spec
from pokerzoo.envs.api.gym import SeatEnv, SeatVectorEnv
from pokerzoo.training.agents import Agent, load_agent


def make_env(
    game: str,
    opponent: Any = "random",
    seat: int | str = "random",
    on_illegal: str = "random",
    render_mode: str | None = None,
    **options: Any,
) -> SeatEnv:
    """`opponent` is whatever `load_agent` takes, or a list of such to draw from."""
    spec = game_spec(game, **options)
    return SeatEnv(spec, _agents(opponent, spec), seat, on_illegal, render_mode)


def make_vector_env(
    game: str,
    num_envs: int = 1,
    opponent: Any = "random",
    seat: int | str = "random",
    on_illegal: str = "random",
    autoreset_mode: Any = "NextStep",
    num_threads: int = 1,
    render_mode: None = None,
    **options: Any,
) -> SeatVectorEnv:
    if render_mode is not None:
        raise ValueError("the vector environments take no render_mode: the single ones do")
    spec = game_spec(game, **options)
    opponents = _agents(opponent, spec)
    return SeatVectorEnv(spec, num_envs, opponents, seat, on_illegal, autoreset_mode, num_threads)


def _agents(opponent: Any, spec: GameSpec) -> list[Agent]:
    opponents = opponent if isinstance(opponent, list | tuple) else [opponent]
    return [load_agent(each, spec, seed=None) for each in opponents]
