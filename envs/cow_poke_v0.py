"""Cow Poke, version 0. Its rules, options and observation are in docs/cow_poke.md."""

from pokerzoo.envs.api.constructors import Constructors
from pokerzoo.envs.cow_poke.analysis import style
from pokerzoo.envs.cow_poke.display import drawing, wording
from pokerzoo.envs.cow_poke.observation import features, pile_features, public_state, raw
from pokerzoo.envs.cow_poke.rules import hand, state
from pokerzoo.envs.engine.game import Game
from pokerzoo.envs.engine.layout import Layout
from pokerzoo.envs.engine.loops import Kernels

__all__ = ["GAME", "batch_env", "decode", "env", "parallel_env", "position", "raw_env"]

GAME = Game(
    name="cow_poke",
    version=0,
    title="Cow Poke",
    unit="chips",
    action_names=(
        *(f"sow pile {pile}" for pile in range(state.NUM_PILES)),
        *("fold", "check or call", "bet or raise", "raise half pot", "raise pot", "all-in"),
    ),
    options=state.CowPokeOptions,
    table_dtype=state.TABLE,
    scratch_dtype=state.TABLE,
    layout=Layout(raw.RAW, pile_features.SLOT_FEATURES, features.TABLE_FEATURES),
    kernels=Kernels(
        hand.deal, hand.play, raw.observe, public_state.is_possible, features.add_features
    ),
    wording=wording,
    drawing=drawing,
    style=style,
    settled=state.folded_losses,
)

_make = Constructors(GAME)
env, parallel_env, batch_env = _make.env, _make.parallel_env, _make.batch_env
position, decode = _make.position, GAME.layout.decode
raw_env = env  # PettingZoo's name for an environment without wrappers
