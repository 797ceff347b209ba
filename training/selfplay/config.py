"""The one config of a training run."""

import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

import tomli_w
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from pokerzoo import configs
from pokerzoo.envs import GameSpec, game_spec
from pokerzoo.envs.checks import one_of, shown, unknown_name, whole_number
from pokerzoo.envs.engine.game import Game
from pokerzoo.envs.registry import find_game, game_names
from pokerzoo.training.networks.slots import ARCHITECTURES, MAX_WIDTH
from pokerzoo.training.storage.files import PathLike, check_format, check_size, open_text
from pokerzoo.training.storage.settings import parse_settings

FORMAT = 1
SELF, PAST = "self", "past"
MAX_CONFIG_BYTES = 2**20
MAX_ROLLOUT = 2**22
MAX_SEEDS = 1_000


def _count(low: int, high: int) -> BeforeValidator:
    return BeforeValidator(lambda value: whole_number("it", value, low, high))


def _ramp(value: Any) -> Any:
    return tuple(value) if isinstance(value, list | tuple) else (value, value)


Number = Annotated[float, Field(ge=0, le=1e6, strict=True)]
Positive = Annotated[Number, Field(gt=0)]
Fraction = Annotated[Number, Field(le=1)]
Schedule = Annotated[tuple[Number, Number], BeforeValidator(_ramp)]  # from start to end, linearly


class TrainConfig(BaseModel):
    """docs/training.md explains each key."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    format: int = FORMAT
    game: str
    options: dict[str, Any] = {}
    tables: Annotated[list[dict[str, Any]], Field(min_length=1, max_length=64)] = [{}]
    seed: Annotated[int, _count(0, 2**63 - 1)] = 0
    total_steps: Annotated[int, _count(1, 10**12)] = 1_000_000
    init: str = ""

    opponents: dict[str, Number] = {SELF: 1.0}
    pool_size: Annotated[int, _count(1, 256)] = 12

    architecture: str = "slots"
    slot_width: Annotated[int, _count(1, MAX_WIDTH)] = 48
    table_width: Annotated[int, _count(1, MAX_WIDTH)] = 64

    num_envs: Annotated[int, _count(1, 2**18)] = 1024
    rollout_steps: Annotated[int, _count(2, 2**14)] = 16
    minibatch: Annotated[int, _count(2, MAX_ROLLOUT)] = 1024
    epochs: Annotated[int, _count(1, 100)] = 2
    learning_rate: Schedule = (2e-3, 0.0)
    entropy: Schedule = (0.01, 0.01)
    gamma: Fraction = 1.0
    gae_lambda: Fraction = 0.7
    clip_range: Positive = 0.2
    value_weight: Number = 0.5
    max_grad_norm: Positive = 0.5
    reward_scale: Positive = 1.0
    averaging: Annotated[Number, Field(lt=1)] = 0.0

    panel: Annotated[list[str], Field(min_length=1)] = ["search"]
    panel_deals: Annotated[int, _count(2, 10**6)] = 500
    evaluations: Annotated[int, _count(1, 10_000)] = 5
    save_seconds: Number = 15.0

    device: str = "auto"
    threads: Annotated[int, _count(1, 256)] = 1

    @field_validator("game")
    @classmethod
    def _pin_version(cls, game: str) -> str:
        return find_game(game).id

    @field_validator("architecture")
    @classmethod
    def _know_architecture(cls, name: str) -> str:
        return one_of("architecture", name, ARCHITECTURES)

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if not all(spec.features for spec in self.specs()):
            raise ValueError("options: the network needs features")
        if not sum(self.opponents.values()):
            raise ValueError("opponents: at least one share must be above 0")
        if self.rollout_size > MAX_ROLLOUT:
            raise ValueError(f"num_envs × rollout_steps must be at most {MAX_ROLLOUT:,}")
        if self.rollout_size % self.minibatch == 1:
            raise ValueError("minibatch: it would leave a last minibatch of one step")
        if self.num_envs < len(self.tables):
            raise ValueError("num_envs must be at least the number of tables")
        return self

    @property
    def rollout_size(self) -> int:
        return self.num_envs * self.rollout_steps

    @property
    def design(self) -> dict[str, Any]:
        return self.model_dump(include={"architecture", "slot_width", "table_width"})

    def specs(self) -> list[GameSpec]:
        return [game_spec(self.game, **{**self.options, **table}) for table in self.tables]

    def scheduled(self, schedule: tuple[float, float], steps: int) -> float:
        start, end = schedule
        return start + (end - start) * min(steps / self.total_steps, 1)

    def replace(self, **changes: Any) -> "TrainConfig":
        return config_from({**self.model_dump(), **changes}, "config")

    def group(self, seeds: int) -> dict[str, "TrainConfig"]:
        """That many runs, with seeds counting up from this one's, by the name of their folder."""
        numbers = range(self.seed, self.seed + whole_number("--seeds", seeds, 1, MAX_SEEDS))
        return {f"seed_{seed}": self.replace(seed=seed) for seed in numbers}

    def to_toml(self) -> str:
        return tomli_w.dumps(self.model_dump())


def shipped_configs() -> dict[str, Path]:
    return {file.stem: file for file in sorted(Path(configs.__file__).parent.glob("*.toml"))}


def load_config(source: PathLike, settings: Iterable[str] = ()) -> TrainConfig:
    """Read a TOML file or a shipped recipe, then apply settings such as `"options.bet=4"`."""
    path = Path(source).expanduser()
    if not path.is_file():
        name = str(source).strip().lower().replace("-", "_")
        if name not in shipped_configs():
            raise ValueError(f"{unknown_name('config', str(source), shipped_configs())}, or a file")
        path = shipped_configs()[name]
    check_size(path, MAX_CONFIG_BYTES, "a config")
    try:
        with open_text(path) as file:
            values = tomllib.loads(file.read())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{source}: not valid TOML: {error}") from error
    return config_from(with_settings(values, settings), str(source))


def recipe_for(game: Game) -> TrainConfig:
    """The quick recipe of this version of the game, or else the defaults."""
    has_one = game.short_id in shipped_configs()
    return load_config(game.short_id) if has_one else TrainConfig(game=game.id)


def with_settings(values: dict[str, Any], settings: Iterable[str]) -> dict[str, Any]:
    values = dict(values)
    texts = {f"options.{name}" for game in game_names() for name in find_game(game).text_options}
    for key, value in parse_settings(settings, texts).items():
        table, dot, entry = key.partition(".")
        if dot:
            default = TrainConfig.model_fields[table].default if table == "opponents" else {}
            entries = values.get(table, default)
            value = {**(entries if isinstance(entries, dict) else {}), entry: value}
        values[table] = [value] if table == "panel" and isinstance(value, str) else value
    return values


def config_from(values: Mapping[str, Any], source: str) -> TrainConfig:
    check_format(source, "a config", values.get("format", 1), FORMAT)
    for key in values.keys() - TrainConfig.model_fields.keys():
        raise ValueError(f"{source}: {unknown_name('key', key, TrainConfig.model_fields)}")
    try:
        return TrainConfig(**values)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(str(part) for part in problem["loc"] if isinstance(part, str))
        cause = problem["msg"].removeprefix("Value error, ")
        if problem["type"] not in ("value_error", "missing"):
            cause += f", not {shown(problem['input'])}"
        raise ValueError(f"{source}: {key + ': ' if key else ''}{cause}") from None
