"""A run on a shared machine: its clocks, its lock, its checks, and being told to stop."""

import errno
import os
import pickle
import signal
import time

import pytest
from filelock import FileLock
from training_help import tiny_config, trainer_of

from pokerzoo.training.networks import load_checkpoint
from pokerzoo.training.networks.registry import NETWORKS
from pokerzoo.training.selfplay import PPO
from pokerzoo.training.selfplay.evaluator import Evaluator
from pokerzoo.training.selfplay.schema import ALGORITHMS
from pokerzoo.training.selfplay.signals import held_signals
from pokerzoo.training.selfplay.trainer import Trainer
from pokerzoo.training.storage.clocks import with_train_seconds
from pokerzoo.training.train import check_training, train


class StoppedError(BaseException):
    pass


@pytest.fixture(params=["SIGTERM", "SIGINT"])
def stop(request):
    """Sends a signal, whose usual effect is to raise `StoppedError`."""

    def leave(*_):
        raise StoppedError

    number = signal.Signals[request.param]
    usual = signal.signal(number, leave)
    yield lambda: signal.raise_signal(number)
    assert signal.signal(number, usual) is leave


def before(monkeypatch, cls, name, action):
    method = getattr(cls, name)
    monkeypatch.setattr(cls, name, lambda *given: (action(*given), method(*given))[1])


def test_train_seconds_leave_out_evaluation_and_go_on_after_a_resume(tmp_path, monkeypatch):
    now = [0]
    monkeypatch.setattr(time, "perf_counter", lambda: now[0])
    monkeypatch.setattr(time, "process_time", lambda: now[0] / 2)
    before(monkeypatch, Trainer, "iterate", lambda _: now.insert(0, now[0] + 1))
    before(monkeypatch, Evaluator, "figures", lambda *_: now.insert(0, now[0] + 100))
    train(tiny_config().replace(total_steps=512, evaluations=1), tmp_path)
    log = train(tiny_config().replace(evaluations=1), tmp_path, resume=True)
    assert [row["train_seconds"] for row in log] == [1, 2, 3, 4]
    assert [row["cpu_seconds"] for row in log] == [0.5, 1, 1.5, 2]
    assert [row["seconds"] for row in log] == [1, 102, 103, 204]


def test_an_old_log_gets_its_training_clock_from_its_speed():
    old = [(100, 1, 100), (300, 60, 50)]
    log = [dict(zip(("steps", "seconds", "steps_per_second"), row, strict=True)) for row in old]
    assert [row["train_seconds"] for row in with_train_seconds(log)] == [1, 5]


@pytest.mark.parametrize(("during", "saved"), [("update", 512), ("report", 512), ("panel", 768)])
def test_a_stop_saves_every_update_that_was_reported(tmp_path, monkeypatch, stop, during, saved):
    def report(row):
        if (during, row["steps"]) == ("report", 512):
            stop()

    config = tiny_config("israeli_poker", "evaluations=1", "save_seconds=1e5")
    with monkeypatch.context() as patch, pytest.raises(StoppedError):  # noqa: PT012
        if during == "update":
            before(patch, PPO, "learn", lambda _, rollout, steps: steps == 256 and stop())
        if during == "panel":
            before(patch, Evaluator, "figures", lambda *_: stop())
        train(config, tmp_path, progress=report)
    assert load_checkpoint(tmp_path / "latest.safetensors").steps == saved
    log = train(config, tmp_path, resume=True)
    assert [row["steps"] for row in log] == [256, 512, 768, 1024]
    assert "panel" in log[-1]


def test_a_second_ctrl_c_does_not_wait():
    usual, reached = signal.signal(signal.SIGINT, signal.default_int_handler), []
    with pytest.raises(KeyboardInterrupt), held_signals():  # noqa: PT012
        for press in range(2):
            signal.raise_signal(signal.SIGINT)
            reached.append(press)
    signal.signal(signal.SIGINT, usual)
    assert reached == [0]


def test_trouble_with_the_lock_names_the_file_and_the_remedy(tmp_path, monkeypatch):
    def no_locks(*_, **__):
        raise OSError(errno.ENOLCK, os.strerror(errno.ENOLCK))

    with FileLock(tmp_path / ".lock"), pytest.raises(ValueError, match=r"in use.* delete .*\.lock"):
        train(tiny_config(), tmp_path)
    monkeypatch.setattr(FileLock, "acquire", no_locks)
    with pytest.raises(ValueError, match=r"\.lock cannot be locked .*No locks.* choose an --out"):
        train(tiny_config(), tmp_path)


@pytest.mark.parametrize(("registry", "name"), [(ALGORITHMS, "far_away"), (NETWORKS, "mlp")])
def test_a_config_from_another_process_is_refused_by_the_name_that_is_missing(
    tmp_path, monkeypatch, registry, name
):
    monkeypatch.setitem(ALGORITHMS, "far_away", PPO)
    sent = pickle.dumps(tiny_config("cow_poke", "algorithm=far_away", "architecture=mlp"))
    monkeypatch.delitem(registry, name)
    with pytest.raises(ValueError, match=f"unknown .* '{name}'.* --import"):
        train(pickle.loads(sent), tmp_path / "run")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (["panel=gredy"], "gredy"),
        (["init=greedy"], "no weights"),
        (["algorithm=psro", "options.num_players=3"], "two players"),
    ],
)
def test_a_config_can_be_checked_without_writing(tmp_path, settings, cause):
    check_training(tiny_config("cow_poke"), tmp_path / "run")
    with pytest.raises(ValueError, match=cause):
        check_training(tiny_config("cow_poke", *settings), tmp_path / "run")
    assert not any(tmp_path.iterdir())


def test_a_weight_average_spans_a_tenth_of_a_short_run_at_most(monkeypatch):
    def count(ppo, rollout, steps):
        ppo.network.out.weight.data.fill_(steps // 256 + 1)

    monkeypatch.setattr(PPO, "learn", count)
    trainer = trainer_of(tiny_config("israeli_poker", "averaging=0.999"))
    for _ in range(20):
        trainer.iterate()
    assert 18 < trainer.checkpoint().network.out.weight.mean() < 19
