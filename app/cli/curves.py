"""`pokerzoo curves`."""

from pathlib import Path
from typing import Annotated

import typer

from pokerzoo.cli.terminal import say

_AXIS_LABELS = {"panel": "reward a hand against the panel", "steps": "learner steps"}


def curves(
    groups: Annotated[
        list[Path], typer.Argument(metavar="GROUP...", help="Folders of runs, or single runs.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .pdf, .png or .svg to write.")],
    column: Annotated[str, typer.Option(metavar="NAME", help="Of progress.csv.")] = "panel",
    x: Annotated[str, typer.Option(metavar="NAME", help="Another, such as seconds.")] = "steps",
    band: Annotated[
        str, typer.Option(metavar="KIND", help="range (lowest to highest run) or ci95.")
    ] = "range",
    labels: Annotated[
        list[str] | None,
        typer.Option("--label", metavar="TEXT", help="A group's name; give one for each."),
    ] = None,
    title: Annotated[str, typer.Option(metavar="TEXT", help="Above the figure.")] = "",
    log: Annotated[bool, typer.Option("--log", help="A logarithmic vertical axis.")] = False,
) -> None:
    """Draw the learning curves of groups of runs, with bands over their seeds."""
    from pokerzoo.envs.extras import require

    require("report", "pokerzoo curves")
    from pokerzoo.envs.checks import one_of
    from pokerzoo.training.arena import plots
    from pokerzoo.training.arena.curves import BANDS, curve_of, runs_of
    from pokerzoo.training.storage.files import check_writable, write_atomically

    kind = one_of(f"ending of {out}", out.suffix[1:], plots.FORMATS)
    band = one_of("band", band, BANDS)
    check_writable(out)
    names = labels or [str(group) for group in groups]
    if not len(groups) == len(names) == len(set(names)):
        raise ValueError("name each group once, and give each a --label of its own, or none")
    drawn = {
        name: curve_of(runs_of(group.expanduser()), column, x, band)
        for name, group in zip(names, groups, strict=True)
    }
    if log and min(curve.mean.min() for curve in drawn.values()) <= 0:
        raise ValueError(f"--log cannot show {column}, which is not always above zero")
    figure = plots.learning_curves(
        drawn,
        _AXIS_LABELS.get(column, column),
        x_label=_AXIS_LABELS.get(x, x),
        title=title,
        note=f"bands: {BANDS[band]}" if any(curve.runs > 1 for curve in drawn.values()) else "",
        log=log,
    )
    write_atomically(out, plots.as_bytes(figure, kind))
    say(f"Wrote {out}")
