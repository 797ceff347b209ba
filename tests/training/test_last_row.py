import numpy as np

from pokerzoo.envs import israeli_poker_v0
from pokerzoo.envs.israeli_poker.analysis.last_row import read_last_row
from pokerzoo.envs.israeli_poker.analysis.placing import LAST_ROW
from pokerzoo.envs.israeli_poker.observation.raw import ME, OPPONENT
from pokerzoo.envs.poker.cards import as_set
from pokerzoo.training.agents import load_agent

LAYOUT = israeli_poker_v0.GAME.layout


def after(moves, seed, **options):
    position = israeli_poker_v0.position(seed=seed, **options)
    agent = load_agent("greedy", position.game_spec)
    for _ in range(moves):
        position.step(agent.act(position.observe(position.player)))
    return position


def read(position):
    raw = position.observe(position.player)["observation"][: LAYOUT.raw_size]
    row = np.zeros(1, LAST_ROW)[0]
    return read_last_row(raw.view(LAYOUT.raw_dtype)[0], row), row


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
    assert read(after(29, 0))[0] == -1
    assert read(after(30, 0))[0] >= 0
    assert read(after(30, 0, hidden_row=4))[0] == -1
