"""What commands gain by being registered."""

import contextlib
import errno
import os
import signal
import sys
import time
import warnings

import pytest
import typer
from training_help import pokerzoo

from pokerzoo.cli import app, main
from pokerzoo.cli.arguments import Imports
from pokerzoo.cli.command import as_command
from pokerzoo.training import arena

MATCH = "evaluate", "israeli_poker", "random", "random", "--deals", 2


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield tmp_path
    for file in tmp_path.rglob("mine*.py"):
        sys.modules.pop(file.stem, None)


def test_every_command_takes_import():
    for command in typer.main.get_command(app).commands.values():
        assert sum("--import" in parameter.opts for parameter in command.params) == 1


def test_modules_are_imported_by_name_or_by_file_before_the_work(folder):
    (folder / "deeper").mkdir()
    (folder / "mine_a.py").write_text("print('first')")
    (folder / "deeper/mine_b.py").write_text("print('second')")
    ran = pokerzoo(*MATCH, "--import", "mine_a", "--import", "deeper/mine_b.py")
    assert (ran.code, ran.out.splitlines()[:2]) == (0, ["first", "second"])


def test_a_command_that_asks_is_told_what_was_imported(folder):
    told = []

    def work(imports: Imports = None):
        told.extend(imports)

    (folder / "mine.py").touch()
    as_command(work)(imports=["mine.py", "json"])
    assert told == ["mine", "json"]


@pytest.mark.parametrize(
    ("name", "source", "cause"),
    [
        ("mine", "1 / 0", "ZeroDivisionError"),
        ("mine", "def (", "SyntaxError"),
        ("mine", "raise SystemExit", "SystemExit"),
        ("yours", "", "No module named 'yours'"),
        ("yours.py", "", "no such file"),
        ("json.py", "", "rename it"),
    ],
)
def test_a_module_that_fails_to_import_gets_one_line(folder, name, source, cause):
    (folder / "mine.py").write_text(source)
    (folder / "json.py").touch()
    ran = pokerzoo(*MATCH, "--import", name)
    [line] = ran.err.splitlines()
    assert (ran.code, ran.out) == (1, "")
    assert line.startswith(f"error: --import {name}")
    assert cause in line


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (EOFError(), "EOFError"),
        (BrokenPipeError(errno.EPIPE, "Broken pipe"), "Broken pipe"),
        (MemoryError(), "MemoryError"),
        (SystemExit(0), "exit()"),
    ],
)
def test_no_failure_is_silent(monkeypatch, error, cause):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(arena, "evaluate", fail)
    ran = pokerzoo(*MATCH)
    assert ran.code == 1
    assert cause in ran.err


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_cleans_up_as_ctrl_c_does(folder, name):
    (folder / "mine.py").write_text(
        f"import signal\nmake = lambda *_: lambda *_: signal.raise_signal(signal.{name})"
    )
    before = signal.signal(signal.Signals[name], signal.SIG_DFL)
    ran = pokerzoo("evaluate", "israeli_poker", "mine:make", "random", "--record", "hands.jsonl")
    assert signal.signal(signal.Signals[name], before) == signal.SIG_DFL
    assert ran.code == 128 + signal.Signals[name]
    assert [file.name for file in folder.iterdir()] == ["mine.py"]


def test_a_signal_that_lands_in_a_finaliser_is_not_lost(monkeypatch):
    class Doomed:
        def __del__(self):
            signal.raise_signal(signal.SIGTERM)

    def work(*_, **__):
        Doomed()
        for _ in range(3000):
            time.sleep(0.01)

    monkeypatch.setattr(arena, "evaluate", work)
    assert pokerzoo(*MATCH).code == 128 + signal.SIGTERM


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_files_are_written_after_the_reader_has_left(folder, monkeypatch, flags):
    reading, writing = os.pipe()
    os.close(reading)
    monkeypatch.setattr(sys, "argv", ["pokerzoo", *map(str, MATCH), "--csv", "a.csv", *flags])
    with (
        os.fdopen(writing, "w") as pipe,
        contextlib.redirect_stdout(pipe),
        warnings.catch_warnings(),
        pytest.raises(SystemExit, match=r"^0$"),
    ):
        main()
    assert (folder / "a.csv").is_file()
