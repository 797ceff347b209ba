"""Print how strong a Cow Poke agent is, and what the game looks like when it plays itself.

python scripts/measure_play.py [AGENT] [--players 2] [--limit fixed] [--exploit]
"""

import argparse
import tempfile
import warnings
from collections.abc import Iterator, Sequence

from pokerzoo.envs import GameSpec, game_spec
from pokerzoo.envs.cow_poke.analysis.style import HEADLINES
from pokerzoo.envs.cow_poke.rules.state import LIMITS
from pokerzoo.training.agents import load_agent
from pokerzoo.training.arena import evaluate
from pokerzoo.training.arena.describing import title_of

RIVALS = "pretrained-v1", "search-v0"
Row = tuple[str, str]


def estimate(mean: float, interval: Sequence[float]) -> str:
    return f"{mean:+.2f} ± {(interval[1] - interval[0]) / 2:.2f}"


def strength(spec: GameSpec, agent: str, deals: int, seed: int) -> Iterator[Row]:
    for rival in RIVALS:
        result = evaluate(spec, [agent, rival], deals=deals, seed=seed).results[0]
        yield f"against `{rival}`", estimate(result.mean, result.ci95)


def exploitability(spec: GameSpec, agent: str, deals: int, seed: int) -> Iterator[Row]:
    from pokerzoo.training.exploit import exploit

    with tempfile.TemporaryDirectory() as out:
        found = exploit(spec, agent, out, steps=0, deals=deals, seed=seed).evaluation.results[0]
    yield "what `exploit` wins from it", estimate(found.mean, found.ci95)


def self_play(spec: GameSpec, agent: str, deals: int, seed: int) -> Iterator[Row]:
    result = evaluate(spec, [agent, agent], deals=deals, seed=seed, style=True).results[1]
    for name in HEADLINES:
        yield name, f"{result.style[name]:.1%}" if result.style and name in result.style else "–"
    yield "the dealer's edge", estimate(result.by_seat[-1], result.by_seat_ci95[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("agent", nargs="?", default="pretrained")
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--limit", choices=LIMITS, default="fixed")
    parser.add_argument("--lone-sower", choices=("clock", "free"), default="clock")
    parser.add_argument("--deals", type=int, default=5_000, help="for each row")
    parser.add_argument("--seed", type=int, default=20261229)
    parser.add_argument("--exploit", action="store_true", help="add the row that takes minutes")
    given = parser.parse_args()
    options = {"num_players": given.players, "limit": given.limit, "lone_sower": given.lone_sower}
    try:
        spec = game_spec("cow_poke", **options)
        agent_id = load_agent(given.agent, spec).id
    except ValueError as error:
        parser.error(str(error))
    warnings.filterwarnings("ignore", ".* was trained for another table")  # it has been said once

    print(f"{agent_id} at {title_of(spec)}: {given.deals:,} deals, seed {given.seed}\n")
    print("| | chips per hand with 95% intervals, or shares |\n|---|--:|")
    for part in (strength, *([exploitability] if given.exploit else []), self_play):
        for name, figure in part(spec, given.agent, given.deals, given.seed):
            print(f"| {name} | {figure} |", flush=True)


if __name__ == "__main__":
    main()
