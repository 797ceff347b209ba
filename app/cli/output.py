"""Showing and saving the results of a match or a league."""

import contextlib
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.table import Table

from pokerzoo.cli.terminal import console, printable

if TYPE_CHECKING:
    from pokerzoo.training.arena import Evaluation, League

TOO_FEW = "*"
_TOO_FEW_NOTE = f"{TOO_FEW} Too few samples for a 95% interval: this one is wider, to be safe."


def check_outputs(csv: Path | None, report: Path | None, record: Path | None = None) -> None:
    from pokerzoo.envs.extras import require
    from pokerzoo.training.storage.files import check_writable

    paths = [path for path in (csv, report, record) if path]
    for path in paths:
        check_writable(path)
    if len({path.resolve() for path in paths}) < len(paths):
        raise ValueError("each output needs a file of its own")
    if report:
        require("report", "--report")


@contextlib.contextmanager
def saving(result: "Evaluation | League", csv: Path | None, report: Path | None) -> Iterator[None]:
    """Write the files after the results are shown, whatever became of that."""
    try:
        yield
    finally:
        if csv:
            from pokerzoo.training.arena.tables import write_csv

            write_csv(csv, result)
        if report:
            from pokerzoo.training.experiments.report import write_report

            write_report(report, result)


def show_json(value: Any) -> None:
    console(needs_reader=False).out(json.dumps(value, indent=2, allow_nan=False))


def show_table(heading: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Names wrap; figures are never cut short, even if the table outgrows the terminal."""
    screen = console(needs_reader=False)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column(columns[0], overflow="fold")
    for column in columns[1:]:
        table.add_column(column, justify="right", no_wrap=True)
    widths = [max(len(row[i]) for row in [columns, *rows]) + 2 for i in range(len(columns))]
    screen.width = max(screen.width, sum(widths[1:]) + min(widths[0], 24) + 2)
    for name, *figures in rows:
        table.add_row(_wrapped(printable(name), screen.width - sum(widths[1:]) - 2), *figures)
    screen.print(printable(heading), soft_wrap=True)
    screen.print(table)
    if any(figure.endswith(TOO_FEW) for row in rows for figure in row[1:]):
        screen.print(f"{_TOO_FEW_NOTE}\n", soft_wrap=True)


def _wrapped(name: str, width: int) -> str:
    """Break a long name between its folders, settings or words."""
    lines = [""]
    for piece in re.split(r"(?<=[/ ])|(?<=,)(?=[A-Za-z])", name):
        if lines[-1] and len(lines[-1] + piece) > width and len(piece) <= width:
            lines.append("")
        lines[-1] += piece
    return "\n".join(lines)


def span(bounds: Sequence[float], too_few_samples: bool = False) -> str:
    """`show_table` explains the mark."""
    return f"{bounds[0]:+.2f} to {bounds[1]:+.2f}{TOO_FEW if too_few_samples else ''}"
