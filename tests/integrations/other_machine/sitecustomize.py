"""On a node's PYTHONPATH, this keeps its processes out of a folder, as if it were elsewhere."""

import os
import sys

FOLDER = os.environ["UNREACHABLE_FOLDER"]


def refuse_folder(event, arguments):
    touches_files = event == "open" or event.startswith(("os.", "shutil."))
    if touches_files and any(
        isinstance(path, str | os.PathLike) and str(path).startswith(FOLDER) for path in arguments
    ):
        raise FileNotFoundError(f"{FOLDER} is on another machine")


sys.addaudithook(refuse_folder)
