import runpy
from pathlib import Path

import numpy as np

STUDY = runpy.run_path(str(Path(__file__).parents[1] / "examples/cow_poke_study.py"))


def test_with_no_waiting_every_capture_is_on_the_clock_and_the_draw_is_fair():
    rewards, clock_share, forced_first = STUDY["self_play"](400, "pretrained-v0", max_quiet_sows=0)
    assert clock_share == 1
    assert not rewards.sum(axis=1).any()
    assert 0.35 < np.mean(forced_first[forced_first >= 0]) < 0.65


def test_with_the_usual_clock_some_captures_are_chosen():
    assert 0.3 < STUDY["self_play"](100, "pretrained-v0")[1] < 0.95
