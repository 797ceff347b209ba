"""`pokerzoo league`."""

from typing import TYPE_CHECKING, Annotated

from pokerzoo.cli import arguments
from pokerzoo.cli.results import check_outputs, save_outputs, show_json, show_table, span
from pokerzoo.cli.terminal import announce_compiling, progress_bar

if TYPE_CHECKING:
    from pokerzoo.training.arena import League


def league(
    game: arguments.GameName,
    agents: arguments.Agents,
    deals: Annotated[int, arguments.count_option("Deals for each pair.")] = 2_000,
    seed: arguments.Seed = 0,
    options: arguments.GameOptions = None,
    control_variate: arguments.ControlVariate = False,
    threads: arguments.Threads = 2,
    as_json: arguments.AsJson = False,
    csv: arguments.CsvFile = None,
    report: arguments.ReportFile = None,
) -> None:
    """Play a round robin of agents, of groups of runs, or of one run's checkpoints."""
    from pokerzoo.training import arena

    announce_compiling()
    check_outputs(csv, report)
    with progress_bar("Playing") as progress:
        result = arena.league(
            game,
            agents,
            deals=deals,
            seed=seed,
            options=arguments.options_from(game, options),
            control_variate=control_variate,
            style=bool(report),
            num_threads=threads,
            progress=progress,
        )
    if as_json:
        show_json(result.to_dict())
    else:
        _show(result)
    save_outputs(result, csv, report)


def _show(result: "League") -> None:
    game, standings = result.spec.game, result.standings
    numbers = [str(number + 1) for number in range(len(standings))]
    names = [
        f"{number} {each.agent}" + (f" ({len(each.ids)} runs)" if len(each.ids) > 1 else "")
        for number, each in zip(numbers, standings, strict=True)
    ]
    matrix = [[name, *_margins(result, row)] for row, name in enumerate(names)]
    show_table(
        f"{game.title}: {result.deals:,} deals a pair, seed {result.seed}. "
        f"Row against column, in {game.unit} a hand (half of the 95% interval):",
        ["agent", *numbers],
        matrix,
    )
    ratings = [
        [name, f"{s.rating:+.2f}", span(s.ci95), f"{s.nash_average:+.2f}", f"{s.nash_weight:.0%}"]
        for name, s in sorted(zip(names, standings, strict=True), key=lambda row: -row[1].rating)
    ]
    show_table(
        "Ratings:", ["agent", "rating", "95% interval", "Nash average", "Nash weight"], ratings
    )


def _margins(result: "League", row: int) -> list[str]:
    pairs = zip(result.matrix[row], result.half_widths[row], strict=True)
    cells = [f"{mean:+.2f} ({half_width:.2f})" for mean, half_width in pairs]
    cells[row] = ""
    return cells
