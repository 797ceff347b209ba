"""`pokerzoo sweep --address`, on a cluster of two nodes, all on 127.0.0.1."""

import contextlib
import csv
import ipaddress
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from ray.cluster_utils import Cluster

from pokerzoo.training.cluster import loopback_only
from pokerzoo.training.experiments.sweep import Workers, plan_sweep, sweep
from pokerzoo.training.selfplay.config import load_config
from pokerzoo.training.storage import runs
from pokerzoo.training.train import train

ROLLOUT = 256
CONFIG = f"""
game = "israeli_poker"
total_steps = {2 * ROLLOUT}
num_envs = 32
rollout_steps = 8
minibatch = 128
panel = ["random"]
panel_deals = 10
evaluations = 2
save_seconds = 0
"""

OWN_CODE = {
    "mine.py": """
import torch
from parts.layers import linear
from pokerzoo.training.networks import register_network

@register_network("mine")
class Mine(torch.nn.Module):
    def __init__(self, spec):
        super().__init__()
        self.layer = linear(spec.observation_size, spec.num_actions + 1)

    def forward(self, observations, masks):
        outputs = self.layer(observations)
        return outputs[:, 1:], outputs[:, 0]
""",
    "parts/layers.py": "from torch.nn import Linear as linear",
    "elsewhere/learner.py": """
import os
from pokerzoo.training.selfplay import Algorithm, register_algorithm

@register_algorithm("idle")
class Idle(Algorithm):
    def learn(self, rollout, steps):
        return {"gpu": float(os.environ.get("CUDA_VISIBLE_DEVICES") or -1)}
""",
    "bots.py": """
def make(game_spec, seed, path):
    assert open(path).read() == "weights"
    return lambda observations, masks: masks.argmax(axis=1)
""",
    "bot.txt": "weights",
    "own.toml": CONFIG.replace('"random"', '"bots:make:path=bot.txt"')
    + 'architecture = "mine"\nalgorithm = "idle"',
}


@pytest.fixture
def home(tmp_path):
    """The folder of the machine that starts the sweep."""
    folder = tmp_path / "home"
    folder.mkdir()
    (folder / "small.toml").write_text(CONFIG)
    for name, text in OWN_CODE.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A head with no CPUs, and a node that must do all the work but cannot see the tests' files.

    Ray only counts that node's GPU, which need not exist.
    """
    with loopback_only(), pytest.MonkeyPatch.context() as patch:
        nodes = Cluster()
        try:
            nodes.add_node(num_cpus=0, include_dashboard=False)
            patch.setenv("PYTHONPATH", str(Path(__file__).parent / "other_machine"), os.pathsep)
            patch.setenv("UNREACHABLE_FOLDER", str(tmp_path_factory.getbasetemp()))
            raylet = nodes.add_node(num_cpus=1, num_gpus=1).all_processes["raylet"][0].process
            patch.undo()
            yield nodes.address, psutil.Process(raylet.pid)
        finally:
            nodes.shutdown()


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def stop(process):
    family = [process, *process.children(recursive=True)]
    process.terminate()
    for survivor in psutil.wait_procs(family, timeout=10)[1]:
        survivor.kill()


@contextlib.contextmanager
def started(command, cwd):
    arguments = [sys.executable, "-m", "pokerzoo", *command.split()]
    # The sweep must keep itself on loopback, even while a cluster of ours has set these.
    env = {k: v for k, v in os.environ.items() if not k.startswith(("RAY_ENABLE", "RAY_USAGE"))}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with psutil.Popen(arguments, cwd=cwd, env=env, text=True, **pipes) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                stop(process)


def finish(process, status=0):
    output, messages = process.communicate(timeout=400)
    assert process.returncode == status, messages
    assert "Traceback" not in messages
    return output + messages


def log_of(run):
    if not (run / runs.PROGRESS).exists():
        return []
    with (run / runs.PROGRESS).open() as file:
        return list(csv.DictReader(file))


def addresses_used(process):
    found = set()
    for each in process.children(recursive=True):
        with contextlib.suppress(psutil.Error):
            assert "dashboard.py" not in " ".join(each.cmdline())
            found |= {end.ip for c in each.net_connections() for end in (c.laddr, c.raddr) if end}
    return {getattr(ip, "ipv4_mapped", None) or ip for ip in map(ipaddress.ip_address, found)}


def test_a_cluster_run_survives_a_killed_worker_and_an_interrupted_sweep(home, cluster):
    address, node = cluster
    train(load_config(home / "small.toml"), home / "parent")
    run = home / "out/small/seed_0"
    command = f"sweep small.toml --seeds 1 --out out --address {address} --set init=parent"
    with started(f"{command} --set total_steps={1000 * ROLLOUT}", home) as process:
        wait_for(lambda: len(log_of(run)) >= 3 or process.poll() is not None)
        assert process.poll() is None, finish(process)
        (worker,) = [
            p for p in node.children(recursive=True) if "_train_and_send" in p.cmdline()[0]
        ]
        worker.kill()
        before_kill = log_of(run)
        wait_for(lambda: len(log_of(run)) >= len(before_kill) + 3 or process.poll() is not None)
        assert {str(each) for each in addresses_used(psutil.Process())} == {"127.0.0.1"}
        process.send_signal(signal.SIGINT)
        assert "its worker failed; going on from the last save" in finish(process, 130)
    before_resume = log_of(run)
    assert len(before_kill) < len(before_resume)

    rollouts = len(before_resume) + 3
    with started(f"{command} --set total_steps={rollouts * ROLLOUT} --resume", home) as process:
        finish(process)
    log = log_of(run)
    # The rows hold timings, so a run that had started afresh could not repeat them.
    for earlier in (before_kill, before_resume):
        assert [row["steps_per_second"] for row in log[: len(earlier)]] == [
            row["steps_per_second"] for row in earlier
        ]
    assert [float(row["steps"]) for row in log] == [ROLLOUT * (n + 1) for n in range(rollouts)]
    assert (run / runs.BEST).read_bytes() == runs.checkpoints_of(run)[-1].read_bytes()


def test_workers_have_the_users_code_and_only_a_gpu_that_they_reserved(home, cluster):
    command = f"sweep own.toml --seeds 1 --grid device=auto,cpu --out out --address {cluster[0]}"
    with started(f"{command} --import mine --import elsewhere/learner.py", home) as process:
        assert "own,device=cpu/seed_0" in finish(process)
    gpus = [float(row["gpu"]) for row in log_of(home / "out/own,device=auto/seed_0")]
    assert gpus == [0, 0]


def test_a_workers_refusal_comes_back_as_one_line_and_spares_the_other_runs(home, cluster):
    (home / "lost.toml").write_text(CONFIG + f'init = "{home / "parent/best.safetensors"}"')
    train(load_config(home / "small.toml"), home / "parent")
    command = f"sweep lost.toml small.toml --seeds 1 --out out --address {cluster[0]}"
    with started(command, home) as process:
        error = finish(process, 1).splitlines()[-1]
    assert error.startswith("error: 1 of 2 runs did not finish")
    assert "lost/seed_0" in error
    assert "is on another machine" in error
    assert len(log_of(home / "out/small/seed_0")) == 2


def test_bad_input_is_refused_before_anything_is_written(home, monkeypatch):
    monkeypatch.chdir(home)
    plan = plan_sweep(["small.toml"])
    outside = plan_sweep(["small.toml"], (), ["panel=bots:make:path=../home/bot.txt"])
    monkeypatch.syspath_prepend(home)
    with pytest.raises(ValueError, match="HOST:PORT"):
        sweep(plan, "out", 1, False, Workers(address="127.0.0.1"))
    with socket.socket() as silent:  # bound, so that nobody else has the port, but not listening
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(ConnectionError, match="no Ray cluster answers"):
            sweep(plan, "out", 1, False, Workers(address=address))
        with pytest.raises(ValueError, match="within the current folder"):
            sweep(outside, "out", 1, False, Workers(address=address))
    assert not (home / "out").exists()
