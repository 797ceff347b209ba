"""Which commit this copy of pokerzoo was made from."""

import contextlib
import json
import subprocess
from functools import cache
from importlib import metadata
from pathlib import Path

_CLONE = Path(__file__).parents[1]  # or else site-packages


@cache
def commit() -> str | None:
    """Return the commit of a clone, or of an installation from git, or else None.

    That of a clone with uncommitted changes ends in "-dirty".
    """
    with contextlib.suppress(OSError, subprocess.CalledProcessError, metadata.PackageNotFoundError):
        if (_CLONE / ".git").exists():
            describe = "git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"
            ran = subprocess.run(describe, cwd=_CLONE, capture_output=True, text=True, check=True)
            return ran.stdout.strip()
        origin = json.loads(metadata.distribution("pokerzoo").read_text("direct_url.json") or "{}")
        found: str | None = origin.get("vcs_info", {}).get("commit_id")
        return found
    return None
