"""Israeli Poker: two players place cards into five facing hands."""

from pokerzoo.envs.game import Game
from pokerzoo.envs.israeli_poker import features, observation, rules, state
from pokerzoo.envs.layout import Layout

GAME = Game(
    name="israeli_poker",
    version=0,
    title="Israeli Poker",
    unit="points",
    action_names=tuple(f"column {column}" for column in range(state.NUM_COLUMNS)),
    options=state.IsraeliPokerOptions,
    table_dtype=state.TABLE,
    scratch_dtype=features.SCRATCH,
    layout=Layout(
        observation.RAW, features.SLOT_FEATURES, features.TABLE_FEATURES, features.AFTERSTATES
    ),
    deal=rules.deal,
    play=rules.play,
    observe=observation.observe,
    is_possible=observation.is_possible,
    add_features=features.add_features,
)
