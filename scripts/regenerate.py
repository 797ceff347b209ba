"""Rewrite what is made from the code: the playthroughs, and the docs' observation figures.

python scripts/regenerate.py
"""

import random
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pokerzoo.envs.engine.blocks import markdown
from pokerzoo.envs.engine.game import Game
from pokerzoo.envs.engine.layout import CARD
from pokerzoo.envs.engine.position import Position
from pokerzoo.envs.poker import card_name
from pokerzoo.envs.registry import find_game, game_names

ROOT = Path(__file__).parents[1]
TABLE_IN_PAGE = re.compile(r"^\| block \| index \|.*\n(\|.*\n)*", re.MULTILINE)
SIZES_IN_PAGE = re.compile(r"^There are [\d,]+ numbers.*\n(.+\n)*", re.MULTILINE)
CARD_BY_CODE = ["--", *map(card_name, range(52)), "??"]

# A seed and options for each game. Cow Poke's show the clock, an all-in and a side pot.
EPISODES: dict[str, tuple[int, dict[str, Any]]] = {
    "cow_poke": (
        0,
        {"num_players": 3, "limit": "pot", "stack": [12, 60, 60], "max_quiet_sows": 4},
    ),
    "israeli_poker": (0, {}),
}
FULL_VIEW_EVERY = 16  # moves


def generated_files() -> dict[Path, str]:
    files = {}
    for game in map(find_game, game_names()):
        files[ROOT / "tests" / "playthroughs" / f"{game.id}.txt"] = "\n".join(playthrough(game))
        page = ROOT / "docs" / f"{game.name}.md"
        files[page] = with_figures(page.read_text(encoding="utf-8"), game)
    return files


def with_figures(page: str, game: Game) -> str:
    layout = game.layout
    sizes = (
        f"There are {layout.size} numbers: the raw part is the first {layout.raw_size}, up to and "
        f"including `{layout.raw[-1].name}`, and the rest are features. As planes there are "
        f"{layout.planes.size:,}, which begin with {layout.planes.num_card_planes} planes of 52 "
        "cards. [Units, card codes, planes and `decode`](environments.md#observations) are the "
        "same in both games."
    )
    parts = {SIZES_IN_PAGE: textwrap.fill(sizes, 100), TABLE_IN_PAGE: markdown(layout.blocks())}
    for pattern, text in parts.items():
        page, count = pattern.subn(f"{text}\n", page)
        if count != 1:
            raise ValueError(f"the page of {game.name} must match {pattern.pattern} once")
    return page


def playthrough(game: Game) -> Iterator[str]:
    seed, options = EPISODES.get(game.name, (0, {}))
    spec = game.spec(**options)
    position, chance = Position(spec, seed), random.Random(seed)
    seats = range(spec.num_players)
    yield f"# {game.title}, played at random. Made by scripts/regenerate.py."
    yield f"seed: {seed}"
    yield from (f"{name}: {value!r}" for name, value in spec.option_values().items())
    yield wrapped("deck", [CARD_BY_CODE[int(code / CARD)] for code in position.state()[-52:]])
    yield from news(position, [0 for _ in seats])

    moves = 0
    while not position.done:
        if moves % FULL_VIEW_EVERY == 0:
            yield from view(position, position.player)
        moves += 1
        legal, known = position.legal_actions(), [len(position.history(seat)) for seat in seats]
        action = legal[int(chance.random() * len(legal))]
        yield f"\n{moves}. player_{position.player}: {game.action_names[action]}, of {legal}"
        position.step(action)
        yield from news(position, known)
    yield from view(position, 0)
    yield ""


def news(position: Position, known: list[int]) -> Iterator[str]:
    """What the seats' histories hold beyond their first `known` entries, moves aside."""
    histories: list[Any] = [position.history(seat)[count:] for seat, count in enumerate(known)]
    shared = [entry for entry in histories[0] if all(entry in other for other in histories)]
    readers = {"everyone": shared}
    for seat, history in enumerate(histories):
        readers[f"player_{seat}"] = [entry for entry in history if entry not in shared]
    for reader, entries in readers.items():
        if cards := [entry[2] for entry in entries if entry[0] == "card"]:
            yield wrapped(f"  {reader} sees", cards)
    wording = {"deal": "player_{} deals", "draw": "chance picks player_{}", "rewards": "rewards {}"}
    yield from ("  " + wording[kind].format(*rest) for kind, *rest in shared if kind in wording)


def view(position: Position, seat: int) -> Iterator[str]:
    """A whole observation, without the zeros at the end of each block."""
    layout = position.game_spec.layout
    blocks = layout.decode(position.observe(seat)["observation"])
    yield f"\nplayer_{seat} observes:"
    for block in layout.blocks():
        numbers = blocks[block.name].ravel().tolist()
        while numbers and numbers[-1] == 0:
            numbers.pop()
        words = [
            CARD_BY_CODE[int(n)] if block.unit == CARD else f"{round(n, 2):g}" for n in numbers
        ]
        if words:
            yield wrapped(f"  {block.name}", words)


def wrapped(label: str, words: list[str]) -> str:
    return textwrap.fill(f"{label}: {' '.join(words)}", 100, subsequent_indent=" " * 6)


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8", newline="\n")
        print(path.relative_to(ROOT))
