"""Rebuilding hands on tables from what an observer has seen of them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from pokerzoo.envs import GameSpec, Position, israeli_poker_v0
from pokerzoo.envs.arrays import Array, copy_of
from pokerzoo.envs.engine.history import ACTION, CARD, DRAW, KIND, MOVE, PLACE, SEAT, SEEN
from pokerzoo.envs.engine.layout import FACE_DOWN
from pokerzoo.envs.engine.table import MAX_PLAYERS, NOBODY, places_seen
from pokerzoo.envs.engine.table_batch import TableBatch
from pokerzoo.envs.israeli_poker.rules.state import CARDS_IN_PLAY, CARDS_IN_ROW, NUM_COLUMNS
from pokerzoo.envs.poker.cards import ANY_CARD, NUM_CARDS

BITS = 1 << np.arange(NUM_CARDS)  # sets of cards, and of places in the deck, are bit masks
_MISMATCH = "the history does not match this observation"


class SeenHands(NamedTuple):
    """A row for each hand. Unseen cards are -1, and so is the padding of moves and draws."""

    decks: Array
    dealers: Array
    actions: Array
    draws: Array  # the seat that chance picked after the deal, and after each move


class Replay:
    """A batch of hands, played again up to the present with stand-ins for the unseen cards.

    The stand-ins do no harm, since the cards never decide which moves are legal.

    Attributes:
        seen: The hands. The cards that the spec's start names count as seen.
        hidden: For each hand, the places of the unseen cards.
        tables: The hands as they stand. They keep their histories if `history` is true.
        before: A copy of the table before each choice, which is a move that had an alternative
            and is not one of the start's. Only the `latest` moves of a hand are looked at.
        hands: The hand of each choice.
        actions: The action of each choice.
    """

    def __init__(
        self,
        spec: GameSpec,
        seen: SeenHands,
        fields: Mapping[str, Any],
        history: bool,
        latest: int | None = None,
    ):
        """`fields` are the tables' options, where they may differ from the spec's."""
        if spec.start:
            named = np.where(seen.decks == ANY_CARD, spec.start.cards, seen.decks)
            seen = seen._replace(decks=named)
        self.seen, self.hidden = seen, (seen.decks == ANY_CARD) @ BITS
        self.tables = TableBatch(spec.replace(start=None), len(seen.decks))
        for name, values in fields.items():
            self.tables.array[name] = values
        if history:
            self.tables.keep_history()
        lengths = np.count_nonzero(seen.actions != NOBODY, axis=1)
        firsts = np.full_like(lengths, len(spec.start.actions) if spec.start else 0)
        self._play(firsts if latest is None else np.maximum(firsts, lengths - latest))

    @classmethod
    def of_position(
        cls, position: Position, observer: int | None, history: bool, spec: GameSpec | None = None
    ) -> "Replay":
        """Replay a position's current hand. An observer of None sees only the public cards.

        `spec` is the game that the players know of, by default `position.game_spec.for_agents()`.
        """
        spec, hand = spec or position.game_spec.for_agents(), position.copy().hands[-1]
        table, events = hand.tables[0], list(hand.events)
        known = int(table.public) if observer is None else places_seen(table, observer)
        seen = SeenHands(
            np.where(known & BITS, table.deck, ANY_CARD)[None],
            np.array([table.dealer], np.int64),
            np.array([[event.action for event in events[1:]]], np.int64),
            np.array([[event.drawn for event in events]]),
        )
        fields = {"hands": table.hands - table.hand}
        if "starting_stack" in table.dtype.names:
            fields["starting_stack"] = table.starting_stack.copy()
            fields["starting_stack"][: len(hand.earlier_totals)] += hand.earlier_totals
        return cls(spec, seen, fields, history)

    @classmethod
    def of_turns(
        cls, spec: GameSpec, turns: Mapping[str, Array], history: bool, latest: int | None = None
    ) -> "Replay":
        """Replay the hands of an agent's turns, as the seats to move have seen them.

        The turns need the key "history" if `needs_history(spec)`.
        """
        spec, blocks = spec.for_agents(), spec.layout.decode(turns["observation"])
        seen = _read_tokens(turns["history"]) if needs_history(spec) else _read_boards(blocks)
        fields = _read_options(blocks, spec)
        seats = np.broadcast_to(fields["num_players"], len(seen.decks)).astype(np.int64)
        if ((seen.dealers < 0) | (seen.dealers >= seats)).any():
            raise ValueError(_MISMATCH)

        # A turn counts seats from the mover, and a table from seat 0.
        dealer = spec.start.dealer if spec.start else seats - 1
        movers = turns.get("seat", dealer - seen.dealers) % seats
        draws = np.where(seen.draws < 0, NOBODY, (seen.draws + movers[:, None]) % seats[:, None])
        seen = seen._replace(dealers=(seen.dealers + movers) % seats, draws=draws)
        if "starting_stack" in fields:
            counted = (np.arange(MAX_PLAYERS) - movers[:, None]) % seats[:, None]
            fields["starting_stack"] = np.take_along_axis(fields["starting_stack"], counted, axis=1)

        replay = cls(spec, seen, fields, history, latest)
        state, legal = replay.tables.array, (turns["action_mask"] != 0) @ BITS[: spec.num_actions]
        if (state["player"] != movers).any() or (state["legal"] != legal).any():
            raise ValueError(_MISMATCH)
        return replay

    def choices_of(self, hand: int, seat: int, since: int = 0) -> Array:
        """List the numbers of a seat's choices in a hand, from the move `since` on."""
        first, end = self.hands.searchsorted([hand, hand + 1])
        tables = self.before[first:end]
        return np.flatnonzero((tables["player"] == seat) & (tables["moves"] >= since)) + int(first)

    def tables_before(self, choices: Array, decks: Array) -> TableBatch:
        """Make the tables at which these choices would have been made with these decks."""
        tables = self.tables.take(self.hands[choices])  # a history ends at its table's move count
        tables.array.view(np.uint8)[:] = copy_of(self.before, choices).view(np.uint8)
        tables.array["deck"] = decks
        return tables

    def _play(self, firsts: Array) -> None:
        seen, tables, state = self.seen, self.tables, self.tables.array
        state["scripted_draw"] = seen.draws[:, 0]
        tables.restart(tables.rows, _filled_in(seen.decks), seen.dealers)
        choices = [(tables.rows[:0], tables.rows[:0], state[:0].view(np.uint8))]
        for move in range(seen.actions.shape[1]):
            rows = np.flatnonzero(seen.actions[:, move] != NOBODY)
            actions, legal = seen.actions[rows, move], state["legal"][rows]
            if not (legal >> actions & 1).all():
                raise ValueError(_MISMATCH)
            if (chosen := (move >= firsts[rows]) & (legal & (legal - 1) != 0)).any():
                before = copy_of(state, rows[chosen]).view(np.uint8)
                choices.append((rows[chosen], actions[chosen], before))
            state["scripted_draw"] = seen.draws[:, move + 1]
            tables.play(rows, actions, deal_on=False)
        state["scripted_draw"] = NOBODY
        hands, actions, before = map(np.concatenate, zip(*choices, strict=True))
        order = hands.argsort(kind="stable")
        self.hands, self.actions = hands[order], actions[order]
        self.before = copy_of(before.view(state.dtype), order) if len(order) else state[:0]


def needs_history(spec: GameSpec) -> bool:
    """Israeli Poker's observation shows the whole hand so far. Other games' do not."""
    return spec.game is not israeli_poker_v0.GAME


def _filled_in(decks: Array) -> Array:
    """Put the unseen cards in the open places, in ascending order."""
    unseen = np.ones((len(decks), NUM_CARDS + 1), bool)
    np.put_along_axis(unseen, decks, False, axis=1)
    is_open, unseen = decks == ANY_CARD, unseen[:, :NUM_CARDS]
    if (is_open.sum(axis=1) != unseen.sum(axis=1)).any():
        raise ValueError(_MISMATCH)
    filled = decks.astype(np.int8)
    filled[is_open] = np.nonzero(unseen)[1]
    return filled


def _read_tokens(history: Array) -> SeenHands:
    kinds, values = history[:, :, KIND], history.astype(np.int16) - 1
    moves = np.cumsum(kinds == MOVE, axis=1)
    decks = np.full((len(history), NUM_CARDS), ANY_CARD, np.int8)
    actions = np.full((len(history), moves.max()), NOBODY)
    draws = np.full((len(history), moves.max() + 1), NOBODY)
    for kind, out, index, column in (
        (SEEN, decks, values[:, :, PLACE], CARD),
        (MOVE, actions, moves - 1, ACTION),
        (DRAW, draws, moves, SEAT),
    ):
        hands, tokens = np.nonzero(kinds == kind)
        out[hands, index[hands, tokens]] = values[hands, tokens, column]
    return SeenHands(decks, values[:, 0, SEAT].astype(np.int64), actions, draws)


def _read_boards(blocks: Mapping[str, Array]) -> SeenHands:
    """Read hands of Israeli Poker from their observations."""
    dealing = blocks["dealing"].astype(np.int64)
    hands, places = np.arange(len(dealing))[:, None], np.arange(CARDS_IN_PLAY)
    sides, numbers = (places + dealing[:, None]) % 2, places // 2
    columns = blocks["placements"][hands, sides, numbers].astype(np.int64) - 1
    spots = numbers - numbers % NUM_COLUMNS + columns
    cards, placed = blocks["board"][hands, sides, spots] - 1, columns != NOBODY
    decks = np.full((len(dealing), NUM_CARDS), ANY_CARD, np.int8)
    decks[:, :CARDS_IN_PLAY] = np.where(placed & (cards != FACE_DOWN), cards, ANY_CARD)
    decks[hands[:, 0], placed.sum(axis=1)] = blocks["card"] - 1
    actions = columns[:, CARDS_IN_ROW : placed.sum(axis=1).max()]
    no_draws = np.full((len(decks), actions.shape[1] + 1), NOBODY)
    return SeenHands(decks, 1 - dealing, actions, no_draws)


def _read_options(blocks: Mapping[str, Array], spec: GameSpec) -> dict[str, Any]:
    """Read the options that observations show, since a batch may mix tables of several kinds."""
    fields = {name: blocks.get(name, value) for name, value in spec.options.table_fields().items()}
    fields["hands"] = blocks.get("hands_left", 0) + 1
    if "stacks" in blocks:
        fields["starting_stack"] = blocks["stacks"] + blocks["committed"]
    if "wild_ranks" in blocks:
        fields["wild_ranks"] = blocks["wild_ranks"] @ BITS[: blocks["wild_ranks"].shape[1]]
    return fields
