"""How the `search` bots bet, given their equity against random hole cards."""

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.cow_poke.observation.raw import ME
from pokerzoo.envs.cow_poke.rules.state import ALL_IN, CALL, FOLD, HALF_POT, POT, RAISE

_EDGE_TO_RAISE = {RAISE: 0.2, HALF_POT: 0.45, POT: 0.7, ALL_IN: 0.95}
_BLUFF_RATE = 0.12


def betting_probabilities(blocks: dict[str, Array], equity: Array, mask: Array) -> Array:
    """Return the betting policy for decoded observations, given each one's equity."""
    rows, this_round = np.arange(len(mask)), blocks["round"].astype(int)
    owed = blocks["current_bet"] - blocks["wagers"][rows, this_round, ME]
    call = np.minimum(owed, blocks["stacks"][:, ME])
    pot_odds = call / np.maximum(blocks["committed"].sum(axis=1) + call, 1)
    players = blocks["live"].sum(axis=1)

    # Opponents who bet hold better than random cards, so their bets discount our equity.
    respect = 1 + (call > 0) * (0.25 * blocks["full_bets"].clip(max=4) + 2 * pot_odds)
    # A bet in an early round says little about the cards.
    respect = 1 + (respect - 1) * np.minimum((this_round + 1) / (2 * players), 1)
    equity = equity ** (1 + (respect - 1) / np.sqrt(np.maximum(players - 1, 1)))
    edge = (equity * players - 1) / np.maximum(players - 1, 1)  # 0 at a fair share, 1 if certain

    actions = np.where((equity < pot_odds) & (mask[:, FOLD] == 1), FOLD, CALL)
    for action, needed in _EDGE_TO_RAISE.items():
        actions[(edge > needed) & (mask[:, action] == 1)] = action
    probabilities = np.eye(mask.shape[1])[actions]

    may_bluff = (call == 0) & (mask[:, RAISE] == 1) & (equity * players < 0.5)
    bluffs = may_bluff * _BLUFF_RATE / np.maximum(players - 1, 1)
    probabilities[:, CALL] -= bluffs
    probabilities[rows, np.where(mask[:, HALF_POT], HALF_POT, RAISE)] += bluffs
    return np.asarray(probabilities)
