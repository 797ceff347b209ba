"""What the search knows about each game. The base class `Knowledge` works for any game."""

import numpy as np

from pokerzoo.envs import cow_poke_v0, israeli_poker_v0
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.compile.bits import count_bits
from pokerzoo.envs.compile.jit import entry
from pokerzoo.envs.cow_poke.observation.hand_strength import best_promises
from pokerzoo.envs.cow_poke.rules.hand import hole_place, on_the_clock, sowers_at, up_cards_of
from pokerzoo.envs.cow_poke.rules.sowing import capturing_piles, cards_on, size_of
from pokerzoo.envs.cow_poke.rules.state import CALL, FIXED_LIMIT, NUM_PILES, UP_CARDS, is_race
from pokerzoo.envs.engine.chance import derive
from pokerzoo.envs.engine.game import GameSpec
from pokerzoo.envs.israeli_poker.rules.state import CARDS_EACH, NUM_COLUMNS
from pokerzoo.envs.poker.tally import tally_of, with_pair
from pokerzoo.training.agents.base import Agent
from pokerzoo.training.agents.planning.sowing import SowingSearch
from pokerzoo.training.ranges.bayes import Ask
from pokerzoo.training.ranges.replay import Replay

Blocks = dict[str, Array]  # a batch of raw observations, decoded
# The kinds of turn. In Cow Poke, sowing freely among rivals is of the first.
PLAIN, BETTING, ON_THE_CLOCK, SOWING_ALONE = range(4)

_LONGEST_WAIT = 40  # sowings, in a rollout
_MOST_LINES = 16  # of betting still to come, for an exact response
_TOLERANCE = 0.01  # likelihoods that differ by a smaller share count as equal
_MARGIN = 4  # times as far down the ranking as the last probe that differed


class Knowledge:
    """The defaults, which a game's subclass may override."""

    caution = 0.05  # see `cautious_step`

    def __init__(self, spec: GameSpec):
        self.spec = spec

    def is_late(self, blocks: Blocks, masks: Array) -> Array:
        """Return which turns are so near the end of the hand that rollouts are cheap."""
        return np.ones(len(masks), bool)

    def is_within_reach(self, blocks: Blocks, masks: Array) -> Array:
        """Return which turns a thorough search takes on."""
        return self.is_late(blocks, masks)

    def is_small(self, tables: Array) -> Array:
        """Return where the rest of the hand is small, and has one opponent and no more chance."""
        return np.zeros(len(tables), bool)

    def waits(self, tables: Array) -> Array:
        """Return the moves that only pass the turn, as a set of actions for each table."""
        return np.zeros(len(tables), np.int64)

    def kinds_of_turn(
        self, tables: Array, rows: Array, hands: Array, pasts: Array
    ) -> tuple[Array, Array]:
        """Return each turn's kind, and a hash of the public facts on which the move depends."""
        return np.full(len(rows), PLAIN), pasts

    def likelihoods(self, ask: Ask, replay: Replay, choices: Array, decks: Array) -> Array:
        """Return the chance of each choice with its deck, as the `shortcut` of `weigh`."""
        return ask(np.arange(len(choices)))

    def shorten_rollouts(self, tables: Array) -> None:
        """Keep the rollouts from these tables short."""

    def with_own_search(self, agent: Agent) -> Agent:
        """Wrap `agent` in the game's own search, if it has one."""
        return agent


class _IsraeliPoker(Knowledge):
    caution = 0.002  # little is lost by being predictable

    def is_late(self, blocks: Blocks, masks: Array) -> Array:
        """The last row. Before it, the luck of the draw swamps the gaps between moves."""
        return np.asarray(blocks["placements"][:, 0, CARDS_EACH - NUM_COLUMNS - 1] > 0)


class _CowPoke(Knowledge):
    def is_late(self, blocks: Blocks, masks: Array) -> Array:
        """The bets once at most one player still sows."""
        return np.asarray((masks[:, CALL] > 0) & (_sowers(blocks) <= 1))

    def is_within_reach(self, blocks: Blocks, masks: Array) -> Array:
        """Every bet and every choice of a capture, once at most two players still sow.

        That needs a lone sower to be on the clock. A free one makes rollouts ten times as slow.
        """
        sowings_left = blocks["max_quiet_sows"] - blocks["quiet_sows"]
        on_offer = np.empty(len(masks), bool)
        _find_offers(blocks["pile_sizes"].astype(np.int64), on_offer)
        decisive = (masks[:, CALL] > 0) | on_offer | (sowings_left <= 1)
        nobody_is_free = is_race(self.spec.options) | (blocks["max_quiet_sows"] == 0)
        early = decisive & nobody_is_free & (_sowers(blocks) <= 2)
        return np.asarray(early | self.is_late(blocks, masks))

    def is_small(self, tables: Array) -> Array:
        captures_left = (UP_CARDS - tables["up_count"][:, :2]) // 2
        lines = (1.0 * tables["max_bets"]) ** (captures_left.sum(axis=1) + (tables["sowing"] == 0))
        return np.asarray(
            (tables["num_players"] == 2)
            & (captures_left.min(axis=1) == 0)
            & ((captures_left.max(axis=1) == 0) | tables["race"] | (tables["max_quiet_sows"] == 0))
            & (tables["limit"] == FIXED_LIMIT)
            & (lines <= _MOST_LINES)
        )

    def waits(self, tables: Array) -> Array:
        waits = np.zeros(len(tables), np.int64)
        _find_waits(tables, waits)
        return waits

    def kinds_of_turn(
        self, tables: Array, rows: Array, hands: Array, pasts: Array
    ) -> tuple[Array, Array]:
        """A free lone sower is slow to ask, and is taken to sow alike after any betting."""
        kinds, keys = np.empty(len(rows), np.int64), pasts.copy()
        _classify_turns(tables, rows, hands.copy(), kinds, keys)
        return kinds, keys

    def likelihoods(self, ask: Ask, replay: Replay, choices: Array, decks: Array) -> Array:
        """Ask about a wait with only a few holdings, if it says nothing about most.

        A wait is mostly evidence against the holdings that would have captured instead. So they are
        ranked by their best capture, and the model is asked about the 1st, 2nd, 4th, 8th… and the
        last. It is then asked about all that rank near or above one that differs from the last.
        """
        owners, offers = (
            np.cumsum(np.diff(choices, prepend=choices[0]) != 0),
            np.empty(len(choices)),
        )
        _value_offers(replay.before, choices, decks, offers)
        order, ranks = np.lexsort((-offers, owners)), np.empty(len(owners), np.int64)
        ranks[order] = 1 + np.arange(len(owners)) - np.searchsorted(owners, owners)
        lasts = order[np.searchsorted(owners, owners, side="right") - 1]

        waited = self.waits(replay.before)[choices] >> replay.actions[choices] & 1 == 1
        probed, likelihoods = ~waited | (ranks & (ranks - 1) == 0), np.zeros(len(owners))
        probed[lasts] = True
        likelihoods[probed] = ask(probed)
        usual = likelihoods[lasts]
        differs = probed & (abs(likelihoods - usual) > _TOLERANCE * usual)
        deepest = np.zeros(len(owners), np.int64)
        np.maximum.at(deepest, owners[differs], ranks[differs])

        likelihoods = np.where(probed, likelihoods, usual)
        doubtful = ~probed & (ranks < _MARGIN * (deepest[owners] + 1)) & (deepest[owners] > 0)
        if doubtful.any():
            likelihoods[doubtful] = ask(doubtful)
        return likelihoods

    def shorten_rollouts(self, tables: Array) -> None:
        soon = tables["quiet_sows"] + _LONGEST_WAIT
        tables["max_quiet_sows"] = np.minimum(tables["max_quiet_sows"], soon)

    def with_own_search(self, agent: Agent) -> Agent:
        return SowingSearch(agent)


def knowledge_of(spec: GameSpec) -> Knowledge:
    known = {cow_poke_v0.GAME: _CowPoke, israeli_poker_v0.GAME: _IsraeliPoker}
    return known.get(spec.game, Knowledge)(spec)


def _sowers(blocks: Blocks) -> Array:
    sowing = (blocks["live"] > 0) & (blocks["up_cards"][:, :, UP_CARDS - 1] == 0)
    return np.asarray(sowing.sum(axis=1))


@entry
def _find_offers(pile_sizes: Array, on_offer: Array) -> None:
    for i in range(len(pile_sizes)):
        sizes = 0
        for pile in range(NUM_PILES):
            sizes += cards_on(pile, pile_sizes[i, pile])
        on_offer[i] = capturing_piles(sizes) != 0


@entry
def _find_waits(tables: Array, waits: Array) -> None:
    """The last sowing before the clock runs out is no wait, since it decides a capture."""
    for i in range(len(tables)):
        table = tables[i]
        sowings_left = table.max_quiet_sows - table.quiet_sows
        if table.sowing and count_bits(sowers_at(table)) > 1 and sowings_left > 1:
            waits[i] = table.legal & ~capturing_piles(table.pile_sizes)


@entry
def _classify_turns(tables: Array, rows: Array, hands: Array, kinds: Array, keys: Array) -> None:
    for i in range(len(rows)):
        table = tables[rows[i]]
        if not table.sowing:
            kinds[i] = BETTING
        elif on_the_clock(table):
            kinds[i] = ON_THE_CLOCK
        elif count_bits(sowers_at(table)) > 1:
            kinds[i] = PLAIN
        else:
            kinds[i], key = SOWING_ALONE, derive(derive(hands[i], table.live), table.pile_sizes)
            key = derive(derive(key, table.player), up_cards_of(table, table.player))
            for pile in range(NUM_PILES):
                for height in range(size_of(table.pile_sizes, pile)):
                    key = derive(key, table.piles[pile, height])
            keys[i] = derive(key, table.quiet_sows)


@entry
def _value_offers(tables: Array, choices: Array, decks: Array, offers: Array) -> None:
    """Fill `offers` with the strength of the mover's hand after its best capture."""
    for i in range(len(choices)):
        table = tables[choices[i]]
        seat, sizes = table.player, table.pile_sizes
        hole = int(decks[i, hole_place(table, seat, 0)]), int(decks[i, hole_place(table, seat, 1)])
        hand = with_pair(tally_of(up_cards_of(table, seat)), hole)
        piles = capturing_piles(sizes) if table.sowing else 0
        offers[i] = best_promises(table, sizes, piles, (hand, hand))[0]
