"""Cards and the ranking of poker hands."""

from pokerzoo.envs.poker.cards import card_name, parse_cards
from pokerzoo.envs.poker.hands import best_five, hand_category, hand_name, hand_value, hand_values

__all__ = [
    "best_five",
    "card_name",
    "hand_category",
    "hand_name",
    "hand_value",
    "hand_values",
    "parse_cards",
]
