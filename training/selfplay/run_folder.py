"""Writing a run folder. Each file is replaced whole, and the resume file has the last word."""

import contextlib
import csv
import io
import time
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from pokerzoo.training.networks.checkpoint import read_tensors, save_checkpoint, write_tensors
from pokerzoo.training.selfplay.config import TrainConfig, load_config
from pokerzoo.training.selfplay.learner import Learner
from pokerzoo.training.storage import runs
from pokerzoo.training.storage.files import PARTIAL, write_atomically

FORMAT = 1
_LOCK = ".lock"
_MAY_CHANGE = {"total_steps", "device", "threads", "save_seconds"}


class RunFolder:
    def __init__(self, path: Path):
        self.path = path
        self.log: list[dict[str, float]] = []
        self._charted = 0
        self._events = path / runs.TENSORBOARD / f"events.out.tfevents.{time.time_ns()}"

    def has_begun(self) -> bool:
        return (self.path / runs.RESUME).exists()

    def check(self, config: TrainConfig, resume: bool) -> None:
        """Refuse a folder that holds anything but this run."""
        if not self.path.exists():
            return
        if not self.path.is_dir():
            raise ValueError(f"{self.path} is a file, not a folder")
        if not runs.is_run(self.path):
            names = [entry.name for entry in self.path.iterdir()]
            if any(name != _LOCK and not name.endswith(PARTIAL) for name in names):
                raise ValueError(f"{self.path} is not empty, and is no run: choose another --out")
        elif not resume:
            raise ValueError(
                f"{self.path} already holds a run: add --resume, or choose another --out"
            )
        else:
            was, now = load_config(self.path / runs.CONFIG).model_dump(), config.model_dump()
            for key in sorted(was.keys() - _MAY_CHANGE):
                if was[key] != now[key]:
                    raise ValueError(
                        f"{self.path} was started with {key} = {was[key]}, not {now[key]}: "
                        f"resume it with {self.path / runs.CONFIG}"
                    )

    @contextlib.contextmanager
    def claimed(self, config: TrainConfig, resume: bool) -> Iterator[None]:
        """The lock goes with the process, however that ends."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.path / _LOCK).acquire(timeout=0)
        except Timeout:
            raise ValueError(f"{self.path} is in use by another run") from None
        with held:
            self.check(config, resume)
            for leftover in self.path.rglob(f".*{PARTIAL}"):
                leftover.unlink()
            write_atomically(self.path / runs.CONFIG, config.to_toml())
            for folder in (runs.CHECKPOINTS, runs.TENSORBOARD):
                (self.path / folder).mkdir(exist_ok=True)
            yield

    def restore(self, learner: Learner) -> None:
        path = self.path / runs.RESUME
        if not self.has_begun():
            if (self.path / runs.LATEST).exists():
                raise ValueError(f"{path} is missing: start a new run from this one with --init")
            return
        tensors, state, _ = read_tensors(path, "a resume file", FORMAT)
        try:
            learner.restore(tensors, state)
            self.log = [{name: +value for name, value in row.items()} for row in state["log"]]
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ValueError(f"{path}: it is damaged ({error})") from error
        self._charted = len(self.log)
        self._export(learner)

    def save(self, learner: Learner) -> None:
        tensors, state = learner.state()
        write_tensors(
            self.path / runs.RESUME, tensors, {"format": FORMAT, **state, "log": self.log}
        )
        self._export(learner)
        self._chart()

    def _export(self, learner: Learner) -> None:
        """Write all that follows from the resume file; a crash here is mended on resuming."""
        checkpoint, names = learner.checkpoint(), [runs.LATEST]
        if self.log and "panel" in self.log[-1]:
            names.append(f"{runs.CHECKPOINTS}/step_{learner.steps:012d}.safetensors")
            if self.log[-1]["panel"] == max(row["panel"] for row in self.log if "panel" in row):
                names.append(runs.BEST)
        for name in names:
            save_checkpoint(self.path / name, checkpoint)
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
