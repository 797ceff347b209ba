"""The named endgames of docs/solving.md, as their game and its options. None ever changes."""

from typing import Any


def _start(deck: str, actions: str, draws: tuple[int, ...] = ()) -> dict[str, Any]:
    return {"deck": deck, "dealer": 1, "actions": [*map(int, actions.split())], "draws": [*draws]}


_ISRAELI_TINY = _start(
    "Td 2d 3c Jd 9d 3h 9c 9s 8s 4h Kh Jc 8c 7h Qs Ac 7c Ts 6s 4c Kd Ah 3d 7s Qd Js 5d 6h Qh "
    "Ks 5s 9h Kc 6c Qc 2s 5h 4d 2c 8h Ad As Jh 5c",
    "1 1 4 2 2 0 3 3 0 4 1 0 0 3 2 1 4 2 3 4 4 2 1 0 2 4 3 1 0 3 0 0 1 4",
)
_COW_TINY = _start(
    "? ? ? ? ? ? ? ? ? ? ? ? ? ? 6d Tc 2s 4c 9h Ks 2c Ac Qc 9s 2h 6s 3h 3s Ts 4h 9c 6h 8s Ad "
    "5c 9d 4d Jd Qd 3d Kc 3c 7c Kh",
    "12 12 11 1 7 4 9 1 8 7 9 2 3 4 7 0 7 4 8 4 6 3 8 4 11 12 11 7 1 4 5 0 12 11 3 8 5 9 2 4 "
    "5 3 0 5 6 4 1 0 7 5 4 0 7 2 1 12 11 2 5 7 3 8",
    (1, 0),
)
_COW_SMALL = _start(
    "? ? ? ? 7c 6h Ac 5c 7d 9c 8d 7h 9d Jh Tc Kc 5h Th 6c 8h 4s 2d 8c 2c 4h Kd 9h Ad Ah Js 3c "
    "3d 4c As Qd Ts 3s 4d 3h 5s Qc Qs Jd Kh",
    "11 12 11 0 9 7 11 11 6 11 11",
    (1, 0),
)
_COW_MEDIUM = _start(
    "? ? ? ? 2h Qc 8d Ah Jc 4d Th 7h 4c Qh 8h 9d 2d 5h Qd Ac 5s 3c As 8s Js Kd 6d 6c 7s Qs 9c "
    "Ad Jh 8c Ts Jd Td 9h 5c 3h Kh 6h 9s Kc",
    "11 12 11 8 6 5 11 11 3 11 11",
    (1, 0),
)
_COW_LARGE = _start(
    "? ? ? ? 7c Th 6c 7d 3d Ac 7s Ad 2d Jd Ts Td Qs 4c 9d Js 6h 8d Qd 2c Kd 4h 3s 2s 3c 8h 5h "
    "3h Jc Kh 9h 4d 9s Ah Kc 5c 6d 2h Ks 7h",
    "12 11 8 6 5 11 11 9 2 11 11",
    (1, 0),
)


def _on_boards(max_bets: int, actions: str, draws: tuple[int, ...] = ()) -> dict[str, Any]:
    """The race from a start that names no card, so that every episode has a new board."""
    rules = {"lone_sower": "clock", "max_quiet_sows": 0, "max_bets": max_bets}
    return {**rules, "start": _start("", actions, draws)}


ENDGAMES: dict[str, tuple[str, dict[str, Any]]] = {
    "israeli_endgame_tiny": ("israeli_poker_v0", {"start": _ISRAELI_TINY}),
    "cow_endgame_tiny": ("cow_poke_v0", {"start": _COW_TINY}),
    "cow_endgame_small": ("cow_poke_v0", {"max_quiet_sows": 0, "max_bets": 2, "start": _COW_SMALL}),
    "cow_endgame_medium": (
        "cow_poke_v0",
        {"max_quiet_sows": 0, "max_bets": 2, "start": _COW_MEDIUM},
    ),
    "cow_endgame_large": ("cow_poke_v0", {"max_quiet_sows": 1, "max_bets": 2, "start": _COW_LARGE}),
    "cow_poke_late": ("cow_poke_v0", _on_boards(2, "11 11 0 9 7 11 11 6 11 11", (1, 0))),
    "cow_poke_middle": ("cow_poke_v0", _on_boards(2, "11 11 0 9 7 11 11", (1,))),
    "cow_poke_blitz": ("cow_poke_v0", _on_boards(1, "11 11")),
}
