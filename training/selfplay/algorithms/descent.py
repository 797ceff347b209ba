"""Exploitability descent (Lockhart et al., arXiv 1903.05614).

Each update is a policy gradient against a best response to the present policy. Self-play teaches
no defence against an opponent who reads the whole history, and this does.

Where the solver can list the game's information sets, the response is exact: see exact_descent.py.
Elsewhere it is a copy of the network, which PPO trains against the policy after each update, and
which `plan` improves. The policy's gradient is then PPO's too, from sampled hands.
"""

import copy
from typing import Any, ClassVar, cast

from torch import nn

from pokerzoo.envs.checks import flag
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.agents.planning import Planner
from pokerzoo.training.selfplay.algorithm import (
    Part,
    Rollout,
    check_two_players,
    register_algorithm,
)
from pokerzoo.training.selfplay.algorithms.exact_descent import ExactDescent
from pokerzoo.training.selfplay.collector import Collector
from pokerzoo.training.selfplay.config import TrainConfig
from pokerzoo.training.selfplay.ppo import NO_REGULARISERS, PPO
from pokerzoo.training.solving.endgame import MOST_SETS_TO_LIST, is_solvable

_RESPONSE_STEPS = 2  # for each of the policy's, so that the response keeps up
_WHOLE_HANDS = 64  # steps at a table; each of the response's rollouts starts from fresh deals


@register_algorithm("descent")
class ExploitabilityDescent(PPO):
    """`samples` are those of `plan`. Without `exact`, the response is always approximate."""

    config_defaults: ClassVar[dict[str, Any]] = {"opponents": {"self": 1}, "learn_from": "one_seat"}

    def __init__(
        self, network: nn.Module, config: TrainConfig, samples: int = 64, exact: bool = True
    ):
        super().__init__(network, config)
        check_two_players(config)
        specs, seated = config.specs(), {name for name, n in config.opponents.items() if n}
        policy = NeuralAgent(cast(Any, network.eval()), specs[0])
        if policy.keeps_memory:
            raise ValueError("it needs a network without memory")
        self._exact = None
        may_be_exact = flag("exact", exact) and seated == {"self"}
        if may_be_exact and all(is_solvable(spec, MOST_SETS_TO_LIST) for spec in specs):
            self._exact, self.rollout_share = ExactDescent(self), 0
            return
        self.response = PPO(copy.deepcopy(network), _response_config(config))
        responder = NeuralAgent(cast(Any, self.response.network.eval()), specs[0])
        self.self_opponent = Planner(responder, policy, samples, caution=0)
        self._collector = Collector(self.response.config, responder, {"policy": policy})

    def learn(self, rollout: Rollout, steps: int) -> dict[str, float]:
        if self._exact:
            return self._exact.learn(steps)
        figures = super().learn(rollout, steps)
        self.network.eval()
        self._train_response(steps)
        return figures

    def saved(self) -> dict[str, Part]:
        parts = {} if self._exact else {"network": self.response.network, **self.response.saved()}
        return super().saved() | {f"response_{name}": part for name, part in parts.items()}

    def _train_response(self, steps: int) -> None:
        self.response.random = self.random
        self._collector.reset(int(self.random.integers(2**63)))
        self.response.learn(self._collector.collect(self.response), steps)
        self.response.network.eval()


def _response_config(config: TrainConfig) -> TrainConfig:
    """A response needs no regularisers, and must go on learning while the policy settles."""
    return config.replace(
        opponents={"policy": 1},
        num_envs=max(_RESPONSE_STEPS * config.rollout_size // _WHOLE_HANDS, len(config.tables)),
        rollout_steps=_WHOLE_HANDS,
        learning_rate=max(config.learning_rate),
        entropy=min(config.entropy),
        **NO_REGULARISERS,
    )
