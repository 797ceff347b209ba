"""`pokerzoo sweep` on one machine. tests/integrations has it on a cluster."""

import json
from pathlib import Path

import pytest
from run_help import write_run
from training_help import TINY, TINY_FLAGS, pokerzoo

from pokerzoo.training.experiments.sweep import Workers, plan_sweep, sweep
from pokerzoo.training.storage import runs
from pokerzoo.training.storage.run_status import read_run

SWEEP = "sweep", "israeli_poker", "--out", "out", *TINY_FLAGS
IDLE = """
from pokerzoo.training.selfplay import Algorithm, register_algorithm

@register_algorithm("idle_in_a_sweep")
class Idle(Algorithm):
    def learn(self, rollout, steps):
        return {}
"""
FRAIL = """
import os, signal
from pathlib import Path
from pokerzoo.training.selfplay import Algorithm, register_algorithm

@register_algorithm("frail")
class Frail(Algorithm):
    def __init__(self, network, config, fault=""):
        super().__init__(network, config)
        self.fault = fault

    def learn(self, rollout, steps):
        if self.fault == "bug":
            raise RuntimeError("oops")
        if self.fault == "killed" and not Path("killed").exists():
            Path("killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return {}
"""


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_grid_trains_in_processes_what_train_would_and_makes_a_table():
    Path("idle.py").write_text(IDLE)
    Path("mine.toml").write_text('game = "israeli_poker"\nclip_range = 0.1')  # PPO alone reads it
    grid = "--grid", "algorithm=ppo,idle_in_a_sweep", "--import", "idle.py"
    ran = pokerzoo("sweep", "mine.toml", *SWEEP[2:], *grid, "--seeds", 2, "--jobs", 2)
    assert ran.code == 0, ran.err
    table = json.loads(pokerzoo("results", "out", "--json").out)["groups"]
    assert [(group["name"], group["finished"]) for group in table] == [
        ("mine,algorithm=idle_in_a_sweep", 2),
        ("mine,algorithm=ppo", 2),
    ]
    assert [runs.config_of(run)["seed"] for run in sorted(Path().glob("out/*/*"))] == [0, 1, 0, 1]
    assert (
        pokerzoo("train", "mine.toml", "--out", "alone", "--set", "seed=1", *TINY_FLAGS).code == 0
    )
    alone, swept = (read_run(Path(run)).last for run in ["alone", table[1]["runs"][1]["path"]])
    assert (alone["panel"], alone["value_loss"]) == (swept["panel"], swept["value_loss"])
    assert (
        "mine,algorithm=ppo (2 runs)"
        in pokerzoo("league", "israeli_poker", "out", "--deals", 2).out
    )


def test_a_stopped_sweep_saves_has_paired_seeds_and_is_resumed():
    def stop_in_the_third_run(run, config, row):
        if config.seed == 1:
            raise KeyboardInterrupt

    settings = [*TINY, "total_steps=16384", "evaluations=1", "save_seconds=999"]
    groups, said = plan_sweep(["israeli_poker"], ["epochs=1,2"], settings), []
    with pytest.raises(KeyboardInterrupt):
        sweep(groups, "out", 2, False, Workers(1, progress=stop_in_the_third_run, say=said.append))
    begun = [read_run(run) for run in sorted(Path().glob("out/*/*"))]
    assert [run.status for run in begun] == ["finished", "unfinished", "finished"]
    assert begun[1].steps > 0
    logs = [runs.read_log(run.path) for run in begun]
    with pytest.raises(ValueError, match="add --resume"):
        sweep(groups, "out", 2, False, Workers())
    for _ in range(2):
        assert sweep(groups, "out", 2, True, Workers(1, say=said.append)) == {}
    assert said == [f"{count} of 4 runs to train." for count in (4, 2, 0)]
    for run, log in zip(begun, logs, strict=True):
        assert runs.read_log(run.path)[: len(log)] == log


def test_with_one_job_too_a_bug_spares_the_other_runs_and_a_killed_run_goes_on():
    Path("frail.py").write_text(FRAIL)
    flags = "--import", "frail.py", "--set", "algorithm=frail", "--seeds", 1, "--jobs", 1
    ran = pokerzoo(*SWEEP, "--grid", "hyperparameters.fault=bug,killed", *flags)
    assert ran.code == 1
    assert "fault=killed/seed_0: its worker failed" in ran.err
    assert "1 of 2 runs did not finish" in ran.err
    assert "fault=bug/seed_0: RuntimeError: oops" in ran.err
    statuses = [read_run(run).status for run in sorted(Path().glob("out/*/*"))]
    assert statuses == ["unfinished", "finished"]


@pytest.mark.parametrize("budget", [4096, 1024])  # of a run that is unfinished, and finished
def test_a_budget_that_a_run_has_passed_is_refused(budget):
    write_run("out/cow_poke/seed_0", log="1024,1,1", total_steps=budget)
    ran = pokerzoo("sweep", "cow_poke", "--out", "out", "--resume", "--set", "total_steps=768")
    assert (ran.code, len(list(Path().glob("out/*/*")))) == (1, 1)
    assert "has already made 1,024 steps, so its total_steps" in ran.err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--grid entropy", "expected name=value"),
        ("--grid entropy=0.1,", "empty value"),
        ("--grid entrophy=0.1,0.2", "did you mean 'entropy'"),
        ("--grid entropy=0.1,-1", "entropy"),
        ("--grid optimizer=adam,Adam", "share a folder"),
        ("--grid epochs=1 --grid epochs=2", "twice"),
        ("--grid minibatch=64,128", "both set and in the grid"),
        ("--grid options.hands=1,500", "ambiguous"),
        ("--grid options.hands=100,000", "ambiguous"),
        ("--grid opponents.greedy=0,1 --grid opponents.gredy=0,1", "gredy=1/seed_2 cannot be"),
        ('--grid init="",no/such/file', "no/such/file"),
        ("--grid device=cpu,cuda:9", "cuda:9"),
        ("--grid network.depth=1,2", "depth"),
        ("--grid seed=1,2", "use --seeds"),
        ("--seeds 0", "--seeds must be"),
        ("--jobs 0", "--jobs must be"),
        ("israeli_poker", "share a folder"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(words, cause):
    ran = pokerzoo(*SWEEP, *words.split())
    [line] = ran.err.splitlines()
    assert (ran.code, list(Path().iterdir())) == (1, [])
    assert cause in line
