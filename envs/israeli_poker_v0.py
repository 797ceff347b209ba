"""Israeli Poker, version 0. Its rules, options and observation are in docs/israeli_poker.md."""

from pokerzoo.envs.api.constructors import Constructors
from pokerzoo.envs.israeli_poker import GAME

__all__ = ["GAME", "batch_env", "decode", "env", "parallel_env", "position"]

_make = Constructors(GAME)
env, parallel_env, batch_env = _make.env, _make.parallel_env, _make.batch_env
position, decode = _make.position, GAME.layout.decode
