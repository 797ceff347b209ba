"""`ranges` against Bayes' rule worked out by brute force, one whole deal at a time."""

import itertools
import runpy
import zlib
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from pokerzoo.envs import Position, Start, game_spec
from pokerzoo.envs.poker.cards import deck_text
from pokerzoo.training.agents import load_agent
from pokerzoo.training.ranges import ranges, removal
from pokerzoo.training.ranges.replay import Replay

FOLD, CALL, RAISE = 10, 11, 12
COW = game_spec("cow_poke_race", max_quiet_sows=2, features=False)
ISRAELI = game_spec("israeli_poker", features=False)


class Quirky:
    """Its odds are a hash of all that it is shown, the order of its hole cards included."""

    def __init__(self, salt=0, reads_history=False):
        self.salt, self.reads_history = salt, reads_history

    def key(self, turns, row):
        history = turns["history"][row].tobytes().rstrip(b"\0") if self.reads_history else b""
        seen = turns["observation"][row].tobytes() + history
        return zlib.crc32(seen, self.salt + int(turns["seat"][row]))

    def act(self, turns):
        masks = turns["action_mask"]
        keys = np.array([self.key(turns, row) for row in range(len(masks))])
        odds = masks * (1 + keys[:, None] % (1009 + 2 * np.arange(masks.shape[1])) % 7) ** 2.0
        odds[:, FOLD : FOLD + 1] *= 1e-3
        return odds / odds.sum(axis=1, keepdims=True)


class Remembering(Quirky):
    def reset(self, tables):
        self.memory = {}

    def key(self, turns, row):
        table = int(turns["table"][row])
        self.memory[table] = (3 * self.memory.get(table, 0) + super().key(turns, row)) % 2**32
        return self.memory[table]


def played(spec, moves, seed=0):
    position, agent = Position(spec, seed), load_agent(Quirky(), spec, seed)
    for _ in range(moves):
        position.step(agent.act(position.turn()))
    return position


def with_open_places(position, places):
    """The same hand, in a game whose start names every other card."""
    table, spec = position.table, position.game_spec
    deck = np.where(np.isin(np.arange(52), places), -1, table.deck)
    twin = Position(spec.replace(start=Start(deck_text(deck))), 0, deck_text(table.deck))
    for event in list(position.hands[-1].events)[1:]:
        twin.scripted_step(event.action, event.drawn)
    return twin


def chance_of_moves(position, deck, seat, policy):
    agent = load_agent(policy, position.game_spec)
    agent.reset()
    twin, chance = Position(position.game_spec, 0, deck_text(deck)), 1
    for event in list(position.hands[-1].events)[1 + int(twin.table.moves) :]:
        if event.seat == seat and len(twin.legal_actions()) > 1:
            chance *= agent.action_probs(twin.turn())[event.action]
        twin.scripted_step(event.action, event.drawn)
    return chance


def brute_force(position, mixtures, observer):
    """Each seat's posterior over its face-down cards. A mixture maps policies to their shares."""
    table, start = position.table, position.game_spec.start
    known = int(table.public) | (0 if observer is None else int(table.private[observer]))
    named = start.cards if start else np.full(52, -1)
    unseen = [at for at in range(52) if not known >> at & 1 and named[at] < 0]
    own = [[at for at in range(52) if (p & ~table.public) >> at & 1] for p in table.private]
    held = [at for at in unseen if any(at in places for places in own)]
    order = sorted if position.game_spec.name == "cow_poke" else list
    chances, totals = {}, [Counter() for _ in mixtures]
    for cards in itertools.permutations(table.deck[unseen].tolist(), len(held)):
        deck, weight = table.deck.copy(), 1
        deck[held] = cards
        deck[[at for at in unseen if at not in held]] = [*set(table.deck[unseen]) - set(cards)]
        for seat, mixture in enumerate(mixtures):
            if (key := (seat, *deck[own[seat]].tolist())) not in chances:
                chances[key] = sum(
                    share * chance_of_moves(position, deck, seat, policy)
                    for policy, share in mixture.items()
                )
            weight *= chances[key]
        for seat, total in enumerate(totals):
            total[tuple(order(deck[own[seat]].tolist()))] += weight
    return [{cards: weight / total.total() for cards, weight in total.items()} for total in totals]


def as_dict(seen):
    return dict(zip(map(tuple, seen.holdings.tolist()), seen.probabilities, strict=True))


def check(position, mixtures, observer):
    agents = [mixture if len(mixture) > 1 else next(iter(mixture)) for mixture in mixtures]
    found = ranges(position, agents, observer)
    for seen, expected in zip(found, brute_force(position, mixtures, observer), strict=True):
        assert seen.exact
        assert len(seen.holdings) == len(expected)
        assert as_dict(seen) == pytest.approx(expected, rel=1e-6)
    assert max(np.ptp(seen.probabilities) for seen in found) > 0.01


def test_a_whole_hand_of_cow_poke():
    check(played(COW, 8), [{Quirky(1): 1}, {Quirky(2): 1}], observer=0)


@pytest.mark.parametrize(
    "mixture",
    [
        {Quirky(reads_history=True): 1},
        {Remembering(): 1},
        {Quirky(1): 0.7, Remembering(2): 0.2, Quirky(3, reads_history=True): 0.1},
    ],
    ids=["history", "memory", "mixture"],
)
def test_public_ranges_of_every_kind_of_agent(mixture):
    check(with_open_places(played(COW, 9), range(6)), [mixture, mixture], observer=None)


@pytest.mark.parametrize(("observer", "places"), [(None, range(7)), (1, [0, 1, 2, 4, 5, 6, 7, 8])])
def test_card_removal_among_three_seats_and_a_named_hole_card(observer, places):
    position = with_open_places(played(COW.replace(num_players=3), 12), places)
    check(position, [{Quirky(seat): 1} for seat in range(3)], observer)


@pytest.mark.parametrize(
    ("hidden_row", "moves", "observer", "places"),
    [(5, 35, 1, range(40, 49)), (5, 33, None, range(40, 46)), (4, 32, 0, [31, 35, 39, 50, 51])],
)
def test_israeli_pokers_face_down_cards_and_the_card_in_hand(hidden_row, moves, observer, places):
    position = with_open_places(played(ISRAELI.replace(hidden_row=hidden_row), moves), places)
    check(position, [{Quirky(1): 0.5, Quirky(2): 0.5}, {Quirky(3): 1}], observer)


def test_a_starts_moves_are_evidence_only_if_the_agents_made_them():
    position, agents = played(COW, 8), [Quirky(), Quirky()]
    told = position.as_start(public=True)
    fresh = Position(COW.replace(start=replace(told, origin=None)), seed=1)
    assert np.ptp(ranges(fresh, agents)[0].probabilities) < 1e-12
    resumed = Position(COW.replace(start=replace(told, origin=Start())), seed=1)
    assert as_dict(ranges(resumed, agents)[0]) == pytest.approx(
        as_dict(ranges(position, agents)[0])
    )


def test_a_later_hand_of_a_match_is_replayed_as_it_was_seen():
    position = Position(COW.replace(hands=3, num_players=3, stack=[130, 140, 150]), seed=1)
    agent = load_agent(Quirky(), position)
    while position.table.hand < 1 or position.table.moves < 7:
        position.step(agent.act(position.turn()))
    turn = {key: np.asarray(value)[None] for key, value in position.turn().items()}
    for replay in (
        Replay.of_position(position, position.player, history=True),
        Replay.of_turns(position.game_spec, turn, history=True),
    ):
        tables = replay.tables
        np.testing.assert_array_equal(tables.observe(tables.rows)[0], turn["observation"])
        np.testing.assert_array_equal(tables.history_tokens(tables.rows), turn["history"])


def raises_with_pairs(observations, masks):
    ranks = (COW.layout.decode(observations)["hole_cards"][:, 0].astype(int) - 1) // 4
    return np.where((ranks[:, 0] == ranks[:, 1]) & (masks[:, RAISE] == 1), RAISE, CALL)


def test_a_move_that_the_agent_never_makes_leaves_the_range_as_it_was():
    position, agents = Position(COW, seed=0), [raises_with_pairs] * 2
    position.step(RAISE)
    before = ranges(position, agents)[1]
    assert np.count_nonzero(before.probabilities) == 13 * 6
    position.step(RAISE)
    position.step(FOLD)
    assert as_dict(ranges(position, ["caller", raises_with_pairs])[1]) == pytest.approx(
        as_dict(before)
    )


def test_a_showdown_leaves_no_doubt():
    position = Position(COW, seed=0)
    while not position.done:
        position.step(CALL if CALL in position.legal_actions() else position.legal_actions()[0])
    seen = ranges(position, ["random", "random"])[1]
    assert as_dict(seen) == {tuple(sorted(position.table.deck[[1, 3]].tolist())): 1}


def test_sampled_removal_says_so_and_is_close(monkeypatch):
    position = played(COW.replace(num_players=4), 14)
    agents = [Quirky(seat) for seat in range(4)]
    exact = ranges(position, agents, observer=0)
    monkeypatch.setattr(removal, "_MOST_PAIRS_AT_LAST", 190 * 1000)
    sampled = ranges(position, agents, observer=0)
    assert [seen.exact for seen in (*exact, *sampled)] == [True] * 5 + [False] * 3
    assert 0 < abs(exact[2].probabilities - sampled[2].probabilities).sum() < 0.05


def test_sampled_holdings_say_so(monkeypatch):
    monkeypatch.setattr("pokerzoo.training.ranges.posterior._MOST_HOLDINGS", 500)
    seen = ranges(played(ISRAELI.replace(hidden_row=4), 30), ["greedy"] * 2, observer=0)[1]
    assert not seen.exact
    assert seen.holdings.shape[1] == 5
    assert seen.probabilities.sum() == pytest.approx(1)


def samples_its_moves(observations, masks, random=np.random.default_rng(0)):  # noqa: B008
    return (masks * random.random(masks.shape)).argmax(axis=1)


@pytest.mark.parametrize("agent", ["search:samples=8", "plan:agent=greedy", samples_its_moves])
def test_an_agent_that_samples_its_answers_rules_nothing_out(agent):
    seen = ranges(played(COW, 9), [agent] * 2, observer=0)
    assert [each.exact for each in seen] == [True, False]
    assert 0 < seen[1].probabilities.min() < seen[1].probabilities.max() / 2


def test_whole_decks_are_dealt_from_the_joint_posterior():
    position = with_open_places(played(COW.replace(num_players=3), 12), range(8))
    seen = ranges(position, [Quirky(seat) for seat in range(3)])
    decks = seen.deal(10_000, seed=0)
    assert (np.sort(decks) == np.arange(52)).all()
    assert (decks[:, 8:] == position.table.deck[8:]).all()
    for each in seen:
        counts = Counter(map(tuple, np.sort(decks[:, each.places]).tolist()))
        shares = {cards: counts[cards] / len(decks) for cards in as_dict(each)}
        assert shares == pytest.approx(as_dict(each), abs=0.02)


@pytest.mark.parametrize(
    ("agents", "observer", "cause"),
    [
        ("greedy", 0, "list of 2 agents"),
        (["greedy"], 0, "one for each"),
        (["greedy"] * 2, 2, "observer"),
    ],
)
def test_bad_arguments_are_refused(agents, observer, cause):
    with pytest.raises(ValueError, match=cause):
        ranges(Position(COW, seed=0), agents, observer)


def test_the_example_finds_that_greedy_gives_bits_away_and_random_none(capsys):
    main = runpy.run_path(Path(__file__).parents[2] / "examples/bits_given_away.py")["main"]
    bits = {}
    for agent in "random", "greedy":
        main(agent, hands=3)
        bits[agent] = float(capsys.readouterr().out.split()[1])
    assert bits["random"] == 0 < bits["greedy"]
