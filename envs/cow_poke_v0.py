"""Cow Poke, version 0. Its rules, options and observation are in docs/cow_poke.md."""

from pokerzoo.envs.api.constructors import Constructors
from pokerzoo.envs.cow_poke import GAME

__all__ = ["GAME", "batch_env", "decode", "env", "parallel_env", "position"]

_make = Constructors(GAME)
env, parallel_env, batch_env = _make.env, _make.parallel_env, _make.batch_env
position, decode = _make.position, GAME.layout.decode
