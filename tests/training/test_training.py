import csv
import errno
import itertools
import os
import shutil

import numpy as np
import pytest
import torch
from filelock import FileLock
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from training_help import TINY, tiny_config, trainer_of, weights_in

from pokerzoo.training.arena import evaluate
from pokerzoo.training.networks import run_network
from pokerzoo.training.networks.checkpoint import load_checkpoint, read_tensors
from pokerzoo.training.networks.trial import sample_inputs
from pokerzoo.training.selfplay.config import load_config
from pokerzoo.training.train import train

ARCHITECTURES = "slots", "afterstates", "gains"
SHORT = ["num_envs=256", "rollout_steps=16", "minibatch=256", "averaging=0", "evaluations=1"]
POOLED = ["opponents={self=1, past=1, greedy=1}", "averaging=0.5", "save_seconds=0"]


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_short_run_learns_to_beat_random(tmp_path, architecture):
    settings = [*SHORT, "total_steps=60000", "panel=random", "panel_deals=10"]
    settings.append("learning_rate=[8e-3, 0]")  # the recipe's is for minibatches six times as big
    train(load_config("israeli_poker", settings).replace(architecture=architecture), tmp_path)
    assert evaluate("israeli_poker", [tmp_path, "random"], deals=300).results[0].ci95[0] > 2


def test_the_same_seed_gives_the_same_weights(tmp_path):
    for name, seed in {"first": 1, "again": 1, "other": 2}.items():
        train(tiny_config("cow_poke", *POOLED, f"seed={seed}"), tmp_path / name)
    assert weights_in(tmp_path / "first").equal(weights_in(tmp_path / "again"))
    assert not weights_in(tmp_path / "first").equal(weights_in(tmp_path / "other"))


def test_the_logs_show_the_schedules_and_the_best_checkpoint(tiny_run):
    with (tiny_run / "progress.csv").open() as file:
        rows = list(csv.DictReader(file))
    start, end = tiny_config("cow_poke").learning_rate
    rates = [float(row["learning_rate"]) for row in rows]
    assert rates == pytest.approx(np.linspace(start, end, 5)[:4])
    board = EventAccumulator(str(tiny_run / "tensorboard")).Reload()
    assert [event.value for event in board.Scalars("learning_rate")] == pytest.approx(rates)
    assert load_checkpoint(tiny_run).steps == int(rows[-1]["best_steps"])


def test_resuming_restores_optimiser_schedules_and_pool(tmp_path):
    def interrupt(row):
        if row["steps"] == 768:
            raise KeyboardInterrupt

    config = tiny_config("cow_poke", *POOLED)
    with pytest.raises(KeyboardInterrupt):
        train(config, tmp_path, progress=interrupt)
    restored = trainer_of(config.replace(seed=9))
    unbroken = trainer_of(config)
    for _ in range(3):
        unbroken.iterate()
    tensors, values, _ = read_tensors(tmp_path / "resume.safetensors", "a resume file", 2)
    restored.restore(tensors, values)
    (tensors, state), (wanted_tensors, wanted_state) = restored.state(), unbroken.state()
    assert state == wanted_state
    assert {"optimizer0/exp_avg", "past2/slot_in.weight"} <= tensors.keys() == wanted_tensors.keys()
    assert all(tensors[name].equal(wanted_tensors[name]) for name in tensors)

    log = train(config, tmp_path, resume=True)
    assert [row["steps"] for row in log] == [256, 512, 768, 1024]
    assert log[-1]["learning_rate"] == config.scheduled(config.learning_rate, 768)


@pytest.mark.parametrize("failing_write", range(1, 10, 2))
def test_a_full_disk_loses_nothing(tmp_path, monkeypatch, failing_write):
    writes = itertools.count()

    def fsync(_):
        if next(writes) == failing_write:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="No space left"):
        train(tiny_config(), tmp_path)
    train(tiny_config(), tmp_path, resume=True)
    saved = sorted((tmp_path / "checkpoints").iterdir())
    assert [load_checkpoint(path).steps for path in saved] == [512, 1024]
    assert load_checkpoint(tmp_path / "latest.safetensors").steps == 1024


def test_a_run_is_never_overwritten_by_accident(tiny_run, tmp_path):
    run, config = shutil.copytree(tiny_run, tmp_path / "run"), tiny_config("cow_poke")
    with pytest.raises(ValueError, match="add --resume"):
        train(config, run)
    with pytest.raises(ValueError, match="started with epochs"):
        train(config.replace(epochs=7), run, resume=True)
    with pytest.raises(ValueError, match="not empty"):
        train(config, tmp_path, resume=True)
    with FileLock(run / ".lock"), pytest.raises(ValueError, match="in use by another run"):
        train(config, run, resume=True)
    (run / "resume.safetensors").unlink()
    with pytest.raises(ValueError, match="--init"):
        train(config, run, resume=True)
    assert weights_in(run).equal(weights_in(tiny_run))


@pytest.mark.parametrize(
    "setting",
    [
        "panel=gredy",
        "opponents.gredy=1",
        "device=abacus",
        "init=pretrained-v0",
        "init=greedy",
        "architecture=afterstates",
    ],
)
def test_a_bad_config_is_refused_before_anything_is_written(tmp_path, setting):
    with pytest.raises(ValueError, match=r"gredy|abacus|slot_width|no weights|no features for"):
        train(load_config("cow_poke", [*TINY, setting]), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_the_pool_favours_snapshots_that_the_learner_loses_to():
    trainer, met = trainer_of(tiny_config("cow_poke", "pool_size=3")), []
    for number in range(3):
        trainer.network.slot_out.bias.data.fill_(number)
        trainer.pool.prepare(trainer.network, 342 * number)
    for _ in range(300):
        trainer.pool.draw()
        met.append(round(trainer.pool.agent.network.slot_out.bias.item()))
        trainer.pool.returns = [[5.0, -5.0, 5.0][met[-1]]]
    assert np.bincount(met)[1] > 200
    assert set(met[100:]) == {0, 1, 2}


@pytest.mark.parametrize("last", [256, 512], ids=["between evaluations", "at one"])
def test_progress_can_end_a_run_which_is_then_evaluated_and_can_go_on(tmp_path, last):
    def stop(row):
        if row.pop("steps") == last:
            raise StopIteration

    log = train(tiny_config(), tmp_path, progress=stop)
    assert [row["steps"] for row in log] == [*range(256, last + 1, 256)]
    assert "panel" in log[-1]
    assert load_checkpoint(tmp_path).steps == last
    assert train(tiny_config(), tmp_path, resume=True)[-1]["steps"] == 1024


def test_target_kl_cuts_an_update_short():
    config = tiny_config("israeli_poker", "optimizer=adam", "learning_rate=0.05", "epochs=20")
    counts = []
    for target in 0, 1e-4:
        trainer = trainer_of(config.replace(target_kl=target))
        trainer.iterate()
        counts.append(trainer.state()[0]["optimizer0/step"].item())
    assert counts[0] == 40 > 10 > counts[1]


def test_bf16_is_for_playing_and_learning_and_never_for_what_is_saved():
    trainer, used = trainer_of(tiny_config("cow_poke", "architecture=mlp", "precision=bf16")), {}
    networks = trainer.network, trainer.collector.player.network, trainer.checkpoint().network
    for n, network in enumerate(networks):
        network.head.register_forward_hook(lambda _, __, out, n=n: used.update({n: out.dtype}))
    before = trainer.network.head.weight.clone()
    trainer.iterate()
    run_network(networks[2], sample_inputs(networks[2], trainer.config.specs()[0]))
    assert used == {0: torch.bfloat16, 1: torch.bfloat16, 2: torch.float32}
    assert trainer.network.head.weight.dtype == torch.float32
    assert not trainer.network.head.weight.equal(before)
