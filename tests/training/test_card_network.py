import numpy as np
import pytest
import torch
from network_help import scrambled
from training_help import mid_game

from pokerzoo.envs import cow_poke_v0, israeli_poker_v0
from pokerzoo.envs.engine.layout import CARD
from pokerzoo.envs.poker.cards import NUM_CARDS, parse_card
from pokerzoo.training.networks.hands import card_codes


def outputs_of(network, observations, masks):
    logits, values = network(torch.tensor(observations), torch.tensor(masks != 0))
    return np.column_stack([logits, values])


@pytest.mark.parametrize("game", [cow_poke_v0, israeli_poker_v0])
def test_the_names_of_the_suits_do_not_matter_but_ranks_do(game):
    env, step = mid_game(game, moves=12, features=False)
    network, layout = scrambled(env.game_spec, "cards", width=16), game.GAME.layout

    def outputs_with(flipped_bit):
        observations = step.observation.copy()
        for block in (block for block in layout.raw if block.unit == CARD):
            codes = observations[:, layout.offsets[block.name]]
            cards = (codes / CARD).astype(int) - 1
            is_changed = (cards >= 0) & (cards < (NUM_CARDS if flipped_bit < 4 else 48))
            codes[is_changed] = ((cards[is_changed] ^ flipped_bit) + 1) * CARD
        return outputs_of(network, observations, step.action_mask)

    assert outputs_with(1) == pytest.approx(outputs_with(0), abs=1e-3)
    assert outputs_with(4) != pytest.approx(outputs_with(0), abs=1e-3)


def test_moving_the_columns_round_moves_the_logits_with_them():
    env, step = mid_game(israeli_poker_v0, moves=22, features=False)
    network, moved = scrambled(env.game_spec, "cards", width=16), step.observation.copy()
    board = env.game_spec.layout.offsets["board"]
    moved[:, board] = np.roll(moved[:, board].reshape(64, -1, 5), 1, axis=2).reshape(64, -1)
    before = outputs_of(network, step.observation, step.action_mask)
    after = outputs_of(network, moved, np.roll(step.action_mask, 1, axis=1))
    assert after != pytest.approx(before, abs=1e-3)
    assert after == pytest.approx(before[:, [4, 0, 1, 2, 3, 5]], abs=1e-3)


def test_a_wild_card_has_neither_rank_nor_suit():
    env, step = mid_game(israeli_poker_v0, features=False, wild_ranks="J")
    network, observations = scrambled(env.game_spec, "cards"), torch.tensor(step.observation[:2])
    cards = torch.tensor([[parse_card("Jh")], [parse_card("2h")]])
    observations[:, env.game_spec.layout.offsets["card"]] = (cards + 1) * CARD
    jack, deuce = network.arrangement(observations, network.reader).offered[0]
    assert jack.nonzero().flatten().tolist() == [18]
    assert deuce.nonzero().flatten().tolist() == [0, 15]


@pytest.mark.parametrize("sow_from", ["top", "bottom"])
def test_attention_over_the_piles_can_express_a_capture(sow_from):
    env, step = mid_game(cow_poke_v0, tables=256, moves=9, features=False, sow_from=sow_from)
    network, layout = scrambled(env.game_spec, "cards"), env.game_spec.layout
    piles = network.arrangement
    piles.attention[:] = torch.eye(16, 10)
    piles.takes[:, 0] = 2 * torch.eye(16)[1] - 1
    piles.prefers_top[:, 0] = torch.tensor([1, -1])
    hands = piles(torch.tensor(step.observation), network.reader)
    foreseen = hands.taken[:, :, 0].T.numpy() * step.action_mask[:, :10]
    rows, actions = np.flatnonzero(foreseen.max(axis=1) > 0.5), foreseen.argmax(axis=1)
    assert len(rows) > 20

    env.step(np.where(foreseen.max(axis=1) > 0.5, actions, step.action_mask.argmax(axis=1)))
    blocks = layout.decode(env.observe(step.player).observation[rows])
    cards = np.hstack([blocks["hole_cards"][:, 0], blocks["up_cards"][:, 0]]) * CARD
    held = network.reader.count(card_codes(torch.tensor(cards)).T)
    assert torch.allclose((hands.mine + hands.offered)[actions[rows], rows], held, atol=0.01)
