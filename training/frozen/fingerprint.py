"""The part of a shipped model's id that stands for the code of its search."""

import ast
import hashlib
import inspect
import re
import sys
from collections.abc import Iterator
from functools import cache

_PACKAGES = "pokerzoo.training.frozen.", "pokerzoo.training.networks.searching"


@cache
def code_suffix(module: str) -> str:
    """Return " code:" and a hash of a searching network's module and its search, or else "".

    Comments, docstrings, imports and layout do not count.
    """
    if not module.startswith(_PACKAGES):
        return ""
    parts = sorted(" ".join(_words_of(tree)) for tree in _sources(module, {}).values())
    return f" code:{hashlib.sha256(' '.join(parts).encode()).hexdigest()[:16]}"


def without_code(agent_id: str) -> str:
    """Return an id as it was before version 1.0.0, to compare it with a stored one."""
    return re.sub(r" code:[0-9a-f]{16}", "", agent_id)


def _sources(module: str, found: dict[str, ast.Module]) -> dict[str, ast.Module]:
    if module not in found and module in sys.modules and module.startswith(_PACKAGES):
        if not hasattr(sys.modules[module], "__path__"):
            found[module] = ast.parse(inspect.getsource(sys.modules[module]))
        for line in found[module].body if module in found else ():
            if isinstance(line, ast.ImportFrom) and line.module:
                for name in [line.module, *(f"{line.module}.{each.name}" for each in line.names)]:
                    _sources(name, found)
    return found


def _words_of(node: ast.AST) -> Iterator[str]:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if not (is_docstring or isinstance(node, ast.Import | ast.ImportFrom)):
        yield type(node).__name__
        yield from (repr(x) for _, x in ast.iter_fields(node) if isinstance(x, str | int | float))
        for child in ast.iter_child_nodes(node):
            yield from _words_of(child)
