"""The interface that every agent has."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Self, SupportsIndex

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import checked_seed, is_sequence
from pokerzoo.envs.engine.game import FEATURES, RAW
from pokerzoo.envs.engine.resources import Threads
from pokerzoo.migrations import Migrating
from pokerzoo.training.agents.pickling import pickled_form
from pokerzoo.training.agents.training_tables import differences

Turns = dict[str, Array]
Seed = int | np.random.Generator | None


class Agent(Migrating):
    """A policy for one game. It sees observations and action masks, never the hidden cards.

    Get one from `load_agent`. A subclass needs to implement only `probabilities`.

    `act` and `action_probs` take `env.turn()`, one observation, a list of observations, a dict of
    batched arrays or a `Step`. In the shapes below, B is the size of the batch and A is the number
    of actions.

    Args:
        spec: The game and its options.
        seed: The seed for sampling actions, None for a random one, or a generator to go on with.

    Attributes:
        name: The name under which the agent was loaded.
        id: What identifies the agent in results: a name with its version, or a checkpoint's hash.
        reads: The form of the observations that `probabilities` is given: "raw" or "features".
            Networks and users' policies may also name an encoding of planes, which they build
            themselves from raw observations.
        reads_history: Whether its turns must have the key "history".
        keeps_memory: Whether its policy depends on the turns that it has seen since `reset`.
        ignores_hole_order: Whether its policy is the same for either order of Cow Poke's two hole
            cards. If so, `solve` asks it half as often.
        trained_at: The games, with their options and starts, in which a checkpoint was trained.
        slow_turns: None, or a function from a batch of observations and action masks to whether
            each turn needs a long search. A match gathers those turns into large batches.
        settings: For a built-in agent, each setting's default, minimum and maximum.
    """

    name = "agent"
    id = "agent"
    reads = RAW
    reads_history = False
    keeps_memory = False
    ignores_hole_order = False
    trained_at: Sequence[GameSpec] = ()
    slow_turns: Callable[[Array, Array], Array] | None = None
    settings: ClassVar[dict[str, tuple[int, int, int]]] = {}

    def __init__(self, spec: GameSpec, seed: Seed = 0):
        self.spec = spec
        self.threads = Threads(1)  # for the agents whose work can be split by rows
        if isinstance(seed, np.random.Generator):
            self.random = seed
        else:
            self.reseed(seed)

    @property
    def sketch(self) -> "Agent":
        """The agent that plays for this one in rollouts: itself, unless you set a faster one."""
        faster: Agent = vars(self).get("sketch", self)
        return faster

    @sketch.setter
    def sketch(self, faster: "Agent") -> None:
        vars(self)["sketch"] = faster

    def probabilities(self, turns: Turns) -> Array:
        """Compute the policy for a batch of turns. A subclass implements this.

        Args:
            turns: The batched arrays "observation", "action_mask" and "table", and where they are
                needed "seat" and "history". Every row has a legal action.

        Returns:
            The probability of each action, with shape `[B, A]`.
        """
        raise NotImplementedError

    def action_probs(self, observation: Any) -> Array:
        """Return the probabilities that `act` samples from.

        For a mixture, they are those of the member that was drawn for this episode.

        Args:
            observation: One turn, or a batch of turns.

        Returns:
            An array of shape `[A]`, or `[B, A]` for a batch. A row with no legal action is all
            zero.

        Raises:
            ValueError: If the observation is malformed, or a single one has no legal action.
        """
        turns, single = self._as_turns(observation)
        on_turn = np.asarray(turns["action_mask"].any(axis=1))
        probabilities = np.zeros(turns["action_mask"].shape)
        if on_turn.any():
            asked = turns if on_turn.all() else some_of(turns, on_turn)
            probabilities[on_turn] = self.probabilities(asked)
        elif single:
            raise ValueError(f"{self.name} was asked to move off turn: its action mask is all zero")
        return probabilities[0] if single else probabilities

    def act(self, observation: Any, deterministic: bool = False) -> Any:
        """Choose an action.

        Args:
            observation: One turn, or a batch of turns.
            deterministic: Take the most likely action instead of sampling one.

        Returns:
            The action as an int, or for a batch an array of shape `[B]`. A row with no legal action
            gets -1.
        """
        probabilities = self.action_probs(observation)
        batch = np.atleast_2d(probabilities)
        actions = batch.argmax(axis=1) if deterministic else self.sample(batch)
        return int(actions[0]) if probabilities.ndim == 1 else np.where(batch.any(1), actions, -1)

    def average_probs(self, observation: Any, earlier: Sequence[tuple[Any, int]] = ()) -> Array:
        """Return the action probabilities, averaged over the members of a mixture.

        Args:
            observation: One turn, or a batch of turns.
            earlier: The seat's (observation, action) pairs so far in the episode. They are replayed
                to an agent with memory, and they weight a mixture's members by Bayes' rule. If no
                member would have played them, the mixture's own weights are used.

        Returns:
            An array of shape `[A]`, or `[B, A]` for a batch.
        """
        shares, members = zip(*self.components(), strict=True)
        weights = np.array(shares)
        for seen, action in earlier if self.keeps_memory else ():
            weights *= [member.action_probs(seen)[action] for member in members]
            weights /= weights.sum() or 1
        odds = [member.action_probs(observation) for member in members]
        return np.asarray(np.average(odds, axis=0, weights=weights if weights.any() else shares))

    def components(self) -> list[tuple[float, "Agent"]]:
        """List the agents from which this one draws a player for each episode.

        Returns:
            Pairs of a probability and an agent. Unless this agent is a mixture, the only pair is
            `(1.0, self)`.
        """
        return [(1.0, self)]

    def for_table(self, spec: GameSpec) -> "Agent":
        """Check that the agent can play a game. `load_agent` calls this.

        Args:
            spec: The game and its options.

        Returns:
            The agent itself.

        Raises:
            ValueError: If it cannot play that game.
        """
        if self.spec.game is not spec.game:
            raise ValueError(f"{self.name} plays {self.spec.game.id}, not {spec.game.id}")
        return self

    def table_differences(self, spec: GameSpec) -> list[str]:
        """Say how the agent's training differed from a game. Results record this.

        Args:
            spec: The game that it plays, with its options and its start.

        Returns:
            Each difference in words, such as `"ante=1 (here 2)"`. There is none if it was trained
            for this game, or was never trained. An agent that is made of others gives theirs.
        """
        found = differences(self.trained_at, spec)
        for part in self._parts():
            found += part.table_differences(spec)
        return list(dict.fromkeys(found))

    def __call__(self, turns: Turns) -> Array:
        """Sample an action for each of the engine's own turns, without the checks of `act`."""
        return self.sample(self.probabilities(turns))

    def sample(self, probabilities: Array) -> Array:
        """Sample actions with the agent's random generator.

        Args:
            probabilities: An array of shape `[B, A]`.

        Returns:
            An action for each row.
        """
        return sample_actions(probabilities, self.random.random(len(probabilities)))

    def reset(self, tables: Any = None) -> None:
        """Tell the agent that new episodes begin. This matters only if it keeps memory.

        Args:
            tables: Where they begin: one index into the batch of environments, several indices, a
                boolean mask, or None for everywhere.
        """

    def is_thread_safe(self) -> bool:
        """Tell whether `probabilities` changes no state, so that threads may call it at once.

        Returns:
            False, unless a subclass knows better.
        """
        return False

    def reseed(self, seed: int | None) -> None:
        """Restart the agent's random generator.

        Args:
            seed: The new seed, or None for a random one.
        """
        self.random = np.random.default_rng(checked_seed(seed))

    def __repr__(self) -> str:
        return f"<agent {self.id} for {self.spec.game.id}>"

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return pickled_form(self) or super().__reduce_ex__(protocol)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def _parts(self) -> Sequence["Agent"]:
        """Return the agents that this one plays by."""
        return ()

    def _state(self) -> dict[str, Any]:
        """Return what a pickle keeps beside the settings. A subclass adds what changes in play."""
        kept = {name: getattr(self, name) for name in ("name", "id", "trained_at", "random")}
        return kept | {"threads": self.threads.count, "sketch": vars(self).get("sketch")}

    def _restore(self, state: dict[str, Any]) -> None:
        self.name, self.id, self.trained_at = state["name"], state["id"], state["trained_at"]
        self.threads = Threads(state["threads"])
        if state["sketch"] is not None:
            self.sketch = state["sketch"]

    def _as_turns(self, given: Any) -> tuple[Turns, bool]:
        given = _as_mapping(given)
        single = np.ndim(given["observation"]) == 1
        turns = _checked_turns(self.spec, given, self.reads)
        if self.reads_history and "history" in given:
            histories = [given["history"]] if single else given["history"]
            turns["history"] = _checked_histories(self.spec, histories, len(turns["table"]))
        elif self.reads_history:
            raise ValueError(
                f"{self.name} reads the history: give it env.turn(), of an environment that keeps "
                'one, or add env.history_tokens(...) as "history"'
            )
        if self.keeps_memory and "seat" not in turns:  # each seat needs its own memory
            turns["seat"] = _infer_seats(self.spec, turns["observation"])
        return turns, single


class RandomAgent(Agent):
    """Every legal action is equally likely."""

    ignores_hole_order = True

    def is_thread_safe(self) -> bool:
        return True

    def probabilities(self, turns: Turns) -> Array:
        mask = turns["action_mask"]
        return np.asarray(mask / mask.sum(axis=1, keepdims=True))


def sample_actions(probabilities: Array, uniforms: Array) -> Array:
    """Sample an action for each row by inverse transform, from its uniform number in [0, 1)."""
    totals = probabilities.cumsum(axis=1, dtype=np.float64)
    return np.asarray((totals > uniforms[:, None] * totals[:, -1:]).argmax(axis=1))


def best_legal(scores: Array, mask: Array) -> Array:
    """Return the policy that is uniform over the legal actions with the highest score."""
    scores = np.where(mask, scores, -np.inf)
    best = scores == scores.max(axis=1, keepdims=True)
    return np.asarray(best / best.sum(axis=1, keepdims=True))


def ask(agent: Agent, turns: Turns) -> Array:
    """Return an agent's probabilities for raw observations, adding features if it reads them."""
    if agent.reads == FEATURES:
        turns = {**turns, "observation": agent.spec.with_features(turns["observation"])}
    return agent.probabilities(turns)


def some_of(turns: Turns, rows: Array) -> Turns:
    """Select rows from a batch of turns."""
    return {key: values[rows] for key, values in turns.items()}


def _as_mapping(given: Any) -> Mapping[str, Any]:
    """Convert an observation, a list of them, a dict of batched arrays or a `Step` to a dict."""
    if hasattr(given, "action_mask"):
        fields = ("observation", "action_mask", "player")
        given = {field: getattr(given, field) for field in fields if hasattr(given, field)}
    elif is_sequence(given) and len(given) and isinstance(given[0], Mapping):
        given = {key: [each[key] for each in given] for key in given[0]}
    if not (isinstance(given, Mapping) and {"observation", "action_mask"} <= given.keys()):
        raise ValueError('an agent needs a dict with "observation" and "action_mask", or a Step')
    return given


def _checked_turns(spec: GameSpec, given: Mapping[str, Any], reads: str) -> Turns:
    observations = spec.as_codes(np.atleast_2d(given["observation"]))
    if reads == FEATURES:
        observations = spec.with_features(observations)
    masks = (np.atleast_2d(given["action_mask"]) != 0).astype(np.int8)
    if masks.shape != (len(observations), spec.num_actions):
        raise ValueError(
            f"a mask of {spec.game.id} has {spec.num_actions} entries for each "
            f"observation, but these have shape {masks.shape}"
        )
    turns = {"observation": observations, "action_mask": masks}
    turns["table"] = np.atleast_1d(given.get("table", np.arange(len(masks))))
    seats = given.get("seat", given.get("player"))
    if seats is not None:  # one seat may stand for the whole batch
        turns["seat"] = np.full(len(masks), seats) if np.ndim(seats) == 0 else np.asarray(seats)
    return turns


def _infer_seats(spec: GameSpec, observations: Array) -> Array:
    """Infer each observer's seat, assuming that the last seat deals the episode's last hand.

    If it does not, the numbers are shifted, but each seat still keeps one for the whole episode.
    """
    blocks = {name: part.round() for name, part in spec.layout.decode(observations).items()}
    to_dealer = blocks.get("dealer", 1 - blocks.get("dealing", np.ones(len(observations))))
    seats = -1 - to_dealer - blocks.get("hands_left", 0)
    return np.asarray(seats % blocks.get("num_players", spec.num_players), np.int64)


def _checked_histories(spec: GameSpec, histories: Any, count: int) -> Array:
    """One array of tokens for each observation, padded to the longest."""
    sizes = spec.token_sizes
    hands = [np.asarray(hand) for hand in histories] if np.iterable(histories) else []
    if len(hands) != count or any(hand.shape[1:] != (len(sizes),) for hand in hands):
        raise ValueError(f"each observation needs a history of shape (tokens, {len(sizes)})")
    tokens = np.zeros((count, max(map(len, hands), default=0), len(sizes)))
    for row, hand in enumerate(hands):
        tokens[row, : len(hand)] = hand
    if not ((tokens >= 0) & (tokens < sizes) & (tokens == tokens.round())).all():
        raise ValueError(f"this history holds tokens that {spec.game.id} does not give")
    return tokens.astype(np.int8)
