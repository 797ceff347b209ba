"""All that the pickles and SB3 models of earlier releases need in order to open.

A pickle names classes by their modules, and holds their attributes. `OldModules` answers for the
names that have changed, and `Migrating` brings the attributes up to date. Names here leave out the
leading "pokerzoo.", and neither pokerzoo nor NumPy is imported until a pickle asks for it.
"""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

State = dict[str, Any]

MOVED = {
    "envs.api.position": "envs.engine.position",
    "envs.api.resources": "envs.engine.resources",
    "envs.api.tables": "envs.engine.table_batch",
    "envs.cow_poke.state": "envs.cow_poke.rules.state",
    "envs.game": "envs.engine.game",
    "envs.israeli_poker.state": "envs.israeli_poker.rules.state",
    "envs.jit": "envs.arrays",
    "training.agents.cow_poke.simple": "training.agents.heuristics",
    "training.agents.network": "training.networks.slots",
    "training.gymnasium_entry": "training.agents.gymnasium_entry",
}
RENAMED = {
    "envs.api.position.Event": "envs.engine.events.Event",
    "envs.api.position.Hand": "envs.engine.events.Hand",
    "envs.api.tables.Tables": "envs.engine.table_batch.TableBatch",
    "training.agents.cow_poke.search.Search": "training.agents.search_bots.CowPokeSearch",
    "training.agents.cow_poke.search.SearchV1": "training.agents.search_bots.CowPokeSearchV1",
    "training.agents.cow_poke.simple.Greedy": "training.agents.heuristics.CowPokeGreedy",
    "training.agents.israeli_poker.greedy.Greedy": "training.agents.heuristics.IsraeliPokerGreedy",
    "training.agents.israeli_poker.search.Search": "training.agents.search_bots.IsraeliPokerSearch",
    "training.agents.planning.planner.Planner": "training.agents.planning.Planner",
}
_PARTS_OF_PLAN_V0 = [
    "training.agents.cow_poke.sowing.SowingSearch",
    "training.agents.planning.beliefs.Particles",
    "training.agents.planning.guides.CowPokeGuide",
    "training.agents.planning.guides.IsraeliPokerGuide",
    "training.agents.planning.rollouts.Players",
    "training.agents.planning.search.KeptBeliefs",
]
_CLASSES = RENAMED | dict.fromkeys(_PARTS_OF_PLAN_V0, "migrations.Discarded")
_PACKAGES = "training.agents.cow_poke", "training.agents.israeli_poker"
_MODULES = {*MOVED, *_PACKAGES, *(name.rpartition(".")[0] for name in _CLASSES)}


class Discarded(tuple[Any, ...]):
    """Stands in for a class that is gone, while a migration takes what it needs from it."""

    def __new__(cls, *fields: Any) -> "Discarded":
        return super().__new__(cls, fields)


class OldModules(MetaPathFinder, Loader):
    """Makes the modules that are gone, and gives the others the names that they have lost."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not name.startswith("pokerzoo.") or name.removeprefix("pokerzoo.") not in _MODULES:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.origin is None:
            return ModuleSpec(name, self, is_package=True)
        spec.loader = _RemainingModule(name, spec.origin)
        return spec

    def exec_module(self, module: ModuleType) -> None:
        _answer_to_old_names(module)


class _RemainingModule(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _answer_to_old_names(module)


def _answer_to_old_names(module: ModuleType) -> None:
    vars(module)["__getattr__"] = partial(_successor, module.__name__.removeprefix("pokerzoo."))


def _successor(module: str, name: str) -> Any:
    if f"{module}.{name}" in _CLASSES:
        return _imported(_CLASSES[f"{module}.{name}"])
    if module in MOVED:
        return _imported(f"{MOVED[module]}.{name}")
    raise AttributeError(f"module 'pokerzoo.{module}' has no attribute {name!r}")


def _imported(path: str) -> Any:
    module, _, name = path.rpartition(".")
    return getattr(importlib.import_module(f"pokerzoo.{module}"), name)


class Migrating:
    """The base of the classes whose attributes have changed since a release pickled them."""

    def __setstate__(self, state: State) -> None:
        for base in type(self).__mro__:
            if base.__module__.startswith("pokerzoo.") and base.__name__ in _MIGRATIONS:
                state = _MIGRATIONS[base.__name__](state)
        getattr(super(), "__setstate__", vars(self).update)(state)


def _with_defaults(**defaults: Any) -> Callable[[State], State]:
    return lambda state: defaults | state


def _with_names(**new_names: str) -> Callable[[State], State]:
    return lambda state: {new_names.get(name, name): part for name, part in state.items()}


def _table_batch(state: State) -> State:
    return state | {"array": _in_present_layout(state["array"], state["spec"])}


def _single_table(state: State) -> State:
    """Tables have gained fields, and events and hands were once kept as plain lists."""
    spec, events, old_hands = state["game_spec"], state["_events"], state["_finished"]
    if not isinstance(events, list) and state["_tables"].dtype == spec.game.table_dtype:
        return state
    packed = _imported("envs.engine.events.Events").of
    hands = _imported("envs.engine.events.Hands")()
    if type(old_hands) is type(hands):
        hands = replace(hands, first_totals=old_hands.first_totals)
    for hand in old_hands:
        hands = hands.followed_by(_in_present_layout(hand.tables, spec), packed(hand.events))
    return state | {
        "_tables": _in_present_layout(state["_tables"], spec),
        "_events": bytearray(packed(events).packed) if isinstance(events, list) else events,
        "_finished": hands,
    }


def _in_present_layout(tables: Any, spec: Any) -> Any:
    """Convert tables field by field. A field that they lack starts as zero."""
    from numpy.lib.recfunctions import require_fields

    layout = spec.game.table_dtype
    return tables if tables.dtype == layout else require_fields(tables, layout)


def _one_seat(state: State) -> State:
    import numpy as np

    count = len(state["seats"])
    flags = {name: np.zeros(count, np.bool_) for name in ("over", "_sat_out")}
    rewards = {name: np.zeros(count) for name in ("_paid", "_owed")}
    settings = {"_variants": [state["tables"].spec], "_seeded": True, "_keeps_history": False}
    return flags | rewards | settings | state


def _seat_adapter(state: State) -> State:
    """Each adapter once had its own names for its tables and its masks."""
    tables = next(name for name, part in state.items() if type(part).__name__ == "OneSeat")
    return _with_names(**{tables: "_tables", "_mask": "_masks"})(state)


def _neural_agent(state: State) -> State:
    """What a network may declare has grown, so it is asked again."""
    needs = _imported("training.networks.protocol.Needs").of(state["network"], state["spec"])
    memory = _imported("training.agents.memory.Memory")(needs.memory_size)
    return {"_memory": memory} | state | {"needs": needs}


def _planner(state: State) -> State:
    """Turn plan-v0 into today's `plan`, on the same agents and with the same settings."""
    if not state["id"].startswith("plan-v0:"):
        return state
    parts = state["_agent"], state["_players"][1]
    agent, model = (each.agent if each.id.startswith("sowing-search") else each for each in parts)
    if state["id"].startswith(f"plan-v0:agent=({agent.id}),model=({agent.id}),"):
        model = None
    settings = agent, model, state["samples"], state["caution"], state["random"]
    planner: State = vars(_imported("training.agents.planning.Planner")(*settings))
    return planner | {"name": state["name"]}


_MIGRATIONS: dict[str, Callable[[State], State]] = {
    "BatchEnv": _with_defaults(_keeps_history=False),
    "CowPokeSearchNetwork": _with_defaults(knows_rule=False),
    "NeuralAgent": _neural_agent,
    "OnIllegal": _with_defaults(forfeits=False),
    "OneSeat": _one_seat,
    "Planner": _planner,
    "SeatAdapter": _seat_adapter,
    "SingleTable": _single_table,
    "TableBatch": _table_batch,
    "TabularAgent": _with_names(_keys="keys", _table="table"),
}
