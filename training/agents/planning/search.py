"""The search for a batch of turns: beliefs about the hidden cards, and then rollouts."""

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.table_batch import TableBatch
from pokerzoo.training.agents.base import Turns
from pokerzoo.training.agents.planning.beliefs import ROBUST, TRUSTING, Beliefs, Noise, Particles
from pokerzoo.training.agents.planning.games import knowledge_of
from pokerzoo.training.agents.planning.history import ME, MISMATCH, UNSEEN, Moves, SeenHistory
from pokerzoo.training.agents.planning.rollouts import Players, Returns, Rollouts
from pokerzoo.training.agents.planning.values import Losses

_MOVES_WEIGHED = 400  # the latest; only a long clock allows more
_FIRST_STAGE = 24  # samples
_PARTICLES = 1225  # for `returns`: as many as there are pairs of hole cards
_LONGEST_ROLLOUT = 1000  # moves, for `returns`; only a long clock or a raising war takes more
FEW_SAMPLES = 64  # fewer share no work: they seldom repeat, and a poor draw would spoil a hand
_BYTES_KEPT = 2**26


class KeptBeliefs:
    """A cache of each seat's latest beliefs, from which its next search in the hand continues."""

    def __init__(self) -> None:
        self._kept: dict[tuple[int, int], tuple[bytes, int, Particles]] = {}

    def take(self, seat: tuple[int, int], history: bytes) -> tuple[int, Particles | None]:
        """Pop the number of moves weighed so far and the particles, for a (table, seat)."""
        earlier, moves, particles = self._kept.pop(seat, (b"", 0, None))
        return (moves, particles) if history.startswith(earlier) else (0, None)

    def keep(self, seat: tuple[int, int], history: bytes, moves: int, particles: Particles) -> None:
        self._kept[seat] = history, moves, particles
        if len(self._kept) * (len(history) + sum(each.nbytes for each in particles)) > _BYTES_KEPT:
            del self._kept[next(iter(self._kept))]

    def lend(self, seats: list[tuple[int, int]]) -> "KeptBeliefs":
        """Move these seats' entries to a cache of their own, for a search on another thread."""
        part = KeptBeliefs()
        part._kept = {seat: self._kept.pop(seat) for seat in seats if seat in self._kept}
        return part

    def take_back(self, part: "KeptBeliefs") -> None:
        while part._kept:
            seat, entry = part._kept.popitem()
            self.keep(seat, *entry)


class Search:
    """The search for one batch of turns."""

    def __init__(self, spec: GameSpec, turns: Turns, players: Players, random: np.random.Generator):
        self._spec, self._players, self._random = spec.for_agents(), players, random
        self._knowledge, self._masks = knowledge_of(spec.game), turns["action_mask"] == 1
        self._blocks = spec.layout.decode(turns["observation"])
        self._seen = self._history(turns)
        tables = turns.get("table", np.arange(len(self._masks)))
        self.seats = list(zip(tables.tolist(), turns.get("seat", 0 * tables).tolist(), strict=True))
        self._tables = self._empty_tables()

    def returns(self, samples: int) -> Returns:
        """Roll out every legal move under the real rules, trusting the opponents' model."""
        decks = self.fresh_beliefs(max(samples, _PARTICLES), TRUSTING).sample(samples)
        return self._rollouts(self._masks, decks).returns(self._players, _LONGEST_ROLLOUT)

    def losses(self, samples: int, kept: KeptBeliefs) -> Losses:
        """Estimate each move's loss. Each stage triples the samples of moves that may be best."""
        decks = self.beliefs(samples, kept).sample(samples)
        self._knowledge.shorten_rollouts(self._tables.array)
        contenders = self._masks.copy()
        sowings = self._knowledge.lone_sowings(self._players.rivals)
        sowings = sowings if samples >= FEW_SAMPLES else None

        def roll_out(moves: Array, decks: Array) -> Array:
            return self._rollouts(moves, decks).returns(self._players, sowings=sowings).rewards

        rewards = roll_out(contenders, decks[:, :_FIRST_STAGE])
        while True:
            losses, done = Losses.of(rewards, contenders), rewards.shape[1]
            contenders &= ~losses.dominated()
            undecided = contenders & (contenders.sum(axis=1, keepdims=True) > 1)
            if done == samples or not undecided.any():
                return losses
            more = roll_out(undecided, decks[:, done : 3 * done])
            rewards = np.concatenate([rewards, more], axis=1)

    def beliefs(self, particles: int, kept: KeptBeliefs) -> Beliefs:
        """Compute beliefs for play, which allow for a wrong model and reuse earlier work."""
        if particles < FEW_SAMPLES or not self._knowledge.keeps_beliefs:
            return self.fresh_beliefs(particles, ROBUST)
        seen, model, hands = self._seen, self._players.rivals, range(len(self._masks))
        beliefs = Beliefs(seen, self._spec.num_players, particles, ROBUST, self._random)
        options = self._tables.array.view(np.uint8).reshape(len(self._masks), -1)  # not dealt yet
        histories = [options[hand].tobytes() + seen.as_bytes(hand) for hand in hands]
        weighed, lengths = np.zeros(len(self._masks), np.int64), seen.lengths()
        for hand in hands:
            weighed[hand], earlier = kept.take(self.seats[hand], histories[hand])
            if earlier:
                beliefs[hand] = earlier
        moves = self._replay(weighed)
        beliefs.update(self._tables, moves, self._knowledge.is_screened(moves, model), model)
        for hand in hands:
            kept.keep(self.seats[hand], histories[hand], lengths[hand], beliefs[hand])
        return beliefs

    def fresh_beliefs(self, particles: int, noise: Noise) -> Beliefs:
        """Compute beliefs from the start of the hand, with no cache and no screening."""
        beliefs = Beliefs(self._seen, self._spec.num_players, particles, noise, self._random)
        moves = self._replay(np.zeros(len(self._masks), np.int64))
        beliefs.update(self._tables, moves, np.zeros(len(moves.hands), bool), self._players.rivals)
        return beliefs

    def _replay(self, weighed: Array) -> Moves:
        """Replay the hands to these turns. Returns the opponents' moves not yet weighed."""
        seen, tables, start = self._seen, self._tables, self._spec.start
        tables.threads = self._players.me.threads
        scripted = len(start.actions) if start else 0  # nobody chose a start's moves
        firsts = np.maximum(seen.lengths() - _MOVES_WEIGHED, weighed.clip(min=scripted))
        moves = seen.replay(tables, firsts)
        legal = self._masks @ (1 << np.arange(self._spec.num_actions))
        if (tables.array["player"] != ME).any() or (tables.array["legal"] != legal).any():
            raise ValueError(MISMATCH)
        return moves

    def _history(self, turns: Turns) -> SeenHistory:
        if self._knowledge.needs_history:
            seen = SeenHistory.from_tokens(turns["history"])
        else:
            seen = self._knowledge.history(self._blocks)
        if start := self._spec.start:  # its named cards are known to all
            return seen._replace(decks=np.where(seen.decks == UNSEEN, start.cards, seen.decks))
        return seen

    def _empty_tables(self) -> TableBatch:
        tables = TableBatch(self._spec.replace(start=None), len(self._masks))
        for name, values in {**self._knowledge.table_fields(self._blocks), "hands": 1}.items():
            tables.array[name] = values
        if self._players.me.reads_history or self._players.rivals.reads_history:
            tables.keep_history()
        return tables

    def _rollouts(self, moves: Array, decks: Array) -> Rollouts:
        return Rollouts(self._tables, moves, decks, self._seen.hidden_places(), self._random)
