"""Making a start's moves: once with checks, and then without, each time that an episode begins."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.compile.bits import bit_indices, has_bit
from pokerzoo.envs.compile.jit import entry, named
from pokerzoo.envs.engine.events import EVENT, write_event
from pokerzoo.envs.engine.illegal import illegal_message
from pokerzoo.envs.engine.loops import Kernels, Loops, Outcome
from pokerzoo.envs.engine.start import Start
from pokerzoo.envs.engine.table import NOBODY, begin_move, prepare_hand, stack_deck

NO_EVENTS = np.empty((0, 0), EVENT)


def rehearse(start: Start, loops: Loops, action_names: tuple[str, ...], tables: Array) -> None:
    """Refuse a start that breaks the rules at this one table. The cards make no difference."""
    table, row, draws = tables[0], np.zeros(1, np.int64), list(reversed(start.draws))
    outcome = Outcome.empty(1, table.num_players)
    last_draw = NOBODY if start.to_move is None else start.to_move
    table.episode_over, table.scripted_draw = True, draws[-1] if draws else last_draw
    loops.deal(tables, row, start.cards[None], np.array([start.dealer], np.int64))
    for move, action in enumerate(start.actions, start=1):
        if table.drawn != NOBODY and (not draws or draws.pop() != table.drawn):
            raise ValueError(
                f"before move {move} chance picks one of the seats "
                f"{bit_indices(table.draw_candidates)}, but the draws name none of them there"
            )
        if not has_bit(table.legal, action):
            raise ValueError(f"move {move}: {illegal_message(action_names, table, action)}")
        table.scripted_draw = draws[-1] if draws else last_draw
        loops.play(tables, False, row, np.array([action], np.int64), *outcome)
        if table.hand_over:
            raise ValueError(f"move {move} ({action_names[action]}) ends the hand")
    if draws:
        raise ValueError(
            f"draw {len(start.draws) - len(draws) + 1} is left over: give only the picks that "
            "come before one of the moves"
        )
    if start.to_move not in (None, table.player):
        raise ValueError(f"seat {start.to_move} cannot be to_move after these moves")


def make_start_loop(name: str, kernels: Kernels) -> Callable[..., None]:
    deal_one, play_one = kernels.deal, kernels.play

    @entry
    @named(f"{name}_deal_start")
    def deal_start(tables: Array, events: Array, rows: Array, decks: Array, *script: Any) -> None:
        """Deal the start at these rows, from one deck or one each. Empty `events` log nothing."""
        dealer, actions, draws = script
        for i in range(len(rows)):
            table = tables[rows[i]]
            prepare_hand(table)
            stack_deck(table, decks[min(i, len(decks) - 1)])
            table.dealer = dealer
            last_draw, used = table.scripted_draw, 0
            for move in range(len(actions) + 1):
                table.scripted_draw = draws[used] if used < len(draws) else last_draw
                if move == 0:
                    seat, action = dealer, NOBODY
                    deal_one(table)
                else:
                    seat, action = table.player, actions[move - 1]
                    begin_move(table)
                    play_one(table, action)
                used += int(table.drawn != NOBODY)
                if len(events):
                    write_event(events[rows[i], move], table, seat, action)
            table.scripted_draw = last_draw  # a start's `to_move` decides no later draw

    return deal_start
