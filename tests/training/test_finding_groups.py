"""A group is what its runs' configs say, wherever they lie."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest
from run_help import write_run

from pokerzoo.training.experiments.sweep import plan_sweep
from pokerzoo.training.selfplay.config import load_config
from pokerzoo.training.selfplay.schema import PPOKeys, TrainerKeys
from pokerzoo.training.storage.groups import find_groups
from pokerzoo.training.storage.run_status import IMPLIED, read_run

RELEASES = Path(__file__).parents[1] / "release"
OLDEST_RUN = RELEASES / "98f3cc6/files/run"


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def seeds_in(*folders):
    return {group.name: [run.seed for run in group.runs] for group in find_groups(folders)}


def test_a_group_with_a_folder_of_its_own_has_that_folders_name():
    for seed in 10, 2:
        write_run(f"runs/deep/ppo/seed_{seed}", seed=seed)
    write_run("runs/mmd", algorithm="mmd")
    assert seeds_in("runs") == {"deep/ppo": [2, 10], "mmd": [0]}
    assert seeds_in("runs/mmd", "runs/deep") == {"runs/mmd": [0], "runs/deep/ppo": [2, 10]}
    assert seeds_in("runs/deep/ppo/seed_2") == {"runs/deep/ppo/seed_2": [2]}


@pytest.mark.parametrize(
    ("change", "names"),
    [
        ({"algorithm": "nfsp", "epochs": 9}, ["algorithm=ppo", "algorithm=nfsp"]),
        ({"game": "israeli_poker_v0"}, ["game=cow_poke_v0", "game=israeli_poker_v0"]),
        ({"total_steps": 20}, ["total_steps=30", "total_steps=20"]),
        ({"architecture": "mlp"}, ["architecture=slots", "architecture=mlp"]),
        ({"network": {"depth": 3}}, ["network.depth=default", "network.depth=3"]),
        ({"options": {"limit": "pot"}}, ["options.limit=default", "options.limit=pot"]),
        ({"entropy": [0.2, 0.0]}, ["entropy=0.01", "entropy=[0.2,0]"]),
        ({"critic": True, "gamma": 0.9}, ["critic=false,gamma=1", "critic=true,gamma=0.9"]),
    ],
)
def test_runs_that_differ_in_more_than_the_seed_are_named_by_that(change, names):
    write_run("runs/seed_0")
    write_run("runs/seed_1", seed=1, **change)
    assert seeds_in("runs") == dict(zip(names, [[0], [1]], strict=True))


@pytest.mark.parametrize("layout", ["{}", "{}/run", "2027-01-02/job_{}", "{}/seed_0"])
def test_seeds_in_a_launchers_folders_form_groups(layout):
    for job in range(4):
        write_run(f"out/{layout.format(job)}", job, seed=job % 2, entropy=[1 + job // 2] * 2)
    assert seeds_in("out") == {"entropy=1": [0, 1], "entropy=2": [0, 1]}
    Path("out/launcher.log").touch()
    with pytest.warns(UserWarning, match="launcher.log holds no runs"):
        assert list(seeds_in(*sorted(Path("out").iterdir())).values()) == [[0, 1], [0, 1]]


def test_runs_that_are_given_one_by_one_or_lie_apart_are_one_group():
    runs = [
        write_run(f"runs/{day}/ppo", seed=seed, threads=seed + 1) for seed, day in enumerate("ab")
    ]
    assert seeds_in(*runs) == seeds_in("runs") == {"runs": [0, 1]}
    assert list(seeds_in(runs[0].absolute(), "runs", runs[1]).values()) == [[0, 1]]


def test_a_launchers_own_config_is_no_run():
    write_run("out/0/run")
    shutil.copy("out/0/run/config.toml", "out/0")
    assert [run.path for run in find_groups(["out"])[0].runs] == [Path("out/0/run")]


def test_copies_links_and_restarts_count_once():
    write_run("runs/ppo/seed_0", 1)
    write_run("runs/ppo/seed_1", 2, seed=1)
    write_run("runs/crashed", log="10,5,5", seed=1)
    shutil.copytree("runs/ppo", "runs/spare")
    Path("runs/latest").symlink_to("ppo/seed_1")
    Path("runs/ppo/circle").symlink_to("..")
    [group] = find_groups(["runs"])
    assert [run.path.as_posix() for run in group.runs] == ["runs/ppo/seed_0", "runs/ppo/seed_1"]
    assert (group.name, len(group.repeats)) == ("ppo", 3)
    assert "runs/crashed repeats seed 1 of runs/ppo/seed_1" in group.remarks()


def test_a_recipe_that_was_trained_twice_with_the_same_seeds_is_two_groups():
    for seed in range(2):
        write_run(f"code/before/seed_{seed}", 1, seed=seed)
        write_run(f"code/after/seed_{seed}", 2, seed=seed)
        for threads in 1, 2:
            write_run(f"cores/{threads}{seed}", threads, seed=seed, threads=threads)
    assert seeds_in("code") == {"after": [0, 1], "before": [0, 1]}
    assert seeds_in("cores") == {"threads=1": [0, 1], "threads=2": [0, 1]}


def test_the_benchmarks_best_trial_is_no_seed_of_its_final_runs():
    assert list(seeds_in(RELEASES / "532bac1/files/benchmark").values()) == [[0, 1, 2], [100]]


def test_runs_against_different_files_of_one_name_are_not_seeds():
    for seed, rival in enumerate(["a", f"a code:{'0' * 16}", "b"]):  # older ids lack the code
        run = write_run(f"runs/seed_{seed}", seed=seed, panel=["rival"])
        (run / "provenance.json").write_text(json.dumps({"agents": {"rival": {"id": rival}}}))
    assert seeds_in("runs") == {"rival=a": [0, 1], "rival=b": [2]}


def test_a_run_of_the_first_release_is_a_seed_of_the_same_recipe_today():
    old = shutil.copytree(OLDEST_RUN, Path("runs/old"))
    today = load_config(old / "config.toml").replace(seed=1)
    write_run("runs/new", **tomllib.loads(today.to_toml()))
    assert seeds_in("runs") == {"runs": [0, 1]}


def test_every_key_that_a_config_may_lack_has_its_implied_value():
    first = tomllib.loads((OLDEST_RUN / "config.toml").read_text())
    fields = {name: field for name, field in TrainerKeys.model_fields.items() if name not in first}
    may_lack = {
        name for name, field in (fields | PPOKeys.model_fields).items() if field.default != {}
    }
    assert may_lack == IMPLIED.keys()


@pytest.mark.parametrize("value", ["old/café 1", "100%.pt", "a=b c", "x" * 130])
def test_a_grids_values_are_named_as_they_were_typed(value):
    plan = plan_sweep(["cow_poke"], [f"init={value},other", "entropy=[2e-1, 0]"])
    for folder, config in plan.items():
        write_run(f"runs/{folder}/seed_0", **tomllib.loads(config.to_toml()))
    assert [f"init={value}" in name for name in seeds_in("runs")].count(True) == 1
    assert "cow_poke,init=other,entropy=[2e-1,0]" in seeds_in("runs")


@pytest.mark.parametrize(
    ("file", "content", "status"),
    [
        ("progress.csv", b"steps,panel\n10,1\n", "unfinished"),
        ("progress.csv", b"steps,loss\n10,1\n", "unfinished"),
        ("progress.csv", b"", "unfinished"),
        ("progress.csv", b"steps,panel\n30,nan\n", "diverged"),
        ("progress.csv", b"steps,panel,exploitability\n30,1,inf\n", "diverged"),
        ("progress.csv", "steps,panel\r\n30,1\r\n".encode("utf-16"), "finished"),
        ("progress.csv", b"steps,panel\n30,one\n", "damaged"),
        ("progress.csv", b"steps,panel\n30,1,2\n", "damaged"),
        ("progress.csv", b"steps,panel\nnan,1\n", "damaged"),
        ("progress.csv", b"panel,steps_per_second\n1,1\n", "damaged"),
        ("config.toml", b"\xff\0\xfe", "damaged"),
        ("config.toml", b"", "damaged"),
        ("config.toml", b"game = 'cow_poke_v0'", "damaged"),
        ("config.toml", b"total_steps = 30\nseed = 'one'", "damaged"),
        ("provenance.json", b"[", "finished"),
    ],
)
def test_a_runs_status_is_read_from_whatever_it_left(file, content, status):
    (write_run("run") / file).write_bytes(content)
    assert read_run(Path("run")).status == status
