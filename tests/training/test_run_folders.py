"""A run folder says what happened in it."""

import json
import shutil
from importlib.metadata import version

import numpy as np
import pytest
import tomli_w
import torch
from training_help import TINY, TINY_FLAGS, pokerzoo, tiny_config

from pokerzoo.training import train as training
from pokerzoo.training.networks import checkpoint
from pokerzoo.training.networks.checkpoint import load_checkpoint
from pokerzoo.training.selfplay import Algorithm, register_algorithm
from pokerzoo.training.selfplay import config as configs
from pokerzoo.training.selfplay.config import load_config
from pokerzoo.training.selfplay.schema import ALGORITHMS
from pokerzoo.training.selfplay.trainer import Trainer
from pokerzoo.training.storage import runs
from pokerzoo.training.train import train


def stop_at(steps):
    def progress(row):
        if row["steps"] == steps:
            raise KeyboardInterrupt

    return progress


def contents(run):
    return {path: path.read_bytes() for path in run.rglob("*") if path.is_file()}


@pytest.fixture
def ship(tmp_path, monkeypatch):
    """Makes "quick" and "other" the shipped recipes; calling it changes them."""
    values, path = tiny_config().model_dump(), tmp_path / "recipe.toml"
    monkeypatch.setattr(configs, "shipped_configs", lambda: {"quick": path, "other": path})
    path.write_text(tomli_w.dumps(values))
    return lambda **changes: path.write_text(tomli_w.dumps(values | changes))


def test_only_weights_that_met_the_panel_are_kept_or_best(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "MAX_LOG_ROWS", 1)  # so that saves fall between the log's rows
    config = tiny_config("israeli_poker", "save_seconds=0")
    with pytest.raises(KeyboardInterrupt):
        train(config, tmp_path, progress=stop_at(768))
    train(config.replace(total_steps=768), tmp_path, resume=True)
    assert load_checkpoint(tmp_path / "latest.safetensors").steps == 768
    assert load_checkpoint(tmp_path).steps == 512
    assert [load_checkpoint(path).steps for path in runs.checkpoints_of(tmp_path)] == [512]


def test_a_budget_shrinks_only_on_request_and_never_below_the_work_done(tmp_path):
    file, run = tmp_path / "mine.toml", tmp_path / "run"
    file.write_text(tiny_config().replace(total_steps=256).to_toml())
    with pytest.raises(KeyboardInterrupt):
        train(load_config(file, ["total_steps=1024", "save_seconds=0"]), run, progress=stop_at(256))
    assert train(load_config(file, ["total_steps=768"]), run, resume=True)[-1]["steps"] == 768
    finished = contents(run)
    train(load_config(file), run, resume=True)
    train(load_config(file, ["total_steps=512"]), run, resume=True)
    assert contents(run) == finished


@pytest.mark.parametrize("recorded", [True, False], ids=["recorded", "as released"])
def test_a_run_resumes_by_the_name_of_a_recipe_that_has_changed(tmp_path, ship, recorded):
    run, was = tmp_path / "run", load_config("quick")
    with pytest.raises(KeyboardInterrupt):
        train(was, run, progress=stop_at(512))
    if not recorded:
        (run / runs.PROVENANCE).unlink()
    ship(slot_width=5, total_steps=4096, learn_from="one_seat")
    refused = [load_config("quick", ["slot_width=5"]), load_config(tmp_path / "recipe.toml")]
    for config in refused + [load_config("other")] * recorded:
        with pytest.raises(ValueError, match="was started with"):
            train(config, run, resume=True)
    ran = pokerzoo("train", "quick", "--out", run, "--resume")
    assert ran.code == 0
    assert load_config(run / runs.CONFIG) == was
    assert load_checkpoint(run / runs.LATEST).steps == 1024


def test_a_config_made_in_python_resumes_its_own_run(tmp_path):
    config = tiny_config("cow_poke").replace(options={"stack": (50, 60)}, total_steps=256)
    assert train(config, tmp_path) == train(config, tmp_path, resume=True)


def test_each_start_is_recorded_with_its_versions(tiny_run, tmp_path):
    run = shutil.copytree(tiny_run, tmp_path / "run")
    more = "--set", "total_steps=1280"
    assert pokerzoo("train", "cow_poke", "--out", run, "--resume", *TINY_FLAGS, *more).code == 0
    record = json.loads((run / runs.PROVENANCE).read_text())
    assert record["recipe"] == "cow_poke"
    assert [(s["steps"], s["total_steps"]) for s in record["starts"]] == [(0, 1024), (1024, 1280)]
    for name in ("pokerzoo", "torch", "numba", "sb3-contrib"):
        assert record["starts"][1]["versions"][name] == version(name)


def test_a_resume_file_may_be_larger_than_any_checkpoint(tiny_run, tmp_path, monkeypatch):
    run = shutil.copytree(tiny_run, tmp_path / "run")
    limit = (run / runs.RESUME).stat().st_size - 1
    monkeypatch.setattr(checkpoint.read_tensors, "__defaults__", (limit,))
    assert train(tiny_config("cow_poke"), run, resume=True)[-1]["steps"] == 1024


def test_a_run_that_diverges_keeps_its_last_sound_save(tmp_path, monkeypatch):
    config, iterate = tiny_config("cow_poke", "critic=true", "save_seconds=0"), Trainer.iterate

    def spoil_the_critic(trainer):
        if trainer.steps == 512:
            trainer.algorithm.critic.layers[1].bias.data.fill_(-torch.inf)
        return iterate(trainer)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "iterate", spoil_the_critic)
        with pytest.raises(ValueError, match="diverged"):
            train(config, tmp_path)
    assert json.loads((tmp_path / runs.PROVENANCE).read_text())["diverged"]
    assert train(config, tmp_path, resume=True)[-1]["steps"] == 1024
    assert "diverged" not in json.loads((tmp_path / runs.PROVENANCE).read_text())


@pytest.mark.parametrize("source", ["quick", "recipe.toml"])
def test_a_resume_keeps_the_settings_that_are_not_repeated(tmp_path, ship, source, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = ["threads=2", "save_seconds=0", "total_steps=768", "entropy=0.3", "architecture=mlp"]
    first = load_config(source, settings)
    with pytest.raises(KeyboardInterrupt):
        train(first, "run", progress=stop_at(256))
    with pytest.raises(KeyboardInterrupt):
        train(load_config(source), "run", resume=True, progress=stop_at(512))
    assert pokerzoo("train", source, "--out", "run", "--resume").code == 0
    assert load_config("run/config.toml") == first
    starts = json.loads((tmp_path / "run" / runs.PROVENANCE).read_text())["starts"]
    used = "cuda:0" if torch.cuda.is_available() else "cpu"
    assert [(s["threads"], s["device"], s["data_parallel"]) for s in starts] == [
        (2, used, False)
    ] * 3


def test_a_resume_gives_an_optimiser_its_param_groups_back(tmp_path):
    @register_algorithm("halving")
    class Halving(Algorithm):
        def __init__(self, network, config):
            super().__init__(network, config)
            self.optimizer = torch.optim.Adam(network.parameters(), 1.0)

        def saved(self):
            return {"optimizer": self.optimizer}

        def learn(self, rollout, steps):
            self.optimizer.param_groups[0]["lr"] /= np.float32(2)
            return {"rate": self.optimizer.param_groups[0]["lr"]}

    config = tiny_config("cow_poke", "algorithm=halving")
    train(config.replace(total_steps=512), tmp_path)
    log = train(config, tmp_path, resume=True)
    assert [row["rate"] for row in log] == [1 / 2, 1 / 4, 1 / 8, 1 / 16]


def test_a_resumed_run_meets_the_agents_that_it_began_with(tiny_run, tmp_path):
    rival = shutil.copytree(tiny_run, tmp_path / "rival")
    mixture = f"mixture:({rival})=1,pretrained=1"
    config = tiny_config("cow_poke").replace(opponents={mixture: 1}, panel=[rival])
    logs = []
    for run in tmp_path / "first", tmp_path / "second":
        with pytest.raises(KeyboardInterrupt):
            train(config, run, progress=stop_at(512))
    for run in tmp_path / "first", (tmp_path / "second").rename(tmp_path / "moved"):
        logs.append([(row["value_loss"], row.get("panel")) for row in train(config, run, True)])
        shutil.rmtree(rival, ignore_errors=True)
    assert logs[0] == logs[1]
    assert "pretrained-v1" in (run / runs.PROVENANCE).read_text()


def test_a_resume_is_refused_if_a_factorys_file_has_changed(tmp_path):
    (file := tmp_path / "weights.txt").write_text("old")
    config = tiny_config().replace(panel=[f"training_help:make_first_legal:path='{file}'"])
    train(config, tmp_path / "run")
    file.write_text("new")
    with pytest.raises(ValueError, match="began with training_help:make_first_legal"):
        train(config.replace(total_steps=2048), tmp_path / "run", resume=True)


def test_a_group_holds_only_runs_that_differ_in_their_seeds(tiny_run, tmp_path):
    def seeds(folder, count, *flags):
        return pokerzoo("train", "cow_poke", "--out", folder, "--seeds", count, *flags)

    run, group = shutil.copytree(tiny_run, tmp_path / "run"), tmp_path / "group"
    assert "holds a run" in seeds(run, 2, "--resume").err
    assert "holds other runs" in seeds(tmp_path, 2, "--resume").err
    assert seeds(group, 1, *TINY_FLAGS, "--set", "seed=5").code == 0
    assert "started with entropy" in seeds(group, 1, "--set", "entropy=0.5").err
    for _ in range(2):
        assert seeds(group, 2, "--resume").code == 0
    assert [load_config(each / runs.CONFIG) for each in sorted(group.glob("seed_*"))] == [
        tiny_config("cow_poke", f"seed={seed}") for seed in (5, 6)
    ]


def test_a_run_keeps_its_own_value_when_its_algorithms_default_changes(tmp_path, monkeypatch):
    (file := tmp_path / "mine.toml").write_text('game = "cow_poke"')
    train(load_config(file, [*TINY, "algorithm=mmd", "total_steps=256"]), tmp_path / "run")
    monkeypatch.setitem(ALGORITHMS["mmd"].config_defaults, "magnet", 3)
    train(load_config(file, [*TINY, "algorithm=mmd"]), tmp_path / "run", resume=True)
    assert load_config(tmp_path / "run" / runs.CONFIG).magnet == (0.2, 0.2)
    file.write_text('game = "cow_poke"\nmagnet = 3')
    with pytest.raises(ValueError, match="started with magnet"):
        train(load_config(file, [*TINY, "algorithm=mmd"]), tmp_path / "run", resume=True)
