import numpy as np
import pytest

from pokerzoo.envs import israeli_poker_v0
from pokerzoo.envs.israeli_poker.observation.raw import ME, OPPONENT
from pokerzoo.envs.poker.cards import as_set, parse_cards
from pokerzoo.envs.poker.ranking import value_with_wilds
from pokerzoo.training.agents import load_agent
from pokerzoo.training.frozen.israeli_poker.last_row import read_last_row
from pokerzoo.training.frozen.israeli_poker.network_inputs import INPUTS, work_out_inputs
from pokerzoo.training.frozen.israeli_poker.next_card import DRAWS, list_draws, race
from pokerzoo.training.frozen.israeli_poker.placing import LAST_ROW

LAYOUT = israeli_poker_v0.GAME.layout
DEUCES = 1


def after(moves, seed, **options):
    position = israeli_poker_v0.position(seed=seed, **options)
    agent = load_agent("greedy", position.game_spec)
    for _ in range(moves):
        position.step(agent.act(position.observe(position.player)))
    return position


def read(position):
    raw = position.observe(position.player)["observation"][: LAYOUT.raw_size]
    rows = np.zeros(2, LAST_ROW)
    return read_last_row(raw.view(LAYOUT.raw_dtype)[0], rows), rows[0]


def hidden_cards(position, seat):
    codes = LAYOUT.decode(position.observe(seat)["observation"])["board"][ME, -5:]
    return {column: as_set(int(code) - 1) for column, code in enumerate(codes) if code}


def test_the_opponents_placements_point_to_its_cards():
    beliefs = []
    for seed in range(8):
        position = after(35, seed)
        _, row = read(position)
        cards = row.cards.tolist()
        np.testing.assert_allclose(row.beliefs[OPPONENT].sum(axis=1), 1, atol=1e-6)
        for column, card in hidden_cards(position, position.player).items():
            assert row.beliefs[ME, column, cards.index(card)] > 0.999
            assert row.beliefs[OPPONENT, :, cards.index(card)].max() < 1e-3
        for column, card in hidden_cards(position, 1 - position.player).items():
            beliefs.append(row.beliefs[OPPONENT, column, cards.index(card)])
    assert np.mean(beliefs) > 1.5 / 9  # nine cards are unseen


def test_only_a_face_down_last_row_is_read():
    assert not read(after(29, 0))[0]
    assert read(after(30, 0))[0]
    assert not read(after(30, 0, hidden_row=4))[0]


def test_what_is_kept_from_call_to_call_changes_no_result():
    positions = [
        after(moves, seed, **options)
        for seed in range(2)
        for options in ({}, {"wild_ranks": "9"}, {"scoring": "majority"}, {"sweep_multiplier": 5})
        for moves in (30, 31, 34, 32, 37, 37)
    ]
    views = np.array([each.observe(seat)["observation"] for each in positions for seat in (0, 1)])

    def leads(views, kept):
        inputs = np.zeros(len(views), INPUTS)
        work_out_inputs(views, inputs, np.zeros(kept, LAST_ROW), np.zeros(2, DRAWS))
        return inputs["leads"]

    alone = np.concatenate([leads(view[None], 2) for view in views])
    assert alone.any(axis=(1, 2)).all()
    for kept in (3, 200):
        np.testing.assert_array_equal(leads(views, kept), alone)


@pytest.mark.parametrize("mine", ["Ah 9h 4h 2c", "Ah 9h 4h Kh", "5c 6d 7h", "5c 6d 7h 8s 9s"])
def test_the_race_of_two_columns_is_what_dealing_every_card_gives(mine):
    own, rival = (sum(map(as_set, parse_cards(cards))) for cards in (mine, "Qs Qd 3c 2d"))
    unseen = [as_set(card) for card in range(52) if not as_set(card) & (own | rival)]
    draws = np.zeros(2, DRAWS)
    for record, cards in zip(draws, (own, rival), strict=True):
        list_draws(record, cards, sum(unseen), DEUCES)

    def values(cards):
        more = unseen if cards.bit_count() < 5 else [0]
        return np.array([value_with_wilds(cards | card, DEUCES) for card in more], np.int64)

    leads = np.sign(values(own)[:, None] - values(rival)).mean(axis=1)
    standing = np.sign(value_with_wilds(own, DEUCES) - values(rival)).mean()
    assert race(*draws) == pytest.approx((standing, leads.mean(), leads.std(), leads.max()))
