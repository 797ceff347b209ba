"""The search for a batch of turns: the opponents' ranges, and then rollouts of each move."""

import hashlib
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.poker.cards import NUM_CARDS
from pokerzoo.training.agents.base import Turns
from pokerzoo.training.agents.planning.games import Knowledge, knowledge_of
from pokerzoo.training.agents.planning.rollouts import Players, Rollouts
from pokerzoo.training.agents.planning.values import ActionValues, Losses
from pokerzoo.training.ranges.bayes import Noise, Reach, Shortcut, weigh
from pokerzoo.training.ranges.removal import deal
from pokerzoo.training.ranges.replay import Replay

# Moves that the model cannot explain shift the weight to random play, which shows nothing.
WARY = Noise(rates=(0.01, 0.2, 0.6, 1), prior=(0.9, 0.05, 0.03, 0.02), negligible=0.03)
TRUSTING = Noise(rates=(1e-5, 0.2, 0.6, 1), prior=(1, 1e-4, 1e-4, 1e-4), negligible=1e-3)

_MOVES_WEIGHED = 400  # the latest; only a long clock allows more
_LEAST_HOLDINGS, _HOLDINGS_PER_SAMPLE = 190, 10  # a Cow Poke range is whole once the piles lie
_FIRST_STAGE = 24  # samples
_MOST_SAMPLES, _QUESTIONS = 5, 20  # of a thorough search, as multiples of `samples`
_RULED_OUT = 1e-5  # a less likely holding is left out of an exact response
_EXACT_HANDS = 16  # at a time, since each may grow to thousands of worlds
_LONGEST_ROLLOUT = 1000  # moves, for `action_values`; only a long clock or a raising war has more


class Kept(NamedTuple):
    """A hand's ranges, from which the seat's next search in that hand can go on."""

    choices: int  # made in the hand so far
    digest: bytes  # of those choices and the cards seen
    ranges: list[Reach]


class Search:
    """The search for one batch of turns."""

    def __init__(self, spec: GameSpec, turns: Turns, players: Players, random: np.random.Generator):
        history = any(agent.reads_history for agent in players)
        self._replay = Replay.of_turns(spec, turns, history, _MOVES_WEIGHED)
        self._replay.tables.threads = players.me.threads
        self._players, self._random, self._knowledge = players, random, knowledge_of(spec)
        self._masks, self._state = turns["action_mask"] == 1, self._replay.tables.array
        self._late = self._knowledge.is_late(spec.layout.decode(turns["observation"]), self._masks)
        self._hands = range(len(self._masks))
        self._ranges: list[list[Reach]] = []  # for each hand, one for each opponent

    def infer(
        self, samples: int, noise: Noise, kept: list[Kept | None], shortcut: Shortcut | None = None
    ) -> list[Kept]:
        """Work out the ranges, going on from those `kept` from earlier turns of the same hands."""
        most = max(_HOLDINGS_PER_SAMPLE * samples, _LEAST_HOLDINGS)
        for hand, earlier in zip(self._hands, kept, strict=True):
            if earlier and self._digest(hand, earlier.choices)[1] == earlier.digest:
                self._ranges.append([replace(reach, hand=hand) for reach in earlier.ranges])
                continue
            # By its own generator, a range is the same whether it was kept or not.
            random = np.random.default_rng(self._replay.seen.decks[hand] + 1)
            fresh = partial(Reach.before_any_move, self._replay, hand, both_orders=False)
            seats, me = self._state["num_players"][hand], self._state["player"][hand]
            self._ranges.append([fresh(seat, most, random) for seat in range(seats) if seat != me])
        every = [reach for reaches in self._ranges for reach in reaches]
        weigh(self._replay, every, self._players.rivals, noise, shortcut)
        return [Kept(*self._digest(hand), self._ranges[hand]) for hand in self._hands]

    def action_values(self, samples: int, reward_range: float) -> ActionValues:
        """Roll out every legal move under the real rules."""
        no_shortcuts = Knowledge(self._knowledge.spec)
        rollouts = Rollouts(self._replay, self._players, no_shortcuts, self._random)
        rewards = rollouts.rewards(self._masks, self._decks(samples), longest=_LONGEST_ROLLOUT)
        return ActionValues.of(rewards, self._settled_unseen(), self._masks, reward_range)

    def losses(self, samples: int, policy: Array, thorough: bool) -> Losses:
        """Estimate what each move loses against the best. One wait stands for all the waits."""
        self._knowledge.shorten_rollouts(self._state)
        waits = self._knowledge.waits(self._state)[:, None] >> np.arange(policy.shape[1]) & 1 == 1
        likeliest = np.where(waits, policy, -1).argmax(axis=1)[:, None]
        stand_ins = np.where(waits, likeliest, np.arange(waits.shape[1]))
        moves = self._masks & (stand_ins == np.arange(waits.shape[1]))
        moves &= moves.sum(axis=1, keepdims=True) > 1

        small = self._knowledge.is_small(self._state) & thorough
        losses = np.array(self._sampled(moves & ~small[:, None], samples, thorough))
        hands = np.flatnonzero(small)
        for first in range(0, len(hands), _EXACT_HANDS):
            part = hands[first : first + _EXACT_HANDS]
            losses[:, part] = self._exact(moves, part)
        return Losses(*np.take_along_axis(losses, stand_ins[None], axis=2))

    def _sampled(self, contenders: Array, samples: int, thorough: bool) -> Losses:
        """Each stage triples the samples of the moves that may still be best.

        A thorough search goes on while its budget of questions lasts, and takes at least `samples`
        at a late turn.
        """
        rollouts = Rollouts(self._replay, self._players, self._knowledge, self._random, thorough)
        decks = self._decks(samples * _MOST_SAMPLES if thorough else samples)
        rewards = rollouts.rewards(contenders, decks[:, :_FIRST_STAGE])
        while True:
            losses, done = Losses.of(rewards, contenders), rewards.shape[1]
            contenders = contenders & ~losses.dominated()
            undecided = contenders.sum(axis=1) > 1
            if thorough:
                affordable = 3 * rollouts.questions <= _QUESTIONS * samples
                undecided &= affordable | self._late & (done < samples)
            if done == decks.shape[1] or not undecided.any():
                return losses
            more = rollouts.rewards(contenders & undecided[:, None], decks[:, done : 3 * done])
            rewards = np.concatenate([rewards, more], axis=1)

    def _exact(self, moves: Array, hands: Array) -> Losses:
        """Respond best to every holding of the one opponent, with its exact weight."""
        size = max(len(self._ranges[hand][0].decks) for hand in hands)
        decks = np.zeros((len(moves), size, NUM_CARDS), np.int8)
        weights = np.zeros((len(moves), size))
        for hand in hands:
            [reach] = self._ranges[hand]
            decks[hand, : len(reach.decks)] = reach.decks
            weights[hand, : len(reach.decks)] = reach.weights * (reach.weights >= _RULED_OUT)
        settings = self._replay, self._players, self._knowledge, self._random
        rewards = Rollouts(*settings, choosing=True, exact=True).rewards(moves, decks, weights)
        return Losses.exactly(rewards[hands], weights[hands], moves[hands])

    def _decks(self, samples: int) -> Array:
        hiding = ([reach for reach in reaches if reach.places] for reaches in self._ranges)
        hands = zip(self._replay.seen.decks, hiding, strict=True)
        return np.array([deal(seen, reaches, samples, self._random) for seen, reaches in hands])

    def _settled_unseen(self) -> Array:
        """Return which moves settle my reward whatever the hidden cards are."""
        hands, actions = np.nonzero(self._masks)
        tables, settled = self._replay.tables.take(hands), np.zeros_like(self._masks)
        over = tables.play(tables.rows, actions, deal_on=False).hand_done
        settled[hands, actions] = over & (tables.array["public"] & self._replay.hidden[hands] == 0)
        if folded := tables.spec.game.settled:
            movers = self._state["player"][hands]
            settled[hands, actions] |= folded(tables.array, tables.rows, movers)[0]
        return np.asarray(settled)

    def _digest(self, hand: int, choices: int | None = None) -> tuple[int, bytes]:
        """Count the hand's first choices, and digest them with the cards that I have seen."""
        replay = self._replay
        own = slice(*replay.hands.searchsorted([hand, hand + 1]))
        parts = replay.before[own][:choices], replay.actions[own][:choices], replay.seen.decks[hand]
        return len(parts[0]), hashlib.sha256(b"".join(each.tobytes() for each in parts)).digest()
