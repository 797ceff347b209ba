"""Train an agent in two games by self-play, then show how good it is: what `make demo` runs."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

GAMES = ("cow_poke_late", "israeli_poker")
FOLDER = Path("runs") / time.strftime("demo-%Y%m%d-%H%M%S")


def pokerzoo(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "pokerzoo", *map(str, arguments)]


def train(game: str) -> None:
    command = pokerzoo("train", game, "--out", FOLDER / f"{game}_agent")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as training:
        for line in training.stderr:
            print(f"{game:>13}: {line}", end="", flush=True)
    if training.returncode:
        sys.exit(training.returncode)


def show(heading: str, command: str, game: str, *arguments: object) -> None:
    print(f"\n{heading}\n", flush=True)
    words = pokerzoo(command, game, f"{game}_agent", "greedy", "random", *arguments)
    subprocess.run(words, check=True, cwd=FOLDER)  # from there, the agent has a short name


print("Training both games, one on each core.", flush=True)
with ThreadPoolExecutor(len(GAMES)) as pool:
    list(pool.map(train, GAMES))
show("Israeli Poker is judged by play.", "league", "israeli_poker", "--deals", 1000)
show(
    "Cow Poke is judged exactly, on boards that the agent never saw. An equilibrium has 0.",
    *("solve", "cow_poke_late", "--agents-only", "--boards", 128),
)
