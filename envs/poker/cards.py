"""Cards as text, as numbers and as sets.

A card is the number `4 * rank + suit`, from `2c` (0) to `As` (51). A *card set* is an integer
with 16 bits for each suit, and a *rank set* has one bit for each rank.
"""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import shown, whole_number
from pokerzoo.envs.compile.bits import bit, count_bits, highest_bit, lowest_bit
from pokerzoo.envs.compile.jit import inlined, kernel

RANKS = "23456789TJQKA"
SUITS = "cdhs"
SUIT_SYMBOLS = "♣♦♥♠"
NUM_CARDS = 52
ANY_CARD = -1  # a `?` in a deck
ACE = 12
ALL_RANKS = 2**13 - 1
_EVERY_SUIT = 0x0001_0001_0001_0001
ALL_CARDS = ALL_RANKS * _EVERY_SUIT

Cards = str | Iterable[str | int]

_NAMES = [rank + suit for rank in RANKS for suit in SUITS]
_BY_NAME = {name.lower(): card for card, name in enumerate(_NAMES)}
# Filled and hollow symbols become letters; the marks that ask for emoji or text style go.
_PLAIN_SUITS = str.maketrans(SUIT_SYMBOLS + "♧♢♡♤", SUITS * 2, "\ufe0e\ufe0f")


def card_name(card: int) -> str:
    """Name a card.

    Args:
        card: The card's number, `4 * rank + suit`, from 0 for `2c` to 51 for `As`.

    Returns:
        Its rank and its suit, as two characters.

    Example:
        >>> card_name(51)
        'As'
    """
    return _NAMES[whole_number("a card", card, 0, NUM_CARDS - 1)]


def parse_card(card: Any) -> int:
    if not isinstance(card, str):
        return whole_number("a card given as a number", card, 0, NUM_CARDS - 1)
    spelling = card.strip().translate(_PLAIN_SUITS).lower().replace("10", "t")
    if spelling not in _BY_NAME:
        raise ValueError(
            f"{shown(card)} is not a card: write a rank ({RANKS}), then a suit ({SUITS}), as in As"
        )
    return _BY_NAME[spelling]


def parse_cards(cards: Cards) -> list[int]:
    """Read distinct cards.

    Args:
        cards: Names separated by commas or spaces, or a list of names or numbers.

    Returns:
        The cards' numbers, in the same order.

    Example:
        >>> parse_cards("2c, 10h t♠ AS")
        [0, 34, 35, 51]
    """
    return _distinct([parse_card(card) for card in listed(cards)])


def parse_short_deck(cards: Cards) -> Array:
    """A deck from the top, with ANY_CARD for each `?` and in the places after the last card."""
    if isinstance(cards, set | frozenset):
        raise ValueError("a deck must list its cards in order, which a set cannot")
    deck = _distinct([ANY_CARD if _is_any(card) else parse_card(card) for card in listed(cards)])
    if len(deck) > NUM_CARDS:
        raise ValueError(f"a deck has 52 places, not {len(deck)}")
    return np.array(deck + [ANY_CARD] * (NUM_CARDS - len(deck)), np.int8)


def parse_deck(cards: Cards) -> Array:
    """A whole deck, with no `?`."""
    deck = parse_short_deck(cards)
    if ANY_CARD in deck:
        missing = [name for card, name in enumerate(_NAMES) if card not in deck]
        count = NUM_CARDS - len(missing)
        raise ValueError(f"a deck needs all 52 cards, not {count}; missing: {' '.join(missing)}")
    return deck


def deck_text(deck: Array) -> str:
    return " ".join("?" if card == ANY_CARD else _NAMES[card] for card in deck.tolist())


def listed(cards: Cards) -> list[Any]:
    """Cards one by one, not yet checked."""
    if isinstance(cards, str):
        return re.findall(r"[^\s,]+", cards)
    if isinstance(cards, bytes) or not np.iterable(cards):
        raise ValueError(f"cards must be text or a list, not {shown(cards)}")
    return list(cards)


def _is_any(card: Any) -> bool:
    return isinstance(card, str) and card.strip() == "?"


def _distinct(cards: list[int]) -> list[int]:
    counts = Counter(card for card in cards if card != ANY_CARD)
    repeated = [card_name(card) for card, count in counts.items() if count > 1]
    if repeated:
        raise ValueError(f"a pack holds each card once, but these repeat: {' '.join(repeated)}")
    return cards


def parse_ranks(name: str, ranks: Any) -> int:
    """The rank set written as in `"2J"`. The empty set is `""`, or `"none"` as a table shows it."""
    letters = re.sub(r"[\s,]", "", ranks.upper().replace("10", "T")) if type(ranks) is str else "?"
    if letters == "NONE":
        return 0
    if not set(letters) <= set(RANKS):
        raise ValueError(f"{name} must be text made of the ranks {RANKS}, not {shown(ranks)}")
    return sum(1 << RANKS.index(letter) for letter in set(letters))


@kernel
def rank_of(card: int) -> int:
    return int(card) >> 2


@kernel
def as_set(card: int) -> int:
    return bit(16 * (int(card) & 3) + rank_of(card))


@kernel
def lowest_card(cards: int) -> int:
    """The card of a set's lowest bit."""
    index = lowest_bit(cards)
    return 4 * (index & 15) + (index >> 4)


@kernel
def ranks_in_suit(cards: int, suit: int) -> int:
    return (cards >> (16 * suit)) & ALL_RANKS


@kernel
def cards_of_ranks(ranks: int) -> int:
    return int(ranks) * _EVERY_SUIT


@kernel
def count_of_ranks(cards: int, ranks: int) -> int:
    return count_bits(cards & cards_of_ranks(ranks))


@inlined
def ranks_held(cards: int, times: int) -> int:
    """The ranks of which `cards` holds at least `times`."""
    clubs, diamonds = ranks_in_suit(cards, 0), ranks_in_suit(cards, 1)
    hearts, spades = ranks_in_suit(cards, 2), ranks_in_suit(cards, 3)
    one_minor, both_minor = clubs | diamonds, clubs & diamonds
    one_major, both_major = hearts | spades, hearts & spades
    if times == 1:
        return one_minor | one_major
    if times == 2:
        return both_minor | both_major | (one_minor & one_major)
    if times == 3:
        return (both_minor & one_major) | (both_major & one_minor)
    if times == 4:
        return both_minor & both_major
    return ALL_RANKS if times <= 0 else 0


@kernel
def most_suited(cards: int) -> int:
    """The most cards of one suit."""
    most = 0
    for suit in range(4):
        most = max(most, count_bits(cards & (ALL_RANKS << 16 * suit)))
    return most


@kernel
def last_suit(cards: int) -> int:
    """The last of the suits that `cards` holds; spades if it is empty."""
    return highest_bit(cards) >> 4 & 3


@kernel
def longest_suit(cards: int) -> tuple[int, int]:
    """The suit of which `cards` holds most, and how many."""
    best = 0
    for suit in range(4):
        best = max(best, 4 * count_bits(ranks_in_suit(cards, suit)) + suit)
    return best & 3, best >> 2
