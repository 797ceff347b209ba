"""The config of a training run, from a TOML file or a shipped recipe."""

import tomllib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import tomli_w
from pydantic import ConfigDict, Field, ValidationError, model_serializer, model_validator

from pokerzoo import configs
from pokerzoo.envs import GameSpec, game_spec
from pokerzoo.envs.checks import shown, unknown_name, whole_number
from pokerzoo.envs.registry import find_game, game_names
from pokerzoo.training.networks.registry import NETWORKS, full_design
from pokerzoo.training.selfplay.overrides import WIDTHS, chosen_in, migrated, overridden, without
from pokerzoo.training.selfplay.schema import (
    ALGORITHMS,
    MAX_ROLLOUT,
    PPOKeys,
    TrainerKeys,
    defaults_of,
    unread_keys,
)
from pokerzoo.training.storage.files import PathLike, check_size, open_text
from pokerzoo.training.storage.settings import parse_settings

MAX_CONFIG_BYTES, MAX_SEEDS = 2**20, 1_000


class TrainConfig(PPOKeys, TrainerKeys):
    """The checked, immutable settings of a training run. Get one from `load_config`.

    Each key is an attribute, as in `config.total_steps`. The manual's pages on training and on
    algorithms explain the keys. Those that the chosen algorithm does not read cannot be set, and
    are not saved.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    # Resuming needs these, to tell which settings were asked for again.
    recipe: str = Field("", exclude=True)  # the shipped one that it was loaded from
    overrides: frozenset[str] = Field(frozenset(), exclude=True)  # the keys set since loading
    # The keys whose values are the user's own, and so outlast a change of algorithm.
    chosen: frozenset[str] = Field(frozenset(), exclude=True)

    @model_validator(mode="before")
    @classmethod
    def _fill_in_defaults(cls, values: dict[str, Any]) -> dict[str, Any]:
        values = _with_chosen(values)
        values = migrated(defaults_of(values.get("algorithm", "ppo"))) | values
        if values.get("architecture") or not values.get("init"):
            values["architecture"] = NETWORKS.known(values.get("architecture") or "slots")
        return values

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if unread := sorted(self.model_fields_set & unread_keys(self.algorithm)):
            raise ValueError(f"the algorithm {self.algorithm!r} does not read {', '.join(unread)}")
        ALGORITHMS.check_keywords(self.algorithm, self.hyperparameters)
        if self.architecture:
            NETWORKS.check_keywords(self.architecture, self.network)
        if not sum(self.opponents.values()):
            raise ValueError("opponents: at least one share must be above 0")
        if self.rollout_size > MAX_ROLLOUT:
            raise ValueError(f"num_envs × rollout_steps must be at most {MAX_ROLLOUT:,}")
        if self.rollout_size % self.minibatch == 1:
            raise ValueError("minibatch: it would leave a last minibatch of one step")
        if self.num_envs < len(self.tables):
            raise ValueError("num_envs must be at least the number of tables")
        for table, spec in zip(self.tables, self.specs(), strict=True):
            holder = table if "start" in table else self.options
            if "start" in holder and spec.start:  # its file may change, or be elsewhere
                holder["start"] = spec.start.values()
        return self

    @model_serializer(mode="wrap")
    def _without_unread_keys(self, dump: Callable[[Self], dict[str, Any]]) -> dict[str, Any]:
        return without(dump(self), unread_keys(self.algorithm))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TrainConfig) and self.model_dump() == other.model_dump()

    @property
    def rollout_size(self) -> int:
        """The number of steps between updates."""
        return self.num_envs * self.rollout_steps

    @property
    def design(self) -> dict[str, Any]:
        """The architecture and its keywords, as `make_network` takes them."""
        return {"architecture": self.architecture, **self.network}

    slot_width = property(lambda self: full_design(**self.design).get("slot_width"))
    table_width = property(lambda self: full_design(**self.design).get("table_width"))

    def check_registered(self) -> None:
        """Refuse a config that came from a process with an algorithm or network that this lacks."""
        ALGORITHMS.known(self.algorithm)
        if self.architecture:
            NETWORKS.known(self.architecture)

    def specs(self) -> list[GameSpec]:
        """List the games that the run trains on.

        Returns:
            A `GameSpec` for each entry of `tables`.
        """
        return [game_spec(self.game, **{**self.options, **table}) for table in self.tables]

    def scheduled(self, schedule: tuple[float, float], steps: int) -> float:
        """Interpolate a schedule linearly over `total_steps`.

        Args:
            schedule: The first and the last value, as in `config.learning_rate`.
            steps: The number of steps made so far.

        Returns:
            The present value.
        """
        start, end = schedule
        return start + (end - start) * min(steps / self.total_steps, 1)

    def passes_mark(self, steps: int, marks: int) -> bool:
        """Check whether a rollout completes one of several equal parts of the run.

        Args:
            steps: The number of steps made before the rollout.
            marks: The number of parts.

        Returns:
            Whether a part ends during the rollout.
        """
        after = steps + self.rollout_size
        return after * marks // self.total_steps > steps * marks // self.total_steps

    def replace(self, /, **changes: Any) -> "TrainConfig":
        """Change keys, as `--set` does.

        Args:
            **changes: The new values. A key with a dot, as in `**{"opponents.greedy": 0.2}`,
                changes one entry of a dict.

        Returns:
            A new config.

        Raises:
            ValueError: If a key is unknown, or a value is not allowed.
        """
        self.check_registered()
        values = self.model_dump(exclude_unset=True)
        values |= {"recipe": self.recipe, "overrides": self.overrides, "chosen": self.chosen}
        return config_from(values, "config", **changes)

    def with_design(self, architecture: str, **keywords: Any) -> "TrainConfig":
        """Fill in a network's architecture and keywords, where the config sets none itself.

        Args:
            architecture: The network's name.
            **keywords: Its keywords.

        Returns:
            A config, which is unchanged if it names another architecture.
        """
        if self.architecture not in ("", architecture):
            return self
        return self.replace(architecture=architecture, network=keywords | self.network)

    def group(self, seeds: int) -> dict[str, "TrainConfig"]:
        """Make a group of runs that differ only in their seeds.

        Args:
            seeds: The number of runs. Their seeds count up from this config's.

        Returns:
            Each run's config, by the name of its folder.
        """
        numbers = range(self.seed, self.seed + whole_number("--seeds", seeds, 1, MAX_SEEDS))
        return {f"seed_{seed}": self.replace(seed=seed) for seed in numbers}

    def to_toml(self) -> str:
        """Write the config as TOML.

        Returns:
            Text that `load_config` can read from a file, as in a run's `config.toml`.
        """
        try:
            return tomli_w.dumps(self.model_dump())
        except TypeError as error:
            raise ValueError(f"the config cannot be saved: {error}") from None


def load_config(source: PathLike, settings: Iterable[str] = ()) -> TrainConfig:
    """Load the config of a training run.

    Args:
        source: A TOML file, the name of a shipped recipe (a config that comes with pokerzoo), or a
            game's name for its quick recipe.
        settings: Changes to make, as texts like `"seed=4"`, which `--set` also takes.

    Returns:
        The checked config.

    Raises:
        ValueError: If the source or a key is unknown, or a value is not allowed.
    """
    path = Path(source).expanduser()
    values = _read(path) if path.is_file() else _recipe(str(source))
    changes = changes_in(settings)
    if "chosen" in values | changes:
        raise ValueError(f"{source}: unknown key 'chosen'")
    return config_from(values, str(source), **changes)


def config_from(values: Mapping[str, Any], source: str, /, **changes: Any) -> TrainConfig:
    """Make a config from `values` and `changes`. Errors name `source` and the key at fault."""
    try:
        values = overridden(_with_chosen(values), changes)
        if unknown := sorted(values.keys() - TrainConfig.model_fields.keys()):
            known = [*TrainerKeys.model_fields, *WIDTHS, *PPOKeys.model_fields]
            raise ValueError(unknown_name("key", unknown[0], known))
        return TrainConfig(**values)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(str(part) for part in problem["loc"] if isinstance(part, str))
        cause = problem["msg"].removeprefix("Value error, ")
        if problem["type"] not in ("value_error", "missing"):
            cause += f", not {shown(problem['input'])}"
        raise ValueError(f"{source}: {key + ': ' if key else ''}{cause}") from None
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None


def _with_chosen(values: Mapping[str, Any]) -> dict[str, Any]:
    """Migrate a config's values, and note which the user chose, unless that is known."""
    if "chosen" in values:
        return migrated(values)
    return migrated(values) | {"chosen": () if values.get("recipe") else chosen_in(values)}


def changes_in(settings: Iterable[str]) -> dict[str, Any]:
    """Parse the texts of `--set` into keywords for `TrainConfig.replace`."""
    texts = {f"options.{name}" for game in game_names() for name in find_game(game).text_options}
    return parse_settings(settings, {"init", *texts})


def shipped_configs() -> dict[str, Path]:
    """Return the file of each shipped recipe, by its name."""
    return {file.stem: file for file in sorted(Path(configs.__file__).parent.glob("*.toml"))}


def _recipe(source: str) -> dict[str, Any]:
    """Read a shipped recipe. A named game that has none gets the quick recipe of its rules."""
    name, shipped = source.strip().lower().replace("-", "_"), shipped_configs()
    if name in shipped:
        return _read(shipped[name]) | {"recipe": name}
    try:
        quick = shipped.get(find_game(name).short_id)
    except ValueError:
        raise ValueError(f"{unknown_name('config', source, shipped)}, a game or a file") from None
    return (_read(quick) if quick else {}) | {"game": name, "recipe": name}


def _read(path: Path) -> dict[str, Any]:
    check_size(path, MAX_CONFIG_BYTES, "a config")
    try:
        with open_text(path) as file:
            return tomllib.loads(file.read())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path}: not valid TOML: {error}") from error
