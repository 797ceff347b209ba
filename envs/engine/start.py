"""The option `start`, a hand cut short, as it is written down."""

import json
import os
import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import astuple, dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import shown, unknown_name, whole_number
from pokerzoo.envs.engine.table import MAX_PLAYERS
from pokerzoo.envs.poker.cards import ANY_CARD, card_name, deck_text, parse_short_deck

MAX_BYTES = 2**24
_MAX_ACTION = 63
_PARSERS: dict[str, Callable[[str], Any]] = {".json": json.loads, ".toml": tomllib.loads}


@dataclass(frozen=True)
class Start:
    """Every episode begins after these moves, with these cards. A `?` is dealt anew each time.

    `draws` are the seats that chance picked before one of the moves. The last seat deals unless
    `dealer` says otherwise. A game checks the moves when it is given the start.

    >>> Start("as ? 10h", actions=[12, 11]).deck[:11]
    'As ? Th ? ?'
    """

    deck: str = ""
    dealer: int | None = None
    actions: tuple[int, ...] = ()
    draws: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        last_seat, dealer = MAX_PLAYERS - 1, self.dealer
        vars(self).update(
            deck=deck_text(parse_short_deck(self.deck)),
            dealer=None if dealer is None else whole_number("dealer", dealer, 0, last_seat),
            actions=_numbers("actions", "move", self.actions, _MAX_ACTION),
            draws=_numbers("draws", "draw", self.draws, last_seat),
        )

    @cached_property
    def cards(self) -> Array:
        """The deck as numbers, with -1 for `?`."""
        return parse_short_deck(self.deck)

    @cached_property
    def script(self) -> tuple[int | None, Array, Array]:
        """The other fields, as the compiled loop takes them."""
        return self.dealer, np.array(self.actions, np.int64), np.array(self.draws, np.int64)

    def values(self) -> dict[str, Any]:
        """The fields as JSON or TOML holds them."""
        dealer = {} if self.dealer is None else {"dealer": self.dealer}
        return {"deck": self.deck, **dealer, "actions": [*self.actions], "draws": [*self.draws]}

    def filled_in(self, deck: Array) -> Array:
        """The start's cards, and in its `?` places those of `deck`, which must agree with it."""
        named = self.cards != ANY_CARD
        clashes = (deck != ANY_CARD) & (deck != self.cards) & (named | np.isin(deck, self.cards))
        if clashes.any():
            place = clashes.argmax()
            raise ValueError(
                f"the deck has {card_name(deck[place])} at place {place}, but the start names "
                + (f"{card_name(self.cards[place])} there" if named[place] else "it elsewhere")
            )
        return np.where(named, self.cards, deck)

    def __reduce__(self) -> tuple[Any, ...]:
        return Start, astuple(self)


def _numbers(name: str, each: str, values: Any, high: int) -> tuple[int, ...]:
    if isinstance(values, str | bytes | Mapping | set) or not np.iterable(values):
        raise ValueError(f"{name} must be a list of numbers, not {shown(values)}")
    return tuple(whole_number(f"{each} {at}", x, 0, high) for at, x in enumerate(values, start=1))


def check_fields(given: Iterable[Any], known: list[str]) -> None:
    for name in given:
        if name not in known:
            raise ValueError(unknown_name("field", name, known))


def read_start(given: Any, from_boards: Callable[[Mapping[str, Any]], Start] | None) -> Start:
    """From a `Start`, its fields, JSON text or a file. `from_boards` reads a game's own form."""
    if isinstance(given, Start):
        return given
    if isinstance(given, str) and given.lstrip().startswith("{"):
        given = _parsed(given, json.loads, "the text")
    elif isinstance(given, str | os.PathLike):
        given = _read_file(Path(given))
    if not isinstance(given, Mapping):
        raise ValueError(f"give its fields, or a JSON or TOML file of them, not {shown(given)}")
    if from_boards and "boards" in given:
        return from_boards(given)
    known = [field.name for field in fields(Start)]
    check_fields(given, [*known, "boards"] if from_boards else known)
    return Start(**given)


def _read_file(path: Path) -> Any:
    if path.suffix.lower() not in _PARSERS:
        raise ValueError(f"{shown(str(path))} is not the name of a .json or .toml file")
    try:
        with path.expanduser().open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror}") from error
    if len(content) > MAX_BYTES:
        raise ValueError(f"{path}: it is larger than {MAX_BYTES:,} bytes")
    text = content.decode(json.detect_encoding(content), errors="replace")
    return _parsed(text, _PARSERS[path.suffix.lower()], str(path))


def _parsed(text: str, parse: Callable[[str], Any], where: str) -> Any:
    try:
        return parse(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{where} cannot be read: {error}") from error
