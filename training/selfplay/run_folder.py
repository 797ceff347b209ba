"""Writing a run folder. Each file is replaced atomically, and the resume file is authoritative."""

import contextlib
import csv
import dataclasses
import io
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from pokerzoo.training.networks.checkpoint import (
    Checkpoint,
    read_tensors,
    save_checkpoint,
    write_tensors,
)
from pokerzoo.training.selfplay.config import MAX_CONFIG_BYTES, TrainConfig, load_config
from pokerzoo.training.selfplay.resuming import Rivals, config_to_resume, record_start
from pokerzoo.training.selfplay.trainer import Trainer
from pokerzoo.training.storage import runs
from pokerzoo.training.storage.files import PARTIAL, write_atomically
from pokerzoo.training.storage.locks import LOCK, locked

FORMAT = 2


class RunFolder:
    """A run's folder, and its log."""

    def __init__(self, path: Path):
        self.path = path
        self.log: list[dict[str, float]] = []
        self._charted = 0
        self._events = path / runs.TENSORBOARD / f"events.out.tfevents.{time.time_ns()}"

    def has_begun(self) -> bool:
        return (self.path / runs.RESUME).exists()

    def checkpoint_at(self, steps: float) -> Path:
        return self.path / runs.CHECKPOINTS / f"step_{int(steps):012d}.safetensors"

    def rivals(self, config: TrainConfig) -> Rivals:
        """Load the opponents and the panel, which for a resumed run are those it began with."""
        pins = self._saved()[1].get("agents", {}) if self.has_begun() else {}
        return Rivals(config, self.path, pins)

    def check(self, config: TrainConfig, resume: bool) -> TrainConfig:
        """Refuse a folder that holds anything but this run. Returns the config to train with."""
        config.check_registered()
        if not self.path.exists():
            return config
        if not self.path.is_dir():
            raise ValueError(f"{self.path} is a file, not a folder")
        if not runs.is_run(self.path):
            names = [entry.name for entry in self.path.iterdir()]
            if any(not (name.startswith(LOCK) or name.endswith(PARTIAL)) for name in names):
                raise ValueError(
                    f"{self.path} is not empty, and is not a run: choose another --out"
                )
            return config
        if not resume:
            raise ValueError(
                f"{self.path} already holds a run: add --resume, or choose another --out"
            )
        return config_to_resume(self.path, config)

    @contextlib.contextmanager
    def claimed(self, config: TrainConfig, resume: bool) -> Iterator[None]:
        """Create and lock the folder, and write the config of a new run."""
        text = config_text(config)
        with locked(self.path, "run"):
            self.check(config, resume)
            for leftover in self.path.rglob(f".*{PARTIAL}"):
                leftover.unlink()
            if not runs.is_run(self.path):
                write_atomically(self.path / runs.CONFIG, text)
            for folder in (runs.CHECKPOINTS, runs.TENSORBOARD):
                (self.path / folder).mkdir(exist_ok=True)
            yield

    def begin(self, trainer: Trainer, rivals: Rivals) -> None:
        """Restore the last save, if there is one, and record the config and the provenance."""
        self._pins = rivals.pins
        if self.has_begun():
            self._restore(trainer)
        elif (self.path / runs.LATEST).exists():
            raise ValueError(
                f"{self.path} lacks {runs.RESUME}: start a new run from it with --init"
            )
        if trainer.steps < trainer.config.total_steps:
            for path, content in rivals.copies.items():
                path.parent.mkdir(exist_ok=True)
                write_atomically(path, content)
            write_atomically(self.path / runs.CONFIG, trainer.config.to_toml())
            record_start(self.path, trainer, rivals)

    def save(self, trainer: Trainer) -> None:
        """Write the resume file, and then the checkpoints and the logs."""
        tensors, values = trainer.state()
        values |= {"format": FORMAT, "agents": self._pins, "log": self.log}
        write_tensors(self.path / runs.RESUME, tensors, values)
        self._export(trainer.checkpoint())
        self._write_tensorboard()

    def _saved(self) -> tuple[dict[str, Any], dict[str, Any]]:
        return read_tensors(self.path / runs.RESUME, "a resume file", FORMAT, sys.maxsize)[:2]

    def _restore(self, trainer: Trainer) -> None:
        tensors, values = self._saved()
        try:
            trainer.restore(tensors, values)
            self.log = [{name: +value for name, value in row.items()} for row in values["log"]]
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ValueError(f"{self.path / runs.RESUME}: it is damaged ({error})") from error
        self._charted = len(self.log)
        as_run = load_config(self.path / runs.CONFIG).model_dump()
        self._export(dataclasses.replace(trainer.checkpoint(), config=as_run))  # after a crash

    def _export(self, checkpoint: Checkpoint) -> None:
        """Write the checkpoints and the CSV. No checkpoint is rewritten, as its hash is its id."""
        evaluated = {row["steps"]: row for row in self.log if "panel" in row}
        kept = [self.checkpoint_at(checkpoint.steps)] if checkpoint.steps in evaluated else []
        for path in [self.path / runs.LATEST, *kept]:
            if _steps_in(path) != checkpoint.steps:
                save_checkpoint(path, checkpoint)
        best = evaluated[max(evaluated)].get("best_steps") if evaluated else None
        if best and _steps_in(self.path / runs.BEST) != best and self.checkpoint_at(best).exists():
            write_atomically(self.path / runs.BEST, self.checkpoint_at(best).read_bytes())
        text = io.StringIO()
        writer = csv.DictWriter(text, list({name: None for row in self.log for name in row}))
        writer.writeheader()
        writer.writerows(self.log)
        write_atomically(self.path / runs.PROGRESS, text.getvalue())

    def _write_tensorboard(self) -> None:
        """Append to TensorBoard's file. Its own writer's thread would hang on a full disk."""
        with self._events.open("ab") as file:
            for row in self.log[self._charted :]:
                values = [Summary.Value(tag=tag, simple_value=value) for tag, value in row.items()]
                summary = Summary(value=values)
                event = Event(wall_time=time.time(), step=int(row["steps"]), summary=summary)
                RecordWriter(file).write(event.SerializeToString())
        self._charted = len(self.log)


def config_text(config: TrainConfig) -> str:
    """Return the text of the run's config file, which must be small enough to load again."""
    text = config.to_toml()
    if len(text.encode()) > MAX_CONFIG_BYTES:
        raise ValueError(f"the config is too large: at most {MAX_CONFIG_BYTES:,} bytes")
    return text


def _steps_in(path: Path) -> int | None:
    try:
        return read_tensors(path, "a checkpoint", sys.maxsize)[1].get("steps")
    except (FileNotFoundError, ValueError):
        return None
