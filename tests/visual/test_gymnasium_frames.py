import gymnasium
import numpy as np
from visual.kit import cards_named

from pokerzoo.training.selfplay import SeatVecEnv


def test_gymnasium_shows_its_seat_and_then_the_showdown():
    env = gymnasium.make("pokerzoo/CowPoke-v0", opponent="caller", render_mode="ansi")
    _, info = env.reset(seed=1)
    assert len(cards_named(env.render())) in (2, 32)  # its hole cards, and perhaps the piles
    done = False
    while not done:
        _, _, done, _, info = env.step(info["action_mask"].nonzero()[0][-1])
    assert env.render().count(" shows ") == 2


def test_gymnasium_collects_frames_in_its_list_modes():
    for mode, kind in (("rgb_array_list", np.ndarray), ("ansi_list", str)):
        env = gymnasium.make("pokerzoo/IsraeliPoker-v0", render_mode=mode)
        env.step(env.reset(seed=1)[1]["action_mask"].argmax())
        assert [type(frame) for frame in env.render()] == [kind, kind]


def test_vector_environments_show_each_table_as_its_seat_sees_it():
    envs = gymnasium.make_vec("pokerzoo/CowPoke-v0", 3, seat=1, render_mode="ansi")
    envs.reset(seed=1, options={"deck": "2c As 3c Ah"})
    assert [cards_named(frame) for frame in envs.render()] == [cards_named("A♠ A♥")] * 3
    envs = SeatVecEnv("cow_poke", 9, variants=[{"num_players": 3}], render_mode="rgb_array")
    envs.reset()
    assert envs.render().shape == (2 * 780, 2 * 1040, 3)


def test_gymnasium_gives_what_record_video_reads():
    env = gymnasium.make("pokerzoo/IsraeliPoker-v0", render_mode="rgb_array")
    env.reset(seed=1)
    assert env.render().shape == (780, 1040, 3)
    assert env.metadata["render_fps"] == 2
