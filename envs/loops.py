"""The compiled loops that run a game's kernels over many tables. They check nothing."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pokerzoo.envs.bits import has_bit
from pokerzoo.envs.chance import derive
from pokerzoo.envs.jit import Array, entry, named
from pokerzoo.envs.memory import prefetch, record_at
from pokerzoo.envs.table import (
    EVERYONE,
    NOBODY,
    places_seen,
    prepare_hand,
    stand_in_action,
)

if TYPE_CHECKING:
    from pokerzoo.envs.game import Game

TO_MOVE = -3  # the observer who is whoever moves next
# The compiler merges eight look-ups in one row into one.
_BITS_OF_BYTE = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(np.int8)


class Loops(NamedTuple):
    """Entry `i` of each array belongs to the table `rows[i]`."""

    deal: Callable[..., None]
    screen: Callable[..., int]
    play: Callable[..., None]
    observe: Callable[..., None]
    observe_raw: Callable[..., None]
    add_features: Callable[..., None]
    first_impossible: Callable[..., int]


def make_loops(game: "Game") -> Loops:
    deal_one, play_one, observe_one = game.deal, game.play, game.observe
    add_features_to_one, is_possible = game.add_features, game.is_possible
    raw_size, raw_dtype = game.layout.raw_size, game.layout.raw_dtype
    features_dtype, num_actions = game.layout.features_dtype, len(game.action_names)
    raw_high = game.layout.space(features=False).high

    def deal(tables: Array, rows: Array, decks: Array, dealers: Array) -> None:
        """Start the next hand. Empty `decks` or `dealers` leave them to chance and the rules."""
        for i in range(len(rows)):
            table = tables[rows[i]]
            prepare_hand(table)
            if len(decks):
                for place in range(len(table.deck)):
                    table.deck[place] = decks[i, place]
            if len(dealers):
                table.dealer = dealers[i]
            deal_one(table)

    def screen(tables: Array, rows: Array, actions: Array, illegal: Array) -> int:
        """Flag and count the illegal actions, and put stand-ins in their place."""
        count = 0
        for i in range(len(rows)):
            table, action = tables[rows[i]], actions[i]
            legal = 0 <= action < num_actions and has_bit(table.legal, action)
            illegal[i] = not legal and action != NOBODY
            if illegal[i]:
                actions[i] = stand_in_action(table)
                count += 1
        return count

    def play(
        tables: Array,
        rows: Array,
        actions: Array,
        deal_on: bool,
        actor: Array,
        player: Array,
        rewards: Array,
        hand_done: Array,
        done: Array,
    ) -> None:
        for i in range(len(rows)):
            prefetch(tables[rows[min(i + 2, len(rows) - 1)]])
            table, moving = tables[rows[i]], actions[i] != NOBODY
            actor[i] = table.player if moving else NOBODY
            if moving:
                table.drawn = NOBODY
                table.moves += 1
                play_one(table, actions[i])
            hand_done[i] = moving and table.hand_over
            done[i] = moving and table.episode_over
            for seat in range(rewards.shape[1]):
                rewards[i, seat] = table.rewards[seat]
            if deal_on and table.hand_over:
                prepare_hand(table)
                deal_one(table)
            player[i] = table.player

    def observing(features: bool) -> Callable[..., None]:
        width = raw_size + features * features_dtype.itemsize // 4

        def observe(
            tables: Array, rows: Array, seats: Array, out: Array, masks: Array, scratch: Array
        ) -> None:
            for i in range(len(rows)):
                prefetch(tables[rows[min(i + 2, len(rows) - 1)]])
                table = tables[rows[i]]
                observer = table.player if seats[i] == TO_MOVE else seats[i]
                for index in range(width):
                    out[i, index] = 0
                seat = 0 if observer == EVERYONE else observer
                raw = record_at(out, i, 0, raw_dtype)
                observe_one(table, seat, places_seen(table, observer), raw)
                legal = table.legal if observer == table.player else 0
                for action in range(num_actions):
                    masks[i, action] = _BITS_OF_BYTE[(legal >> (action & ~7)) & 255, action & 7]
                if features:
                    prefetch(record_at(out, min(i + 1, len(out) - 1), 0, raw_dtype))
                    prefetch(record_at(out, min(i + 1, len(out) - 1), raw_size, features_dtype))
                    add_features_to_one(
                        raw, record_at(out, i, raw_size, features_dtype), scratch[0]
                    )

        return named("observe" if features else "observe_raw")(observe)

    def add_features(out: Array, scratch: Array) -> None:
        for i in range(len(out)):
            raw = record_at(out, i, 0, raw_dtype)
            add_features_to_one(raw, record_at(out, i, raw_size, features_dtype), scratch[0])

    def first_impossible(observations: Array) -> int:
        for i in range(len(observations)):
            in_bounds = True
            for index in range(raw_size):
                value = observations[i, index]
                in_bounds &= (value >= 0) & (value <= raw_high[index])
            if not (in_bounds and is_possible(record_at(observations, i, 0, raw_dtype))):
                return i
        return -1

    loops: list[Any] = [
        deal,
        screen,
        play,
        observing(True),
        observing(False),
        add_features,
        first_impossible,
    ]
    return Loops(*(entry(named(f"{game.id}_{loop.__name__}")(loop)) for loop in loops))


@entry
def derive_keys(seeds: Array, labels: Array, keys: Array) -> None:
    for i in range(len(keys)):
        keys[i] = derive(derive(0, seeds[i]), labels[i])
