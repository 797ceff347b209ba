from itertools import product

import pytest

from pokerzoo.envs import cow_poke_v0
from pokerzoo.envs.drawing import View
from pokerzoo.envs.drawing.shapes import Text
from pokerzoo.envs.drawing.words import short_names

SWEEP = [
    f"runs/sweep/ppo_lr{rate}_entropy{entropy}/seed_{seed}"
    for rate, entropy, seed in product(["3e-4", "1e-3", "3e-5"], ["0.01", "0.02"], range(2))
]


@pytest.mark.parametrize("length", [18, 24, 40])
def test_the_runs_of_a_sweep_stay_apart_without_numbering(length):
    names = short_names([*SWEEP, "greedy"], length)
    assert len(set(names)) == len(names)
    assert max(map(len, names)) <= length
    assert "#" not in "".join(names)


def test_names_too_alike_for_the_length_are_numbered():
    assert len(set(short_names(SWEEP, 3))) == len(SWEEP)


@pytest.mark.parametrize("tall", [False, True])
def test_name_plates_keep_the_part_that_differs(tall):
    names = ["ppo_lr3e-4_entropy0.01/seed_0", "ppo_lr1e-3_entropy0.01/seed_0"]
    scene = View.of(cow_poke_v0.position(seed=0), names=names).scene(tall)
    written = " ".join(shape.text for shape in scene.shapes if isinstance(shape, Text))
    assert "3e-4" in written
    assert "1e-3" in written
