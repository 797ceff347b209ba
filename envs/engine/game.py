"""What a game must provide, and a game together with its options."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import flag, unknown_name
from pokerzoo.envs.compile.memory import scratch_space
from pokerzoo.envs.engine.layout import Layout, card_block, space_of
from pokerzoo.envs.engine.loops import Kernels, Loops, make_loops
from pokerzoo.envs.poker.cards import NUM_CARDS


@dataclass(frozen=True)
class Options:
    """The options of a game, checked and put in their plain form on creation."""

    def __post_init__(self) -> None:
        for name, value in self.checked().items():
            object.__setattr__(self, name, value)

    def checked(self) -> dict[str, Any]:
        raise NotImplementedError

    def table_fields(self) -> dict[str, Any]:
        """The fields of a table that hold these options."""
        raise NotImplementedError

    def reward_range(self) -> tuple[int, int]:
        """Bounds on a seat's return over an episode."""
        raise NotImplementedError

    def max_moves(self) -> int:
        """A bound on the moves of an episode."""
        raise NotImplementedError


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
    style: Any = None  # for reports: `of_moves`, `shown_hands` and `of_hands`
    control_variate: Any = None  # `add_luck` and its `NUM_TERMS`
    # In NumPy, of (tables, rows, seats): who is out of the hand already, and with what reward.
    settled: Callable[[Array, Array, Array], tuple[Array, Array]] | None = None

    @property
    def id(self) -> str:
        return f"{self.name}_v{self.version}"

    @property
    def short_id(self) -> str:
        return self.id if self.version else self.name

    @cached_property
    def loops(self) -> Loops:
        return make_loops(self.id, self.kernels, self.layout, len(self.action_names))

    @property
    def text_options(self) -> list[str]:
        """Those that stay text on a command line, even where they look like numbers."""
        return [field.name for field in fields(self.options) if field.type is str]

    def spec(self, /, features: bool = True, **options: Any) -> "GameSpec":
        known = [field.name for field in fields(self.options)]
        for name in options:
            if name not in known:
                raise ValueError(unknown_name(f"option of {self.name}", name, known))
        return GameSpec(self, self.options(**options), flag("features", features))

    def __repr__(self) -> str:
        return self.id


@dataclass(frozen=True)
class GameSpec:
    """A game with its options: all that an agent may know before play begins."""

    game: Game
    options: Options
    features: bool = True

    @property
    def name(self) -> str:
        return self.game.name

    @property
    def layout(self) -> Layout:
        return self.game.layout

    @cached_property
    def num_players(self) -> int:
        return int(self.options.table_fields()["num_players"])

    @cached_property
    def num_actions(self) -> int:
        return len(self.game.action_names)

    @cached_property
    def observation_size(self) -> int:
        return self.layout.size if self.features else self.layout.raw_size

    @property
    def observation_space(self) -> Box:
        return self.layout.space(self.features)

    @property
    def action_space(self) -> "Discrete[Any]":
        return Discrete(self.num_actions)

    @property
    def state_space(self) -> Box:
        return space_of((*self.layout.raw, card_block("deck", (NUM_CARDS,), "top card first")))

    def option_values(self) -> dict[str, Any]:
        """Every option by name, as JSON holds it."""
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in asdict(self.options).items()
        }

    def replace(self, /, **changes: Any) -> "GameSpec":
        """The same game with some options, or `features`, changed."""
        return self.game.spec(**{"features": self.features, **self.option_values(), **changes})

    def with_features(self, observations: Array) -> Array:
        """A batch of observations, with the features added if they are raw."""
        if observations.shape[1:] == (self.layout.size,):
            return observations
        self.check_observations(observations)
        full = np.zeros((len(observations), self.layout.size), np.float32)
        full[:, : self.layout.raw_size] = observations
        self.game.loops.add_features(full, scratch_space(self.game.scratch_dtype))
        return full

    def check_observations(self, observations: Array) -> None:
        """Refuse a batch that would lead a kernel out of bounds."""
        if observations.shape[1:] not in ((self.layout.size,), (self.layout.raw_size,)):
            raise ValueError(
                f"an observation of {self.game.id} has {self.layout.size} numbers, or "
                f"{self.layout.raw_size} raw, but these have shape {observations.shape}"
            )
        row = self.game.loops.first_impossible(np.ascontiguousarray(observations, np.float32))
        if row >= 0:
            raise ValueError(
                f"observation {row} is not one that {self.game.id} gives: "
                "pass observations as they come, not scaled or normalised"
            )
