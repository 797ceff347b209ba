"""Names, signatures and flags."""

import ast
import dataclasses
import inspect
import pkgutil
import re

import typer

# Classes that users meet without importing them, and what the commands call.
UNEXPORTED = [
    "pokerzoo.cli:main",
    "pokerzoo.envs.api.aec:CardGameEnv",
    "pokerzoo.envs.api.batch:Observation",
    "pokerzoo.envs.api.batch:Step",
    "pokerzoo.envs.api.gym:SeatEnv",
    "pokerzoo.envs.api.gym:SeatVectorEnv",
    "pokerzoo.envs.api.parallel:ParallelCardGameEnv",
    "pokerzoo.training.agents.neural:NeuralAgent",
    "pokerzoo.training.config:TrainConfig",
    "pokerzoo.training.exploit:Exploitation",
    "pokerzoo.training.exploit:exploit",
    "pokerzoo.training.gymnasium_entry:make_env",
    "pokerzoo.training.gymnasium_entry:make_vector_env",
    "pokerzoo.training.sweep:plan_sweep",
    "pokerzoo.training.sweep:sweep",
]
Parameter = inspect.Parameter
POSITIONAL = {Parameter.POSITIONAL_ONLY.name, Parameter.POSITIONAL_OR_KEYWORD.name}
VARIADIC = {Parameter.VAR_POSITIONAL.name, Parameter.VAR_KEYWORD.name}


def imported_by(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("pokerzoo"):
            yield from (f"{node.module}:{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name.startswith("pokerzoo"))


def exported_by(module):
    return [f"{module}:{name}" for name in pkgutil.resolve_name(module).__all__]


def find(name):
    """As `from module import name` does."""
    module, _, attribute = name.partition(":")
    imported = __import__(module, fromlist=[attribute or "__name__"])
    return getattr(imported, attribute) if attribute else imported


def describe(thing):
    if not inspect.isclass(thing):
        return {"parameters": parameters_of(thing)} if callable(thing) else {}
    members = {name: describe(getattr(thing, name, None)) for name in _public_members(thing)}
    if issubclass(thing, tuple):
        return {"members": members, "unpacks_to": list(thing._fields)}
    if dataclasses.is_dataclass(thing) or hasattr(thing, "model_fields"):
        return {"members": members}
    return {"members": members, "parameters": parameters_of(thing)}


def parameters_of(function):
    """Each one's name, kind and default."""
    return [
        [each.name, each.kind.name, _default(each.default)]
        for each in inspect.signature(function).parameters.values()
    ]


def broken_calls(old, new):
    """Why some call that fitted the `old` parameters would now fail, or mean something else."""
    now = {name: (kind, default) for name, kind, default in new}
    kinds = {kind for kind, _ in now.values()}
    for place, (name, kind, default) in enumerate(old):
        if kind in VARIADIC:
            if kind not in kinds:
                yield f"*{name} is gone"
        elif name not in now:
            if kind in POSITIONAL or Parameter.VAR_KEYWORD.name not in kinds:
                yield f"{name} is gone"
        elif now[name][0] not in (kind, Parameter.POSITIONAL_OR_KEYWORD.name):
            yield f"{name} is now {now[name][0]}"
        elif kind in POSITIONAL and list(now).index(name) != place:
            yield f"{name} has moved"
        elif default not in ("required", now[name][1]):
            yield f"the default of {name} was {default}, and is {now[name][1]}"
    for name in now.keys() - {name for name, _, _ in old}:
        if now[name][0] not in VARIADIC and now[name][1] == "required":
            yield f"{name} is new and required"


def flags():
    """For each command, its flags by name and its arguments by place."""
    from pokerzoo.cli import app

    root = typer.main.get_command(app)
    return {name: _flags_of(command) for name, command in {"": root, **root.commands}.items()}


def _flags_of(command):
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    return {
        name: {
            "required": each.required,
            "repeats": each.multiple or each.nargs == -1,
            "switch": getattr(each, "is_flag", False),
            "default": _default(each.default),
        }
        for each in command.params
        for name in ([f"argument {arguments.index(each)}"] if each in arguments else each.opts)
    }


def _default(value):
    if value is Parameter.empty:
        return "required"
    return repr(value) if isinstance(value, int | float | str | tuple | None) else "optional"


def _public_members(cls):
    ours = [base for base in cls.__mro__ if base.__module__.startswith("pokerzoo")]
    names = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
    return sorted(
        name
        for name in names
        if not name.startswith("_")
        and not re.search("(?i)not a public interface", getattr(cls, name, None).__doc__ or "")
    )


def has_member(cls, name):
    return hasattr(cls, name) or any(name in inspect.get_annotations(base) for base in cls.__mro__)
