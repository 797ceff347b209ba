"""Playing imagined deals to the end of the hand. A *world* is a table with one such deal."""

import math
from typing import NamedTuple

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.compile.jit import entry
from pokerzoo.envs.engine.chance import derive
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.envs.engine.turns import forced_actions
from pokerzoo.training.agents.base import Agent, sample_actions
from pokerzoo.training.agents.planning.games import BETTING, ON_THE_CLOCK, SOWING_ALONE, Knowledge
from pokerzoo.training.ranges.asking import group_alike, policy_at
from pokerzoo.training.ranges.replay import Replay

_NEGLIGIBLE = 1e-7  # an exact response leaves out the lines of play that are less likely
_LEAST_WORLDS_TO_CHOOSE = 16
_WIDEST = 8  # lines that my later choices may make of one sampled world
_WORLD = np.dtype(
    [
        ("hand", np.int64),
        ("me", np.int64),
        ("luck", np.int64),  # the worlds of one deal share their random numbers
        ("past", np.int64),  # a hash of the hand, and of the moves imagined since
        ("weight", np.float64),
        ("width", np.int64),
    ]
)


class Players(NamedTuple):
    """The agents that play the rollouts."""

    me: Agent
    me_searching: Agent  # with the game's own search, for the turns at which that decides
    rivals: Agent


class _Step(NamedTuple):
    """One move at every world. A world has a child for each action that is followed."""

    parents: Array
    actions: Array
    chances: Array  # NaN where I choose
    weights: Array
    groups: Array  # my information set, for each child of my choices
    rewards: Array  # NaN while the hand goes on


class Rollouts:
    """Rollouts from a batch of hands, each for the seat that is to move.

    With `choosing`, I take the best move wherever enough worlds share an information set, instead
    of following my policy. With `exact`, the opponents' moves are enumerated instead of sampled,
    and I choose everywhere, which gives the values of a best response.
    """

    def __init__(
        self,
        replay: Replay,
        players: Players,
        knowledge: Knowledge,
        random: np.random.Generator,
        choosing: bool = False,
        exact: bool = False,
    ):
        self._replay, self._players, self._knowledge = replay, players, knowledge
        self._random, self._choosing, self._exact = random, choosing, exact
        self.questions = np.zeros(len(replay.hidden), np.int64)  # put to agents, for each hand

    def rewards(
        self, moves: Array, decks: Array, weights: Array | None = None, longest: float = math.inf
    ) -> Array:
        """Return my reward after each of the `moves`, a mask, with each of a hand's `decks`.

        The result is [hands, decks, actions]. It is NaN where nothing was played, and where a hand
        was cut after the `longest` number of moves.
        """
        weights = np.ones(decks.shape[:2]) if weights is None else weights
        hands, actions, deals = np.nonzero(moves[:, :, None] & (weights[:, None] > 0))
        self._tables, worlds = self._replay.tables.take(hands), np.ones(len(hands), _WORLD)
        worlds["hand"] = worlds["past"] = hands
        worlds["me"], worlds["weight"] = self._tables.array["player"], weights[hands, deals]
        worlds["luck"] = hands * decks.shape[1] + deals
        self._tables.array["deck"] = decks[hands, deals]
        self._tables.array["key"] = self._random.integers(2**63, size=weights.size)[worlds["luck"]]

        rows, steps = self._tables.rows, list[_Step]()
        rewards = first_rewards = self._play(rows, worlds, actions)
        while (going := np.isnan(rewards)).any() and len(steps) < longest:
            rows, worlds = rows[going], worlds[going]
            uniforms = self._random.random(weights.size)[worlds["luck"]]
            parents, followed, chances, groups = self._branches(rows, worlds, uniforms)
            rows, worlds = rows[parents], worlds[parents]
            if len(parents) > going.sum():
                self._tables = self._tables.take(rows)
                rows = self._tables.rows
            worlds["weight"] *= np.nan_to_num(chances, nan=1)
            rewards = self._play(rows, worlds, followed)
            steps.append(_Step(parents, followed, chances, worlds["weight"], groups, rewards))

        values = rewards[np.isnan(rewards)]  # of the worlds that were cut
        for step in reversed(steps):
            values = self._backed_up(step, values)
        first_rewards[np.isnan(first_rewards)] = values
        by_move = np.full((*decks.shape[:2], moves.shape[1]), np.nan)
        by_move[hands, deals, actions] = first_rewards
        return by_move

    def _play(self, rows: Array, worlds: Array, actions: Array) -> Array:
        """Play the actions, and return my reward where it is now settled."""
        outcome = self._tables.play(rows, actions, deal_on=False)
        _hash_moves(worlds, actions, outcome.player)  # the next player tells whom chance has picked
        mine = outcome.rewards[np.arange(len(rows)), worlds["me"]]
        rewards = np.where(outcome.hand_done, mine, np.nan)
        if settled := self._tables.spec.game.settled:
            folded, lost = settled(self._tables.array, rows, worlds["me"])
            rewards = np.where(folded, lost, rewards)
        return rewards.astype(np.float64)

    def _branches(self, rows: Array, worlds: Array, uniforms: Array) -> tuple[Array, ...]:
        """List the worlds' children, as the parents, actions, chances and groups of a `_Step`."""
        state, actions = self._tables.array, forced_actions(self._tables, rows)
        kinds, keys = self._knowledge.kinds_of_turn(state, rows, worlds["hand"], worlds["past"])
        # Lone sowers wait for the other worlds' bets, so that they can be asked together.
        alone = kinds == SOWING_ALONE
        due = np.flatnonzero((actions == NOBODY) & (alone.all() | ~alone))
        seen = state["public"][rows] | state["private"][rows, state["player"][rows]]
        unknown = (seen & self._replay.hidden[worlds["hand"]])[due]
        firsts, groups = group_alike(keys[due], state["deck"], rows[due], unknown)
        firsts = due[firsts]  # a world of each information set
        odds, chosen = self._odds(rows[firsts], worlds[firsts], kinds[firsts], np.bincount(groups))

        odds, chosen = odds[groups], chosen[groups]
        actions[due] = sample_actions(odds, uniforms[due])
        splitting = chosen | self._exact
        if not splitting.any():
            return np.arange(len(rows)), actions, np.ones(len(rows)), groups[:0]

        # These worlds follow every action that matters, and the others the one that was drawn.
        due, odds, chosen, groups = (each[splitting] for each in (due, odds, chosen, groups))
        likeliest = odds == odds.max(axis=1, keepdims=True)
        followed = likeliest | (odds * worlds["weight"][due, None] >= _NEGLIGIBLE)
        odds *= followed / (odds * followed).sum(axis=1, keepdims=True)
        odds[chosen] = np.nan
        worlds["width"][due[chosen]] *= followed[chosen].sum(axis=1)
        split, split_actions = np.nonzero(followed)
        single = np.setdiff1d(np.arange(len(rows)), due, assume_unique=True)
        return (
            np.concatenate([single, due[split]]),
            np.concatenate([actions[single], split_actions]),
            np.concatenate([np.ones(len(single)), odds[split, split_actions]]),
            groups[split][chosen[split]],
        )

    def _odds(self, rows: Array, worlds: Array, kinds: Array, sizes: Array) -> tuple[Array, Array]:
        """Return the policy at some information sets, or where I choose the mask of legal moves."""
        tables = self._tables
        mine = tables.array["player"][rows] == worlds["me"]
        has_room = self._exact | (sizes >= _LEAST_WORLDS_TO_CHOOSE) & (worlds["width"] < _WIDEST)
        chosen = self._choosing & mine & has_room & ((kinds == BETTING) | (kinds == ON_THE_CLOCK))
        searching = (kinds == ON_THE_CLOCK) | (kinds == SOWING_ALONE)
        odds = 1.0 * (tables.array["legal"][rows, None] >> np.arange(tables.spec.num_actions) & 1)
        turns = mine & ~chosen & ~searching, mine & ~chosen & searching, ~mine
        for agent, asked in zip(self._players, turns, strict=True):
            if asked.any():
                odds[asked] = policy_at(agent, tables, rows[asked])
        np.add.at(self.questions, worlds["hand"][~chosen], 1)
        return odds, chosen

    def _backed_up(self, step: _Step, later: Array) -> Array:
        """Return the value of each world before a step, given those of the worlds still in play."""
        values, chosen = step.rewards.copy(), np.isnan(step.chances)
        values[np.isnan(values)] = later
        before = np.bincount(step.parents, np.where(chosen, 0, step.chances * values))
        if chosen.any():
            parents, actions, values = step.parents[chosen], step.actions[chosen], values[chosen]
            shares = step.weights[chosen] * values
            moves = step.groups * (actions.max() + 1) + actions
            # A sample that helps to choose the move flatters it, and one that is left out does
            # the opposite by about as much. So each counts half in its own choice.
            scores = np.bincount(moves, shares)[moves] - (0 if self._exact else shares / 2)
            order = np.lexsort((scores, parents))
            best = order[np.diff(parents[order], append=-1) != 0]
            before[parents[best]] = values[best]
        return before


@entry
def _hash_moves(worlds: Array, actions: Array, players: Array) -> None:
    for i in range(len(worlds)):
        worlds[i].past = derive(derive(worlds[i].past, actions[i]), players[i])
