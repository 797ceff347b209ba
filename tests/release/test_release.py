"""Programs written against a release still work, and what it stored still opens."""

import json
import pickle
from pathlib import Path

import pytest
from release import outputs, results, stored, surface
from sb3_contrib import MaskablePPO

from pokerzoo.training.selfplay import SeatVecEnv

HERE = Path(__file__).parent
# The tests of integrations have these libraries, and run this file too.
NEEDS = {"openspiel": "pyspiel", "training.cluster": "ray", "training.sweep": "ray"}
pytestmark = pytest.mark.filterwarnings("ignore:.*Illegal actions become random")


def pinned(kind, names=None):
    cases = [
        pytest.param(file.parent, name, pin, id=f"{file.parent.name} {name}")
        for file in sorted(HERE.glob(f"*/{kind}.json"))
        for name, pin in json.loads(file.read_text()).items()
        if names is None or name in names
    ]
    assert cases
    return pytest.mark.parametrize(("folder", "name", "pin"), cases)


def close_to(pin):
    return pin if isinstance(pin, str) else pytest.approx(pin, abs=2e-3, rel=1e-6)


def skip_without_its_library(name):
    for part, library in NEEDS.items():
        if part in name:
            pytest.importorskip(library)


def breaks_in(thing, pin):
    if "parameters" in pin:
        yield from surface.broken_calls(pin["parameters"], surface.parameters_of(thing))
    if "unpacks_to" in pin and list(thing._fields) != pin["unpacks_to"]:
        yield f"it unpacks to {thing._fields}"
    for name, member in pin.get("members", {}).items():
        if not surface.has_member(thing, name):
            yield f"{name} is gone"
        elif member:
            yield from (f"{name}: {each}" for each in breaks_in(getattr(thing, name), member))


@pinned("manual")
def test_the_code_in_the_manual_runs(folder, name, pin, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "manual"}
    for block in pin:
        exec(compile(block, name, "exec"), names)


@pinned("names")
def test_a_name_is_there_and_takes_the_same_calls(folder, name, pin):
    skip_without_its_library(name)
    assert list(breaks_in(surface.find(name), pin)) == []


@pytest.mark.parametrize(
    ("new", "breaks"),
    [
        (lambda a, b=1, d=0, *, c=2, e=3: None, False),
        (lambda a=0, b=1, c=2: None, False),
        (lambda a, b=1, **rest: None, False),
        (lambda a, d=0, b=1, *, c=2: None, True),
        (lambda a, *, b=1, c=2: None, True),
        (lambda a, b=5, *, c=2: None, True),
        (lambda a, b=1, *, c=2, d: None, True),
        (lambda z, b=1, *, c=2: None, True),
        (lambda a, b=1: None, True),
    ],
)
def test_the_check_of_signatures_tells_growth_from_breakage(new, breaks):
    assert any(breaks_in(new, surface.describe(lambda a, b=1, *, c=2: None))) == breaks


@pinned("flags")
def test_a_command_takes_the_same_flags(folder, name, pin):
    flags = surface.flags()[name]
    for flag, was in pin.items():
        free = {"required", "default"} if was["required"] else set()
        assert all(flags[flag][key] == was[key] for key in was.keys() - free), flag
    assert [flag for flag in flags.keys() - pin.keys() if flags[flag]["required"]] == []


@pinned("keys")
def test_output_has_the_same_keys(folder, name, pin, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert set(pin) - outputs.keys_of(outputs.PROBES[name]()) == set()


@pinned("results")
def test_a_versioned_agent_plays_the_same(folder, name, pin):
    assert results.PROBES[name]() == {key: close_to(value) for key, value in pin.items()}


@pinned("stored", stored.PICKLED)
@pytest.mark.parametrize("made", ["by the release", "today"])
def test_a_seeded_game_plays_on_the_same(folder, name, pin, made):
    skip_without_its_library(name)
    file = folder / f"{name}.pickle"
    thing = stored.in_mid_hand(name) if made == "today" else pickle.loads(file.read_bytes())
    thing = pickle.loads(pickle.dumps(thing))
    inner = getattr(thing, "unwrapped", thing)
    assert [each for each in pin["attributes"] if not hasattr(inner, each)] == []
    assert stored.played_on(name, thing) == close_to(pin["play"])


@pinned("stored", stored.MODELS)
def test_an_sb3_model_judges_the_same_and_learns_on(folder, name, pin):
    model = MaskablePPO.load(folder / f"{name}.zip", SeatVecEnv(stored.MODELS[name], 4, seed=0))
    assert stored.judgements(model, name) == close_to(pin)
    model.learn(32, reset_num_timesteps=False)
    assert stored.judgements(model, name) != close_to(pin)
