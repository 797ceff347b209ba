"""Cards, amounts and names as people read them."""

from collections.abc import Iterable
from typing import IO

from pokerzoo.envs.poker.cards import RANKS, SUIT_SYMBOLS, SUITS

YOU = "You"  # the name that is spoken to, not of
_LETTERS = str.maketrans(SUIT_SYMBOLS, SUITS)


def card_text(card: int) -> str:
    """
    >>> card_text(34), card_text(-1)
    ('10♥', '##')
    """
    if card < 0:
        return "##"
    rank, suit = divmod(int(card), len(SUITS))
    return RANKS[rank].replace("T", "10") + SUIT_SYMBOLS[suit]


def cards_text(cards: Iterable[int]) -> str:
    return " ".join(map(card_text, cards))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def signed(amount: int) -> str:
    return f"{amount:+,}" if amount else "0"


def clipped(text: str, length: int) -> str:
    """Printable and short. The middle goes, since paths differ at their ends."""
    text = "".join(char if char.isprintable() else " " for char in text)
    head = (length - 2) // 2
    return text if len(text) <= length else f"{text[:head]}..{text[head + 2 - length :]}"


def for_stream(text: str, stream: IO[str]) -> str:
    """`text` as `stream` can write it: with letters for suits, if it has no suit symbols."""
    encoding = getattr(stream, "encoding", None) or "utf-8"
    try:
        SUIT_SYMBOLS.encode(encoding)
    except UnicodeEncodeError:
        text = text.translate(_LETTERS)
    return text.encode(encoding, "replace").decode(encoding)
