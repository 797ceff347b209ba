"""A person and some agents at one table, hand after hand: what `play` and `serve` share."""

from collections import deque
from collections.abc import Sequence
from typing import Literal

import numpy as np

from pokerzoo.beliefs import Beliefs
from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import checked_seed
from pokerzoo.envs.drawing.story import Beat, deal_beat, move_beats
from pokerzoo.envs.drawing.view import View
from pokerzoo.envs.drawing.words import YOU
from pokerzoo.envs.engine.position import Position
from pokerzoo.envs.extras import missing_from
from pokerzoo.opinions import (
    RECALLED_TURNS,
    Move,
    Opinion,
    forget,
    is_mixture,
    load_with_notices,
    next_opinion,
    opinion_after,
    recall_notice,
)
from pokerzoo.training.agents import Agent
from pokerzoo.training.ranges import Ranges, ranges

NO_TORCH_NOTICE = "The agent pretrained needs the extra 'train', so search stands in for it."


def default_agent() -> str:
    return "search" if missing_from("train") else "pretrained"


class FinishedHands:
    """The hands that a table has finished, in the shape of a record file's index."""

    def __init__(self, agents: list[tuple[str, str]]):
        self.agents = agents  # each seat's name and id
        self._hands: list[tuple[Position, list[int], list[int]]] = []

    def add(self, dealt: Position, actions: list[int], rewards: list[int]) -> None:
        self._hands.append((dealt, actions, rewards))

    def __len__(self) -> int:
        return len(self._hands)

    @property
    def lineups(self) -> Array:
        return np.broadcast_to(np.arange(len(self.agents)), (len(self), len(self.agents)))

    @property
    def rewards(self) -> Array:
        rewards = [rewards for _, _, rewards in self._hands]
        return np.array(rewards, np.int64).reshape(-1, len(self.agents))

    @property
    def moves(self) -> Array:
        return np.array([dealt.table.moves + len(made) for dealt, made, _ in self._hands], np.int64)

    def positions(self, hand: int) -> list[Position]:
        """A position holds its own seed, so chance falls as it did."""
        dealt, actions, _ = self._hands[hand]
        positions = [dealt.copy()]
        for action in actions:
            positions.append(positions[-1].copy())
            positions[-1].step(action)
        return positions


class LiveTable:
    """`lineup` names each seat's agent, with None for the person; without one, all cards show.

    `names` are shown in place of the agents' own. `deal_from` fills in the cards that a start
    leaves open, which are otherwise dealt evenly.
    """

    def __init__(
        self,
        spec: GameSpec,
        lineup: Sequence[str | None],
        coach: str,
        seed: int | None = None,
        names: Sequence[str] | None = None,
        deal_from: Ranges | None = None,
    ):
        if len(lineup) != spec.num_players:
            raise ValueError(f"this table has {spec.num_players} seats, not {len(lineup)}")
        if lineup.count(None) > 1:
            raise ValueError("only one seat can be a person's")
        seed = checked_seed(seed)
        *seeds, self._coach_seed = np.random.SeedSequence(seed).generate_state(len(lineup) + 1)
        self.spec, self.lineup = spec, lineup
        self.seat = lineup.index(None) if None in lineup else None
        self.coach = coach
        self.totals = [0] * len(lineup)  # of this match, or of all the single hands
        self.notices: list[str] = []  # what to bear in mind about the agents
        self._names = names or [YOU if name is None else name for name in lineup]
        self._agents = {
            seat: self._load(name, seeds[seat])
            for seat, name in enumerate(lineup)
            if name is not None
        }
        ids = [self._agents[seat].id if name else YOU for seat, name in enumerate(lineup)]
        self.finished = FinishedHands(list(zip(self._names, ids, strict=True)))
        self._deal_from, self._random = deal_from, np.random.default_rng(seed)
        self._position = Position(spec, seed, self._next_deck())
        self._next_deal: list[Beat] = []  # a match deals at once, but people look at the showdown
        self._moves = [deque[Move](maxlen=RECALLED_TURNS) for _ in lineup]  # of this episode
        self._advisers: dict[str, Agent] = {}  # apart from the players, whose memory is their own
        self._opinion: Opinion | None = None
        self._begin_episode()

    @property
    def waits_for(self) -> Literal["person", "agent", "deal"]:
        if self.beat.view.table.hand_over:
            return "deal"
        return "person" if self._position.player == self.seat else "agent"

    def play(self, action: int) -> Beat:
        """The person's move."""
        if self.waits_for != "person":
            raise ValueError("it is not your turn")
        return self._step(action)

    def go_on(self) -> Beat:
        """An agent's move, or the next deal."""
        position = self._position
        if self.waits_for == "person":
            raise ValueError("it is your turn: choose a move")
        if self.waits_for == "agent":
            probabilities = self._movers_opinion().probabilities
            return self._step(int(self._agents[position.player].sample(probabilities[None])[0]))
        if self._next_deal:
            self._begin_hand(self._next_deal.pop())
        else:
            next_dealer = (int(position.table.dealer) + 1) % self.spec.num_players
            position.restart(self._next_deck(), None if self.spec.start else next_dealer)
            self._begin_episode()
        return self.beat

    def advice(self) -> Opinion:
        """The coach's, on the person's turn. With nobody to coach, the mover's own."""
        if not self.beat.view.choices():
            raise ValueError("the coach advises only on your turn")
        mover = self._position.player
        if self.seat is None and not is_mixture(self._agents[mover]):
            return self._movers_opinion()
        name = self.lineup[mover] or self.coach
        adviser, earlier = self._adviser(name), self._moves[mover]
        if adviser.keeps_memory and len(earlier) == RECALLED_TURNS:
            self._notify([recall_notice(name)])
        return opinion_after(adviser, earlier, self._position)

    def beliefs(self) -> Beliefs:
        """The person's or, with nobody to coach, the mover's. Play may go on meanwhile."""
        position = self._position.copy()
        if self.waits_for == "deal" or position.done:
            raise ValueError("the hand is over")
        seat = position.player if self.seat is None else self.seat
        view = View.of(position, seat, self._names)
        agents = [self._adviser(name or self.coach) for name in self.lineup]
        return Beliefs.of(view, ranges(position, agents, seat))

    def _adviser(self, name: str) -> Agent:
        if name not in self._advisers:
            self._advisers[name] = self._load(name, self._coach_seed)
        return self._advisers[name]

    def _next_deck(self) -> Array | None:
        seed = int(self._random.integers(2**63))
        return self._deal_from.deal(1, seed)[0] if self._deal_from else None

    def _load(self, name: str, seed: int) -> Agent:
        agent, notices = load_with_notices(name, self.spec, seed)
        self._notify(notices)
        return agent

    def _notify(self, notices: list[str]) -> None:
        self.notices = list(dict.fromkeys(self.notices + notices))

    def _movers_opinion(self) -> Opinion:
        """The move is drawn from this very opinion, whether or not anyone looked at it."""
        position = self._position
        self._opinion = self._opinion or next_opinion(self._agents[position.player], position)
        return self._opinion

    def _begin_episode(self) -> None:
        for agent in self._agents.values():
            forget(agent)
        for moves in self._moves:
            moves.clear()
        if self._position.table.hands > 1:
            self.totals = [0] * len(self.totals)
        self._begin_hand(deal_beat(self._position, self.seat, self._names))

    def _begin_hand(self, deal: Beat) -> None:
        self.beat, self._dealt = deal, self._position.copy()
        self._actions: list[int] = []

    def _step(self, action: int) -> Beat:
        before = self._position.copy()
        rewards = [int(reward) for reward in self._position.step(action)]
        self._opinion = None
        self._actions.append(action)
        self._moves[before.player].append((before, action))
        self.beat, *self._next_deal = move_beats(before, self._position, self.seat, self._names)
        if self.beat.view.table.hand_over:
            self.totals = [sum(pair) for pair in zip(self.totals, rewards, strict=True)]
            self.finished.add(self._dealt, self._actions, rewards)
        return self.beat
