"""Users' own policies as agents. Whatever they return is checked."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.turns import checked_actions
from pokerzoo.training.agents.base import Agent, Turns

SB3_ONE_LINER = "load_agent(from_sb3(MaskablePPO.load(path)), env)"


class UserAgent(Agent):
    """Wraps `policy(observations, masks)`, or an object with `act` and perhaps `reset`."""

    reads_features = None

    def __init__(self, policy: Any, spec: GameSpec, seed: int | None, name: str):
        if not (callable(policy) or hasattr(policy, "act")):
            raise ValueError(
                f"{name} is no agent: expected a name, a function of (observations, masks), or an "
                f"object with act(), not {type(policy).__name__}. For an SB3 model: {SB3_ONE_LINER}"
            )
        super().__init__(spec, seed)
        self.policy = policy
        self.name = self.id = name

    def probabilities(self, turns: Turns) -> Array:
        given = {**turns, "action_mask": turns["action_mask"].copy()}  # ours judges the answer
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
        if hasattr(self.policy, "reset"):
            self._guarded(lambda: self.policy.reset(tables))

    def _ask(self, turns: Turns) -> Any:
        if hasattr(self.policy, "act"):
            return self.policy.act(turns)
        return self.policy(turns["observation"], turns["action_mask"])

    def _guarded(self, call: Callable[[], Any]) -> Any:
        try:
            return call()
        except Exception as error:
            raise ValueError(f"{self.name} raised {type(error).__name__}: {error}") from error


def from_sb3(model: Any) -> Callable[[Array, Array], Array]:
    """The policy of a PPO, A2C or MaskablePPO model that you have loaded, for `load_agent`."""
    import torch

    if not hasattr(getattr(model, "policy", None), "get_distribution"):
        raise ValueError(f"expected an actor-critic model such as PPO, not {type(model).__name__}")

    def sb3_model(observations: Array, masks: Array) -> Array:
        model.policy.set_training_mode(False)
        with torch.no_grad():
            tensor, _ = model.policy.obs_to_tensor(observations)
            logits = model.policy.get_distribution(tensor).distribution.logits.cpu()
            return np.asarray(logits.masked_fill(torch.tensor(masks == 0), -np.inf).softmax(dim=1))

    return sb3_model
