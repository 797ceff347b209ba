"""Running Python afresh, for what only shows at start-up."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def run_python(*arguments, **variables):
    """Run in the repository's root, with the tests' own modules at hand."""
    environment = os.environ | {"PYTHONPATH": str(ROOT / "tests")} | variables
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=ROOT,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
