"""Israeli Poker, version 0. Its rules, options and observation are in docs/israeli_poker.md."""

from pokerzoo.envs.api.constructors import Constructors
from pokerzoo.envs.engine.game import Game
from pokerzoo.envs.engine.layout import Layout
from pokerzoo.envs.engine.loops import Kernels
from pokerzoo.envs.israeli_poker.analysis import style
from pokerzoo.envs.israeli_poker.display import drawing, wording
from pokerzoo.envs.israeli_poker.observation import features, raw
from pokerzoo.envs.israeli_poker.rules import boards, hand, state

__all__ = ["GAME", "batch_env", "decode", "env", "parallel_env", "position", "raw_env"]

GAME = Game(
    name="israeli_poker",
    version=0,
    title="Israeli Poker",
    unit="points",
    action_names=tuple(f"column {column}" for column in range(state.NUM_COLUMNS)),
    options=state.IsraeliPokerOptions,
    table_dtype=state.TABLE,
    scratch_dtype=features.SCRATCH,
    layout=Layout(raw.RAW, features.SLOT_FEATURES, features.TABLE_FEATURES, features.AFTERSTATES),
    kernels=Kernels(hand.deal, hand.play, raw.observe, raw.is_possible, features.add_features),
    wording=wording,
    drawing=drawing,
    style=style,
    start_from_boards=boards.start_from_boards,
)

_make = Constructors(GAME)
env, parallel_env, batch_env = _make.env, _make.parallel_env, _make.batch_env
position, decode = _make.position, GAME.layout.decode
raw_env = env  # PettingZoo's name for an environment without wrappers
