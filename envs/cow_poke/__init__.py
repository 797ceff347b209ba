"""Cow Poke: six-card stud in which the face-up cards are won by mancala sowing."""

from pokerzoo.envs.cow_poke import features, observation, pile_features, recall, rules, state
from pokerzoo.envs.game import Game
from pokerzoo.envs.jit import Array
from pokerzoo.envs.layout import Layout


def _settled(tables: Array, rows: Array, seats: Array) -> tuple[Array, Array]:
    return (tables["live"][rows] >> seats) & 1 == 0, -tables["committed"][rows, seats]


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
    layout=Layout(observation.RAW, pile_features.SLOT_FEATURES, features.TABLE_FEATURES),
    deal=rules.deal,
    play=rules.play,
    observe=observation.observe,
    is_possible=recall.is_possible,
    add_features=features.add_features,
    settled=_settled,
)
