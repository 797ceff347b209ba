"""Other libraries' wrappers that need more than the extra `train`."""

import gymnasium
import numpy as np
import pytest
import supersuit
from moviepy import VideoFileClip
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecVideoRecorder

from pokerzoo.envs import israeli_poker_v0
from pokerzoo.training.selfplay import SeatVecEnv

ID = "pokerzoo/IsraeliPoker-v0"


def the_video_in(folder):
    (path,) = folder.glob("*.mp4")
    with VideoFileClip(str(path)) as clip:
        return clip.size, clip.fps, clip.n_frames


@pytest.mark.parametrize(
    "make",
    [lambda: SeatVecEnv("israeli_poker", 1, render_mode="rgb_array"), lambda: make_vec_env(ID)],
)
def test_vec_video_recorder_films_at_our_pace(make, tmp_path):
    envs = VecVideoRecorder(make(), str(tmp_path), lambda step: step == 0, video_length=2)
    envs.reset()
    for _ in range(2):
        envs.step(np.argmax(envs.env_method("action_masks"), axis=1))
    envs.close()
    assert the_video_in(tmp_path) == ([1040, 780], 2, 3)


def test_gymnasiums_record_video_films_the_vector_environment(tmp_path):
    envs = gymnasium.make_vec(ID, 1, render_mode="rgb_array")
    envs = gymnasium.wrappers.vector.RecordVideo(envs, str(tmp_path / "videos"))
    envs.step(envs.reset(seed=0)[1]["action_mask"].argmax(axis=1))
    envs.close()
    assert the_video_in(tmp_path / "videos") == ([1040, 780], 2, 2)


def test_supersuits_clones_of_an_unseeded_environment_get_their_own_cards():
    env = israeli_poker_v0.parallel_env()
    env.reset()
    one = supersuit.pettingzoo_env_to_vec_env_v1(env)
    tables = supersuit.concat_vec_envs_v1(one, 8, base_class="stable_baselines3")
    for _ in range(3):
        assert len({row.tobytes() for row in tables.reset()["observation"][::2]}) == 8
