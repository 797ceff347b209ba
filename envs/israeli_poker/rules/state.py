"""The options of Israeli Poker, and the state of one table."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pokerzoo.envs.arrays import record_dtype
from pokerzoo.envs.checks import is_number, one_of, shown, whole_number
from pokerzoo.envs.compile.bits import bit_indices
from pokerzoo.envs.engine.options import Options
from pokerzoo.envs.engine.table import COMMON_FIELDS, MAX_HANDS
from pokerzoo.envs.poker.cards import RANKS, parse_ranks

NUM_COLUMNS = 5
NUM_ROWS = 5
CARDS_IN_ROW = 2 * NUM_COLUMNS
CARDS_IN_PLAY = NUM_ROWS * CARDS_IN_ROW
CARDS_EACH = NUM_ROWS * NUM_COLUMNS
ALL_COLUMNS = 2**NUM_COLUMNS - 1
MAX_SWEEP_MULTIPLIER = 1_000

TABLE = record_dtype(
    [
        *COMMON_FIELDS,
        ("wild_ranks", np.int32),
        ("hidden_row", np.int32),
        ("sweep_multiplier", np.int32),
        ("majority", np.bool_),
        ("placed", np.int32),  # cards on the table, and so the place of the next in the deck
        ("open_columns", np.int32, (2,)),  # a bit for each column that lacks the current row
        ("placements", np.int8, (2, CARDS_EACH)),  # by seat: the column of each card, or EMPTY
        ("board", np.int8, (2, CARDS_EACH)),  # by seat, row and column, as everyone sees it
    ]
)


@dataclass(frozen=True)
class IsraeliPokerOptions(Options):
    wild_ranks: str = "2"
    hidden_row: int = 5
    scoring: str = "points"
    sweep_multiplier: int = 2
    hands: int = 1

    def checked(self) -> dict[str, Any]:
        if not is_number(self.hidden_row) or self.hidden_row not in (5, 4, 0):
            raise ValueError(
                f"hidden_row must be 5, 4, or 0 for none, not {shown(self.hidden_row)}"
            )
        wild_ranks = parse_ranks("wild_ranks", self.wild_ranks)
        return {
            "wild_ranks": "".join(RANKS[rank] for rank in bit_indices(wild_ranks)),
            "hidden_row": int(self.hidden_row),
            "scoring": one_of("scoring", self.scoring, ("points", "majority")),
            "sweep_multiplier": whole_number(
                "sweep_multiplier", self.sweep_multiplier, 1, MAX_SWEEP_MULTIPLIER
            ),
            "hands": whole_number("hands", self.hands, 1, MAX_HANDS),
        }

    def table_fields(self) -> dict[str, Any]:
        return {
            "num_players": 2,
            "hands": self.hands,
            "wild_ranks": parse_ranks("wild_ranks", self.wild_ranks),
            "hidden_row": self.hidden_row,
            "majority": self.scoring == "majority",
            "sweep_multiplier": self.sweep_multiplier,
        }

    def reward_range(self) -> tuple[int, int]:
        sweep = self.sweep_multiplier * (1 if self.scoring == "majority" else NUM_COLUMNS)
        return -self.hands * sweep, self.hands * sweep

    def max_moves(self) -> int:
        return self.hands * (CARDS_IN_PLAY - CARDS_IN_ROW)

    def max_draws(self) -> int:
        return 0

    def max_observed(self) -> float:
        return max(self.hands - 1, self.sweep_multiplier, CARDS_EACH)
