"""Users' own policies as agents. Whatever they return is checked."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import one_of
from pokerzoo.envs.engine.game import FORMS
from pokerzoo.envs.engine.turns import checked_actions
from pokerzoo.training.agents.base import Agent, Seed, Turns

SB3_ONE_LINER = "load_agent(from_sb3(MaskablePPO.load(path)), env)"


class UserAgent(Agent):
    """Wraps `policy(observations, masks)`, or an object with `act` and perhaps `reset`.

    It gets observations in the form of `spec`, unless it names another in `reads`. With
    `reads_history = True`, a function gets a third argument, and `act` the key "history".
    """

    _declared_form: str | None = None

    def __init__(self, policy: Any, spec: GameSpec, seed: Seed, name: str):
        if not (callable(policy) or hasattr(policy, "act")):
            raise ValueError(
                f"{name} is not an agent: expected a name, a function of (observations, masks), "
                f"or an object with act(), not {type(policy).__name__}. "
                f"For an SB3 model: {SB3_ONE_LINER}"
            )
        super().__init__(spec, seed)
        self.policy = policy
        self.name = self.id = name
        self.reads_history = bool(getattr(policy, "reads_history", False))
        if isinstance(reads := getattr(policy, "reads", None), str):
            self._declared_form = one_of(f"reads of {name}", reads, FORMS)

    @property
    def reads(self) -> str:  # type: ignore[override]
        return self._declared_form or self.spec.form

    @property
    def keeps_memory(self) -> bool:  # type: ignore[override]
        return hasattr(self.policy, "reset")

    def probabilities(self, turns: Turns) -> Array:
        given = {**turns, "action_mask": turns["action_mask"].copy()}  # the policy may change it
        given["observation"] = self.spec.convert(turns["observation"], self._declared_form)
        answer = self._guarded(lambda: np.asarray(self._ask(given)))
        if answer.ndim != 2:
            return np.eye(self.spec.num_actions)[checked_actions(self, turns, answer)]
        mask = turns["action_mask"]
        if answer.shape != mask.shape or answer.dtype.kind not in "biuf":
            raise ValueError(
                f"{self.name} must return actions of shape {mask.shape[:1]} or probabilities of "
                f"shape {mask.shape}, not {answer.dtype} {answer.shape}"
            )
        totals = answer.sum(axis=1, keepdims=True, dtype=np.float64)
        if not ((answer >= 0).all() and np.allclose(totals, 1, atol=1e-3)):
            raise ValueError(f"{self.name} gave probabilities that are negative or do not sum to 1")
        if answer[mask == 0].any():
            raise ValueError(f"{self.name} gave probability to an illegal action")
        return np.asarray(answer / totals)

    def reset(self, tables: Any = None) -> None:
        if self.keeps_memory:
            self._guarded(lambda: self.policy.reset(tables))

    def _ask(self, turns: Turns) -> Any:
        if hasattr(self.policy, "act"):
            return self.policy.act(turns)
        history = [turns["history"]] if self.reads_history else []
        return self.policy(turns["observation"], turns["action_mask"], *history)

    def _guarded(self, call: Callable[[], Any]) -> Any:
        try:
            return call()
        except Exception as error:
            raise ValueError(f"{self.name} raised {type(error).__name__}: {error}") from error


def from_sb3(model: Any, env: Any = None) -> Callable[..., Array]:
    """Wrap a model of Stable-Baselines3 or sb3-contrib as a policy.

    Observations pass through the `VecNormalize`, `VecFrameStack` and `WithHistory` wrappers of
    `env`, as they did in training. A DQN plays its best legal move.

    `VecNormalize` needs the statistics from training, which play does not update. Models of raw
    observations and of planes are supported too.

    To detect a missing wrapper, it checks that the game could have produced the last observations
    stored in the model. SB3 drops those on `load(path, env)` and `set_env`, after which only
    missing normalization is noticed. A wrapper whose output looks like real observations always
    goes unnoticed.

    Args:
        model: A model that you have trained or loaded, such as a `MaskablePPO` or a `DQN`.
        env: The `VecEnv` that it was trained in. The default is the model's own.

    Returns:
        A policy to pass to `load_agent` or `evaluate`.

    Raises:
        ValueError: If the model was trained on observations that `env` does not give.
    """
    from pokerzoo.training.agents.sb3 import policy_of

    return policy_of(model, env)
