"""Figures, for reports and for papers."""

import io
import math
import textwrap
import warnings
from collections.abc import Mapping, Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.drawing.words import short_names
from pokerzoo.training.experiments.curves import Curve
from pokerzoo.training.storage.settings import split_at_commas

WIDTH, NARROW = 7.0, 3.9  # inches; the second can be read on a phone
# Each format, with what keeps the date out of it, so that a figure is the same whenever it is made.
FORMATS = {"pdf": {"CreationDate": None}, "png": {}, "svg": {"Date": None}}
_BLUE = "#24609c"
_LABEL_LETTERS_AN_INCH, _TICKS_AN_INCH = 5, 1.2
_COLOURS, _DASHES = 10, ["-", "--", ":", "-."]
_MOST_MARKERS, _LEAST_ABBREVIATED = 30, 10_000
_LOG_MARGIN = 3  # a logarithmic axis ends within this factor of the means


def intervals(
    names: Sequence[str], means: Sequence[float], bounds: Array, label: str, width: float = WIDTH
) -> Figure:
    figure, axes = _figure(width, 0.8 + 0.3 * len(names))
    errors = np.abs(bounds.T - means)
    axes.axvline(0, color="0.8", linewidth=1)
    axes.errorbar(means, range(len(names)), xerr=errors, fmt="o", color=_BLUE, capsize=3, ms=4)
    labels = _labels(names, round(_LABEL_LETTERS_AN_INCH * width))
    axes.set_yticks(range(len(names)), labels, parse_math=False)
    axes.set(xlabel=label, ylim=(len(names) - 0.5, -0.5))
    return figure


def learning_curves(
    curves: Mapping[str, Curve],
    label: str,
    width: float = WIDTH,
    *,
    x_label: str = "learner steps",
    title: str = "",
    note: str = "",
    log: bool = False,
) -> Figure:
    """The legend is below the axes, where it hides no curve, and `note` is its heading."""
    room = round(2 * _LABEL_LETTERS_AN_INCH * width)
    labels = [
        textwrap.fill(f"{name} ({curve.remark})" if curve.remark else name, room)
        for name, curve in zip(_labels(list(curves), room), curves.values(), strict=True)
    ]
    columns = max(room // (max(map(len, labels)) + 4), 1)
    rows = math.ceil(sum(label.count("\n") + 1 for label in labels) / columns)
    figure, axes = _figure(width, 2.2 + width / 6 + 0.22 * rows)
    lines = []
    for number, curve in enumerate(curves.values()):
        colour, dashes = f"C{number}", _DASHES[number // _COLOURS % len(_DASHES)]
        paces_differ = len({run[0].tobytes() for run in curve.runs}) > 1
        marker = "." if len(curve.x) <= (1 if paces_differ else _MOST_MARKERS) else ""
        lines += axes.plot(curve.x, curve.mean, color=colour, ls=dashes, lw=1.4, marker=marker)
        axes.fill_between(curve.x, curve.low, curve.high, color=colour, alpha=0.2, lw=0)
        for run in curve.runs if paces_differ else ():  # the mean hides where each one ends
            axes.plot(*run, color=colour, lw=0.5, marker=".", ms=4, markevery=[-1])
    axes.grid(axis="y", color="0.9")
    axes.set_axisbelow(True)
    if log:
        axes.set_yscale("log")
        means = np.concatenate([curve.mean for curve in curves.values()])
        low, high = axes.get_ylim()  # the interval of two runs can span ten decades
        low, high = max(low, means.min() / _LOG_MARGIN), min(high, means.max() * _LOG_MARGIN)
        axes.set_ylim(low, high)
        ticks = LogLocator(subs=(1, 2, 5) if high < 1_000 * low else (1,))
        axes.yaxis.set(major_locator=ticks, minor_formatter=NullFormatter())
        axes.yaxis.set_major_formatter("{x:g}")
    if axes.get_xlim()[1] > _LEAST_ABBREVIATED:
        axes.xaxis.set_major_formatter(EngFormatter())
    axes.locator_params("x", nbins=round(width * _TICKS_AN_INCH))
    legend = figure.legend(
        lines, labels, loc="outside lower center", ncols=columns, frameon=False, title=note
    )
    texts = axes.set_xlabel(x_label), axes.set_ylabel(label), axes.set_title(title)
    for text in (*texts, *legend.get_texts()):
        text.set_parse_math(False)
    return figure


def as_bytes(figure: Figure, kind: str) -> bytes:
    file = io.BytesIO()
    # Publishers refuse the Type 3 fonts that Matplotlib would put in a PDF.
    settings = {"svg.hashsalt": "pokerzoo", "pdf.fonttype": 42}
    with matplotlib.rc_context(settings), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")  # it is drawn as a box
        figure.savefig(file, format=kind, dpi=200, metadata=FORMATS[kind])
    return file.getvalue()


def _labels(names: Sequence[str], length: int) -> list[str]:
    """Shorten the names, first by the config and the settings that all of a sweep's groups have."""
    parts = [list(split_at_commas(name)) for name in names]
    shared = set(parts[0]).intersection(*parts)
    own = [",".join(part for part in each if part not in shared) for each in parts]
    return short_names(own if all(own) and max(map(len, names)) > length else names, length)


def _figure(width: float, height: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(width, height), layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes
