"""The agent `resolve`: another agent, until the rest of a heads-up hand can be solved."""

import copy
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from pokerzoo.envs import GameSpec, Position, Start, cow_poke_v0
from pokerzoo.envs.arrays import Array, Record
from pokerzoo.envs.checks import flag, whole_number
from pokerzoo.envs.compile.bits import bit_indices
from pokerzoo.envs.cow_poke.rules import state
from pokerzoo.envs.engine.history import CARD, KIND, SEAT, SEEN
from pokerzoo.envs.engine.resources import Threads
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.envs.poker.cards import ANY_CARD, deck_text
from pokerzoo.training.agents.base import Agent, Seed, Turns, ask, some_of
from pokerzoo.training.ranges.replay import Replay
from pokerzoo.training.ranges.walk import INFORMATION_SETS, LIMITS, NODES, PAYOFFS, TooLarge
from pokerzoo.training.solving.questions import Questions
from pokerzoo.training.solving.resolving import safe_plan, unsafe_plan
from pokerzoo.training.solving.strategies import Strategies
from pokerzoo.training.solving.subgame import Subgame

VERSION = 0
_CAPTURES = state.UP_CARDS  # in a heads-up hand
_SMALL_ENOUGH = LIMITS | {INFORMATION_SETS: 400_000, NODES: 5_000, PAYOFFS: 5_000_000}
_REMEMBERED_BYTES = 2**28


class _Solution(NamedTuple):
    """One seat's policy from a root on."""

    nodes: Array
    seat: Strategies
    hole_cards: Array  # [holdings, 2]; a pair has the lower card first
    is_pairs: bool
    policy: Array

    def probabilities(self, actions: Array, draws: Array, hole_cards: Array) -> Array:
        """Look up the policy after these moves from the root, for each row of `hole_cards`."""
        nodes, node = self.nodes, 0
        for action, draw in zip(actions, draws, strict=True):
            node = (
                (nodes["parent"] == node) & (nodes["action"] == action) & (nodes["pick"] == draw)
            ).argmax()
        held = np.sort(hole_cards, axis=1) if self.is_pairs else hole_cards
        holdings = np.searchsorted(self.hole_cards @ (64, 1), held @ (64, 1))
        choices = np.full(len(holdings), (self.seat.nodes == node).argmax())
        return self.seat.by_action(self.policy, choices, holdings)


class Resolver(Agent):
    """Plays `agent` until `after` captures are made, and from then on a solution of the rest.

    The solution starts from the ranges that `agent` gives both seats. If the rest is still too
    large, it waits for the next capture.

    Args:
        agent: The blueprint.
        after: The number of captures, by both players, after which it takes over.
        safe: Whether to keep every holding of the rival's from winning more than it does from
            `agent`. Otherwise it trusts that the rival has played as `agent` would.
        seed: The seed for sampling actions, or None for a random one.
    """

    reads_history = True

    def __init__(self, agent: Agent, after: int = 3, safe: bool = True, seed: Seed = 0):
        if agent.spec.game is not cow_poke_v0.GAME or agent.spec.num_players != 2:
            raise ValueError("resolve plays only Cow Poke for two players")
        self.agent, self.ignores_hole_order = agent, agent.ignores_hole_order
        self.after = whole_number("resolve's after", after, 0, _CAPTURES)
        self.safe = flag("resolve's safe", safe)
        self._open_with(agent)
        settings = f"agent=({agent.id}),after={self.after},safe={str(self.safe).lower()}"
        self.name = self.id = f"resolve-v{VERSION}:{settings}"
        self._solutions: OrderedDict[Any, _Solution | None] = OrderedDict()
        super().__init__(agent.spec, seed)

    @property  # type: ignore[misc]
    def sketch(self) -> Agent:
        """The blueprint plays in rollouts, each of which would need a solution of its own."""
        return self.agent.sketch

    def probabilities(self, turns: Turns) -> Array:
        """Return the policy for a batch of turns, as `Agent.probabilities` describes."""
        probabilities = np.zeros(turns["action_mask"].shape)
        blocks = self.spec.layout.decode(turns["observation"])
        is_late = (blocks["round"] >= self.after) & (blocks["num_players"] == 2)
        if len(late := np.flatnonzero(is_late & (turns["action_mask"].sum(axis=1) > 1))):
            hole_cards = blocks["hole_cards"][:, 0].astype(np.int64) - 1
            groups = _by_public_state(self.spec, turns, late)
            firsts = some_of(turns, np.array([rows[0] for rows in groups]))
            replay = Replay.of_turns(self.spec, firsts, history=False)
            for hand, rows in enumerate(groups):
                probabilities[rows] = self._solved(replay, hand, hole_cards[rows])
        if len(unsolved := np.flatnonzero(~probabilities.any(axis=1))):
            self._opening.threads = self.threads
            probabilities[unsolved] = ask(self._opening, some_of(turns, unsolved))
        return probabilities

    def components(self) -> list[tuple[float, Agent]]:
        """Each member of a mixture opens the hand in its own way, but all go on alike."""
        return [
            (share, self if member is self._opening else copy.copy(self)._open_with(member))
            for share, member in self._opening.components()
        ]

    def for_table(self, spec: GameSpec) -> Agent:
        self.agent.for_table(spec)
        return super().for_table(spec)

    def reset(self, tables: Any = None) -> None:
        self._opening.reset(tables)

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        self.agent.reseed(int(self.random.integers(2**63)))
        self._solutions.clear()

    def _parts(self) -> Sequence[Agent]:
        return [self.agent]

    def _state(self) -> dict[str, Any]:
        return super()._state() | {"opening": self._opening}

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore(state)
        self._open_with(state["opening"])

    def _open_with(self, agent: Agent) -> Self:
        self._opening, self.keeps_memory = agent, agent.keeps_memory
        return self

    def _solved(self, replay: Replay, hand: int, hole_cards: Array) -> Array | float:
        """Follow the solution from the earliest root that has one. Returns 0 if none has."""
        now, seen = replay.tables.array[hand], replay.seen
        for root in self._roots(replay, hand):
            key = _subgame_at(self.spec, replay, hand, root), int(now["player"])
            if key not in self._solutions:
                self._remember(key, self._solve(*key))
            self._solutions.move_to_end(key)
            if solution := self._solutions[key]:
                first, end = root["moves"], now["moves"]
                line = seen.actions[hand, first:end], seen.draws[hand, first + 1 : end + 1]
                return solution.probabilities(*line, hole_cards)
        return 0.0

    def _roots(self, replay: Replay, hand: int) -> Iterator[Record]:
        """Yield the table at the first choice after each capture, from `after` captures on."""
        captures = self.after
        for table in [*replay.before[replay.hands == hand], replay.tables.array[hand]]:
            if table["round"] >= captures and (table["sowing"] or table["round"]):
                captures = table["round"] + 1
                yield table

    def _solve(self, spec: GameSpec, seat: int) -> _Solution | None:
        with suppress(TooLarge):
            game = Subgame(spec, _SMALL_ENOUGH)
            # Its memory of the hands in play must survive the imagined ones.
            agent = copy.deepcopy(self.agent) if self.agent.keeps_memory else self.agent
            questions = [Questions(game.tree, each) for each in game.seats]
            known = replace(spec, start=self.spec.start)
            arrivals = [each.arrival_of(agent, known) for each in questions]
            ranges = [arrival.range for arrival in arrivals]
            if self.safe:
                blueprint = questions[seat].plan_of(agent, arrivals[seat], Threads(1))
                plan = safe_plan(game, seat, ranges, blueprint)
            else:
                plan = unsafe_plan(game, seat, ranges)
            strategies, holdings = game.seats[seat], game.tree.holdings
            places = game.tree.seen[game.tree.nodes["seen"][0]][seat]
            decks = holdings.decks(places, holdings.picks(places))
            own = bit_indices(Position(spec, 0).table.private[seat])
            policy = strategies.policy_of(plan).astype(np.float32)
            return _Solution(game.tree.nodes, strategies, decks[:, own], holdings.pairs, policy)
        return None

    def _remember(self, key: Any, solution: _Solution | None) -> None:
        self._solutions[key] = solution
        sizes = [each.policy.nbytes if each else 2**10 for each in self._solutions.values()]
        for _ in range(np.count_nonzero(np.cumsum(sizes[::-1]) > _REMEMBERED_BYTES)):
            self._solutions.popitem(last=False)


def _by_public_state(spec: GameSpec, turns: Turns, rows: Array) -> list[list[int]]:
    """Group the rows that differ only in the mover's hole cards."""
    tokens, raw = turns["history"][rows], turns["observation"][rows, : spec.layout.raw_size]
    tokens[(tokens[:, :, KIND] == SEEN) & (tokens[:, :, SEAT] > 0), CARD] = 0
    raw[:, spec.layout.offsets["hole_cards"]] = 0
    groups: dict[bytes, list[int]] = {}
    for row, *public in zip(rows.tolist(), tokens, raw, strict=True):
        groups.setdefault(b"".join(public), []).append(row)
    return list(groups.values())


def _subgame_at(spec: GameSpec, replay: Replay, hand: int, root: Record) -> GameSpec:
    """Return the game that begins at `root`, a table of this hand, with only public cards named."""
    seen, moves = replay.seen, root["moves"]
    deck = spec.start.cards if spec.start else np.full_like(seen.decks[hand], ANY_CARD)
    deck = np.where(root["public"] >> np.arange(len(deck)) & 1, seen.decks[hand], deck)
    draws = seen.draws[hand, :moves]
    start = Start(
        deck_text(deck),
        int(root["dealer"]),
        tuple(seen.actions[hand, :moves]),
        tuple(draws[draws != NOBODY]),
        origin=Start(),
        to_move=None if root["drawn"] == NOBODY else int(root["drawn"]),
    )
    # A batch may mix tables of several kinds, and in a match the stacks change.
    numbers = "ante", "bet", "max_bets", "max_quiet_sows", "hands"
    fields: dict[str, Any] = {name: int(root[name]) for name in numbers}
    fields |= {"stack": root["starting_stack"][:2].tolist(), "limit": state.LIMITS[root["limit"]]}
    fields["sow_from"] = "top" if root["sow_from_top"] else "bottom"
    return replace(spec, options=replace(spec.options, **fields), start=start)
