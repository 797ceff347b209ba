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


@pytest.mark.parametrize(
    ("names", "short"),
    [
        (["/home/me/work/cards/runs/wide/best.safetensors", "greedy"], "cards/runs/wide/best"),
        (["runs/sweep/ppo_lr3e-4_entropy0.01/seed_0", "greedy"], "ppo_lr3e-4_entropy0.01"),
        (["runs/mine/checkpoints/step_000491520.safetensors"], "mine/step_491520"),
        ([r"C:\Users\me\Documents\a_long_project_name\mine"], "a_long_project_name/mine"),
        (["plan:agent=/home/me/a_long_project_name/runs/mine", "runs/mine"], "plan:runs/mine"),
        ([f"/data/{day}/a_long_project_name/ppo/best" for day in ("may", "june")], "may/ppo/best"),
        ([f"/data/a_long_project_name/mmd/seed_{seed}/best" for seed in (3, 4)], "mmd/seed_3/best"),
        (["runs/a_run_whose_name_goes_on_and_on_and_on/latest"], "a_run_whose_name_goes_.."),
    ],
)
def test_a_long_path_keeps_the_runs_name_and_what_tells_it_apart(names, short):
    assert short_names(names)[0] == short


def test_names_too_alike_for_the_length_are_numbered():
    assert len(set(short_names(SWEEP, 3))) == len(SWEEP)


@pytest.mark.parametrize("tall", [False, True])
def test_name_plates_keep_the_part_that_differs(tall):
    names = ["ppo_lr3e-4_entropy0.01/seed_0", "ppo_lr1e-3_entropy0.01/seed_0"]
    scene = View.of(cow_poke_v0.position(seed=0), names=names).scene(tall)
    written = " ".join(shape.text for shape in scene.shapes if isinstance(shape, Text))
    assert "3e-4" in written
    assert "1e-3" in written
