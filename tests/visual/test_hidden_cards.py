import numpy as np
import pytest
from env_kit.random_play import random_options
from visual.kit import GAMES, cards_drawn, cards_named, cards_seen, random_episode

from pokerzoo.envs.drawing import View
from pokerzoo.envs.drawing.rendering import render
from pokerzoo.envs.drawing.story import beats_of
from pokerzoo.envs.drawing.svg import svg_of


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("seed", range(4))
def test_redealing_what_a_seat_cannot_see_changes_nothing_it_is_shown(game, seed):
    options = random_options(game, np.random.default_rng(seed)) | {"hands": 1}
    positions = random_episode(game, seed, **options)
    for index, position in [*enumerate(positions)][::-3]:
        seat = index % position.game_spec.num_players
        view, twin = View.of(position, seat), View.of(position.redeal(seat, seed=index), seat)
        assert view.text() == twin.text()
        assert view.choices() == twin.choices()
        assert view.scene(tall=index % 2) == twin.scene(tall=index % 2)


@pytest.mark.parametrize("game", GAMES)
def test_redealing_changes_the_pixels_only_of_the_view_of_everything(game):
    position = random_episode(game, seed=1)[1]
    seat = 1 - position.player
    twin = position.redeal(seat, seed=0)
    assert np.array_equal(render(position, "rgb_array", seat), render(twin, "rgb_array", seat))
    assert not np.array_equal(render(position, "rgb_array"), render(twin, "rgb_array"))


@pytest.mark.parametrize(
    ("game", "options"), [("cow_poke", {"num_players": 3}), ("israeli_poker", {"hidden_row": 4})]
)
def test_a_story_shows_exactly_the_cards_that_the_seat_has_seen(game, options):
    positions = random_episode(game, seed=3, **options)
    assert len(positions) > 20
    for position, beat in zip(positions, beats_of(positions, seat=1), strict=True):
        seen, scene = cards_seen(position, 1), beat.view.scene()
        assert sorted(card.face.card for card in cards_drawn(scene)) == sorted(seen)
        assert cards_named(svg_of(scene, interactive=True)) == seen
        assert cards_named(" ".join([beat.view.text(), *beat.lines])) == seen
