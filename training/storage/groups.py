"""Finding groups of runs: those whose own configs differ in nothing but the seed."""

import itertools
import os
import re
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pokerzoo.training.storage import runs
from pokerzoo.training.storage.files import PathLike
from pokerzoo.training.storage.group_names import names_of
from pokerzoo.training.storage.run_status import FINISHED, MACHINE_KEYS, Run, read_run

TUNING = "tuning"  # the folder of the benchmark's trials


@dataclass(frozen=True, eq=False)
class Group:
    """The runs of one recipe."""

    name: str
    runs: list[Run]  # one for each seed, in their order
    repeats: list[Run]  # these have the seed of one of `runs`, and never count

    @property
    def finished(self) -> list[Run]:
        return [run for run in self.runs if run.status == FINISHED]

    def remarks(self) -> list[str]:
        """Say of each run that does not count why that is."""
        return [run.remark() for run in self.runs if run.status != FINISHED] + self.repetitions()

    def repetitions(self) -> list[str]:
        """Say of each repeat which run has its seed."""
        first = {run.seed: run.path for run in self.runs}
        return [f"{run.path} repeats seed {run.seed} of {first[run.seed]}" for run in self.repeats]


def find_groups(folders: Sequence[PathLike]) -> list[Group]:
    """Find the runs in or under the folders, and group them, wherever each of them lies."""
    roots = [Path(os.path.expanduser(folder)) for folder in folders]  # noqa: PTH111 (never raises)
    found = {root: runs_under(root) for root in roots}
    for root in (root for root in roots if not found[root]):
        if not (any(found.values()) and os.path.exists(root)):  # noqa: PTH110 (as above)
            raise ValueError(f"{root}: neither a run folder nor a folder of runs")
        warnings.warn(f"{root} holds no runs", stacklevel=2)  # a shell's * matches more than runs
    paths: dict[Path, Path] = {}
    for path in itertools.chain(*found.values()):
        paths.setdefault(path.resolve(), path)
    parts = [
        _without_repeats(experiment)
        for recipe in _split(map(read_run, paths.values()), _recipe_of)
        for alike in _by_rivals(recipe)
        for experiment in _experiments(alike)
    ]
    order = {path: number for number, path in enumerate(paths.values())}
    parts.sort(key=lambda part: min(order[run.path] for run in part[0]))
    names = names_of([own for own, _ in parts], [root for root in roots if found[root]])
    return [Group(name, *part) for name, part in zip(names, parts, strict=True)]


def runs_under(folder: Path) -> list[Path]:
    """List the run folders at any depth, or `folder` itself if it is one."""
    return list(_walk(folder, set())) if os.path.isdir(folder) else []  # noqa: PTH112 (as above)


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Yield the runs in their natural order, but those behind links last. `seen` stops circles."""
    seen.add(real := folder.resolve())
    has_begun = runs.is_run(folder) and any((folder / name).exists() for name in runs.OUTPUTS)
    inner = [path for path in folder.glob("seed_*" if has_begun else "[!.]*") if path.is_dir()]
    below = [
        run
        for path in sorted(inner, key=lambda path: (path.is_symlink(), _natural_order(path)))
        if path.resolve() not in seen and path.resolve() not in real.parents
        for run in _walk(path, seen)
    ]
    if has_begun or (runs.is_run(folder) and not below):  # else the config is a launcher's own
        yield folder
    yield from below


def _natural_order(path: Path) -> list[Any]:
    """Return a sort key that puts seed_2 before seed_10, and 0.05 before 0.2."""
    parts = re.split(r"([0-9]+(?:\.[0-9]+)?)", path.name)
    return [float(part) if number % 2 else part for number, part in enumerate(parts)]


def _split(members: Iterable[Run], key: Callable[[Run], Hashable]) -> list[list[Run]]:
    parts: dict[Hashable, list[Run]] = {}
    for run in members:
        parts.setdefault(key(run), []).append(run)
    return list(parts.values())


def _recipe_of(run: Run) -> Hashable:
    """A run whose config cannot be read is like no other.

    The best trial of the benchmark's tuning is no seed of the final runs, as luck helped choose it.
    """
    return (repr(run.recipe), run.path.match(f"{TUNING}/*/seed_*")) if run.settings else run.path


def _by_rivals(members: list[Run]) -> list[list[Run]]:
    """Part the runs for which one name meant different opponents, as a rewritten file does."""
    usual = next((run.rivals for run in members if run.rivals), {})
    return _split(members, lambda run: frozenset((run.rivals or usual).items()))


def _experiments(members: list[Run]) -> list[list[Run]]:
    """Part the runs of one recipe if it was trained twice with the same seeds.

    That is how machines are compared, or versions of one's own code, which no config shows.
    """
    copies = _split(members, lambda run: (run.seed, run.log_hash))
    originals = [alike[0] for alike in copies if alike[0].status == FINISHED]
    seeds = {run.seed for run in originals}
    keys: list[Callable[[Run], Hashable]] = [
        lambda run: repr([run.settings.get(key) for key in MACHINE_KEYS]),
        lambda run: run.path.parent,
        lambda run: run.path,
    ]
    for key in keys if len(seeds) < len(originals) else []:
        parts = _split(originals, key)
        are_sound = all(len({run.seed for run in part}) == len(part) for part in parts)
        if are_sound and (len(parts) < len(originals) or len(seeds) == 1):
            homes = {run: key(alike[0]) for alike in copies for run in alike}
            return _split(members, homes.__getitem__)
    return [members]


def _without_repeats(members: list[Run]) -> tuple[list[Run], list[Run]]:
    """Keep for each seed the first of the runs that came furthest. The rest are the repeats."""
    kept = [
        max(alike, key=lambda run: (run.status == FINISHED, run.last.get("steps", 0)))
        for alike in _split(members, lambda run: run.seed)
    ]
    return sorted(kept, key=lambda run: run.seed), [run for run in members if run not in kept]
