"""Programs written against a release still work, and what it stored still opens."""

import base64
import json
import pickle
import re
import shutil
import tomllib
import zipfile
from pathlib import Path

import pytest
from release import files, outputs, results, stored
from sb3_contrib import MaskablePPO
from torch.nn.utils import parameters_to_vector

from pokerzoo.migrations import MOVED
from pokerzoo.training.frozen.fingerprint import without_code
from pokerzoo.training.networks import load_checkpoint
from pokerzoo.training.selfplay import SeatVecEnv
from pokerzoo.training.selfplay.config import load_config
from pokerzoo.training.train import train

HERE = Path(__file__).parent
# A block of a released manual that users gain by losing, as (release, page, block counted from 0),
# with the reason that its error must give. CHANGELOG.md has the upgrade step for each.
BROKEN_ON_PURPOSE = {}
NEW_DEFAULTS = {("curves", "--column")}  # CHANGELOG.md has the upgrade step for these too
pytestmark = pytest.mark.filterwarnings("ignore:.*Illegal actions become random")


def pinned(kind, names=None, once=False):
    """With `once`, a pin that several releases share is one case."""
    cases = {
        (name, repr(pin) if once else file): pytest.param(
            file.parent, name, pin, id=f"{file.parent.name} {name}"
        )
        for file in sorted(HERE.glob(f"*/{kind}.json"))
        for name, pin in json.loads(file.read_text()).items()
        if names is None or name in names
    }
    assert cases
    return pytest.mark.parametrize(("folder", "name", "pin"), list(cases.values()))


def reopened(folder, name):
    """The release's pickle, after it has also passed through one of today's."""
    if name == "openspiel":  # the tests of integrations have it, and run this file too
        pytest.importorskip("pyspiel")
        if folder.name == "98f3cc6":  # its states always needed the games to be registered first
            import pokerzoo.envs.openspiel  # noqa: F401
    return pickle.loads(pickle.dumps(pickle.loads((folder / f"{name}.pickle").read_bytes())))


def modules_named_in(content):
    return {name.decode() for name in re.findall(rb"pokerzoo\.([\w.]+\w)", content)}


def close_to(pin):
    return pin if isinstance(pin, str) else pytest.approx(pin, abs=2e-3, rel=1e-6)


@pinned("manual")
def test_the_code_in_the_manual_runs(folder, name, pin, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "manual"}
    for number, block in enumerate(pin):
        if reason := BROKEN_ON_PURPOSE.get((folder.name, name, number)):
            with pytest.raises(ValueError, match=reason):
                exec(compile(block, name, "exec"), names)
        else:
            exec(compile(block, name, "exec"), names)


@pinned("manual")
def test_the_manual_imports_real_modules(folder, name, pin):
    assert modules_named_in("\n".join(pin).encode()) & MOVED.keys() == set()


def test_there_are_aliases_only_for_what_was_stored():
    stores = [file.read_bytes() for file in HERE.glob("*/*.pickle")]
    for model in HERE.glob("*/*.zip"):
        pickles = re.findall(rb'":serialized:": "(.*?)"', zipfile.Path(model, "data").read_bytes())
        stores += map(base64.b64decode, pickles)
    assert MOVED.keys() - modules_named_in(b" ".join(stores)) == set()


@pinned("flags")
def test_a_command_takes_the_same_flags(folder, name, pin):
    flags = outputs.flags()[name]
    for flag, was in pin.items():
        free = {"required", "default"} if was["required"] else set()
        free |= {"default"} if (name, flag) in NEW_DEFAULTS else set()
        assert all(flags[flag][key] == was[key] for key in was.keys() - free), flag
    assert [flag for flag in flags.keys() - pin.keys() if flags[flag]["required"]] == []


@pytest.mark.parametrize("name", outputs.PROBES)
def test_output_has_the_same_keys(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pins = [json.loads(file.read_text()).get(name, []) for file in HERE.glob("*/keys.json")]
    assert set().union(*pins) - outputs.keys_of(outputs.PROBES[name]()) == set()


@pinned("results", results.PROBES)  # earlier releases also pinned plan-v0, which is gone
def test_a_versioned_agent_plays_the_same(folder, name, pin):
    played = results.PROBES[name]()
    if "id" in pin and " code:" not in pin["id"]:
        played["id"] = without_code(played["id"])
    assert played == {key: close_to(value) for key, value in pin.items()}


@pinned("stored", stored.PICKLED.keys() - stored.HOLDS_PLAN)
def test_a_pickle_plays_on_the_same(folder, name, pin):
    assert stored.played_on(name, reopened(folder, name)) == close_to(pin)


@pinned("stored", stored.HOLDS_PLAN)
def test_a_pickle_that_holds_plan_plays_on(folder, name, pin):
    first, second = (stored.played_on(name, reopened(folder, name), moves=25) for _ in range(2))
    assert first == second
    assert len(set(first)) > 20


@pinned("stored", stored.PICKLED.keys() - stored.HOLDS_PLAN, once=True)
def test_a_seeded_game_plays_the_same(folder, name, pin):
    if name == "openspiel":
        pytest.importorskip("pyspiel")
    thing = pickle.loads(pickle.dumps(stored.in_mid_hand(name)))
    assert stored.played_on(name, thing) == close_to(pin)


@pinned("stored", stored.MODELS)
def test_an_sb3_model_judges_the_same_and_learns_on(folder, name, pin):
    model = MaskablePPO.load(folder / f"{name}.zip", SeatVecEnv(stored.MODELS[name], 4, seed=0))
    assert stored.judgements(model, name) == close_to(pin)
    model.learn(32, reset_num_timesteps=False)
    assert stored.judgements(model, name) != close_to(pin)


@pinned("files")
def test_a_stored_file_reads_the_same(folder, name, pin):
    assert (files.READERS | files.FIRST_READERS)[name](folder / "files" / name) == close_to(pin)


@pinned("configs")
def test_a_config_means_what_it_meant_defaults_included(folder, name, pin):
    values = files.read_config(folder / "files" / name)
    values |= values["network"]  # format 1 held the widths apart from it
    pin = {key: value for key, value in pin.items() if key != "format"}
    assert {key: values[key] for key in pin} == pin


def test_a_sweep_takes_another_seed_and_keeps_its_runs(tmp_path):
    stored_sweep = HERE / "532bac1" / "files" / "sweep"
    sweep = shutil.copytree(stored_sweep, tmp_path / "sweep")
    outputs.printed(*files.SWEEP, "--seeds", 3, "--out", sweep, "--resume")
    assert len(list(sweep.glob("*/seed_*"))) == 6
    for log in stored_sweep.rglob("progress.csv"):
        assert (sweep / log.relative_to(stored_sweep)).read_bytes() == log.read_bytes()


@pytest.mark.parametrize(
    "stored_run",
    [config.parent for config in sorted(HERE.glob("*/files/*/config.toml"))],
    ids=lambda run: f"{run.parents[1].name} {run.name}",
)
def test_an_unfinished_run_goes_on_as_the_same_run(stored_run, tmp_path):
    run = shutil.copytree(stored_run, tmp_path / "run")
    log = train(load_config(run / "config.toml"), run, resume=True)

    rows = files.log_of(stored_run)
    assert [{key: row[key] for key in was} for row, was in zip(log, rows, strict=False)] == rows

    was, now = (tomllib.loads((each / "config.toml").read_text()) for each in (stored_run, run))
    assert log[-1]["steps"] >= was["total_steps"] > rows[-1]["steps"]
    used = was.keys() & (files.EVERY_RUN | files.RUNS.get(stored_run.name, files.SLOTS))
    now |= now["network"]  # format 1 held the widths apart from it
    assert {key: now[key] for key in used} == {key: was[key] for key in used}

    before, after = (
        parameters_to_vector(load_checkpoint(each / "latest.safetensors").network.parameters())
        for each in (stored_run, run)
    )
    assert 0 < (after - before).norm() < 0.3 * before.norm()
