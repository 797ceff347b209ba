import io
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from env_kit.random_play import MODULES
from pettingzoo.test import render_test
from visual.kit import GAMES, cards_named, cards_seen

from pokerzoo.envs import cow_poke_v0, extras
from pokerzoo.envs.cow_poke.rules.state import FOLD, RAISE


@pytest.mark.parametrize("game", GAMES)
def test_pettingzoo_render_test(game):
    render_test(MODULES[game].env)


@pytest.mark.parametrize("game", GAMES)
def test_frames_keep_one_even_size_as_video_encoders_need(game):
    env = MODULES[game].env(render_mode="rgb_array")
    env.reset(seed=0)
    first = env.render()
    env.step(env.position.legal_actions()[-1])
    second = env.render()
    assert first.shape == second.shape == (780, 1040, 3)
    assert (first != second).any()


def test_render_shows_everything_unless_given_an_agent():
    env = cow_poke_v0.env(render_mode="ansi", num_players=3)
    env.reset(seed=0)
    assert len(cards_named(env.render())) == 6
    assert cards_named(env.render("player_1")) == cards_seen(env.position, 1)


def test_human_mode_prints_after_each_move_with_letters_where_symbols_cannot_go(monkeypatch):
    written = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(written, "ascii", write_through=True))
    env = cow_poke_v0.env(render_mode="human")
    env.reset(options={"deck": range(51, -1, -1)})
    env.step(RAISE)
    assert written.getvalue().count(b"[As Ad]") == 2
    assert b"player_0 to answer a bet of 2" in written.getvalue()


def test_a_match_shows_how_the_last_hand_ended():
    env = cow_poke_v0.env(render_mode="ansi", hands=3)
    env.reset(seed=0, options={"dealer": 1})
    env.step(RAISE)
    env.step(FOLD)
    ended, dealt = env.render().split("Cow Poke, hand 2 of 3")
    assert "player_1 wins the pot of 2" in ended
    assert "player_0 to check or bet" in dealt
    assert "Last hand: player_1 wins the pot of 2" in env.picture().svg()


def test_a_notebook_gets_well_formed_svg():
    env = cow_poke_v0.env()
    env.reset(seed=0)
    root = ElementTree.fromstring(env.picture("player_0")._repr_svg_())
    ids = {element.get("id") for element in root.iter()}
    links = {element.get("href")[1:] for element in root.iter() if element.get("href")}
    assert links
    assert links <= ids


def test_pixels_show_each_card_where_the_scene_puts_it():
    env = cow_poke_v0.env()
    env.reset(options={"deck": range(51, -1, -1)})  # the ace of diamonds is seat 0's top card
    scene = env.picture("player_0")
    ace = next(shape for shape in scene.shapes if getattr(shape, "place", None) == 2)
    assert np.array_equal(scene.pixels()[round(ace.y), round(ace.x)] > 128, [True, False, False])


def test_a_wrong_render_mode_names_the_nearest():
    with pytest.raises(ValueError, match="did you mean 'rgb_array'"):
        cow_poke_v0.env(render_mode="rgbarray")


def test_pixels_without_pillow_say_what_to_install(monkeypatch):
    monkeypatch.setattr(extras, "missing_from", lambda extra: ["PIL"])
    with pytest.raises(ImportError, match="extra 'render'"):
        cow_poke_v0.env(render_mode="rgb_array")


def test_render_without_a_mode_warns():
    with pytest.warns(UserWarning, match="needs a render_mode"):
        assert cow_poke_v0.env().render() is None


def test_environments_and_help_import_no_drawing_library():
    code = (
        "import sys, pokerzoo.cli.play, pokerzoo.cli.replay\n"
        "assert 'numba' not in sys.modules\n"
        "import pokerzoo.envs\n"
        "assert not {'PIL', 'fastapi'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
