"""Pins the installed release, whose clone is the current folder. See README.md."""

import contextlib
import json
import pickle
import re
import subprocess
import tempfile
from pathlib import Path

from release import outputs, results, stored, surface


def manual_of(clone):
    pages = [clone / "README.md", *sorted(clone.glob("docs/*.md"))]
    blocks = {
        page.name: re.findall(r"(?ms)^```python\n(.*?)^```", page.read_text("utf-8"))
        for page in pages
    }
    return {name: code for name, code in blocks.items() if code}


def names_of(clone):
    sources = [path.read_text("utf-8") for path in clone.glob("examples/*.py")]
    sources += [block for code in manual_of(clone).values() for block in code]
    names = {name for source in sources for name in surface.imported_by(source)}
    for path in (*clone.glob("envs/**/*.py"), *clone.glob("training/**/*.py")):
        if "\n__all__ = " in path.read_text("utf-8"):
            module = ".".join(("pokerzoo", *path.relative_to(clone).with_suffix("").parts))
            names.update(surface.exported_by(module.removesuffix(".__init__")))
    names.update(surface.UNEXPORTED)
    return {name: surface.describe(surface.find(name)) for name in sorted(names)}


def keys_from(probe):
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        return sorted(outputs.keys_of(probe()))


def store(folder):
    futures = {}
    for name in stored.PICKLED:
        thing = stored.in_mid_hand(name)
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(thing))
        attributes = [each for each in vars(getattr(thing, "unwrapped", thing)) if each[0] != "_"]
        futures[name] = {"attributes": attributes, "play": stored.played_on(name, thing)}
    for name in stored.MODELS:
        model = stored.sb3_model(name)
        model.save(folder / f"{name}.zip")
        futures[name] = stored.judgements(model, name)
    return futures


def main():
    clone = Path.cwd()
    commit = subprocess.check_output(["git", "rev-parse", "--short=7", "HEAD"], text=True).strip()
    folder = Path(__file__).parent / commit
    folder.mkdir()  # fails if it is pinned already
    pins = {
        "manual": manual_of(clone),
        "names": names_of(clone),
        "flags": surface.flags(),
        "keys": {name: keys_from(probe) for name, probe in outputs.PROBES.items()},
        "results": {name: probe() for name, probe in results.PROBES.items()},
        "stored": store(folder),
    }
    for kind, entries in pins.items():
        lines = (f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items())
        (folder / f"{kind}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
