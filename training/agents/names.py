"""The settings that follow an agent's name, as in `search:samples=300`."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_COMMA_OR_BRACKET = re.compile(r""""[^"]*"|'[^']*'|[][(){},]""")


def split_settings(text: str) -> list[str]:
    """At the commas between settings: not those in brackets or quotes, or in a value.

    >>> split_settings("agent=(search:samples=9,a=1),sizes=64,64,path=a,b.pt")
    ['agent=(search:samples=9,a=1)', 'sizes=64,64', 'path=a,b.pt']
    """
    settings: list[str] = []
    for piece in _pieces(text) if text else ():
        if settings and "=" not in piece:
            settings[-1] += f",{piece}"
        else:
            settings.append(piece)
    return settings


def _pieces(text: str) -> Iterator[str]:
    start = depth = 0
    for mark in _COMMA_OR_BRACKET.finditer(text):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if mark[0] == "," and depth <= 0:
            yield text[start : mark.start()]
            start = mark.end()
    yield text[start:]


def unbracketed(name: str) -> str:
    """An agent that is named within another's name, where brackets keep its settings together."""
    name = name.strip()
    return name[1:-1] if name.startswith("(") and name.endswith(")") else name


def with_settings(name: str, settings: dict[str, Any]) -> str:
    return f"{name}:{','.join(f'{key}={value}' for key, value in settings.items())}".rstrip(":")


def file_hashes(value: Any) -> Iterator[str]:
    """Of each file that a setting's value names."""
    if isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from file_hashes(each)
    elif isinstance(value, str) and os.path.isfile(os.path.expanduser(value)):  # noqa: PTH111, PTH113 (Path raises on odd names)
        with Path(value).expanduser().open("rb") as file:
            yield f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"
