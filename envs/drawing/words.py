"""Cards, amounts and names as people read them."""

import re
from collections.abc import Iterable, Sequence
from typing import IO

from pokerzoo.envs.poker.cards import RANKS, SUIT_SYMBOLS, SUITS

YOU = "You"  # the name that is spoken to, not of
_LETTERS = str.maketrans(SUIT_SYMBOLS, SUITS)
_PADDING = re.compile(r"\.safetensors\b|(?<=step_)0+(?=\d)")
_PATH = re.compile(r"(?:([\w-]+:)agent=)?(?!mixture:)(.*[/\\].*\w.*)")
_IN_ANY_RUN = re.compile(r"checkpoints|best|latest|(seed|step)?[_=]?\d+")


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
    """Make names short, printable and distinct. A path keeps its run's name and what sets it apart.

    Names that are equal, or too alike for `length`, get their index as well.

    >>> short_names(["/data/project/runs/mine/checkpoints/step_000491520.safetensors", "greedy"])
    ['mine/step_491520', 'greedy']
    >>> short_names(["ppo_lr3e-4_entropy0.01/seed_0", "ppo_lr1e-3_entropy0.01/seed_0"])
    ['ppo_lr3e-4_entropy0.01', 'ppo_lr1e-3_entropy0.01']
    >>> short_names(["greedy", "runs/a.safetensors", "greedy"])
    ['greedy #0', 'runs/a', 'greedy #2']
    """
    plain = [
        "".join(char if char.isprintable() else " " for char in _PADDING.sub("", name))
        for name in names
    ]
    pruned = [_with_fewer_folders(name, plain, length) for name in plain]
    short = [_with_fewer_letters(name, pruned, length) for name in pruned]
    return [f"{name} #{n}" if short.count(name) > 1 else name for n, name in enumerate(short)]


def _with_fewer_folders(name: str, names: list[str], length: int) -> str:
    """Drop the parts of a path that say least, until it fits or would fit another name too."""
    if len(name) <= length:
        return name
    wrapper, parts = _parts_of(name)
    others = [_parts_of(other) for other in names if other != name]
    paths = [set(path) for around, path in others if around == wrapper and len(path) > 1]
    named = [at for at, part in enumerate(parts) if not _IN_ANY_RUN.fullmatch(part)]
    kept = dict(enumerate(parts))
    spare = [at for at in kept if at != (named or [*kept])[-1]]
    for at in sorted(spare, key=lambda at: any(parts[at] not in path for path in paths)):
        rest = {part for place, part in kept.items() if place != at}
        is_too_long = len(wrapper + "/".join(kept.values())) > length
        if is_too_long and not any(rest <= path for path in paths if parts[at] not in path):
            del kept[at]
    return wrapper + "/".join(kept.values())


def _parts_of(name: str) -> tuple[str, list[str]]:
    """The agent around a path, as in `plan:agent=runs/mine`, and the path's parts."""
    match = _PATH.fullmatch(name)
    return (match[1] or "", re.findall(r"[^/\\]+", match[2])) if match else ("", [name])


def _with_fewer_letters(name: str, rivals: list[str], length: int) -> str:
    """Keep the letters that are nearest to its beginning, and to where it parts from the others."""
    if len(name) <= length:
        return name
    anchors = {0, *(_fork(name, rival) for rival in rivals if rival != name)}
    nearest = sorted(range(len(name)), key=lambda at: min(abs(at - anchor) for anchor in anchors))
    kept = nearest[:length]
    while True:
        marked = "".join(char if at in kept else "\0" for at, char in enumerate(name))
        short = re.sub("\0+", "..", marked)
        if len(short) <= length or not kept:
            return short
        kept.pop()


def _fork(name: str, rival: str) -> int:
    """Return the place at which the two names first differ."""
    return next((at for at, char in enumerate(name) if char != rival[at : at + 1]), len(name))


def for_stream(text: str, stream: IO[str]) -> str:
    """`text` as `stream` can write it: with letters for suits, if it has no suit symbols."""
    encoding = getattr(stream, "encoding", None) or "utf-8"
    try:
        SUIT_SYMBOLS.encode(encoding)
    except UnicodeEncodeError:
        text = text.translate(_LETTERS)
    return text.encode(encoding, "replace").decode(encoding)
