"""Run folders that hold only a config and a log, for the tests of what reads many runs."""

from pathlib import Path

import tomli_w

COLUMNS = "steps,panel,exploitability"


def write_run(path, value=1, /, log=None, columns=COLUMNS, **settings):
    """Write a run of 30 steps that ends at `value`, unless `log` has its rows."""
    path = Path(path)
    path.mkdir(parents=True, exist_ok=True)
    config = {"game": "cow_poke_v0", "total_steps": 30, "seed": 0} | settings
    (path / "config.toml").write_text(tomli_w.dumps(config), "utf-8")
    rows = f"30,{value},{value}" if log is None else log
    (path / "progress.csv").write_text(f"{columns}\n{rows}\n")
    return path
