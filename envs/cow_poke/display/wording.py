"""Cow Poke in words."""

from pokerzoo.envs.arrays import Record
from pokerzoo.envs.compile.bits import count_bits, has_bit
from pokerzoo.envs.cow_poke.display import facts
from pokerzoo.envs.cow_poke.rules.betting import owed, raise_size
from pokerzoo.envs.cow_poke.rules.hand import on_the_clock
from pokerzoo.envs.cow_poke.rules.state import ALL_IN, CALL, FOLD, HALF_POT, NUM_PILES, POT, RAISE
from pokerzoo.envs.drawing.view import Choice, View
from pokerzoo.envs.drawing.words import YOU, card_text, cards_text, counted
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.envs.poker.hands import hand_beats, hand_name

_KEYS = {FOLD: "f", CALL: "c", RAISE: "r", HALF_POT: "h", POT: "p", ALL_IN: "a"}
_SIZES = {HALF_POT: "half the pot", POT: "the pot"}


def board(view: View) -> list[str]:
    table = view.table
    lines = [_seat_line(view, seat) for seat in range(table.num_players)]
    lines += ["", f"  Pot {facts.pot_chips(table):,}"]
    if parts := facts.pots_in_play(table):
        lines[-1] += f" ({', '.join(parts)})"
    if table.pile_sizes and facts.has_sowing_ahead(table):
        count = f"{table.quiet_sows:,}/{table.max_quiet_sows:,}"
        lines[-1] += "   Race clock " if table.race else "   Clock "
        lines[-1] += "on the lone sower" if facts.is_racing_alone(table) else count
    if table.pile_sizes:
        lines[-1] += "   Piles, bottom card first:"
        lines += [_pile_line(table, pile) for pile in range(NUM_PILES)]
    return lines


def _seat_line(view: View, seat: int) -> str:
    table, wager = view.table, facts.wager(view.table, seat)
    name = view.names[seat] + (" (D)" if seat == table.dealer else "")
    name = name.ljust(max(map(len, view.names)) + 4)
    chips = f"{table.stack[seat]:>5,}" + (f" bet {wager:,}" if wager else "")
    cards = (
        f"[{cards_text(facts.hole_cards(table, seat))}] {cards_text(facts.up_cards(table, seat))}"
    )
    turn = ">" if view.is_to_move(seat) else " "
    return f"{turn} {name} {chips:<13} {cards:<22} {facts.seat_note(view, seat)}"


def _pile_line(table: Record, pile: int) -> str:
    cards = " ".join(f"{card_text(card):>3}" for card in facts.pile_cards(table, pile))
    line = f"  {pile}: {cards:<27}"
    if has_bit(table.legal, pile):
        sowing = facts.sowing_of(table, pile)
        line += f" -> {sowing.landing}"
        line += f", captures {cards_text(sowing.captured)}" if sowing.captured else ""
    return line


def task(view: View) -> str:
    table = view.table
    if on_the_clock(table):
        sowings = facts.sowings_to_capture(int(table.pile_sizes))
        return f"capture{f' in {sowings} sowings' if sowings > 1 else ''}, on the clock"
    if table.sowing:
        return "sow a pile"
    return f"answer a bet of {table.current_bet:,}" if table.current_bet else "check or bet"


def choice(view: View, action: int) -> Choice:
    if action >= NUM_PILES:
        label = " ".join(_bet_words(view.table, action)).strip().capitalize()
        return Choice(action, _KEYS[action], label, _SIZES.get(action, ""))
    sowing = facts.sowing_of(view.table, action)
    miss = "on a shortest way to a capture" if on_the_clock(view.table) else "no capture"
    result = f"captures {cards_text(sowing.captured)}" if sowing.captured else miss
    detail = f"{counted(len(sowing.drops), 'card')}, ending on pile {sowing.landing}; {result}"
    return Choice(action, str(action), f"Sow pile {action}", detail)


def menu(choices: list[Choice]) -> list[str]:
    """List the bets on offer. Sowings are left out, since the board shows what each would do."""
    bets = [choice for choice in choices if choice.action >= NUM_PILES]
    return [f"{bet.key}  {bet.label:<16} {bet.detail}".rstrip() for bet in bets]


def _bet_words(table: Record, action: int) -> tuple[str, str]:
    """A verb, and what follows it."""
    seat = table.player
    stack, to_call = int(table.stack[seat]), owed(table, seat)
    if action == FOLD:
        return "fold", ""
    if action == CALL:
        all_in = ", all-in" if to_call >= stack else ""
        return ("call", f"{min(to_call, stack):,}{all_in}") if to_call else ("check", "")
    increase = raise_size(table, seat, action)
    total = f"{table.current_bet + increase:,}{', all-in' if to_call + increase == stack else ''}"
    return ("raise", f"to {total}") if table.current_bet else ("bet", total)


def narrate(view: View, action: int, after: View) -> list[str]:
    table = view.table
    if action >= NUM_PILES:
        lines = [view.says(table.player, *_bet_words(table, action))]
    else:
        captured = facts.sowing_of(table, action).captured
        result = f", capturing {cards_text(captured)}" if captured else ""
        lines = [view.says(table.player, "sow", f"pile {action}{result}")]
    if after.table.drawn != NOBODY:
        races = table.race and count_bits(after.table.draw_candidates) == 1
        reason = "A lone sower is on the clock" if races else "The clock has run out"
        lines.append(f"{reason}: {view.names[after.table.drawn]} must capture")
    return lines


def showdown(view: View) -> list[str]:
    """The five cards that each seat plays, who contested each pot, and any bet that goes back."""
    table, lines = view.table, []
    for seat in range(table.num_players):
        if cards := facts.playing_cards(table, seat):
            name = hand_name(int(table.shown_values[seat]))
            lines.append(view.says(seat, "show", f"{name}: {cards_text(cards)}"))
    pots = enumerate(facts.pots_of(table))
    lines += [_contest(view, pot, is_side=index > 0) for index, pot in pots]
    seat, chips = facts.uncalled_bet(table)
    if chips:
        lines.append(view.says(seat, "take", f"back {counted(chips, 'chip')} that nobody called"))
    return lines


def _contest(view: View, pot: facts.Pot, is_side: bool) -> str:
    title = f"{'Side pot' if is_side else 'Pot'} of {pot.chips:,}"
    if len(pot.contenders) == 1:
        rivals = "everyone else in it" if is_side else _folders(view)
        unseen = "" if view.table.shown_values.any() else ", and no cards are shown"
        return f"{title}. {view.says(pot.winners[0], 'take', 'it')}: {rivals} folded{unseen}"
    values = view.table.shown_values
    best = int(values[pot.winners[0]])
    beaten = max((int(values[seat]) for seat in pot.contenders if values[seat] < best), default=0)
    reason = hand_beats(best, beaten) if beaten else f"each has {hand_name(best)}"
    if len(pot.winners) > 1:
        result = f"{view.named(pot.winners)} split it"
    else:
        result = view.says(pot.winners[0], "take", "it")
    return f"{title}, between {view.named(pot.contenders)}. {result}: {reason}"


def verdict(view: View) -> str:
    """Who takes each pot."""
    pots = enumerate(facts.pots_of(view.table))
    return "; ".join(_award(view, pot, is_side=index > 0) for index, pot in pots)


def _award(view: View, pot: facts.Pot, is_side: bool) -> str:
    prize = (
        f"{'a side' if is_side else 'the'} pot of {pot.chips:,}" if pot.chips else "an empty pot"
    )
    value = int(view.table.shown_values[pot.winners[0]])
    if not is_side:
        prize += f" ({hand_name(value)})" if value else f" ({_folders(view)} folded)"
    if len(pot.winners) > 1:
        return f"{view.named(pot.winners)} split {prize}"
    return view.says(pot.winners[0], "win", prize)


def _folders(view: View) -> str:
    table = view.table
    if table.num_players > 2:
        return "everyone else"
    name = view.names[int(has_bit(table.live, 0))]
    return "you" if name == YOU else name


def early_end(view: View) -> str:
    broke = [seat for seat in range(view.table.num_players) if view.table.stack[seat] == 0]
    names = view.named(broke)
    return f"{names} {'have' if len(broke) > 1 or names == YOU else 'has'} no chips left"
