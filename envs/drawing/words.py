"""Cards, amounts and names as people read them."""

import re
from collections.abc import Iterable, Sequence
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


def listed(names: Sequence[str]) -> str:
    """
    >>> listed(["Ann"]), listed(["Ann", "Bo", "Cy"])
    ('Ann', 'Ann, Bo and Cy')
    """
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def signed(amount: int) -> str:
    return f"{amount:+,}" if amount else "0"


def short_names(names: Sequence[str], length: int = 24) -> list[str]:
    """Printable and distinct. A long name keeps its end, and where it parts from the others.

    Names that are equal, or too alike for `length`, get their index as well.

    >>> short_names(["ppo_lr3e-4_entropy0.01/seed_0", "ppo_lr1e-3_entropy0.01/seed_0"])
    ['ppo_lr3e-4_entr../seed_0', 'ppo_lr1e-3_entr../seed_0']
    >>> short_names(["greedy", "runs/a.safetensors", "greedy"])
    ['greedy #0', 'runs/a', 'greedy #2']
    """
    plain = [
        "".join(char if char.isprintable() else " " for char in name.removesuffix(".safetensors"))
        for name in names
    ]
    short = [_shortened(name, plain, length) for name in plain]
    return [f"{name} #{n}" if short.count(name) > 1 else name for n, name in enumerate(short)]


def _shortened(name: str, rivals: list[str], length: int) -> str:
    if len(name) <= length:
        return name
    forks = {_fork(name, rival) for rival in rivals if rival != name}
    anchors = [len(name), *(forks or [0])]
    nearest = sorted(range(len(name)), key=lambda at: min(abs(at - anchor) for anchor in anchors))
    kept = nearest[:length]
    while True:
        marked = "".join(char if at in kept else "\0" for at, char in enumerate(name))
        short = re.sub("\0+", "..", marked)
        if len(short) <= length or not kept:
            return short
        kept.pop()


def _fork(name: str, rival: str) -> int:
    """Where the two first differ."""
    return next((at for at, char in enumerate(name) if char != rival[at : at + 1]), len(name))


def for_stream(text: str, stream: IO[str]) -> str:
    """`text` as `stream` can write it: with letters for suits, if it has no suit symbols."""
    encoding = getattr(stream, "encoding", None) or "utf-8"
    try:
        SUIT_SYMBOLS.encode(encoding)
    except UnicodeEncodeError:
        text = text.translate(_LETTERS)
    return text.encode(encoding, "replace").decode(encoding)
