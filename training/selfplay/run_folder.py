"""Writing a run folder. Each file is replaced whole, and the resume file has the last word."""

import contextlib
import csv
import dataclasses
import io
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from pokerzoo.training.networks.checkpoint import (
    Checkpoint,
    load_checkpoint,
    read_tensors,
    save_checkpoint,
    write_tensors,
)
from pokerzoo.training.selfplay.config import MAX_CONFIG_BYTES, TrainConfig, load_config
from pokerzoo.training.selfplay.learner import Learner
from pokerzoo.training.selfplay.resuming import config_to_resume, note_start
from pokerzoo.training.storage import runs
from pokerzoo.training.storage.files import PARTIAL, write_atomically

FORMAT = 1
_LOCK = ".lock"


class RunFolder:
    def __init__(self, path: Path):
        self.path = path
        self.log: list[dict[str, float]] = []
        self._charted = 0
        self._events = path / runs.TENSORBOARD / f"events.out.tfevents.{time.time_ns()}"

    def has_begun(self) -> bool:
        return (self.path / runs.RESUME).exists()

    def check(self, config: TrainConfig, resume: bool) -> TrainConfig:
        """Refuse a folder that holds anything but this run. Returns the config to go on with."""
        if not self.path.exists():
            return config
        if not self.path.is_dir():
            raise ValueError(f"{self.path} is a file, not a folder")
        if not runs.is_run(self.path):
            names = [entry.name for entry in self.path.iterdir()]
            if any(name != _LOCK and not name.endswith(PARTIAL) for name in names):
                raise ValueError(f"{self.path} is not empty, and is no run: choose another --out")
            return config
        if not resume:
            raise ValueError(
                f"{self.path} already holds a run: add --resume, or choose another --out"
            )
        return config_to_resume(self.path, config)

    @contextlib.contextmanager
    def claimed(self, config: TrainConfig, resume: bool) -> Iterator[None]:
        """The lock goes with the process, however that ends."""
        text = config.to_toml()
        if len(text.encode()) > MAX_CONFIG_BYTES:
            raise ValueError(f"the config is too large: at most {MAX_CONFIG_BYTES:,} bytes")
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.path / _LOCK).acquire(timeout=0)
        except Timeout:
            raise ValueError(f"{self.path} is in use by another run") from None
        with held:
            self.check(config, resume)
            for leftover in self.path.rglob(f".*{PARTIAL}"):
                leftover.unlink()
            if not runs.is_run(self.path):
                write_atomically(self.path / runs.CONFIG, text)
            for folder in (runs.CHECKPOINTS, runs.TENSORBOARD):
                (self.path / folder).mkdir(exist_ok=True)
            yield

    def restore(self, learner: Learner) -> None:
        path = self.path / runs.RESUME
        if not self.has_begun():
            if (self.path / runs.LATEST).exists():
                raise ValueError(f"{path} is missing: start a new run from this one with --init")
            return
        tensors, state, _ = read_tensors(path, "a resume file", FORMAT, max_bytes=sys.maxsize)
        try:
            learner.restore(tensors, state)
            self.log = [{name: +value for name, value in row.items()} for row in state["log"]]
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ValueError(f"{path}: it is damaged ({error})") from error
        self._charted = len(self.log)
        # Mend what a crash left undone. The rest stays as it is, for its hash names an agent.
        as_run = load_config(self.path / runs.CONFIG).model_dump()
        checkpoint = dataclasses.replace(learner.checkpoint(), config=as_run)
        due = self._checkpoints_due(learner.steps)
        self._export(checkpoint, [path for path in due if _steps_in(path) != learner.steps])

    def begin(self, learner: Learner) -> None:
        """Note the config and the versions that train from here on."""
        write_atomically(self.path / runs.CONFIG, learner.config.to_toml())
        note_start(self.path, learner.config, learner.steps)

    def save(self, learner: Learner) -> None:
        tensors, state = learner.state()
        write_tensors(
            self.path / runs.RESUME, tensors, {"format": FORMAT, **state, "log": self.log}
        )
        self._export(learner.checkpoint(), self._checkpoints_due(learner.steps))
        self._chart()

    def _checkpoints_due(self, steps: int) -> list[Path]:
        """Only the weights that met the panel are kept, or can be the best."""
        names = [runs.LATEST]
        scores = {row["steps"]: _merit(row) for row in self.log if "panel" in row}
        if steps in scores:
            names.append(f"{runs.CHECKPOINTS}/step_{steps:012d}.safetensors")
            if scores[steps] == max(scores.values()):
                names.append(runs.BEST)
        return [self.path / name for name in names]

    def _export(self, checkpoint: Checkpoint, paths: list[Path]) -> None:
        """Write all that follows from the resume file."""
        for path in paths:
            save_checkpoint(path, checkpoint)
        text = io.StringIO()
        writer = csv.DictWriter(text, list({name: None for row in self.log for name in row}))
        writer.writeheader()
        writer.writerows(self.log)
        write_atomically(self.path / runs.PROGRESS, text.getvalue())

    def _chart(self) -> None:
        """Append to TensorBoard's file. Its own writer's thread would hang on a full disk."""
        with self._events.open("ab") as file:
            for row in self.log[self._charted :]:
                values = [Summary.Value(tag=tag, simple_value=value) for tag, value in row.items()]
                summary = Summary(value=values)
                event = Event(wall_time=time.time(), step=int(row["steps"]), summary=summary)
                RecordWriter(file).write(event.SerializeToString())
        self._charted = len(self.log)


def _merit(row: dict[str, float]) -> float:
    """An exact figure, where there is one, says more than any panel."""
    return -row["exploitability"] if "exploitability" in row else row["panel"]


def _steps_in(path: Path) -> int | None:
    try:
        return load_checkpoint(path).steps
    except (FileNotFoundError, ValueError):
        return None
