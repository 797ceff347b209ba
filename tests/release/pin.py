"""Pins the installed release, whose clone is the current folder. See README.md."""

import contextlib
import json
import pickle
import re
import subprocess
import tempfile
from pathlib import Path

from release import files, outputs, results, stored

# These are large, and an earlier release has stored them. Smaller ones hold the same classes.
LEFT_OUT = {
    "gym_neural",
    "gym_v1",
    "gym_v1_israeli",
    "vec_env_neural",
    "israeli_poker-ppo",
    "afterstates",
    "gains",
}


def pinned_before(kind):
    files = Path(__file__).parent.glob(f"*/{kind}.json")
    return [pin for file in files for pin in json.loads(file.read_text()).items()]


def manual_of(clone):
    pages = [clone / "README.md", *sorted(clone.glob("docs/*.md"))]
    blocks = {
        page.name: re.findall(r"(?ms)^```python\n(.*?)^```", page.read_text("utf-8"))
        for page in pages
    }
    known = pinned_before("manual")
    return {name: code for name, code in blocks.items() if code and (name, code) not in known}


def keys_from(probe):
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        return sorted(outputs.keys_of(probe()))


def store(folder):
    futures = {}
    for name in sorted(stored.PICKLED.keys() - LEFT_OUT):
        thing = stored.in_mid_hand(name)
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(thing))
        futures[name] = stored.played_on(name, thing)
    for name in sorted(stored.MODELS.keys() - LEFT_OUT):
        model = stored.sb3_model(name)
        model.save(folder / f"{name}.zip")
        futures[name] = stored.judgements(model, name)
    return futures


def main():
    clone = Path.cwd()
    commit = subprocess.check_output(["git", "rev-parse", "--short=7", "HEAD"], text=True).strip()
    folder = Path(__file__).parent / commit
    folder.mkdir()  # fails if it is pinned already
    files.write(written := folder / "files", LEFT_OUT)
    played = dict(pinned_before("results"))
    pins = {
        "manual": manual_of(clone),
        "flags": outputs.flags(),
        "keys": {name: keys_from(probe) for name, probe in outputs.PROBES.items()},
        "results": {name: probe() for name, probe in results.PROBES.items() if name not in played},
        "files": {
            name: read(written / name)
            for name, read in files.READERS.items()
            if name not in LEFT_OUT
        },
        "configs": {name: files.read_config(written / name) for name in files.CONFIGS},
        "stored": store(folder),
    }
    for kind, entries in pins.items():
        lines = (f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items())
        (folder / f"{kind}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
