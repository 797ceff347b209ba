"""What the benchmark measures at the last checkpoint. Each figure is kept in the run's folder."""

import json
import math
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Self

from pokerzoo.envs import GameSpec
from pokerzoo.training.agents import Agent, load_agent
from pokerzoo.training.agents.resolve import Resolver
from pokerzoo.training.arena import evaluate
from pokerzoo.training.over_boards import BoardSet
from pokerzoo.training.ranges.boards import TEST_SEED, as_players_know
from pokerzoo.training.storage import runs
from pokerzoo.training.storage.files import open_text, write_atomically
from pokerzoo.training.storage.run_status import Run

_FOLDER, _FEWEST_DEALS = "measures", 2


@dataclass(frozen=True)
class Measure:
    name: str
    size: int  # the number of boards, or of deals

    def thinned(self, share: float) -> Self:
        return replace(self, size=math.ceil(self.size * share))

    def take(self, run: Run, spec: GameSpec) -> None:
        figures = self._figures(load_agent(run.path / runs.LATEST, spec), spec, run.seed)
        record = {"steps": run.steps, "mean": fmean(figures), "figures": figures}
        self._file_in(run).parent.mkdir(exist_ok=True)
        write_atomically(self._file_in(run), json.dumps(record) + "\n")

    def stored_in(self, run: Run) -> float | None:
        """Return the figure, unless it is missing, damaged, or of an earlier checkpoint."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            with open_text(self._file_in(run)) as file:
                record = json.load(file)
            return float(record["mean"]) if record["steps"] == run.steps else None
        return None

    def _file_in(self, run: Run) -> Path:
        return run.path / _FOLDER / f"{self.name}.json"

    def _figures(self, agent: Agent, spec: GameSpec, seed: int) -> list[float]:
        raise NotImplementedError


@dataclass(frozen=True)
class Exploitability(Measure):
    """Exact exploitability on each board. `resolve` may take over after some captures."""

    board_seed: int = TEST_SEED
    resolve_after: int | None = None

    def _figures(self, agent: Agent, spec: GameSpec, seed: int) -> list[float]:
        if self.resolve_after is not None:
            agent = Resolver(agent, self.resolve_after)
        boards = BoardSet(as_players_know(spec), self.board_seed, self.size)
        return boards.measure(agent, threads=1).by_board


@dataclass(frozen=True)
class Reward(Measure):
    """The reward per hand against a fixed agent. Runs with the same seed get the same deals."""

    rival: str

    def _figures(self, agent: Agent, spec: GameSpec, seed: int) -> list[float]:
        match = evaluate(spec, [agent, self.rival], deals=max(self.size, _FEWEST_DEALS), seed=seed)
        return [match.results[0].mean]
