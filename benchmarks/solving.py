"""The solver, on one core. Each job has a process of its own, and its start-up counts."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.footprint import cost_of

_SOLVE = """
from pokerzoo.training.solve import solve
print(solve("cow_poke", {agents}, options={options}, tolerance={tolerance}).information_sets)
"""
_REFERENCE = json.loads((Path(__file__).parents[1] / "tests/starts/cow_poke.json").read_text())
_DEEP = {
    "deck": "? ? ? ? Ks Jh 8s 8c 7h 3h 6d 7d Ah 7c 3s 5c 2c Qd 9s 9c 5d Ad Jd 9d As 3d 4c 4s "
    "Kh Td 6c 2s Kd Jc 8d 4d 6h Kc 3c Qh Qc 2h Ac Tc",
    "actions": [12, 12, 11, 1, 9, 8, 11, 11, 7, 4, 11, 12, 11],
    "draws": [1, 0],
}
_JOBS = {
    "`tests/starts/cow_poke.json`, solved to 0.001": (_REFERENCE, 0, [], 0.001),
    "best response to `pretrained-v0`, with a clock of 1": (_DEEP, 1, ["pretrained-v0"], None),
}


def table() -> Iterator[str]:
    yield from ("| | information sets | s | peak MB |", "|---|--:|--:|--:|")
    for number, (name, (start, clock, agents, tolerance)) in enumerate(_JOBS.items()):
        options = {"max_quiet_sows": clock, "max_bets": 2, "start": start}
        code = _SOLVE.format(agents=agents, options=options, tolerance=tolerance)
        if number == 0:
            cost_of(code)  # compiles
        seconds, peak, printed = cost_of(code)
        yield f"| {name} | {int(printed):,} | {seconds:.1f} | {peak / 1e6:,.0f} |"
