"""The course of a hand of Cow Poke. A *place* is a card's index in the deck."""

from pokerzoo.envs.arrays import Array, Record
from pokerzoo.envs.compile.bits import bit, count_bits, has_bit, lowest_bit
from pokerzoo.envs.compile.jit import inlined, kernel
from pokerzoo.envs.cow_poke.rules.betting import legal_bets, make_bet, next_to_act, open_round, pay
from pokerzoo.envs.cow_poke.rules.pots import pay_pots
from pokerzoo.envs.cow_poke.rules.sowing import (
    captured_cards,
    captures,
    cards_on,
    filled_piles,
    shortest_ways_to_capture,
    sow,
)
from pokerzoo.envs.cow_poke.rules.state import (
    HOLE_CARDS,
    NUM_PILES,
    PILE_CARDS,
    SOWINGS_KEPT,
    UP_CARDS,
)
from pokerzoo.envs.engine.layout import EMPTY, set_at
from pokerzoo.envs.engine.table import (
    NOBODY,
    draw_seat,
    finish_hand,
    left_of,
    seats_at,
    seats_from,
    show,
    show_to,
)
from pokerzoo.envs.poker.cards import as_set
from pokerzoo.envs.poker.ranking import value_of


@kernel
def deal(table: Record) -> None:
    for seat in seats_at(table):
        if table.hand == 0:
            table.stack[seat] = table.starting_stack[seat]
        table.committed[seat] = table.up_count[seat] = 0
        pay(table, seat, table.ante)
        for card in range(UP_CARDS):
            table.up_cards[seat, card] = EMPTY
        for card in range(HOLE_CARDS):
            show_to(table, seat, hole_place(table, seat, card))
    table.live = bit(table.num_players) - 1
    table.round = table.pile_sizes = table.quiet_sows = 0
    for age in range(SOWINGS_KEPT):
        table.sowers[age] = table.sown_piles[age] = NOBODY
    open_round(table, table.dealer)
    _continue_betting(table, table.dealer)


@inlined
def play(table: Record, action: int) -> None:
    if table.sowing:
        _take_sowing_turn(table, action)
    else:
        make_bet(table, table.player, action)
        _continue_betting(table, left_of(table, table.player))


@kernel
def hole_place(table: Record, seat: int, card: int) -> int:
    return seats_from(table, left_of(table, table.dealer), seat) + card * int(table.num_players)


@kernel
def up_cards_of(table: Record, seat: int) -> int:
    cards = 0
    for card in range(UP_CARDS):
        cards |= set_at(table.up_cards[seat, card])
    return cards


@kernel
def hole_cards_of(table: Record, seat: int) -> int:
    first, second = hole_place(table, seat, 0), hole_place(table, seat, 1)
    return as_set(table.deck[first]) | as_set(table.deck[second])


@kernel
def sowers_at(table: Record) -> int:
    """A bit for each live player who still needs cards."""
    sowers = 0
    for seat in seats_at(table):
        sowers |= int(table.up_count[seat] < UP_CARDS) << seat
    return sowers & int(table.live)


@kernel
def sower_left_of(table: Record, seat: int) -> int:
    """The next sower clockwise, which may be `seat` itself, or NOBODY if there is none."""
    sowers = sowers_at(table)
    for _ in seats_at(table):
        seat = left_of(table, seat)
        if has_bit(sowers, seat):
            return seat
    return NOBODY


@kernel
def racer_at(table: Record) -> int:
    """In the race, the lone sower, who may only sow on the clock. Otherwise NOBODY."""
    if table.race and count_bits(sowers_at(table)) == 1:
        return lowest_bit(sowers_at(table))
    return NOBODY


@kernel
def on_the_clock(table: Record) -> bool:
    return bool(table.sowing and table.quiet_sows >= table.max_quiet_sows)


@kernel
def _continue_betting(table: Record, seat: int) -> None:
    if count_bits(table.live) == 1:
        _settle(table)
        return
    seat = next_to_act(table, seat)
    if seat != NOBODY:
        table.player = seat
        table.legal = legal_bets(table, seat)
    elif sowers_at(table):
        if table.round == 0:
            _lay_piles(table)
        table.sowing = True
        if racer_at(table) != NOBODY:
            table.quiet_sows = table.max_quiet_sows
        _pass_sowing_turn(table, table.opener)
    else:
        _show_down(table)
        _settle(table)


@kernel
def _lay_piles(table: Record) -> None:
    first_place = HOLE_CARDS * int(table.num_players) + NUM_PILES  # after the ten markers
    for height in range(PILE_CARDS // NUM_PILES):
        for pile in range(NUM_PILES):
            place = first_place + height * NUM_PILES + pile
            table.piles[pile, height] = table.deck[place]
            table.pile_sizes += cards_on(pile, 1)
            show(table, place)


@inlined
def _pass_sowing_turn(table: Record, seat: int) -> None:
    if on_the_clock(table):
        table.player = draw_seat(table, sowers_at(table))
        table.legal = shortest_ways_to_capture(table.pile_sizes)
    else:
        table.player = sower_left_of(table, seat)
        table.legal = filled_piles(table.pile_sizes)


@inlined
def _take_sowing_turn(table: Record, pile: int) -> None:
    seat, sizes = table.player, table.pile_sizes
    _remember(table.sowers, seat)
    _remember(table.sown_piles, pile)
    table.pile_sizes = sow(table, sizes, pile)
    if captures(sizes, pile):
        _capture(table, seat, captured_cards(table, sizes, pile))
    elif on_the_clock(table):
        table.legal = shortest_ways_to_capture(table.pile_sizes)
    else:
        table.quiet_sows += 1
        _pass_sowing_turn(table, seat)


@kernel
def _remember(latest: Array, newest: int) -> None:
    for age in range(SOWINGS_KEPT - 1, 0, -1):
        latest[age] = latest[age - 1]
    latest[0] = newest


@kernel
def _capture(table: Record, seat: int, cards: tuple[int, int]) -> None:
    for card in cards:
        table.up_cards[seat, table.up_count[seat]] = card
        table.up_count[seat] += 1
    table.quiet_sows = 0
    table.round += 1
    open_round(table, seat)
    _continue_betting(table, seat)


@kernel
def _show_down(table: Record) -> None:
    for seat in seats_at(table):
        if has_bit(table.live, seat):
            for card in range(HOLE_CARDS):
                show(table, hole_place(table, seat, card))
            cards = hole_cards_of(table, seat) | up_cards_of(table, seat)
            table.shown_values[seat] = value_of(cards)


@kernel
def _settle(table: Record) -> None:
    pay_pots(table)
    someone_is_broke = False
    for seat in seats_at(table):
        someone_is_broke |= table.stack[seat] == 0
    finish_hand(table, someone_is_broke)
