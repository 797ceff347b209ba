"""What a card looks like. Ranks are outlines, not text, so they are the same without any font."""

from functools import cache
from typing import NamedTuple

from pokerzoo.envs.drawing import palette
from pokerzoo.envs.drawing.shapes import Box, Face, Path
from pokerzoo.envs.poker.cards import RANKS

WIDTH, HEIGHT = 64, 90
INDEX_WIDTH, INDEX_HEIGHT = 21, 41  # the corner that must stay uncovered

SUIT_OUTLINES = (  # clubs, diamonds, hearts and spades, 20 units high
    "M-2.6 -1.6 C-7.5 -6 -3.5 -10 0 -10 C3.5 -10 7.5 -6 2.6 -1.6 C7 -4.5 9.8 -1 9.8 2 "
    "C9.8 7.5 3 8 1 3.8 C1.2 7 2 8.8 3.8 10 L-3.8 10 C-2 8.8 -1.2 7 -1 3.8 "
    "C-3 8 -9.8 7.5 -9.8 2 C-9.8 -1 -7 -4.5 -2.6 -1.6 Z",
    "M0 -10.5 C2.5 -6.5 5 -3 8.2 0 C5 3 2.5 6.5 0 10.5 C-2.5 6.5 -5 3 -8.2 0 "
    "C-5 -3 -2.5 -6.5 0 -10.5 Z",
    "M0 10 C-3 5 -9.5 1 -9.5 -4.3 C-9.5 -10.5 -1.5 -11 0 -4.8 C1.5 -11 9.5 -10.5 9.5 -4.3 "
    "C9.5 1 3 5 0 10 Z",
    "M0 -10.5 C3 -5.5 9 -2.5 9 2.5 C9 7.5 3 8 1 4.2 C1.2 7 2 8.8 3.8 10 L-3.8 10 "
    "C-2 8.8 -1.2 7 -1 4.2 C-3 8 -9 7.5 -9 2.5 C-9 -2.5 -3 -5.5 0 -10.5 Z",
)
_RANK_OUTLINES = {
    "2": "M-4.5 -4 C-4.5 -9.3 4.5 -9.3 4.5 -3.8 C4.5 1 -4.5 3 -4.5 8 L4.8 8",
    "3": "M-4.3 -8 L4.3 -8 L-0.8 -1.8 C6.5 -2.5 6 8 0 8 C-2.3 8 -3.9 7 -4.7 5.2",
    "4": "M2.6 8 L2.6 -8 L-5.2 4 L5.4 4",
    "5": "M4 -8 L-3.4 -8 L-4 -1 C-1 -3.5 4.7 -2.8 4.7 2.8 C4.7 9 -3 9.3 -4.7 5.2",
    "6": "M3 -8 C-2 -8 -4.7 -3 -4.7 3 C-4.7 9.7 4.7 9.7 4.7 3 C4.7 -3.3 -4 -3.3 -4.7 2.5",
    "7": "M-4.7 -8 L4.7 -8 C1.5 -3 -0.8 2 -1.2 8",
    "8": "M0 -1 C-5.3 -1 -5.3 -8 0 -8 C5.3 -8 5.3 -1 0 -1 C-6.3 -1 -6.3 8 0 8 C6.3 8 6.3 -1 0 -1",
    "9": "M-3 8 C2 8 4.7 3 4.7 -3 C4.7 -9.7 -4.7 -9.7 -4.7 -3 C-4.7 3.3 4 3.3 4.7 -2.5",
    "T": "M-5.5 -8 L-5.5 8 M-1 -3.5 C-1 -9.5 6 -9.5 6 -3.5 L6 3.5 C6 9.5 -1 9.5 -1 3.5 Z",
    "J": "M-0.5 -8 L5 -8 M3 -8 L3 3.5 C3 9.5 -4.5 9.5 -4.5 3.5",
    "Q": "M-4.7 -3 C-4.7 -9.7 4.7 -9.7 4.7 -3 L4.7 3 C4.7 9.7 -4.7 9.7 -4.7 3 Z M0.5 3.5 L5.8 9",
    "K": "M-4 -8 L-4 8 M4.5 -8 L-4 2 M-1 -1 L5 8",
    "A": "M-5.3 8 L0 -8 L5.3 8 M-3.5 3.5 L3.5 3.5",
}
# The pips of a card's upper half, and then those on its middle line.
_CORNERS, _SIDES, _INNER = [(-6.8, -25), (6.8, -25)], [(-6.8, 0), (6.8, 0)], [(-6.8, -8), (6.8, -8)]
_PIPS: dict[str, tuple[list[tuple[float, int]], list[tuple[float, int]]]] = {
    "2": ([(0, -23)], []),
    "3": ([(0, -23)], [(0, 0)]),
    "4": (_CORNERS, []),
    "5": (_CORNERS, [(0, 0)]),
    "6": (_CORNERS, _SIDES),
    "7": (_CORNERS, [*_SIDES, (0, -13)]),
    "8": ([*_CORNERS, (0, -13)], _SIDES),
    "9": (_CORNERS + _INNER, [(0, 0)]),
    "T": (_CORNERS + _INNER + [(0, -16)], []),
}
_HEADGEAR = {
    "J": "M-7 -22 C-9 -29 2 -32 9 -27 L6.5 -22 Z",
    "Q": "M-6 -23 L-7.5 -28 L-3 -26.5 L0 -31 L3 -26.5 L7.5 -28 L6 -23 Z",
    "K": "M-6.5 -22.5 L-8 -31 L-3.5 -27 L0 -32 L3.5 -27 L8 -31 L6.5 -22.5 Z",
}
_HAIR = {
    "J": "M-6 -23 L6 -23 C8 -19 8 -16 7 -14 L-7 -14 C-8 -16 -8 -19 -6 -23 Z",
    "Q": "M-6 -24 L6 -24 C8 -18 8 -13 10 -9 L-10 -9 C-8 -13 -8 -18 -6 -24 Z",
    "K": "M-6.5 -23 L6.5 -23 C8 -15 6 -10 0 -6 C-6 -10 -8 -15 -6.5 -23 Z",
}
_ROBE = "M-12 0 C-12 -8 -9 -11 -3 -12 L3 -12 C9 -11 12 -8 12 0 Z"
_DIAMOND = "M0 -4 L3 0 L0 4 L-3 0 Z"


class Art(NamedTuple):
    """The layers of a card, lowest first."""

    under: list[Box | Path]
    half: list[Box | Path]  # drawn twice, the second time upside down
    over: list[Box | Path]


@cache
def art_of(face: Face) -> Art:
    paper = palette.WILD_PAPER if face.wild else palette.PAPER
    under: list[Box | Path] = [
        Box(-0.5, 1.5, WIDTH + 3, HEIGHT + 2, 7.5, "#00000038"),
        Box(0, 0, WIDTH, HEIGHT, 6, paper, palette.PAPER_EDGE, 0.8),
    ]
    half, over = _back() if face.card < 0 else _front(*divmod(face.card, 4))
    if face.private:
        over.append(Box(0, 0, WIDTH, HEIGHT, 6, "#3d6fc226", "#3d6fc2", 3))
    if face.dim:
        over.append(Box(0, 0, WIDTH + 1, HEIGHT + 1, 6, "#0b2f2670"))
    return Art(under, half, over)


def _front(rank_number: int, suit: int) -> tuple[list[Box | Path], list[Box | Path]]:
    rank, ink = RANKS[rank_number], palette.RED if suit in (1, 2) else palette.INK

    def pip(x: float, y: float, scale: float) -> Path:
        return Path(SUIT_OUTLINES[suit], x, y, scale, fill=ink)

    index = [
        Path(_RANK_OUTLINES[rank], -21.5, -31.5, stroke=ink, line=2.7),
        pip(-21.5, -12.5, 0.68),
    ]
    if rank == "A":
        return [*index], [pip(0, 0, 1.45)]
    if rank in _HEADGEAR:
        frame = Box(0, 0, 25, 70, 2, stroke=palette.BRASS, line=0.9)
        return [*index, *_figure(rank, ink)], [frame, Path(_DIAMOND, fill=palette.BRASS)]
    upper, middle = _PIPS[rank]
    scale = 0.72 if rank in "23" else 0.5 if rank in "9T" else 0.56
    return [*index, *(pip(x, y, scale) for x, y in upper)], [pip(x, y, scale) for x, y in middle]


def _figure(rank: str, ink: str) -> list[Box | Path]:
    return [
        Path(_ROBE, fill=palette.BACK if ink == palette.INK else ink),
        Path("M-7 -10.5 L0 -2 L7 -10.5", stroke=palette.BRASS, line=1.6),
        Path(_HAIR[rank], fill="#a9adb5" if rank == "K" else "#6b4024"),
        Box(0, -18.5, 9.5, 11.5, 4.7, palette.SKIN),
        Path("M-2 -19.5 L-2 -19 M2 -19.5 L2 -19", stroke=palette.INK, line=1.1),
        Path(_HEADGEAR[rank], fill=ink if rank == "J" else palette.BRASS),
    ]


def _back() -> tuple[list[Box | Path], list[Box | Path]]:
    lattice = " ".join(
        f"M{x} {y - 4} L{x + 3} {y} L{x} {y + 4} L{x - 3} {y} Z"
        for row, y in enumerate(range(-30, 31, 6))
        for x in range(-18 if row % 2 == 0 else -12, 19, 12)
    )
    return [], [
        Box(0, 0, WIDTH - 7, HEIGHT - 7, 3.5, palette.BACK),
        Box(0, 0, WIDTH - 13, HEIGHT - 13, 2, stroke=palette.BACK_LIGHT, line=0.8),
        Path(lattice, fill="#4a6fab"),
        Box(0, 0, 24, 24, 12, palette.BACK, palette.PAPER, 1.2),
        Path(_DIAMOND, scale=1.8, fill=palette.PAPER),
    ]
