"""Numba's traps: the interpreter, the cache, and the package's name."""

import importlib
import json
import sys
from itertools import product

import numba
import pytest
from env_kit.fingerprint import fingerprints
from env_kit.processes import run_python
from env_kit.random_play import MODULES

from pokerzoo.envs.compile.jit import entry

compiled_only = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")

PRINT_FINGERPRINTS = """
import json
from env_kit.fingerprint import fingerprints
from env_kit.random_play import MODULES
print(json.dumps([fingerprints(game, tables=1, steps=60) for game in MODULES]))
"""
PRINT_CACHE_USE = """
import sys
from env_kit.random_play import MODULES
for module in MODULES.values():
    module.batch_env(1).reset()
    position, loops = module.position(0), module.GAME.loops
    position.step(position.legal_actions()[0])
    position.observe(0)
    for loop in (loops.deal, loops.play, *loops.full):
        print(len(loop.stats.cache_hits), len(loop.stats.cache_misses))
print("numba.np.linalg" in sys.modules)  # only the compiler needs it
"""
INNER = """
import numpy as np
from pokerzoo.envs.compile.jit import kernel

OFFSET, TABLE = 100, np.array([10, 20])

@kernel
def inner(index):
    return OFFSET + TABLE[index] + 1
"""
OUTER = """
from pokerzoo.envs.compile.jit import entry
from toy_kernels.inner import inner

@entry
def outer(index):
    return inner(index)
"""


@compiled_only
def test_interpreted_kernels_play_the_same_game_with_the_same_observations():
    result = run_python(
        "-W", "error::RuntimeWarning", "-c", PRINT_FINGERPRINTS, NUMBA_DISABLE_JIT="1"
    )
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout) == [fingerprints(game, tables=1, steps=60) for game in MODULES]


@compiled_only
def test_a_second_start_compiles_nothing():
    run_python("-c", PRINT_CACHE_USE)
    result = run_python("-c", PRINT_CACHE_USE)
    assert result.stdout.splitlines() == ["1 0"] * 8 + ["False"], result.stderr


@compiled_only
@pytest.mark.parametrize(
    ("old", "new", "result"), [("+ 1", "+ 2", 112), ("100", "200", 211), ("[10,", "[30,", 131)]
)
def test_the_cache_notices_a_change_in_another_file(tmp_path, monkeypatch, old, new, result):
    package = tmp_path / "toy_kernels"
    package.mkdir()
    (package / "outer.py").write_text(OUTER)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # Python's cache would miss quick edits

    def start(inner):
        """The result, and whether it came from the cache."""
        (package / "inner.py").write_text(inner)
        importlib.invalidate_caches()
        try:
            outer = importlib.import_module("toy_kernels.outer").outer
            return outer(0), bool(outer.stats.cache_hits)
        finally:
            for name in ("toy_kernels", "toy_kernels.inner", "toy_kernels.outer"):
                sys.modules.pop(name, None)

    assert start(INNER) == (111, False)
    assert start(INNER) == (111, True)
    assert start(INNER.replace(old, new)) == (result, False)


def walk_ranges(start, stop, step):
    total = last = 0
    for last in range(start, stop, step):
        for inner in range(last):
            if inner == 2:
                continue
            if inner == 5:
                break
            total = (3 * total + inner) % 1009
        else:
            total += 1
    return total, last


@compiled_only
def test_our_compiler_runs_ranges_as_python_does():
    compiled = entry(walk_ranges)
    for bounds in product(range(-3, 9), range(-3, 9), (-3, -1, 1, 2)):
        assert compiled(*bounds) == walk_ranges(*bounds)


def test_importing_the_package_as_plain_envs_is_refused():
    result = run_python("-c", "import envs.cow_poke.rules")
    assert "ImportError: import this package as pokerzoo.envs" in result.stderr


def test_the_environments_import_neither_torch_nor_the_agents():
    result = run_python("-c", "import sys, pokerzoo.envs; print(*sys.modules)")
    imported = set(result.stdout.split())
    assert "pokerzoo.envs" in imported
    assert not imported & {"torch", "pokerzoo.training"}
