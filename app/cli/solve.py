"""`pokerzoo solve`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pokerzoo.cli import arguments
from pokerzoo.cli.output import show_json, show_table
from pokerzoo.cli.terminal import announce_compiling, say, task_bar

if TYPE_CHECKING:
    from pokerzoo.training.solve import Solution


def solve(
    game: arguments.GameName,
    agents: Annotated[
        list[str] | None,
        typer.Argument(metavar="[AGENT]...", help="Agents, or folders of runs, to measure."),
    ] = None,
    options: arguments.GameOptions = None,
    tolerance: Annotated[
        float, typer.Option(metavar="X", help="Solve until the exploitability is at most X.")
    ] = 0.001,
    agents_only: Annotated[
        bool, typer.Option("--agents-only", help="Do not compute an equilibrium.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.npz", help="Save the equilibrium, as an agent.")
    ] = None,
    boards: Annotated[
        int | None,
        arguments.count_option("How many boards to measure on. The default suits their size."),
    ] = None,
    board_seed: Annotated[
        int, arguments.count_option("Names the boards. 0 is the test set, so tune with 1.")
    ] = 0,
    ranges: Annotated[
        str | None,
        typer.Option(metavar="AGENT", help="Deal hidden cards as if it made the start's moves."),
    ] = None,
    seed: Annotated[int, arguments.count_option("Fixes the samples of agents that search.")] = 0,
    threads: arguments.Threads = 2,
    as_json: arguments.AsJson = False,
) -> None:
    """Compute agents' exact exploitability, and an equilibrium, from a two-player start."""
    from pokerzoo.training.agents.tabular import check_destination
    from pokerzoo.training.solve import Interrupted, solve
    from pokerzoo.training.solving import Equilibrium

    if agents_only and (out or not agents):
        raise typer.BadParameter("--agents-only needs an agent, and leaves nothing for --out")
    if out and boards:
        raise typer.BadParameter("--out saves one equilibrium, so it cannot go with --boards")
    if out:
        check_destination(out)
    announce_compiling()
    show = (lambda solution: show_json(solution.to_dict())) if as_json else _show
    try:
        with task_bar("Counting") as progress:
            solution = solve(
                game,
                agents or [],
                options=arguments.options_from(game, options),
                tolerance=None if agents_only else tolerance,
                boards=0 if out else boards,
                board_seed=board_seed,
                ranges=ranges,
                seed=seed,
                num_threads=threads,
                progress=progress,
            )
            if out and isinstance(solution.equilibrium, Equilibrium):
                solution.equilibrium.agent.save(out)
    except Interrupted as stop:
        say("Stopped early, so these are the figures so far.")
        show(stop.solution)
        raise
    show(solution)
    if out and not solution.equilibrium:
        raise ValueError(f"this start is too large for an equilibrium, so {out} was not written")
    of_whole_hands = [
        agent.name
        for agent, _ in solution.responses
        if "whole hands (here a start)" in agent.table_differences(solution.spec)
    ]
    if of_whole_hands and not (solution.ranges or solution.boards):
        say(f"To judge {of_whole_hands[0]} here as it would arrive, name it in --ranges too.")
    if not (agents_only or solution.equilibrium):
        say("This game is too large for an equilibrium, so only the agents were measured.")


def _show(solution: "Solution") -> None:
    from pokerzoo.training.arena.describing import title_of
    from pokerzoo.training.over_boards import Equilibria

    equilibrium, count = solution.equilibrium, len(solution.boards)
    heading = f"{title_of(solution.spec)}: {solution.information_sets:,} information sets"
    if count:
        which = "" if solution.board_seed is None else f" of board seed {solution.board_seed}"
        heading += f" on each of {count:,} boards{which}" if count > 1 else f" on a board{which}"
    if solution.ranges:
        heading += f", from the ranges of {solution.ranges.name}"
    findings: list[tuple[str, Any]] = [(agent.name, found) for agent, found in solution.responses]
    if equilibrium:
        heading += f", worth {equilibrium.value:+z.4f} {solution.spec.game.unit} to seat 0"
        findings.append(("equilibrium", equilibrium))
    if isinstance(equilibrium, Equilibria) and equilibrium.value_ci95:
        solved = (
            "" if len(equilibrium.values) == count else f", on {len(equilibrium.values)} of them"
        )
        heading += f" ({_span(equilibrium.value_ci95, '+')}{solved})"
    columns = ["agent", "exploitability", *["95% interval"] * bool(count)]
    rows = [
        [name, f"{found.exploitability:z.4f}", *([_span(found.ci95)] if count else [])]
        + [f"{figure:z.4f}" for figure in found.by_seat]
        for name, found in findings
    ]
    show_table(heading, [*columns, "a response wins in seat 0", "in seat 1"], rows)
    if solution.groups:
        rows = [[g.name, str(len(g.runs)), f"{g.mean:.4f}", _span(g.ci95)] for g in solution.groups]
        show_table("Groups of runs", ["group", "runs", "exploitability", "95% interval"], rows)
    if gaps := solution.differences:
        rows = [[gap.name, f"{gap.mean:+z.4f}", _span(gap.ci95, "+")] for gap in gaps]
        heading = f"Against {gaps[0].against}, on the same boards"
        show_table(heading, ["agent", "more exploitable by", "95% interval"], rows)


def _span(bounds: tuple[float, float] | None, sign: str = "") -> str:
    return "-" if bounds is None else f"{bounds[0]:{sign}z.4f} to {bounds[1]:{sign}z.4f}"
