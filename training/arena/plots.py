"""The figures of a report."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from pokerzoo.envs.arrays import Array
from pokerzoo.training.storage.runs import learning_curve

_BLUE = "#24609c"
_LONGEST_LABEL = 32


def heat_map(names: Sequence[str], matrix: Array, half_widths: Array) -> Figure:
    count = len(names)
    figure, axes = _figure(min(3 + 0.85 * count, 12), min(1.6 + 0.6 * count, 10))
    reach = np.abs(matrix).max() or 1
    axes.imshow(matrix, cmap="RdBu", vmin=-1.15 * reach, vmax=1.15 * reach, aspect="auto")
    axes.set_xticks(range(count), _labels(names), rotation=30, ha="right", parse_math=False)
    axes.set_yticks(range(count), _labels(names), parse_math=False)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    for (row, column), mean in np.ndenumerate(matrix):
        if row != column and count <= 14:
            colour = "white" if abs(mean) > 0.6 * reach else "black"
            text = f"{mean:+.2f}\n±{half_widths[row, column]:.2f}"
            axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=8.5)
    return figure


def intervals(names: Sequence[str], means: Sequence[float], bounds: Array, label: str) -> Figure:
    figure, axes = _figure(7, 1 + 0.35 * len(names))
    errors = np.abs(bounds.T - means)
    axes.axvline(0, color="0.8", linewidth=1)
    axes.errorbar(means, range(len(names)), xerr=errors, fmt="o", color=_BLUE, capsize=3, ms=4)
    axes.set_yticks(range(len(names)), _labels(names), parse_math=False)
    axes.set(xlabel=label, ylim=(len(names) - 0.5, -0.5))
    return figure


def learning_curves(groups: Mapping[str, Sequence[Path]], label: str) -> Figure:
    """A line for each run, and a colour for each group of runs."""
    figure, axes = _figure(7, 3.4)
    handles = []
    for number, runs in enumerate(groups.values()):
        lines = [axes.plot(*learning_curve(run), ".-", color=f"C{number}", lw=1) for run in runs]
        handles.append(lines[0][0])
    axes.axhline(0, color="0.8", linewidth=1, zorder=0)
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.set(xlabel="learner steps", ylabel=label)
    for text in axes.legend(handles, _labels(list(groups)), frameon=False).get_texts():
        text.set_parse_math(False)
    return figure


def _figure(width: float, height: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(width, height), layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _labels(names: Sequence[str]) -> list[str]:
    """Paths differ at their ends, so that is the part to keep."""
    plain = ["".join(char if char.isprintable() else " " for char in name) for name in names]
    return [name if len(name) <= _LONGEST_LABEL else f"…{name[-_LONGEST_LABEL:]}" for name in plain]
