"""`pokerzoo league`."""

from typing import TYPE_CHECKING, Annotated

from pokerzoo.cli import arguments
from pokerzoo.cli.output import TOO_FEW, check_outputs, saving, show_json, show_table, span
from pokerzoo.cli.terminal import announce_compiling, progress_bar

if TYPE_CHECKING:
    from pokerzoo.training.arena import League, MemberResult, Standing


def league(
    game: arguments.GameName,
    agents: arguments.Agents,
    deals: Annotated[int, arguments.count_option("Deals per pair of agents.")] = 2_000,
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
    with saving(result, csv, report):
        if as_json:
            show_json(result.to_dict())
        else:
            _show(result)


def _show(result: "League") -> None:
    from pokerzoo.training.arena.describing import title_of

    game, standings = result.spec.game, result.standings
    numbers = [str(number + 1) for number in range(len(standings))]
    names = [
        f"[{number}] {each.agent}" + (f" ({len(each.ids)} runs)" if len(each.ids) > 1 else "")
        for number, each in zip(numbers, standings, strict=True)
    ]
    matrix = [[name, *_margins(result, row)] for row, name in enumerate(names)]
    show_table(
        f"{title_of(result.spec)}{f', {result.folder}' if result.folder else ''}: "
        f"{result.deals:,} deals per pair, seed {result.seed}"
        f"{', with the control variate' if result.control_variate else ''}. "
        f"Row against column, in {game.unit} per hand (half of the 95% interval):",
        ["agent", *numbers],
        matrix,
    )
    ranked = sorted(zip(names, standings, strict=True), key=lambda row: -row[1].rating)
    show_table(
        "Ratings (the mean of a row, with a zero against itself):",
        ["agent", "rating", "95% interval", "Nash average", "Nash weight"],
        [
            [name, *_rating(s), f"{s.nash_average:+.2f}", f"{s.nash_weight:.0%}"]
            for name, s in ranked
        ],
    )
    runs = [run for _, each in ranked if len(each.ids) > 1 for run in each.member_results]
    if runs:
        show_table(
            "Each run's own rating, with an interval over the deals alone:",
            ["run", "rating", "95% interval"],
            [[run.agent, *_rating(run)] for run in runs],
        )


def _rating(rated: "Standing | MemberResult") -> list[str]:
    return [f"{rated.rating:+.2f}", span(rated.ci95, rated.too_few_samples)]


def _margins(result: "League", row: int) -> list[str]:
    figures = (part[row] for part in (result.matrix, result.half_widths, result.too_few_samples))
    cells = [
        f"{mean:+.2f} ({half_width:.2f}){TOO_FEW if too_few else ''}"
        for mean, half_width, too_few in zip(*figures, strict=True)
    ]
    cells[row] = ""
    return cells
