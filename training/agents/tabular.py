"""A tabular policy, with a row for each information set of an endgame, as `solve` makes it."""

import hashlib
import io
import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.start import Start
from pokerzoo.training.agents.base import Agent, Seed, Turns
from pokerzoo.training.storage.files import (
    PathLike,
    check_format,
    check_size,
    check_writable,
    write_atomically,
)

FORMAT = 1
SUFFIX = ".npz"
MAX_BYTES = 2**30


def history_keys(histories: Array) -> Array:
    """Hash each history's tokens, ignoring padding. Saved policies are indexed by these hashes."""
    digests = (hashlib.sha256(each.tobytes().rstrip(b"\0")).digest()[:8] for each in histories)
    return np.frombuffer(b"".join(digests), "<u8")


class TabularAgent(Agent):
    """An agent that looks up its policy by information set, as `Endgame` makes it.

    It plays only the endgame that it was made for, or a later position of that endgame.

    Args:
        spec: The endgame.
        keys: The hash of each information set's history.
        table: The action probabilities, with a row for each key.
        seed: The seed for sampling actions, or None for a random one.
    """

    name = id = "table"
    reads_history = True

    def __init__(self, spec: GameSpec, keys: Array, table: Array, seed: Seed = 0):
        super().__init__(spec, seed)
        order = keys.argsort()
        self.keys, self.table = keys[order], table[order]

    def probabilities(self, turns: Turns) -> Array:
        """Look up the policy for a batch of turns, as `Agent.probabilities` describes."""
        probabilities = turns["action_mask"].astype(np.float64)
        choosing = probabilities.sum(axis=1) > 1
        keys = history_keys(turns["history"][choosing].astype(np.int8))
        rows = self.keys.searchsorted(keys)
        if (rows == len(self.keys)).any() or (self.keys[rows] != keys).any():
            raise ValueError(f"{self.name} was given a history that its endgame does not have")
        probabilities[choosing] *= self.table[rows]
        return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))

    def for_table(self, spec: GameSpec) -> Agent:
        """Return the agent, or raise `ValueError` if its endgame does not cover `spec`."""
        _check_endgame(self.name, self.spec.game.id, self.spec.option_values(), spec)
        return self

    def save(self, path: PathLike) -> None:
        """Write the policy to a file, which can then be named as an agent.

        Args:
            path: Where to write it. The name must end in `.npz`.
        """
        check_destination(path)
        about = {"format": FORMAT, "game": self.spec.game.id, "options": self.spec.option_values()}
        content = io.BytesIO()
        np.savez_compressed(content, about=json.dumps(about), keys=self.keys, table=self.table)
        write_atomically(path, content.getvalue())


def _check_endgame(name: str, game: Any, options: dict[str, Any], spec: GameSpec) -> None:
    """Refuse `spec` unless it is the solved endgame, or a later position of it."""
    solved, wanted = dict(options), spec.option_values()
    try:
        start = Start(**solved.pop("start"))
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{name}: it is damaged ({error})") from error
    wanted.pop("start", None)
    # An agent is told only the origin of a start that has one, and so of the solved start too.
    known = start.known
    covered = known is None or (spec.start is not None and spec.start.continues(known))
    if not (covered and (game, solved) == (spec.game.id, wanted)):
        raise ValueError(f"{name} solves another endgame: the game, options and start must match")


def check_destination(path: PathLike) -> None:
    """Raise `ValueError` unless a tabular policy can be saved at `path`."""
    check_writable(path)
    if Path(path).suffix.lower() != SUFFIX:
        raise ValueError(f"{path}: the name of a policy table must end in {SUFFIX}")


def load_tabular(path: Path, spec: GameSpec, seed: int | None) -> TabularAgent:
    """Load a file that `TabularAgent.save` wrote."""
    check_size(path, MAX_BYTES, "a policy table")
    content = path.read_bytes()
    try:
        arrays = np.lib.npyio.NpzFile(io.BytesIO(content), allow_pickle=False)
        about = dict(json.loads(arrays["about"].item()))
        options = dict(about.get("options", {}))
    except _DAMAGE as error:
        raise ValueError(f"{path}: not a policy table of pokerzoo ({error})") from error
    check_format(path, "a policy table", about.get("format"), FORMAT)
    # A file that is older than an option was solved with that option's default.
    solved = {**spec.game.spec().option_values(), **options}
    _check_endgame(str(path), about.get("game"), solved, spec)
    try:
        keys, table = arrays["keys"].astype(np.uint64), arrays["table"].astype(np.float32)
        fits = keys.ndim == 1 and table.shape == (len(keys), spec.num_actions)
        if not (fits and (table >= 0).all() and np.allclose(table.sum(axis=1), 1, atol=1e-3)):
            raise ValueError("its rows are not probabilities")
    except _DAMAGE as error:
        raise ValueError(f"{path}: it is damaged ({error})") from error
    agent = TabularAgent(spec, keys, table, seed)
    agent.id = f"sha256:{hashlib.sha256(content).hexdigest()}"
    return agent


_DAMAGE = (ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile, zlib.error)
