"""What `pretrained-v1` promises at any table, whatever it has learned."""

from itertools import combinations

import numpy as np
import pytest

from pokerzoo.envs import cow_poke_v0, game_spec, israeli_poker_v0
from pokerzoo.envs.cow_poke.rules.state import CALL, FOLD, RAISE
from pokerzoo.envs.engine.table_batch import TableBatch
from pokerzoo.envs.poker.cards import as_set
from pokerzoo.envs.poker.ranking import value_of
from pokerzoo.training.agents import load_agent

pytestmark = pytest.mark.filterwarnings("ignore:pretrained.* was trained with")


def turns_of(spec, mover, hands):
    """Every turn of that many hands, as one batch."""
    tables, agent, seen = TableBatch(spec, hands), load_agent(mover, spec), []
    tables.seed_all(3)
    tables.restart(rows := tables.rows)
    while len(rows):
        observations, masks = tables.observe(rows)
        seen.append((observations.copy(), masks))
        actions = agent.act({"observation": observations, "action_mask": masks})
        rows = rows[~tables.play(rows, actions, deal_on=False).done]
    observations, masks = map(np.concatenate, zip(*seen, strict=True))
    return {"observation": observations, "action_mask": masks}


@pytest.mark.parametrize(
    "options",
    [
        {"stack": 3},
        {"stack": [5, 20], "ante": 20},
        {"stack": [4, 9, 20], "num_players": 3},
        {"stack": 20, "limit": "no_limit"},
    ],
)
def test_the_value_stays_within_what_the_stacks_allow(options):
    spec = game_spec("cow_poke", max_quiet_sows=3, **options)
    turns = turns_of(spec, "maniac", 40)
    seen, values = (
        cow_poke_v0.decode(turns["observation"]),
        load_agent("pretrained-v1", spec).value(turns),
    )
    chips = seen["stacks"] + seen["committed"]
    matched = np.minimum(chips[:, 1:], chips[:, :1])
    assert (values >= -matched.max(axis=1)).all()
    assert (values <= matched.sum(axis=1)).all()
    assert values.min() < 0 < values.max()


@pytest.mark.parametrize(
    "options", [{"scoring": "majority", "sweep_multiplier": 1}, {"wild_ranks": "27J"}]
)
def test_the_value_stays_within_the_scores(options):
    spec = game_spec("israeli_poker", **options)
    values = load_agent("pretrained-v1", spec).value(turns_of(spec, "random", 30))
    low, high = spec.options.reward_range()
    assert low <= values.min() < 0 < values.max() <= high


@pytest.mark.parametrize("options", [{}, {"num_players": 4}, {"limit": "no_limit"}])
@pytest.mark.parametrize("factor", [10, 1000])
def test_scaling_all_chips_scales_the_value_and_changes_no_probability(options, factor):
    answers = []
    for unit in (1, factor):
        chips = {"ante": 2 * unit, "bet": 4 * unit, "stack": 60 * unit}
        spec = game_spec("cow_poke", max_quiet_sows=3, **chips, **options)
        turns, agent = turns_of(spec, "greedy", 20), load_agent("pretrained-v1", spec)
        answers.append((agent.action_probs(turns), agent.value(turns) / unit))
    for small, large in zip(*answers, strict=True):
        np.testing.assert_allclose(large, small, atol=1e-3)


def unbeatable_in_the_last_round(turns):
    seen = cow_poke_v0.decode(turns["observation"])
    for row in np.flatnonzero(seen["round"] == 4):
        hole, mine, theirs, piles = (
            [as_set(int(code) - 1) for code in codes if code]
            for codes in (
                seen["hole_cards"][row, 0],
                *seen["up_cards"][row, :2],
                seen["pile_cards"][row],
            )
        )
        unseen = {as_set(card) for card in range(52)} - {*hole, *mine, *theirs, *piles}
        value = value_of(sum(hole + mine))
        if all(value_of(sum(theirs) + a + b) <= value for a, b in combinations(unseen, 2)):
            yield row


@pytest.mark.parametrize("options", [{"ante": 20}, {"limit": "no_limit", "stack": 5000}])
def test_an_unbeatable_hand_never_folds_nor_ends_the_betting(options):
    spec = game_spec("cow_poke", max_quiet_sows=2, max_bets=3, **options)
    turns = {key: array[-400:] for key, array in turns_of(spec, "greedy", 80).items()}
    rows = list(unbeatable_in_the_last_round(turns))
    masks, chances = (
        turns["action_mask"][rows],
        load_agent("pretrained-v1", spec).action_probs(turns)[rows],
    )
    facing_a_bet = masks[:, FOLD] == 1
    assert (facing_a_bet & (masks[:, RAISE] == 1)).any()
    assert not chances[:, FOLD].any()
    assert not chances[facing_a_bet & (masks[:, RAISE] == 1), CALL].any()


def test_how_it_waits_tells_nothing_of_its_hole_cards():
    position = cow_poke_v0.position(seed=4)
    agent = load_agent("pretrained-v1", position.game_spec)
    for action in (CALL, CALL, 0, 5, 2):
        position.step(action)
    seat, rival = position.player, 1 - position.player
    views = [position.redeal(rival, seed).observe(seat) for seed in range(8)]
    seen = cow_poke_v0.decode([view["observation"] for view in views])
    waits = np.flatnonzero((seen["size"][0] > 0) & (seen["captures"][0] == 0))
    chances = agent.action_probs(views)[:, waits]
    chances /= chances.sum(axis=1, keepdims=True)
    assert len(np.unique(seen["hole_cards"][:, 0], axis=0)) > 4
    assert len(waits) > 2
    np.testing.assert_allclose(chances, chances[[0] * 8], atol=1e-5)


@pytest.mark.parametrize("game", [cow_poke_v0, israeli_poker_v0], ids=["cow", "israeli"])
def test_it_has_a_value_for_every_seat_on_turn_or_off(game):
    position = game.position(seed=2)
    agent = load_agent("pretrained-v1", position.game_spec)
    while position.legal_actions():
        views = [position.observe(seat) for seat in range(2)]
        assert np.isfinite(agent.value(views)).all()
        position.step(agent.act(views[position.player]))


@pytest.mark.parametrize(
    ("game", "options", "expected"),
    [
        ("cow_poke", {}, (6.5830, 1.5041)),
        ("cow_poke", {"num_players": 4}, (8.1547, 1.1221)),
        ("cow_poke", {"limit": "pot"}, (6.6799, 0.5222)),
        ("israeli_poker", {}, (2.0304, 0.1589)),
    ],
)
def test_neither_its_weights_nor_its_search_ever_change(game, options, expected):
    spec = game_spec(game, **options)
    turns, agent = turns_of(spec, "greedy-v0", 20), load_agent("pretrained-v1", spec)
    mean_action = (agent.action_probs(turns) @ np.arange(spec.num_actions)).mean()
    assert (mean_action, agent.value(turns).mean()) == pytest.approx(expected, abs=1e-3)
