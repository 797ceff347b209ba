"""`pokerzoo results` and `pokerzoo curves`: groups of runs as a table, and as a figure."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pokerzoo.cli.arguments import AsJson, CsvFile
from pokerzoo.cli.output import show_json, show_table
from pokerzoo.cli.terminal import console, printable, say

if TYPE_CHECKING:
    from pokerzoo.training.experiments.result_tables import ResultTable
    from pokerzoo.training.storage.groups import Group

Folders = Annotated[
    list[Path], typer.Argument(metavar="FOLDER...", help="Runs, groups of runs, or sweeps.")
]
Labels = Annotated[
    list[str] | None,
    typer.Option("--label", metavar="TEXT", help="A group's name; give one for each."),
]
Column = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="A column of progress.csv. Default: exploitability if every run logs it, or else "
        "panel, the reward against the evaluation opponents.",
    ),
]
_AXIS_LABELS = {
    "panel": "reward per hand against the panel",
    "steps": "learner steps",
    "seconds": "seconds, with evaluation",
    "train_seconds": "seconds of training",
    "cpu_seconds": "CPU seconds of training",
}


def results(
    folders: Folders,
    column: Column = None,
    against: Annotated[
        str | None,
        typer.Option(
            metavar="GROUP", help="Give each difference from this group: its name or its folder."
        ),
    ] = None,
    labels: Labels = None,
    as_json: AsJson = False,
    csv: CsvFile = None,
    latex: Annotated[bool, typer.Option("--latex", help="Print a LaTeX table.")] = False,
) -> None:
    """Tabulate each group's mean and 95% interval at the runs' last checkpoints."""
    from pokerzoo.training.experiments.result_tables import ResultTable
    from pokerzoo.training.experiments.results import chosen_by, scores_of

    if as_json and latex:
        raise ValueError("choose one of --json and --latex")
    groups, column = _groups(folders, labels, column)
    scores = scores_of(groups, column)
    table = ResultTable(column, scores, None if against is None else chosen_by(against, scores))
    if csv:
        table.write_csv(csv)
    remarks = [remark for score in scores for remark in score.remarks]
    if not (as_json or latex):
        _show(table, remarks)
        return
    if as_json:
        show_json(table.to_dict())
    else:
        console(needs_reader=False).out(table.as_latex())
    for remark in remarks:
        say(remark)


def _show(table: "ResultTable", remarks: list[str]) -> None:
    headings, *rows = table.means()
    measure = _AXIS_LABELS.get(table.column, table.column)
    show_table(f"The last checkpoint's {measure}, over finished runs:", headings, rows)
    if table.base:
        headings, *rows = table.differences()
        show_table(f"Each group minus {table.base.name}:", headings, rows)
    for line in *table.legend(), *remarks:
        console(needs_reader=False).out(printable(line))


def curves(
    folders: Folders,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .pdf, .png or .svg to write.")],
    column: Column = None,
    x: Annotated[
        str,
        typer.Option(metavar="NAME", help="The column for the x axis, such as train_seconds."),
    ] = "steps",
    band: Annotated[
        str, typer.Option(metavar="KIND", help="range (lowest to highest run) or ci95.")
    ] = "range",
    labels: Labels = None,
    title: Annotated[str, typer.Option(metavar="TEXT", help="The figure's title.")] = "",
    log: Annotated[bool, typer.Option("--log", help="Use a logarithmic y axis.")] = False,
) -> None:
    """Draw the learning curves of groups of runs, with bands over their seeds."""
    from pokerzoo.envs.extras import require

    require("report", "pokerzoo curves")
    from pokerzoo.envs.checks import one_of
    from pokerzoo.training.experiments import plots
    from pokerzoo.training.experiments.curves import BANDS, curve_of
    from pokerzoo.training.experiments.results import column_for
    from pokerzoo.training.storage.files import check_writable, write_atomically

    kind = one_of(f"ending of {out}", out.suffix[1:], plots.FORMATS)
    band = one_of("band", band, BANDS)
    check_writable(out)
    groups, column = _groups(folders, labels, column)
    x = column_for(groups, x)
    drawn = {group.name: curve_of(group.runs, column, x, band, log) for group in groups}
    if not any(curve.runs for curve in drawn.values()):
        raise ValueError(f"no run has logged {column} yet, so there is nothing to draw")
    note = f"bands: {BANDS[band]}" + (", on the log scale" if log and band == "ci95" else "")
    figure = plots.learning_curves(
        drawn,
        _AXIS_LABELS.get(column, column),
        x_label=_AXIS_LABELS.get(x, x),
        title=title,
        note=note if any(len(curve.runs) > 1 for curve in drawn.values()) else "",
        log=log,
    )
    write_atomically(out, plots.as_bytes(figure, kind))
    for remark in (remark for group in groups for remark in group.remarks()):
        say(remark)
    say(f"Wrote {out}")


def _groups(
    folders: list[Path], labels: list[str] | None, column: str | None
) -> tuple[list["Group"], str]:
    """Find and name the groups, and choose the column to compare them by."""
    from pokerzoo.training.experiments.results import column_for, labelled, warn_if_unlike
    from pokerzoo.training.storage.groups import find_groups

    groups = labelled(find_groups(folders), labels or [])
    column = column_for(groups, column)
    warn_if_unlike(groups, column)
    return groups, column
