"""The options of Cow Poke, and the state of one table."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array, record_dtype
from pokerzoo.envs.checks import is_sequence, one_of, whole_number
from pokerzoo.envs.engine.options import Options
from pokerzoo.envs.engine.table import COMMON_FIELDS, MAX_HANDS, MAX_PLAYERS

NUM_PILES = 10
PILE_CARDS = 30
HOLE_CARDS = 2
UP_CARDS = 4
MAX_ROUNDS = 1 + 2 * MAX_PLAYERS  # one before the piles, and one after each capture
SOWINGS_KEPT = 8
_PILE_ROOM = 32  # piles are read eight cards at a time

FOLD, CALL, RAISE, HALF_POT, POT, ALL_IN = range(NUM_PILES, NUM_PILES + 6)
LIMITS = ("fixed", "pot", "no_limit")
FIXED_LIMIT, POT_LIMIT, NO_LIMIT = range(3)

MAX_CHIPS = 1_000_000  # six such stacks together are still exact in float32
MAX_BETS = 1_000
MAX_QUIET_SOWS = 1_000_000

TABLE = record_dtype(
    [
        *COMMON_FIELDS,
        ("limit", np.int32),
        ("ante", np.int32),
        ("bet", np.int32),
        ("max_bets", np.int32),
        ("max_quiet_sows", np.int32),
        ("starting_stack", np.int32, (MAX_PLAYERS,)),
        ("sow_from_top", np.bool_),
        ("sowing", np.bool_),  # as opposed to betting
        ("race", np.bool_),  # a lone sower is on the clock at once
        ("live", np.int32),  # a bit for each seat that has not folded
        ("acted", np.int32),  # a bit for each seat that has acted in this round
        ("round", np.int32),
        ("opener", np.int32),
        ("current_bet", np.int32),
        ("full_raise", np.int32),
        ("full_bets", np.int32),  # full bets and raises in this round
        ("quiet_sows", np.int32),
        ("stack", np.int32, (MAX_PLAYERS,)),
        ("committed", np.int32, (MAX_PLAYERS,)),  # in this hand, antes included
        ("up_count", np.int8, (MAX_PLAYERS,)),
        ("up_cards", np.int8, (MAX_PLAYERS, UP_CARDS)),
        ("sowers", np.int8, (SOWINGS_KEPT,)),  # of the latest sowings, latest first
        ("sown_piles", np.int8, (SOWINGS_KEPT,)),
        ("last_raiser", np.int8, (MAX_ROUNDS,)),
        ("pile_sizes", np.int64),  # packed: see sowing.py
        ("piles", np.int8, (NUM_PILES, _PILE_ROOM)),  # bottom card first
        ("wagers", np.int32, (MAX_ROUNDS, MAX_PLAYERS)),
    ]
)


def folded_losses(tables: Array, rows: Array, seats: Array) -> tuple[Array, Array]:
    return (tables["live"][rows] >> seats) & 1 == 0, -tables["committed"][rows, seats]


@dataclass(frozen=True)
class CowPokeOptions(Options):
    num_players: int = 2
    limit: str = "fixed"
    ante: int = 1
    bet: int = 2
    max_bets: int = 4
    stack: int | tuple[int, ...] = 200
    max_quiet_sows: int = 20
    lone_sower: str = "free"
    sow_from: str = "top"
    hands: int = 1

    def checked(self) -> dict[str, Any]:
        num_players = whole_number("num_players", self.num_players, 2, MAX_PLAYERS)
        return {
            "num_players": num_players,
            "limit": one_of("limit", self.limit, LIMITS),
            "ante": whole_number("ante", self.ante, 0, MAX_CHIPS),
            "bet": whole_number("bet", self.bet, 1, MAX_CHIPS),
            "max_bets": whole_number("max_bets", self.max_bets, 1, MAX_BETS),
            "stack": _checked_stack(self.stack, num_players),
            "max_quiet_sows": whole_number(
                "max_quiet_sows", self.max_quiet_sows, 0, MAX_QUIET_SOWS
            ),
            "lone_sower": one_of("lone_sower", self.lone_sower, ("free", "clock")),
            "sow_from": one_of("sow_from", self.sow_from, ("top", "bottom")),
            "hands": whole_number("hands", self.hands, 1, MAX_HANDS),
        }

    def table_fields(self) -> dict[str, Any]:
        stacks = np.zeros(MAX_PLAYERS, np.int32)
        stacks[: self.num_players] = self.stack
        return {
            "num_players": self.num_players,
            "hands": self.hands,
            "limit": LIMITS.index(self.limit),
            "ante": self.ante,
            "bet": self.bet,
            "max_bets": self.max_bets,
            "starting_stack": stacks,
            "max_quiet_sows": self.max_quiet_sows,
            "race": is_race(self),
            "sow_from_top": self.sow_from == "top",
        }

    def reward_range(self) -> tuple[int, int]:
        stacks = np.broadcast_to(self.stack, self.num_players).tolist()
        return -max(stacks), sum(stacks) - min(stacks)

    def max_moves(self) -> int:
        players, chips = self.num_players, int(np.broadcast_to(self.stack, self.num_players).sum())
        full_raises = self.max_bets if self.limit == "fixed" else chips // self.bet
        bets_a_round = players * (1 + full_raises + players)  # each may also go all-in for less
        captures = 2 * players
        return self.hands * (captures * (self.max_quiet_sows + 4) + (captures + 1) * bets_a_round)

    def max_draws(self) -> int:
        return self.hands * 2 * self.num_players  # one for each capture

    def max_loss(self) -> int:
        stack, rounds = -self.reward_range()[0], 1 + 2 * self.num_players
        short_all_ins = (self.num_players - 1) * (self.bet - 1)  # which the cap does not count
        capped = self.ante + rounds * self.max_bets * self.bet + short_all_ins
        return min(stack, capped) if self.limit == "fixed" else stack

    def max_observed(self) -> float:
        stacks = np.broadcast_to(self.stack, self.num_players)
        winnings = self.hands * (self.num_players - 1) * self.max_loss()
        chips = min(int(stacks.max()) + winnings, int(stacks.sum()))
        options = self.hands - 1, self.ante, self.bet, self.max_bets, self.max_quiet_sows
        return max(chips, PILE_CARDS, *options)

    def carried_over(self, totals: tuple[int, ...]) -> dict[str, Any]:
        return {"stack": np.add(self.stack, totals).tolist()} if any(totals) else {}


def is_race(options: Options) -> bool:
    return isinstance(options, CowPokeOptions) and options.lone_sower == "clock"


def _checked_stack(stack: Any, num_players: int) -> int | tuple[int, ...]:
    if isinstance(stack, np.ndarray):
        stack = stack.tolist()
    if not is_sequence(stack):
        return whole_number("stack", stack, 1, MAX_CHIPS)
    if len(stack) != num_players:
        raise ValueError(
            f"stack must be one number, or one for each of {num_players} seats, not {len(stack)}"
        )
    return tuple(whole_number("stack", chips, 1, MAX_CHIPS) for chips in stack)
