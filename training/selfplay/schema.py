"""The keys of a training config, with their defaults and their allowed values."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field

from pokerzoo.envs.checks import one_of, whole_number
from pokerzoo.envs.registry import pinned_name
from pokerzoo.training.networks.registry import Registry

FORMAT = 2
SELF, PAST = "self", "past"
RESPONSE = "response"  # the name of the recipe for the responses of `exploit`
MAX_ROLLOUT = 2**22
ALGORITHMS = Registry("algorithm", "algorithm", positional=2)


def _count(low: int, high: int) -> BeforeValidator:
    return BeforeValidator(lambda value: whole_number("it", value, low, high))


def _choice(*names: str) -> BeforeValidator:
    return BeforeValidator(lambda value: one_of("choice", value, names))


Number = Annotated[float, Field(ge=0, le=1e6, strict=True)]
Positive = Annotated[Number, Field(gt=0)]
Fraction = Annotated[Number, Field(le=1)]
Flag = Annotated[bool, Field(strict=True)]
Names = Annotated[list[str], BeforeValidator(lambda x: [x] if isinstance(x, str) else x)]
Schedule = Annotated[  # from start to end, linearly
    tuple[Number, Number], BeforeValidator(lambda x: x if isinstance(x, list) else (x, x))
]


class LearningKeys(BaseModel):
    """The keys that an algorithm reads, unless its `config_keys` say otherwise."""

    minibatch: Annotated[int, _count(2, MAX_ROLLOUT)] = 1024
    epochs: Annotated[int, _count(1, 100)] = 2
    learning_rate: Schedule = (2e-3, 0.0)
    entropy: Schedule = (0.01, 0.01)
    gamma: Fraction = 1.0
    gae_lambda: Fraction = 0.7
    value_weight: Number = 0.5
    max_grad_norm: Positive = 0.5


class PPOKeys(LearningKeys):
    """The keys that PPO reads."""

    optimizer: Annotated[str, _choice("adam", "muon")] = "adam"
    clip_range: Positive = 0.2
    target_kl: Number = 0.0
    critic: Flag = False
    magnet: Schedule = (0.0, 0.0)
    magnet_averaging: Fraction = 0.95
    proximity: Schedule = (0.0, 0.0)
    log_barrier: Schedule = (0.0, 0.0)
    barrier_power: Annotated[Number, Field(le=4)] = 0.0


class TrainerKeys(BaseModel):
    """The keys that apply whatever the algorithm is."""

    format: int = FORMAT
    game: Annotated[str, BeforeValidator(pinned_name)]
    options: dict[str, Any] = {}
    tables: Annotated[list[dict[str, Any]], Field(min_length=1, max_length=64)] = [{}]
    seed: Annotated[int, _count(0, 2**63 - 1)] = 0
    total_steps: Annotated[int, _count(1, 10**12)] = 1_000_000
    init: str = ""

    opponents: dict[str, Number] = {SELF: 1.0}
    pool_size: Annotated[int, _count(1, 256)] = 12
    learn_from: Annotated[str, _choice("one_seat", "every_seat")] = "one_seat"
    num_envs: Annotated[int, _count(1, 2**18)] = 1024
    rollout_steps: Annotated[int, _count(2, 2**14)] = 16
    reward_scale: Positive = 1.0
    averaging: Annotated[Number, Field(lt=1)] = 0.0

    panel: Annotated[Names, Field(min_length=1)] = ["search"]
    panel_deals: Annotated[int, _count(2, 10**6)] = 500
    evaluations: Annotated[int, _count(1, 10_000)] = 5
    response_steps: Annotated[int, _count(0, 10**12)] = 0
    save_seconds: Number = 15.0

    device: Annotated[str, BeforeValidator(lambda name: str(name).strip().lower())] = "auto"
    precision: Annotated[str, _choice("float32", "bf16")] = "float32"
    threads: Annotated[int, _count(1, 256)] = 1
    data_parallel: Flag = False

    architecture: str = ""  # until `train` has read it from `init`
    network: dict[str, Any] = {}
    algorithm: Annotated[str, BeforeValidator(ALGORITHMS.known)] = "ppo"
    hyperparameters: dict[str, Any] = {}


def unread_keys(algorithm: str) -> set[str]:
    """Return the learning keys that the algorithm does not read."""
    return PPOKeys.model_fields.keys() - set(ALGORITHMS[ALGORITHMS.known(algorithm)].config_keys)


def defaults_of(algorithm: str) -> dict[str, Any]:
    """Return the algorithm's `config_defaults`."""
    return dict(ALGORITHMS[ALGORITHMS.known(algorithm)].config_defaults)
