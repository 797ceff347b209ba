"""What every agent does."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import checked_seed
from pokerzoo.envs.engine.resources import Threads

Turns = dict[str, Array]
_STEP_FIELDS = {
    "observation": "observation",
    "action_mask": "action_mask",
    "seat": "player",
    "history": "history",
}


class Agent:
    """A policy for one game. It is given observations and masks, never states.

    `act` and `action_probs` take one observation, a dict of batched arrays, a list of
    observations or a `Step`. In a batch, a row whose mask is all zero gets the action -1.
    """

    name = "agent"  # as the user gave it
    id = "agent"  # what reproduces it: a versioned name, or a checkpoint's hash
    reads_features: bool | None = False  # None: as the environment gives them
    reads_history = False  # if so, its turns have "history"
    keeps_memory = False  # if so, its policy depends on the turns that it met since `reset`
    settings: ClassVar[dict[str, tuple[int, int, int]]] = {}  # name: default, least, most

    def __init__(self, spec: GameSpec, seed: int | None = 0):
        self.spec = spec
        self.threads = Threads(1)  # for the agents whose work can be split by rows
        self.reseed(seed)

    def probabilities(self, turns: Turns) -> Array:
        """What a subclass provides: [B, A], for a batch in which every row has a legal action."""
        raise NotImplementedError

    def action_probs(self, observation: Any) -> Array:
        turns, single = self._as_turns(observation)
        on_turn = turns["action_mask"].any(axis=1)
        probabilities = np.zeros(turns["action_mask"].shape)
        if on_turn.any():
            asked = turns if on_turn.all() else {key: turns[key][on_turn] for key in turns}
            probabilities[on_turn] = self.probabilities(asked)
        elif single:
            raise ValueError(f"{self.name} was asked to move off turn: its action mask is all zero")
        return probabilities[0] if single else probabilities

    def act(self, observation: Any, deterministic: bool = False) -> Any:
        """Sample an action, or with `deterministic` take the likeliest."""
        probabilities = self.action_probs(observation)
        batch = np.atleast_2d(probabilities)
        actions = batch.argmax(axis=1) if deterministic else self.sample(batch)
        return int(actions[0]) if probabilities.ndim == 1 else np.where(batch.any(1), actions, -1)

    def __call__(self, turns: Turns) -> Array:
        """`act` for the engine's own batches, which need no checks."""
        return self.sample(self.probabilities(turns))

    def sample(self, probabilities: Array) -> Array:
        totals = probabilities.cumsum(axis=1, dtype=np.float64)
        thresholds = self.random.random((len(totals), 1)) * totals[:, -1:]
        return np.asarray((totals > thresholds).argmax(axis=1))

    def reset(self, tables: Any = None) -> None:
        """Episodes begin at these tables. Only an agent that keeps memory needs to know."""

    def reseed(self, seed: int | None) -> None:
        self.random = np.random.default_rng(checked_seed(seed))

    def __repr__(self) -> str:
        return f"<agent {self.id} for {self.spec.game.id}>"

    def _as_turns(self, given: Any) -> tuple[Turns, bool]:
        if hasattr(given, "action_mask"):
            fields = {key: getattr(given, name, None) for key, name in _STEP_FIELDS.items()}
            given = {key: value for key, value in fields.items() if value is not None}
        elif isinstance(given, list | tuple) and given and isinstance(given[0], Mapping):
            given = {key: [each[key] for each in given] for key in given[0]}
        if not (isinstance(given, Mapping) and {"observation", "action_mask"} <= given.keys()):
            raise ValueError(
                'an agent needs a dict with "observation" and "action_mask", or a Step'
            )
        single = np.ndim(given["observation"]) == 1
        observations = np.ascontiguousarray(np.atleast_2d(given["observation"]), np.float32)
        masks = (np.atleast_2d(given["action_mask"]) != 0).astype(np.int8)
        self.spec.check_observations(observations)
        if masks.shape != (len(observations), self.spec.num_actions):
            raise ValueError(
                f"a mask of {self.spec.game.id} has {self.spec.num_actions} entries for each "
                f"observation, but these have shape {masks.shape}"
            )
        if self.reads_features:
            observations = self.spec.with_features(observations)
        turns = {"observation": observations, "action_mask": masks}
        turns["table"] = np.atleast_1d(given.get("table", np.arange(len(masks))))
        if "seat" in given:
            turns["seat"] = np.atleast_1d(given["seat"])
        if self.reads_history:
            if "history" not in given:
                raise ValueError(f'{self.name} reads the hand\'s history, but got no "history"')
            turns["history"] = np.asarray(given["history"])[None if single else ...]
        return turns, single


class RandomAgent(Agent):
    """Every legal action is equally likely."""

    def probabilities(self, turns: Turns) -> Array:
        mask = turns["action_mask"]
        return np.asarray(mask / mask.sum(axis=1, keepdims=True))


def best_legal(scores: Array, mask: Array) -> Array:
    """Probabilities that are even over the legal actions with the highest score."""
    scores = np.where(mask, scores, -np.inf)
    best = scores == scores.max(axis=1, keepdims=True)
    return np.asarray(best / best.sum(axis=1, keepdims=True))


class SearchAgent(Agent):
    """Its budget is the number of ways that it deals out the unseen cards."""

    settings: ClassVar = {"samples": (300, 1, 1_000_000)}

    def __init__(self, spec: GameSpec, seed: int | None, samples: int):
        super().__init__(spec, seed)
        self.samples = samples

    def keys(self, count: int) -> Array:
        """A key for the kernels' random numbers, for each decision."""
        return self.random.integers(2**63, size=count)
