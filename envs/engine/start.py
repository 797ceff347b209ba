"""The option `start`, a hand cut short, as it is written down."""

import io
import json
import os
import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import is_sequence, shown, unknown_name, whole_number
from pokerzoo.envs.engine.table import MAX_PLAYERS
from pokerzoo.envs.poker.cards import ANY_CARD, card_name, deck_text, parse_short_deck

FORMAT = 2  # format 1 has no `format`, `game`, `options`, `origin` or `to_move`
MAX_BYTES = 2**24
_MAX_ACTION = 63
_HAND_FIELDS = ["deck", "dealer", "actions", "draws"]
_PARSERS: dict[str, Callable[[str], Any]] = {".json": json.loads, ".toml": tomllib.loads}


@dataclass(frozen=True)
class Start:
    """A position in the middle of a hand at which every episode begins, as its cards and moves.

    Pass it to any constructor as the option `start`, which checks the moves against the rules.

    Attributes:
        deck: The cards from the top. A `?` is dealt anew in each episode. Agents are taken to know
            the named cards, unless there is an `origin`.
        dealer: The seat that deals, by default the last.
        actions: The moves already made.
        draws: The seats that chance picked before one of those moves, in order.
        origin: What agents are told in place of this start: the start of the game in which this
            hand was played, or `{}` for a fresh deal.
        to_move: The seat that chance picks after the last move. It needs an `origin`.
        game: The id of the game that this is a hand of. Any other game refuses it.
        options: The game's options for this hand. Options that contradict them are refused.

    Example:
        >>> Start("as ? 10h", actions=[12, 11]).deck[:11]
        'As ? Th ? ?'
    """

    deck: str = ""
    dealer: int | None = None
    actions: tuple[int, ...] = ()
    draws: tuple[int, ...] = ()
    origin: "Start | None" = None
    to_move: int | None = None
    game: str | None = field(default=None, compare=False)  # a spec compares these two itself
    options: Mapping[str, Any] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        last_seat, dealer = MAX_PLAYERS - 1, self.dealer
        if not isinstance(self.options, Mapping):
            raise ValueError(f"options must map names to values, not {shown(self.options)}")
        vars(self).update(
            deck=deck_text(parse_short_deck(self.deck)),
            dealer=None if dealer is None else whole_number("dealer", dealer, 0, last_seat),
            actions=_numbers("actions", "move", self.actions, _MAX_ACTION),
            draws=_numbers("draws", "draw", self.draws, last_seat),
            options={name: _plain(value) for name, value in self.options.items()},
        )
        if self.origin is not None:
            vars(self)["origin"] = self._checked_origin(self.origin)
        if self.to_move is not None:
            if self.origin is None:
                raise ValueError("only a start with an origin may name the seat to_move")
            vars(self)["to_move"] = whole_number("to_move", self.to_move, 0, last_seat)

    @property
    def known(self) -> "Start | None":
        """The start that agents are told of. None is a fresh deal."""
        if self.origin is None:
            return self
        return None if self.origin == Start() else self.origin

    @cached_property
    def cards(self) -> Array:
        """The deck as numbers, with -1 for `?`."""
        return parse_short_deck(self.deck)

    @cached_property
    def script(self) -> tuple[int | None, Array, Array]:
        """The other fields, as the compiled loop takes them."""
        draws = self.draws if self.to_move is None else (*self.draws, self.to_move)
        return self.dealer, np.array(self.actions, np.int64), np.array(draws, np.int64)

    def values(self) -> dict[str, Any]:
        """List the fields in a form that JSON or TOML can hold.

        Returns:
            A dict that the option `start` takes, as it is or saved in a file.
        """
        table = {"game": self.game, "options": dict(self.options)}
        given = {name: value for name, value in table.items() if value}
        return {"format": FORMAT, **given, **self.hand_values()} if given else self.hand_values()

    def hand_values(self) -> dict[str, Any]:
        """Return `values` without the game and the options, for a file that has its own."""
        dealer = {} if self.dealer is None else {"dealer": self.dealer}
        values = {"deck": self.deck, **dealer, "actions": [*self.actions], "draws": [*self.draws]}
        origin = {"origin": self.known.hand_values() if self.known else {}} if self.origin else {}
        return {**values, **origin, **({} if self.to_move is None else {"to_move": self.to_move})}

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

    def continues(self, earlier: "Start") -> bool:
        """Do its cards, dealer, moves and draws begin as that start's do?"""
        return bool(
            (earlier.cards == self.cards)[earlier.cards != ANY_CARD].all()
            and earlier.dealer in (None, self.dealer)
            and earlier.actions == self.actions[: len(earlier.actions)]
            and earlier.draws == self.draws[: len(earlier.draws)]
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Start, tuple(getattr(self, each.name) for each in fields(self))

    def _checked_origin(self, given: Any) -> "Start":
        if isinstance(given, Mapping):
            check_fields(given, _HAND_FIELDS)
            given = Start(**given)
        if not isinstance(given, Start) or given.origin is not None:
            raise ValueError(f"origin must be the fields of a start, or {{}}, not {shown(given)}")
        if not self.continues(given):
            raise ValueError("its cards, dealer, moves and draws must begin as its origin's do")
        return given


def _plain(option: Any) -> Any:
    """Turn any sequence into a list, which a file can hold."""
    return list(option) if is_sequence(option) else option


def _numbers(name: str, each: str, values: Any, high: int) -> tuple[int, ...]:
    if isinstance(values, str | bytes | Mapping | set) or not np.iterable(values):
        raise ValueError(f"{name} must be a list of numbers, not {shown(values)}")
    return tuple(whole_number(f"{each} {at}", x, 0, high) for at, x in enumerate(values, start=1))


def check_fields(given: Iterable[Any], known: list[str]) -> None:
    for name in given:
        if name not in known:
            raise ValueError(unknown_name("field", name, known))


def read_start(given: Any, from_boards: Callable[[Mapping[str, Any]], Start] | None) -> Start:
    """Read a `Start`, its fields, JSON text or a file. `from_boards` reads a game's own form."""
    if isinstance(given, Start):
        return given
    if isinstance(given, str) and given.lstrip().startswith("{"):
        given = _parsed(given, json.loads, "the text")
    elif isinstance(given, str | os.PathLike):
        given = _read_file(Path(given))
    if not isinstance(given, Mapping):
        raise ValueError(f"give its fields, or a JSON or TOML file of them, not {shown(given)}")
    hand = dict(given)
    version = whole_number("format", hand.pop("format", 1), 1, 2**31)
    if version > FORMAT:
        raise ValueError(f"it has format {version}, but this pokerzoo reads {FORMAT}: upgrade it")
    known = [each.name for each in fields(Start)]
    setting = {name: hand.pop(name) for name in known if name in hand.keys() - _HAND_FIELDS}
    if from_boards and "boards" in hand:
        return replace(from_boards(hand), **setting)
    check_fields(hand, [*known, "boards"] if from_boards else known)
    return Start(**hand, **setting)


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
    text = io.TextIOWrapper(io.BytesIO(content), json.detect_encoding(content), "replace").read()
    values = _parsed(text, _PARSERS[path.suffix.lower()], str(path)) if text.strip() else {}
    if values == {}:
        raise ValueError(f"{path} is empty: it has none of a start's fields")
    return values


def _parsed(text: str, parse: Callable[[str], Any], where: str) -> Any:
    try:
        return parse(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{where} cannot be read: {error}") from error
