from itertools import combinations

import numpy as np
import pytest

from pokerzoo.envs import cow_poke_v0, game_spec
from pokerzoo.envs.cow_poke.observation.public_state import rebuild
from pokerzoo.envs.cow_poke.rules.state import CALL, TABLE
from pokerzoo.envs.poker.cards import as_set
from pokerzoo.envs.poker.outlook import grade_of_value, grade_parts
from pokerzoo.envs.poker.ranking import TWO_PAIR, value_of
from pokerzoo.training.agents import load_agent
from pokerzoo.training.agents.planning.sowing import SowingSearch
from pokerzoo.training.arena import evaluate
from pokerzoo.training.frozen.cow_poke.best_finish import best_finish
from pokerzoo.training.frozen.cow_poke.reach import MAX_DEPTH, REACH, find_pairs


def test_the_best_finish_is_the_best_of_all_pairs():
    random, categories = np.random.default_rng(0), set()
    for _ in range(300):
        pack = range(random.choice([0, 28]), 52)  # a short pack makes the rare hands
        cards = [as_set(card) for card in random.permutation(pack)]
        hand, piles = sum(cards[:4]), cards[4 : random.choice([12, 18])]
        best = grade_of_value(max(value_of(hand | a | b) for a, b in combinations(piles, 2)))
        found = best_finish(hand, sum(piles))
        assert found <= best
        if grade_parts(best)[0] > TWO_PAIR:
            assert grade_parts(found)[:2] == grade_parts(best)[:2]
            categories.add(grade_parts(best)[0])
    assert len(categories) == 6


@pytest.mark.parametrize("sow_from", ["top", "bottom"])
def test_a_search_for_goals_finds_every_goal_that_takes_its_depth(sow_from):
    position, random = cow_poke_v0.position(seed=2, sow_from=sow_from), np.random.default_rng(0)
    layout, table, reach = cow_poke_v0.GAME.layout, np.zeros(1, TABLE)[0], np.zeros(1, REACH)[0]
    while CALL in position.legal_actions() or position.table.quiet_sows < 3:
        legal = position.legal_actions()
        position.step(CALL if CALL in legal else random.choice(legal))
    raw = position.observe(position.player)["observation"][: layout.raw_size]
    rebuild(raw.view(layout.raw_dtype)[0], table)

    def found(depth, goals_only=False):
        find_pairs(table, reach, 1 << position.legal_actions()[0], 20, depth, goals_only)
        return {tuple(pair) for pair in reach.pairs[: reach.count].tolist()}

    every, spared = found(3), 0
    for low, high in every - found(2):
        reach.goals[:] = 0
        reach.goals[low], reach.goals[high] = 1 << high, 1 << low
        assert (low, high) in found(3, goals_only=True)
        spared += len(every) - reach.count
    assert spared


def pairs_by_playing(position, piles, depth):
    found = set()
    for pile in piles:
        after = position.copy()
        after.step(pile)
        shown = cow_poke_v0.decode(after.observe(position.player)["observation"])["up_cards"][0] - 1
        if shown[0] >= 0:
            found.add(tuple(sorted(shown[:2])))
        elif depth > 1:
            found |= pairs_by_playing(after, after.legal_actions(), depth - 1)
    return found


@pytest.mark.parametrize("sow_from", ["top", "bottom"])
@pytest.mark.parametrize(("clock", "depth"), [(20, 3), (0, MAX_DEPTH)])
def test_the_search_finds_the_pairs_that_playing_finds(sow_from, clock, depth):
    position = cow_poke_v0.position(seed=1, sow_from=sow_from, max_quiet_sows=clock)
    while CALL in position.legal_actions():
        position.step(CALL)
    for _ in range(4 if clock else 0):  # level piles offer little
        position.step(position.legal_actions()[1])
    layout, table, reach = cow_poke_v0.GAME.layout, np.zeros(1, TABLE)[0], np.zeros(1, REACH)[0]
    raw = position.observe(position.player)["observation"][: layout.raw_size]
    rebuild(raw.view(layout.raw_dtype)[0], table)
    total = 0
    for pile in position.legal_actions()[:4]:
        find_pairs(table, reach, 1 << pile, clock, depth)
        found = {tuple(pair) for pair in reach.pairs[: reach.count]}
        assert found == pairs_by_playing(position, [pile], depth)
        total += len(found)
    assert total


@pytest.mark.parametrize("options", [{}, {"num_players": 3, "max_quiet_sows": 10_000}])
def test_an_agent_gains_by_searching_its_sowings(options):
    spec = game_spec("cow_poke", **options)
    searching = SowingSearch(load_agent("caller", spec))
    assert evaluate(spec, [searching, "caller"], deals=600).results[0].ci95[0] > 0


def test_among_rivals_it_leans_on_how_to_wait_but_not_on_whether():
    position, leans = cow_poke_v0.position(seed=4), 0
    plain = load_agent("random", position.game_spec)
    for action in (CALL, CALL):
        position.step(action)
    for _ in range(12):
        view = position.observe(position.player)
        own, leaned = (agent.action_probs(view) for agent in (plain, SowingSearch(plain)))
        captures = np.flatnonzero(cow_poke_v0.decode(view["observation"])["captures"])
        np.testing.assert_allclose(leaned[captures], own[captures])
        assert leaned.sum() == pytest.approx(1)
        leans += len(captures) > 0 and not np.allclose(leaned, own, atol=0.01)
        position.step(max(set(position.legal_actions()) - {*captures}))
    assert leans
