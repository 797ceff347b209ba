"""Kill a training run at random moments, and check that it always resumes with sound files.

With --small-disk, a folder on a small file system of its own (such as a tmpfs of a few MB), the
run is kept there and that disk is also filled up under it. Needs a system with fork.
"""

import argparse
import contextlib
import errno
import multiprocessing
import random
import shutil
import sys
import tempfile
import time
from pathlib import Path

from pokerzoo.training.networks.checkpoint import load_checkpoint
from pokerzoo.training.selfplay.config import load_config
from pokerzoo.training.train import train

# A tiny network that saves after every rollout spends much of its time writing.
CONFIG = load_config(
    "israeli_poker",
    [
        *("total_steps=1e7", "num_envs=16", "rollout_steps=4", "minibatch=64"),
        *("slot_width=4", "table_width=4", "opponents={self=1, past=1}", "save_seconds=0"),
        *("panel=random", "panel_deals=2", "evaluations=10000"),
    ],
)
LARGEST_DISK_TO_FILL = 2**26


def resume(run: Path, started=None) -> None:
    if started:
        started.set()
    try:
        train(CONFIG, run, resume=True)
    except OSError as error:
        sys.exit(error.errno)


def start(run: Path) -> multiprocessing.Process:
    context = multiprocessing.get_context("fork")
    started = context.Event()
    process = context.Process(target=resume, args=(run, started))
    process.start()
    started.wait()
    return process


def checked_steps(run: Path) -> int:
    """Opens every checkpoint; returns how far the latest has come."""
    files = [file for file in run.rglob("*.safetensors") if file.name != "resume.safetensors"]
    return max((load_checkpoint(file).steps for file in files), default=0)


def kill_repeatedly(run: Path, kills: int) -> None:
    moments, steps, mid_write = random.Random(0), 0, 0
    for _ in range(kills):
        process = start(run)
        time.sleep(moments.uniform(0, 0.8))
        assert process.is_alive(), f"the run stopped by itself with code {process.exitcode}"
        process.kill()
        process.join()
        mid_write += any(run.rglob("*.partial"))
        before, steps = steps, checked_steps(run)
        assert steps >= before, f"went back from {before} to {steps} steps"
    print(f"{kills} kills, {mid_write} of them during a write: all files sound, at {steps:,} steps")


def fill_disk(run: Path) -> None:
    process, ballast = start(run), run.parent / "ballast"
    time.sleep(0.5)
    with ballast.open("wb", buffering=0) as file:
        while process.is_alive():
            with contextlib.suppress(OSError):
                file.write(bytes(2**16))
    assert process.exitcode == errno.ENOSPC, f"the run ended with code {process.exitcode}"
    ballast.unlink()
    print(f"disk full: the run stopped with all files sound, at {checked_steps(run):,} steps")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--small-disk", type=Path)
    arguments = parser.parse_args()
    if (
        arguments.small_disk
        and shutil.disk_usage(arguments.small_disk).total > LARGEST_DISK_TO_FILL
    ):
        parser.error("--small-disk must be on a file system of at most 64 MB")
    with tempfile.TemporaryDirectory(dir=arguments.small_disk) as folder:
        train(CONFIG.replace(total_steps=64), Path(folder) / "warm-up")  # the forks start at once
        run = Path(folder) / "run"
        kill_repeatedly(run, arguments.kills)
        if arguments.small_disk:
            fill_disk(run)
        last = CONFIG.replace(total_steps=checked_steps(run) + 10 * CONFIG.rollout_size)
        steps = [row["steps"] for row in train(last, run, resume=True)]
        assert steps == sorted(set(steps)), "the log repeats itself"
        assert checked_steps(run) == last.total_steps
        print(f"resumed to the end, {last.total_steps:,} steps")


if __name__ == "__main__":
    main()
