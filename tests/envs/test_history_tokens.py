"""The history as tokens says what the history as tuples says, from every source."""

import numpy as np
import pytest
from env_kit.random_play import random_actions

from pokerzoo.envs import cow_poke_v0, game_spec
from pokerzoo.envs.engine import history
from pokerzoo.envs.engine.table_batch import TableBatch
from pokerzoo.envs.engine.turns import keep_history_for, turns_by_policy
from pokerzoo.envs.poker import card_name

CALL, RAISE = 11, 12


def as_tuples(tokens, observer, players):
    entries = []
    for kind, seat, action, place, card in tokens[tokens[:, history.KIND] > 0].tolist():
        seat = (observer + seat - 1) % players
        if kind == history.SEEN:
            entries.append(("card", place - 1, card_name(card - 1)))
        elif kind == history.MOVE:
            entries.append(("move", seat, action - 1))
        else:
            entries.append(("deal" if kind == history.DEAL else "draw", seat))
    return entries


def current_hand(position, seat):
    entries = position.history(seat)
    return list(entries[max(at for at, entry in enumerate(entries) if entry[0] == "deal") :])


def follow_a_batch(module, options, steps):
    batch, random = module.batch_env(2, history=True, **options), np.random.default_rng(0)
    positions = [module.position(seed, **options) for seed in (5, 6)]
    step, spec = batch.reset(seeds=[5, 6]), batch.game_spec
    for move in range(steps):
        seat = move % spec.num_players
        movers, others = batch.history_tokens(), batch.history_tokens(seat, spec.max_tokens)
        assert (others < spec.token_sizes).all()
        assert others.min() == 0
        actions = random_actions(step.action_mask, random)
        actions[0] = -1 if move % 7 == 0 else actions[0]
        for table, position in enumerate(positions):
            own = position.history_tokens(position.player, movers.shape[1])
            assert np.array_equal(movers[table], own)
            assert as_tuples(others[table], seat, spec.num_players) == current_hand(position, seat)
            assert step.player[table] == position.player
            if actions[table] >= 0:
                position.step(actions[table])
            if position.done:
                position.restart()
        step = batch.step(actions)


def test_a_batch_and_a_position_give_the_tokens_of_the_current_hands_history(variant):
    follow_a_batch(*variant, steps=100)


def test_the_history_holds_the_moves_and_draws_inside_a_start():
    start = {"deck": "As ? Ah", "actions": [CALL, CALL, 2, 1, 9, CALL, CALL], "draws": [1]}
    options = {"start": start, "max_quiet_sows": 0}
    follow_a_batch(cow_poke_v0, options, steps=60)
    tokens = cow_poke_v0.position(0, **options).history_tokens(0)
    assert (tokens[tokens[:, history.KIND] == history.MOVE, history.ACTION] - 1).tolist() == (
        start["actions"]
    )
    assert tokens[tokens[:, history.KIND] == history.DRAW, history.SEAT][0] == 2


def test_tokens_tell_apart_what_an_observation_forgets():
    twins = [cow_poke_v0.position(0, num_players=3) for _ in range(2)]
    lines = [CALL, RAISE, RAISE, RAISE], [RAISE, CALL, RAISE, RAISE]
    for position, line in zip(twins, lines, strict=True):
        for action in line:
            position.step(action)
    np.testing.assert_equal(twins[0].observe(0), twins[1].observe(0))
    assert not np.array_equal(twins[0].history_tokens(0), twins[1].history_tokens(0))


def test_a_card_that_one_seat_sees_names_that_seat():
    position = cow_poke_v0.position(0, deck="As Kd 2c")
    position.step(CALL), position.step(CALL)
    assert position.history_tokens(0)[:6].tolist() == [
        [history.DEAL, 2, 0, 0, 0],
        [history.SEEN, 1, 0, 1, 52],
        [history.SEEN, 1, 0, 3, 1],
        [history.MOVE, 2, 1 + CALL, 0, 0],
        [history.MOVE, 1, 1 + CALL, 0, 0],
        [history.SEEN, 0, 0, 15, 1 + position.table.deck[14]],
    ]


class Reader:
    reads_history = True


def test_only_a_policy_that_asks_is_given_the_history():
    tables, policies = TableBatch(game_spec("cow_poke"), 4), [Reader(), object()]
    keep_history_for(tables, policies)
    tables.restart(tables.rows)
    movers = np.array([0, 1, 1, 0])
    (_, rows, asked), (_, _, spared) = turns_by_policy(tables, tables.rows, movers, policies)
    assert np.array_equal(asked["history"], tables.history_tokens(tables.rows)[rows])
    assert "history" not in spared


def test_copies_of_tables_take_their_histories_along():
    tables = TableBatch(game_spec("cow_poke"), 3)
    tables.keep_history(), tables.seed_all(0), tables.restart(tables.rows)
    before, taken = tables.history_tokens(tables.rows), tables.take(np.array([2, 2, 0]))
    assert np.array_equal(taken.history_tokens(taken.rows), before[[2, 2, 0]])
    taken.play(taken.rows, np.array([CALL, RAISE, CALL]))
    assert (taken.history_tokens(taken.rows)[:, -1, history.ACTION] - 1).tolist() == [11, 12, 11]
    assert np.array_equal(tables.history_tokens(tables.rows), before)


def test_a_history_that_is_missing_or_too_long_is_refused():
    tables = TableBatch(game_spec("cow_poke"), 1)
    keep_history_for(tables, [object()])
    tables.restart(tables.rows)
    with pytest.raises(RuntimeError, match="history=True"):
        tables.history_tokens(tables.rows)
    tables.keep_history()
    with pytest.raises(RuntimeError, match="dealt before its history was kept"):
        tables.history_tokens(tables.rows)
    with pytest.raises(ValueError, match="3 tokens, which do not fit in length=2"):
        cow_poke_v0.position(0).history_tokens(0, length=2)
