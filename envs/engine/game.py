"""What a game must provide, and a game together with its options."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import flag, one_of, shown, unknown_name, whole_number
from pokerzoo.envs.compile.memory import scratch_space
from pokerzoo.envs.engine import history
from pokerzoo.envs.engine.blocks import space_of, units_of
from pokerzoo.envs.engine.layout import Layout
from pokerzoo.envs.engine.loops import Kernels, Loops, make_loops
from pokerzoo.envs.engine.observations import checked_codes
from pokerzoo.envs.engine.opening import make_start_loop, rehearse
from pokerzoo.envs.engine.options import Options
from pokerzoo.envs.engine.planes import MAX_BYTE
from pokerzoo.envs.engine.start import Start, read_start
from pokerzoo.envs.engine.table import MAX_PLAYERS, NOBODY
from pokerzoo.envs.poker.cards import NUM_CARDS, Cards, parse_short_deck

__all__ = ["Game", "GameSpec", "Options"]

CODES, PLANES, BYTE_PLANES = ENCODINGS = "codes", "planes", "planes_uint8"
FEATURES, RAW = "features", "raw"
# The forms of an observation, as an agent, a network or a user's policy names one in `reads`.
FORMS: dict[str, dict[str, Any]] = {
    FEATURES: {"features": True, "encoding": CODES},
    RAW: {"features": False, "encoding": CODES},
    PLANES: {"features": False, "encoding": PLANES},
    BYTE_PLANES: {"features": False, "encoding": BYTE_PLANES},
}


@dataclass(frozen=True, eq=False, repr=False)
class Game:
    """One version of a game, with all its parts."""

    name: str
    version: int
    title: str
    unit: str
    action_names: tuple[str, ...]
    options: type[Options]
    table_dtype: np.dtype[Any]
    scratch_dtype: np.dtype[Any]
    layout: Layout
    kernels: Kernels
    wording: Any  # a `drawing.view.Wording`
    drawing: Any = None  # a `drawing.view.Drawing`, for pictures
    style: Any = None  # `of_moves`, `shown_hands`, `of_hands`, and the terminal's `HEADLINES`
    # In NumPy, of (tables, rows, seats): who is out of the hand already, and with what reward.
    settled: Callable[[Array, Array, Array], tuple[Array, Array]] | None = None
    start_from_boards: Callable[[Mapping[str, Any]], Start] | None = None

    @property
    def id(self) -> str:
        return f"{self.name}_v{self.version}"

    @property
    def short_id(self) -> str:
        return self.id if self.version else self.name

    @cached_property
    def loops(self) -> Loops:
        return make_loops(self.id, self.kernels, self.layout, len(self.action_names))

    @cached_property
    def deal_start(self) -> Callable[..., None]:
        return make_start_loop(self.id, self.kernels)

    @property
    def text_options(self) -> list[str]:
        """The options that stay text on a command line, even where they look like numbers."""
        return [field.name for field in fields(self.options) if field.type is str]

    def spec(
        self, /, features: bool = True, *, encoding: str = CODES, start: Any = None, **options: Any
    ) -> "GameSpec":
        self._check_names(options, "start")
        if start is not None:
            start = self.read_start(start)
            with _blaming_start():
                options = self._with_options_of(start, options)
        checked, encoding = self.options(**options), one_of("encoding", encoding, ENCODINGS)
        if encoding == BYTE_PLANES and checked.max_observed() > MAX_BYTE:
            raise ValueError(
                f"with these options a number can reach {checked.max_observed():,}, which "
                f'"{BYTE_PLANES}" cannot hold: use encoding="{PLANES}", or smaller options'
            )
        start = None if start is None else self._checked_start(start, checked)
        return GameSpec(self, checked, flag("features", features), encoding, start)

    def read_start(self, given: Any) -> Start:
        """Read whatever the option `start` takes, without checking its moves."""
        with _blaming_start():
            return read_start(given, self.start_from_boards)

    def new_tables(self, count: int, options: Options) -> Array:
        """Allocate tables with these options. They are not yet seeded or dealt."""
        tables = np.zeros(count, self.table_dtype)
        for name, value in {**options.table_fields(), "scripted_draw": NOBODY}.items():
            tables[name] = value
        return tables

    def _check_names(self, options: Mapping[str, Any], *also: str) -> None:
        known = [*(field.name for field in fields(self.options)), *also]
        for name in options:
            if name not in known:
                raise ValueError(unknown_name(f"option of {self.name}", name, known))

    def _with_options_of(self, start: Start, given: dict[str, Any]) -> dict[str, Any]:
        if start.game not in (None, self.id, self.short_id):
            raise ValueError(f"it is a hand of {shown(start.game)}, not of {self.id}")
        self._check_names(start.options)
        options = {**given, **start.options}
        tables = self.new_tables(1, self.options(**options)) if start.options else None
        for name in start.options.keys() & given.keys():
            with contextlib.suppress(ValueError):  # such as a third seat beside two stacks
                other = self.options(**{**options, name: given[name]})
                if self.new_tables(1, other) == tables:  # however the value is spelt
                    continue
            raise ValueError(
                f"it was saved with {name}={shown(start.options[name])}, "
                f"so {name}={shown(given[name])} would make it another position"
            )
        return options

    def _checked_start(self, start: Start, options: Options) -> Start:
        tables = self.new_tables(1, options)
        last_seat, hands = int(tables[0].num_players) - 1, tables[0].hands
        with _blaming_start():
            if hands != 1:
                raise ValueError(f"it needs hands=1, not {hands:,}")
            dealer = last_seat if start.dealer is None else start.dealer
            start = replace(start, dealer=whole_number("dealer", dealer, 0, last_seat))
            rehearse(start, self.loops, self.action_names, tables)
        return start

    def __repr__(self) -> str:
        return self.id


@contextlib.contextmanager
def _blaming_start() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"start: {error}") from error


@dataclass(frozen=True)
class GameSpec:
    """A game with its options, which is all that an agent may know before play begins.

    `game_spec` makes one, and every environment has its own as the attribute `game_spec`.

    Attributes:
        game: The game's `GAME` object.
        options: The game's options, as attributes.
        features: Whether observations in the encoding `"codes"` end with the derived features.
        encoding: `"codes"`, `"planes"` or `"planes_uint8"`.
        start: The `Start` at which every episode begins, or None for a fresh deal.
    """

    game: Game
    options: Options
    features: bool = True
    encoding: str = CODES
    start: Start | None = None

    @property
    def name(self) -> str:
        """The game's name, without its version."""
        return self.game.name

    @property
    def layout(self) -> Layout:
        """Where the blocks of an observation lie.

        `layout.offsets` maps each block's name to its slice of the vector.
        `layout.planes.num_card_planes` is the number of 52-card planes with which an observation in
        the encoding `"planes"` begins.
        """
        return self.game.layout

    @cached_property
    def num_players(self) -> int:
        """The number of seats."""
        return int(self.options.table_fields()["num_players"])

    @cached_property
    def num_actions(self) -> int:
        """The number of actions, which is the length of an action mask."""
        return len(self.game.action_names)

    @property
    def form(self) -> str:
        """The key in `FORMS` of the form that its observations take."""
        return self.encoding if self.encoding != CODES else FEATURES if self.features else RAW

    @cached_property
    def observation_size(self) -> int:
        """The length of an observation."""
        if self.encoding != CODES:
            return self.layout.planes.size
        return self.layout.size if self.features else self.layout.raw_size

    @property
    def observation_dtype(self) -> type[np.generic]:
        return np.uint8 if self.encoding == BYTE_PLANES else np.float32

    @property
    def observation_space(self) -> Box:
        """The space of one observation."""
        if self.encoding != CODES:
            return self.layout.planes.space(self.observation_dtype)
        return self.layout.space(self.features)

    @property
    def action_space(self) -> "Discrete[Any]":
        """The space of one action."""
        return Discrete(self.num_actions)

    @property
    def state_space(self) -> Box:
        """The space of one state, which is the view with no card hidden."""
        return space_of(self.layout.state_blocks)

    @property
    def token_sizes(self) -> tuple[int, ...]:
        """The size of an embedding table for each of the five columns of a history token."""
        values = MAX_PLAYERS, self.num_actions, NUM_CARDS, NUM_CARDS
        return len(history.KINDS), *(1 + count for count in values)

    @property
    def max_tokens(self) -> int:
        """An upper bound on the number of history tokens in one hand."""
        events = self.options.max_moves() + self.options.max_draws()
        return 1 + NUM_CARDS + events // int(self.options.table_fields()["hands"])

    def option_values(self) -> dict[str, Any]:
        """List the options in a form that JSON can hold.

        Returns:
            Every option by its name, and the fields of the start under `"start"` if there is one.
        """
        values = {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in asdict(self.options).items()
        }
        return {**values, "start": self.start.hand_values()} if self.start else values

    def replace(self, /, **changes: Any) -> "GameSpec":
        """Make a copy with other options.

        Args:
            **changes: New values for any of the options that `game_spec` takes.

        Returns:
            The new spec, checked.
        """
        usual = asdict(self.game.options())  # left out, so that a new start may bring its own
        kept = {name: value for name, value in asdict(self.options).items() if value != usual[name]}
        view = {"features": self.features, "encoding": self.encoding, "start": self.start}
        return self.game.spec(**{**view, **kept, **changes})

    def for_agents(self) -> "GameSpec":
        """Return the spec that agents get. A start with an origin hides its cards from them."""
        return self.replace(start=self.start.known) if self.start and self.start.origin else self

    def checked_deck(self, cards: Cards) -> Array:
        """Parse a deck, with -1 for `?`. Under a start, it may only fill the `?` places."""
        deck = parse_short_deck(cards)
        return self.start.filled_in(deck) if self.start else deck

    def checked_dealer(self, dealer: Any) -> int:
        seat = whole_number("dealer", dealer, 0, self.num_players - 1)
        if self.start and seat != self.start.dealer:
            raise ValueError(f"dealer must be the start's, {self.start.dealer}, not {seat}")
        return seat

    def as_codes(self, observations: Array) -> Array:
        """Check observations, and convert them from planes to card codes if need be.

        Args:
            observations: A batch, `[B, D]`, in any encoding.

        Returns:
            A `float32` batch in the encoding `"codes"`. It has features only if they were given.

        Raises:
            ValueError: The game could not have given one of the observations.
        """
        return checked_codes(self.game.id, self.layout, self.game.loops, observations)

    def convert(self, observations: Array, reads: str | None = None) -> Array:
        """Convert a batch of observations to this spec's form, or to the form named by `reads`.

        A named form is float32, so that "planes_uint8" has room for a table with larger numbers.
        """
        form = reads or self.form
        if form == FEATURES:
            return self.with_features(observations)
        if form == RAW:
            return np.ascontiguousarray(self.as_codes(observations)[:, : self.layout.raw_size])
        planes = self.to_planes(observations)
        if form == BYTE_PLANES:
            planes /= units_of(self.layout.planes.blocks)
            if reads is None and planes.max(initial=0) > MAX_BYTE:
                raise ValueError(f"this table has numbers too large for encoding={form!r}")
        return planes if reads else planes.astype(self.observation_dtype, copy=False)

    def check_observations(self, observations: Array) -> None:
        """Refuse a batch of codes that would lead a kernel out of bounds."""
        if observations.shape[1:] == (self.layout.planes.size,):
            raise ValueError("these observations are planes: pass them through spec.as_codes()")
        self.as_codes(observations)

    def with_features(self, observations: Array) -> Array:
        """A batch of observations, with the features added if they are raw or planes."""
        if observations.shape[1:] == (self.layout.size,):
            return observations
        full = np.zeros((len(observations), self.layout.size), np.float32)
        full[:, : self.layout.raw_size] = self.as_codes(observations)
        self.game.loops.add_features(full, scratch_space(self.game.scratch_dtype))
        return full

    def to_planes(self, observations: Array) -> Array:
        """Convert observations to one-hot planes.

        Args:
            observations: A batch, `[B, D]`, in any encoding.

        Returns:
            A `float32` batch in the encoding `"planes"`.
        """
        planes = np.empty((len(observations), self.layout.planes.size), np.float32)
        self.layout.planes.write(self.as_codes(observations), planes)
        return planes
