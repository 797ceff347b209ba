"""`pokerzoo advise`."""

from typing import TYPE_CHECKING, Annotated

import typer

from pokerzoo.cli import arguments
from pokerzoo.cli.output import show_json, show_table
from pokerzoo.cli.terminal import announce_compiling, say

if TYPE_CHECKING:
    from pokerzoo.envs import Position


def advise(
    game: arguments.GameName,
    agent: Annotated[
        str | None, typer.Argument(help="The agent to ask. Default: pretrained.")
    ] = None,
    options: arguments.GameOptions = None,
    seed: Annotated[int, arguments.count_option("Deals the cards that the start leaves open.")] = 0,
    as_json: arguments.AsJson = False,
) -> None:
    """Show an agent's move probabilities in a position, given as --option start=FILE."""
    from pokerzoo.cli.dialogue import show
    from pokerzoo.envs import Position, game_spec
    from pokerzoo.envs.drawing import View
    from pokerzoo.live_table import default_agent
    from pokerzoo.named_games import heading_of
    from pokerzoo.training.agents import load_agent

    announce_compiling()
    spec = game_spec(game, **arguments.options_from(game, options))
    if spec.start is None:
        raise ValueError("there is no position to advise on: give --option start=FILE")
    adviser, position = load_agent(agent or default_agent(), spec, seed), Position(spec, seed)
    seat = position.player
    probabilities, view = adviser.average_probs(position.turn()), View.of(position, seat)
    moves = sorted(view.choices(), key=lambda choice: -probabilities[choice.action])
    if _is_partly_chance(position):
        say(f"The start leaves some of this to chance. This is how --seed {seed} deals it.")
    if as_json:
        odds = [{**move._asdict(), "probability": probabilities[move.action]} for move in moves]
        show_json({"agent": adviser.name, "id": adviser.id, "seat": seat, "moves": odds})
    else:
        show(heading_of(view) + view.text().removeprefix(view.heading()) + "\n")
        rows = [
            [f"{move.label} {move.detail}", str(move.action), f"{probabilities[move.action]:.1%}"]
            for move in moves
        ]
        show_table(f"{adviser.name} would play:", ["move", "action", "probability"], rows)


def _is_partly_chance(position: "Position") -> bool:
    """Does the mover see a card that the start does not name, or did chance pick the mover?"""
    from pokerzoo.envs.compile.bits import bit_indices
    from pokerzoo.envs.engine.table import NOBODY, places_seen

    table, start = position.table, position.game_spec.start
    seen = bit_indices(places_seen(table, position.player))
    drawn = table.drawn != NOBODY and len(bit_indices(table.draw_candidates)) > 1
    return bool(start and ((drawn and start.to_move is None) or (start.cards[seen] < 0).any()))
