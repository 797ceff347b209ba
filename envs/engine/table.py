"""What the tables of all games have in common: the pack, the turn, chance and the payout."""

import numpy as np

from pokerzoo.envs.arrays import Array, Record
from pokerzoo.envs.compile.bits import bit, has_bit
from pokerzoo.envs.compile.jit import kernel
from pokerzoo.envs.engine.chance import below, derive, pick_bit, shuffle_front
from pokerzoo.envs.poker.cards import ANY_CARD, NUM_CARDS

MAX_PLAYERS = 6
MAX_HANDS = 1_000_000
NOBODY = -1
EVERYONE = -2  # the observer who sees all the cards
ALL_PLACES: int = 2**NUM_CARDS - 1

# Every game's table starts with these fields, so the kernels below serve all games.
COMMON_FIELDS = [
    ("legal", np.int64),  # a bit for each action that `player` may take
    ("player", np.int32),
    ("dealer", np.int32),
    ("num_players", np.int32),
    ("moves", np.int32),  # made in this hand
    ("hand", np.int32),  # within the episode
    ("hands", np.int32),
    ("hand_over", np.bool_),
    ("episode_over", np.bool_),
    ("drawn", np.int8),  # the seat that chance picked during the last step, or NOBODY
    ("draw_candidates", np.int8),  # a bit for each seat that it could have picked
    ("scripted_draw", np.int8),  # the seat that it is told to pick, in a replay
    ("deck", np.int8, (NUM_CARDS,)),
    ("key", np.int64),  # from the seed and the table's number
    ("deals", np.int64),  # hands dealt since seeding
    ("public", np.int64),  # a bit for each place in the deck that everyone has seen
    ("private", np.int64, (MAX_PLAYERS,)),  # likewise, seen by one seat
    ("rewards", np.int32, (MAX_PLAYERS,)),  # of a finished hand
    ("shown_values", np.int32, (2 * MAX_PLAYERS,)),  # the hands of a showdown; 0 is no hand
]

_DECK, _DEALER, _DRAW, _STAND_IN = range(4)  # what a random number is for


@kernel
def _key_for(table: Record, purpose: int) -> int:
    return derive(derive(table.key, table.deals), purpose)


@kernel
def seats_at(table: Record) -> range:
    """The table's seats. The mask changes nothing, but tells the compiler that they are few."""
    return range(table.num_players & 7)


@kernel
def left_of(table: Record, seat: int) -> int:
    return int((seat + 1) * (seat + 1 < table.num_players))


@kernel
def seats_from(table: Record, origin: int, seat: int) -> int:
    """How many places `seat` is to the left of `origin`."""
    gap = int(seat) - int(origin)
    return gap + (int(table.num_players) & gap >> 63)  # no branch: the processor cannot guess it


@kernel
def prepare_hand(table: Record) -> None:
    """Move the deal on, to a new episode if the last is over, and shuffle."""
    table.deals += 1
    if not table.episode_over:
        table.hand += 1
        table.dealer = left_of(table, table.dealer)
    else:
        table.hand = 0
        table.dealer = table.num_players - 1
        if table.hands > 1:
            table.dealer = below(_key_for(table, _DEALER), table.num_players)
    for card in range(NUM_CARDS):
        table.deck[card] = card
    shuffle_front(table.deck, NUM_CARDS, NUM_CARDS - 1, _key_for(table, _DECK))
    table.hand_over = table.episode_over = False
    table.moves = table.public = 0
    table.drawn = NOBODY
    for seat in range(MAX_PLAYERS):
        table.private[seat] = table.rewards[seat] = 0
    for place in range(len(table.shown_values)):
        table.shown_values[place] = 0


@kernel
def stack_deck(table: Record, cards: Array) -> None:
    """Put the named cards in their places. The others fill the rest in their shuffled order."""
    named = others = 0
    for place in range(NUM_CARDS):
        if cards[place] != ANY_CARD:
            named |= bit(cards[place])
    for place in range(NUM_CARDS):
        table.deck[others] = table.deck[place]
        others += int(not has_bit(named, table.deck[place]))
    for place in range(NUM_CARDS - 1, -1, -1):
        if cards[place] == ANY_CARD:
            others -= 1
            table.deck[place] = table.deck[others]
        else:
            table.deck[place] = cards[place]


@kernel
def begin_move(table: Record) -> None:
    table.drawn = NOBODY
    table.moves += 1


@kernel
def finish_hand(table: Record, ends_match: bool) -> None:
    table.hand_over = True
    table.episode_over = ends_match or table.hand + 1 == table.hands
    table.legal = 0


@kernel
def show(table: Record, place: int) -> None:
    table.public |= bit(place)


@kernel
def show_to(table: Record, seat: int, place: int) -> None:
    table.private[seat] |= bit(place)


@kernel
def places_seen(table: Record, observer: int) -> int:
    """A bit for each place in the deck whose card `observer` knows."""
    if observer == EVERYONE:
        return ALL_PLACES
    return int(table.public | table.private[observer])


@kernel
def draw_seat(table: Record, candidates: int) -> int:
    """Let chance pick one of the seats. A step can hold one draw at most."""
    seat = pick_bit(derive(_key_for(table, _DRAW), table.moves), candidates)
    if table.scripted_draw != NOBODY and has_bit(candidates, table.scripted_draw):
        seat = int(table.scripted_draw)
    table.drawn, table.draw_candidates = seat, candidates
    return seat


@kernel
def stand_in_action(table: Record) -> int:
    """The random legal action that replaces an illegal one."""
    return pick_bit(derive(_key_for(table, _STAND_IN), table.moves), table.legal)
