"""How a table differs from those that an agent was trained at."""

from collections.abc import Sequence

from pokerzoo.envs import GameSpec, Start


def differences(trained_at: Sequence[GameSpec], spec: GameSpec) -> list[str]:
    """Say how the closest of the tables `trained_at` differs from `spec`.

    The length of a match is ignored, since each of its hands is the same game.

    >>> from pokerzoo.envs import game_spec
    >>> differences([game_spec("cow_poke")], game_spec("cow_poke", ante=2, start={"deck": "As"}))
    ['ante=1 (here 2)', 'whole hands (here a start)']
    """
    return min((_differences(table, spec) for table in trained_at), key=len, default=[])


def _differences(table: GameSpec, spec: GameSpec) -> list[str]:
    here = spec.option_values()
    found = [
        f"{name}={value!r} (here {here[name]!r})"
        for name, value in table.option_values().items()
        if name not in ("hands", "start") and value != here[name]
    ]
    if not (_deals(table.start, spec.start) or _deals(table.for_agents().start, spec.start)):
        if table.start is None:
            found.append("whole hands (here a start)")
        else:
            found.append("another start" if spec.start else "a start (here whole hands)")
    return found


def _deals(trained: Start | None, start: Start | None) -> bool:
    """Tell whether every episode of `start` is one of `trained`, as a board is of its game."""
    if trained is None or start is None:
        return trained is start
    return start.continues(trained) and start.actions == trained.actions
