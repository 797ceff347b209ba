"""What a sweep asks of Ray and sends to it. No Ray is started here."""

import os
import sys
from pathlib import Path
from unittest import mock

import pytest
import ray
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from training_help import tiny_config

from pokerzoo.training.cluster import joined_ray, local_ray
from pokerzoo.training.experiments.remote.inputs import Inputs
from pokerzoo.training.experiments.remote.tasks import gpu_share, only_reserved_gpus
from pokerzoo.training.experiments.remote.transfer import Changes, SweepFolder
from pokerzoo.training.storage import runs
from pokerzoo.training.train import train


@pytest.mark.parametrize("start", [local_ray, lambda: joined_ray("127.0.0.1:1")])
@pytest.mark.parametrize(
    "name",
    ["ray._private.node.Node.start_api_server", "ray._private.ray_constants.ENABLE_RAY_CLUSTER"],
)
def test_ray_is_not_started_if_it_cannot_be_kept_on_loopback(monkeypatch, start, name):
    monkeypatch.setattr(ray, "init", init := mock.Mock())
    monkeypatch.setattr("socket.create_connection", mock.Mock())
    monkeypatch.delattr(name)
    variables = dict(os.environ)
    with pytest.raises(ImportError, match=f"Ray was not started.*{name}"), start():
        pass
    init.assert_not_called()
    assert os.environ == variables


def test_a_running_tensorboard_follows_a_run_that_comes_home(tmp_path):
    home, changes = SweepFolder(tmp_path / "home"), Changes(tmp_path / "worker")
    board, shown = EventAccumulator(str(tmp_path / "home/run" / runs.TENSORBOARD)), []

    def send_home(row):
        files = changes.take()
        for _ in range(2):  # as when Ray tries a call again
            home.store("run", files)
        shown.append([event.step for event in board.Reload().Scalars("steps")])

    train(tiny_config("israeli_poker", "save_seconds=0"), tmp_path / "worker", progress=send_home)
    assert shown == [[256, 512, 768, 1024][:count] for count in (1, 2, 3, 4)]


@pytest.mark.parametrize(
    ("nodes", "threads", "jobs", "share"),
    [
        ([{"CPU": 16}], [1] * 8, None, 0),
        ([{"CPU": 16, "GPU": 4}], [], None, 0),
        ([{"CPU": 16, "GPU": 4}], [1] * 3, None, 1),
        ([{"CPU": 16, "GPU": 4}], [1] * 9, None, 0.3333),
        ([{"CPU": 16, "GPU": 4}], [1] * 99, 8, 0.5),
        ([{"CPU": 8, "GPU": 2}, {"CPU": 64}], [2] * 99, None, 0.5),
        ([{"CPU": 1, "GPU": 2}, {"CPU": 64}], [2] * 99, None, 0),
    ],
)
def test_runs_are_spread_over_the_gpus_and_none_waits(monkeypatch, nodes, threads, jobs, share):
    monkeypatch.setattr(ray, "nodes", lambda: [{"Alive": True, "Resources": n} for n in nodes])
    assert gpu_share(threads, jobs) == share


@pytest.mark.parametrize(
    ("device", "reserved", "visible"), [("auto", [], ""), ("auto", [1], "1"), ("cuda:0", [], "1")]
)
def test_auto_takes_no_gpu_that_it_has_not_reserved(monkeypatch, device, reserved, visible):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    monkeypatch.setattr(ray, "get_gpu_ids", lambda: reserved)
    with only_reserved_gpus(device):
        assert os.environ["CUDA_VISIBLE_DEVICES"] == visible


def test_only_what_is_named_or_imported_is_sent(tmp_path, monkeypatch):
    files = {
        "sent_network.py": "import sent_helper",
        "sent_helper.py": "",
        "sent_bots/__init__.py": "",
        "sent_bots/later.py": "",
        "a b.pt": "",
        "runs/a/best.safetensors": "",
        "runs/a/resume.safetensors": "",
        "search.py": "raise SystemExit",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    settings = {
        "opponents": {"sent_bots:make:path=a b.pt": 1, "search:samples=9": 1},
        "panel": ("plan:agent=runs/a,samples=9", "x" * 999),
    }
    inputs = Inputs([settings], ["sent_network", "numpy"])
    assert set(inputs.files) == {"a b.pt", "runs/a/best.safetensors"}
    assert set(inputs.code) == {name for name in files if name.startswith("sent_")}
    with inputs.laid_out():
        assert sorted(path.name for path in Path().iterdir()) == ["a b.pt", "runs"]
    with pytest.raises(ValueError, match="importing absent raised ModuleNotFoundError"):
        Inputs([], ["absent"])
