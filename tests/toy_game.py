"""High Card, a third game in two versions, to show that nothing else knows the games by name.

Each player sees one card. The first may bet, and the second then folds or calls.
"""

from dataclasses import dataclass
from types import SimpleNamespace

from pokerzoo.envs.arrays import record_dtype
from pokerzoo.envs.checks import whole_number
from pokerzoo.envs.compile.bits import has_bit
from pokerzoo.envs.compile.jit import kernel
from pokerzoo.envs.drawing.view import Choice
from pokerzoo.envs.drawing.words import cards_text
from pokerzoo.envs.engine.game import Game, Options
from pokerzoo.envs.engine.layout import FACE_DOWN, Block, Layout, card_block, card_code
from pokerzoo.envs.engine.loops import Kernels
from pokerzoo.envs.engine.table import COMMON_FIELDS, finish_hand, show, show_to

PASS, BET = range(2)
ACTIONS = ("pass", "bet")
TABLE = record_dtype([*COMMON_FIELDS, ("bet", "i4")])


@dataclass(frozen=True)
class HighCardOptions(Options):
    bet: int = 1

    def checked(self):
        return {"bet": whole_number("bet", self.bet, 1, 100)}

    def table_fields(self):
        return {"num_players": 2, "hands": 1, "bet": self.bet}

    def reward_range(self):
        return -1 - self.bet, 1 + self.bet

    def max_moves(self):
        return 2


@dataclass(frozen=True)
class HighStakesOptions(HighCardOptions):
    bet: int = 5


@kernel
def deal(table):
    for seat in range(2):
        show_to(table, seat, seat)
    table.player, table.legal = 1 - table.dealer, 0b11


@kernel
def play(table, action):
    if table.moves == 1 and action == BET:
        table.player = table.dealer
    elif table.moves == 2 and action == PASS:
        _pay(table, 1 - table.dealer, 1)
    else:
        for seat in range(2):
            show(table, seat)
            table.shown_values[seat] = 1 + table.deck[seat]
        _pay(table, int(table.deck[1] > table.deck[0]), 1 + table.bet * action)


@kernel
def _pay(table, winner, chips):
    table.rewards[winner], table.rewards[1 - winner] = chips, -chips
    finish_hand(table, False)


@kernel
def observe(table, seat, seen, raw):
    for side in range(2):
        place = side ^ seat
        raw.cards[side] = card_code(table.deck[place] if has_bit(seen, place) else FACE_DOWN)
    raw.facing_bet = table.moves > 0


@kernel
def is_possible(raw):
    return raw.cards[0] > 0


@kernel
def add_features(raw, features, scratch):
    features.is_bet[BET] = 1
    features.strength = raw.cards[0]
    features.behind = raw.facing_bet


def high_card(version, options, raw):
    return Game(
        name="high_card",
        version=version,
        title="High Card",
        unit="chips",
        action_names=ACTIONS,
        options=options,
        table_dtype=TABLE,
        scratch_dtype=TABLE,
        layout=Layout(
            raw,
            (Block("is_bet", (2,), "by action"),),
            (Block("strength", (), "of my card"), Block("behind", (), "1 if facing a bet")),
        ),
        kernels=Kernels(deal, play, observe, is_possible, add_features),
        wording=SimpleNamespace(
            board=lambda view: [cards_text(view.table.deck[:2])],
            task=lambda view: "pass or bet",
            choice=lambda view, action: Choice(action, ACTIONS[action][0], ACTIONS[action]),
            showdown=lambda view: [],
            verdict=lambda view: view.says(view.table.rewards.argmax(), "win"),
        ),
    )


_RAW = card_block("cards", (2,), "mine first"), Block("facing_bet", (), "1 after a move")
V0 = high_card(0, HighCardOptions, _RAW)
V1 = high_card(1, HighStakesOptions, _RAW[::-1])
