"""Numba's traps: the interpreter, the cache, and the package's name."""

import importlib
import json
import sys
from itertools import product

import numba
import pytest
from env_kit.fingerprint import fingerprints
from env_kit.processes import ROOT, run_python
from env_kit.random_play import MODULES

from pokerzoo.envs.compile import digest
from pokerzoo.envs.compile.jit import IS_TUNED, entry
from pokerzoo.envs.engine.layout import Block, Layout

compiled_only = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")
tuned_only = pytest.mark.skipif(not IS_TUNED, reason="this Numba is not tuned")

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
PRINT_OVERRUNS = """
import numpy as np
from pokerzoo.envs.compile.jit import entry
from pokerzoo.envs.compile.lanes import encode_eight
from pokerzoo.envs.compile.memory import record_at

ROW = np.dtype([("numbers", np.float32, (8,))])

def encode(codes):
    encode_eight(codes.view(np.int8)[0], 0, codes[0], 0, 1.0)

def read(codes):
    return record_at(codes, 0, 0, 8, ROW).numbers[0]

for loop in map(entry, (encode, read)):
    loop(np.zeros((1, 8), np.float32))
    try:
        loop(np.zeros((1, 7), np.float32))
    except (IndexError, ValueError) as error:
        print(type(error).__name__)
"""
INNER = """
import collections
import numpy as np
from pokerzoo.envs.compile.jit import kernel

OFFSET, TABLE = 100, np.array([10, 20])
Pair = collections.namedtuple("Pair", "low high")

@kernel
def inner(index):
    return OFFSET + TABLE[index] + Pair(0, 1).low + 1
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
@tuned_only
def test_a_second_start_compiles_nothing():
    run_python("-c", PRINT_CACHE_USE)
    result = run_python("-c", PRINT_CACHE_USE)
    assert result.stdout.splitlines() == ["1 0"] * 8 + ["False"], result.stderr


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Imports a small package afresh; gives its result, and whether that came from the cache."""
    package = tmp_path / "toy_kernels"
    package.mkdir()
    (package / "outer.py").write_text(OUTER)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # Python's cache would miss quick edits

    def start(inner=INNER):
        (package / "inner.py").write_text(inner)
        importlib.invalidate_caches()
        try:
            outer = importlib.import_module("toy_kernels.outer").outer
            return outer(0), bool(getattr(outer, "compiled", outer).stats.cache_hits)
        finally:
            for name in ("toy_kernels", "toy_kernels.inner", "toy_kernels.outer"):
                sys.modules.pop(name, None)

    assert [start(), start()] == [(111, False), (111, True)]
    return start


@compiled_only
@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("+ 1", "+ 2", 112),
        ("100", "200", 211),
        ("[10,", "[30,", 131),
        ("low high", "high low", 112),
    ],
)
def test_the_cache_notices_a_change_in_another_file(start, old, new, result):
    assert start(INNER.replace(old, new)) == (result, False)


@compiled_only
def test_the_cache_notices_a_change_in_the_compiler(start, monkeypatch):
    for name in ("lanes.py", "memory.py", "bits.py", "tuned/lowering.py", "tuned/intrinsics.py"):
        assert (ROOT / "envs/compile" / name).read_bytes() in digest._SOURCES
    monkeypatch.setattr(digest, "_SOURCES", [*digest._SOURCES, b"an edit"])
    assert start() == (111, False)


def flip_a_bit(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@compiled_only
@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: bytes(len(content)),
        pytest.param(flip_a_bit, marks=tuned_only),
    ],
)
def test_a_damaged_cache_is_a_miss_and_is_mended(start, tmp_path, damage):
    for path in tmp_path.rglob("*.nb[ci]"):
        path.write_bytes(damage(path.read_bytes()))
    assert [start(), start()] == [(111, False), (111, True)]


@compiled_only
def test_a_cache_that_can_be_neither_read_nor_written_is_a_miss(start, tmp_path):
    for path in list(tmp_path.rglob("*.nb[ci]")):
        path.unlink()
        path.mkdir()  # which stops a superuser too
    assert start() == (111, False)


def test_an_untested_numba_gets_one_line_of_notice_and_none_of_the_tuning():
    code = "import sys, numba; numba.__version__ = '9.9'; import pokerzoo.envs; print(*sys.modules)"
    result = run_python("-c", code)
    assert "pokerzoo.envs.cow_poke_v0" in result.stdout
    assert "compile.tuned" not in result.stdout
    assert ["with 9.9" in line for line in result.stderr.splitlines()] == [True]


@compiled_only
def test_the_bounds_check_sees_into_lanes_and_records():
    result = run_python("-c", PRINT_OVERRUNS, NUMBA_BOUNDSCHECK="1")
    assert result.stdout.split() == ["IndexError", "ValueError"], result.stderr


@pytest.mark.parametrize("following", [("narrow", 7), ("other", 8)])
def test_a_layout_checks_the_slack_that_a_block_declares(following):
    name, size = following
    blocks = Block("cards", (3,), "", spills_into=("narrow",)), Block(name, (size,), "")
    with pytest.raises(ValueError, match="must follow cards"):
        assert Layout(blocks, (), ()).raw_dtype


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
