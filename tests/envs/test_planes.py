"""The planes encodings, and the state from a seat's side."""

import numpy as np
import pytest
from env_kit.random_play import MODULES, random_options, random_steps, random_turns

from pokerzoo.envs import cow_poke_v0, game_spec, israeli_poker_v0


def test_planes_lie_in_their_space_and_lose_nothing_from_any_seat(variant):
    module, options = variant
    raw = module.batch_env(16, seed=0, features=False, **options)
    floats, small = (
        module.batch_env(16, seed=0, encoding=encoding, **options)
        for encoding in ("planes", "planes_uint8")
    )
    spec, batches = raw.game_spec, (raw, floats, small)
    for move, steps in enumerate(zip(*(random_steps(each, 90) for each in batches), strict=True)):
        views = steps if move % 2 else [batch.observe(1) for batch in batches]
        for batch, view in zip(batches, views, strict=True):
            assert np.array_equal(spec.as_codes(view.observation), views[0].observation)
            assert view.observation[move % 16] in batch.single_observation_space
            assert view.observation.dtype == batch.single_observation_space.dtype
    assert np.array_equal(spec.to_planes(views[0].observation), views[1].observation)
    np.testing.assert_equal(*(module.decode(view.observation) for view in views[1:]))


def test_an_aec_environment_gives_the_same_planes_to_the_end(variant):
    module, options = variant
    env, planes = module.env(**options), module.env(encoding="planes", **options)
    env.reset(seed=2), planes.reset(seed=2)
    for _ in zip(random_turns(env), random_turns(planes), strict=True):
        full, seen = (each.observe("player_1")["observation"][None] for each in (env, planes))
        assert np.array_equal(env.game_spec.with_features(seen), full)


def test_cow_pokes_piles_have_a_plane_each():
    position = cow_poke_v0.position(deck=range(52), encoding="planes")
    position.step(11), position.step(11)
    blocks = cow_poke_v0.decode(position.observe(0)["observation"])
    assert np.argwhere(blocks["hole_cards"]).tolist() == [[0, 0], [0, 2]]
    assert blocks["face_down_cards"][:3].tolist() == [0, 2, 0]
    assert np.flatnonzero(blocks["pile_cards"][3]).tolist() == [17, 27, 37]
    by_card = [blocks[name][[17, 27, 37]] for name in ("first_cards", "last_cards", "card_order")]
    assert np.array_equal(by_card, [[1, 0, 0], [0, 0, 1], [1, 2, 3]])
    assert blocks["dealer"].argmax() == 1
    assert blocks["stacks"][0] == 199


def test_israeli_pokers_columns_have_a_plane_each():
    position = israeli_poker_v0.position(deck=range(52), encoding="planes_uint8")
    position.step(3)
    blocks = israeli_poker_v0.decode(position.observe(1)["observation"])
    assert np.flatnonzero(blocks["board"][1, 3]).tolist() == [6, 10]
    assert np.flatnonzero(blocks["card"]).tolist() == [11]


@pytest.mark.parametrize("game", MODULES)
def test_the_bound_that_allows_bytes_holds_in_play(game):
    for seed in range(12):
        options = random_options(game, np.random.default_rng(seed))
        batch = MODULES[game].batch_env(64, seed, features=False, **options)
        spec = batch.game_spec
        highest = np.max([step.observation.max(0) for step in random_steps(batch, 60)], axis=0)
        numbers = spec.layout.decode(highest)
        amounts = [numbers[block.name].max() for block in spec.layout.raw if not block.holds_cards]
        assert max(amounts) <= spec.options.max_observed()


def test_bytes_are_refused_where_a_number_would_not_fit():
    with pytest.raises(ValueError, match='can reach 400, which "planes_uint8" cannot hold'):
        game_spec("cow_poke", limit="no_limit", encoding="planes_uint8")
    with pytest.raises(ValueError, match="did you mean 'planes'"):
        game_spec("cow_poke", encoding="plane")


@pytest.mark.parametrize("encoding", ["codes", "planes"])
def test_an_observation_that_was_changed_is_refused(module, encoding):
    position = module.position(0, encoding=encoding)
    spec, seen = position.game_spec, position.observe(0)["observation"][None]
    noise = np.random.default_rng(0).normal(0, 1e6, seen.shape)
    for changed in (seen * 0.5 - 1, noise, np.abs(noise)):
        with pytest.raises(ValueError, match="not scaled or normalised"):
            spec.as_codes(changed)
    for value, name in ((np.nan, "NaN"), (np.inf, "inf")):
        seen[0, -1] = value
        with pytest.raises(ValueError, match=f"holds {name} at {seen.size - 1}"):
            spec.as_codes(seen)


def test_a_state_from_the_movers_side_is_its_observation_with_the_cards_turned_up(variant):
    module, options = variant
    batch = module.batch_env(8, seed=0, features=False, **options)
    for step in random_steps(batch, 45):
        state, seen = module.decode(batch.state(step.player)), module.decode(step.observation)
        assert np.array_equal(state["deck"], module.decode(batch.state())["deck"])
        for block in module.GAME.layout.raw:
            hidden = (seen[block.name] == 53) & block.holds_cards
            assert np.array_equal(state[block.name][~hidden], seen[block.name][~hidden])
            assert (state[block.name][hidden] < 53).all()
