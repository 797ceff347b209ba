"""The results of groups of runs as a table: for a terminal, for LaTeX, as CSV and as JSON."""

import json
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from pokerzoo.training.arena.tables import write_rows
from pokerzoo.training.experiments.results import Comparison, GroupScore, compared
from pokerzoo.training.storage.files import PathLike, check_writable
from pokerzoo.training.storage.settings import split_at_commas

Interval = tuple[float, float] | None
_LATEX_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"[": "{[}", "*": "{*}"}  # or the line break before a name would take them as its own
)


@dataclass(frozen=True)
class ResultTable:
    """The groups' scores in `column`, and their differences from `base` if there is one."""

    column: str
    scores: Sequence[GroupScore]
    base: GroupScore | None = None

    def to_dict(self) -> dict[str, Any]:
        groups = [asdict(s) | (asdict(self._versus(s)) if self.base else {}) for s in self.scores]
        against = {"against": self.base.name} if self.base else {}
        return {"column": self.column, **against, "groups": groups}

    def write_csv(self, path: PathLike) -> None:
        check_writable(path)
        rows = [self._record(score) for score in self.scores]
        write_rows(path, [list(rows[0]), *(list(row.values()) for row in rows)])

    def means(self) -> list[list[str]]:
        """Return the headings, and a row for each group."""
        plain, _ = self._formats()
        rows = [[s.name, _runs(s), _steps(s), *_cells(s.mean, s.ci95, plain)] for s in self.scores]
        return [["group", "runs", "steps", "mean", "95% interval"], *rows]

    def differences(self) -> list[list[str]]:
        """Return the headings, and a row for each group but `base`."""
        rows, (_, signed) = [["group", "seeds", "difference", "95% interval"]], self._formats()
        for score in (score for score in self.scores if score is not self.base):
            c = self._versus(score)
            seeds = f"{c.pairs} pairs" if c.pairs else "-" if c.difference is None else "unpaired"
            rows.append([score.name, seeds, *_cells(c.difference, c.difference_ci95, signed)])
        return rows

    def as_latex(self) -> str:
        """Return a `tabular` that needs no package."""
        plain, signed = self._formats()

        def cell(mean: float | None, ci95: Interval, form: Callable[[float], str]) -> str:
            margin = rf" \pm {plain((ci95[1] - ci95[0]) / 2)}" if ci95 else ""
            return "$-$" if mean is None else f"${form(mean)}{margin}$"

        rows = [["group", "runs", "steps", rf"{_as_latex(self.column)} (95\% interval)"]]
        rows[0] += [f"difference from {_as_latex(self.base.name)}"] if self.base else []
        for s in self.scores:
            rows.append([_as_latex(s.name), _runs(s), _steps(s), cell(s.mean, s.ci95, plain)])
            if self.base:
                c = Comparison() if s is self.base else self._versus(s)
                rows[-1].append(cell(c.difference, c.difference_ci95, signed))
        head, *body = (" & ".join(row) + r" \\" for row in rows)
        begin = rf"\begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}"
        return "\n".join([begin, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}"])

    def legend(self) -> list[str]:
        """Say what sets each group apart, unless the names already do."""
        is_told = all(
            setting.partition("=")[0].rpartition(".")[2] + "=" in score.name
            for score in self.scores
            if score.settings
            for setting in split_at_commas(score.settings)
        )
        return [] if is_told else [f"{s.name}: {s.settings}" for s in self.scores if s.settings]

    def _versus(self, score: GroupScore) -> Comparison:
        return compared(score, self.base) if self.base else Comparison()

    def _formats(self) -> tuple[Callable[[float], str], Callable[[float], str]]:
        """All figures have as many decimals as give the median mean three digits."""
        sizes = sorted(abs(score.mean) for score in self.scores if score.mean) or [1]
        decimals = max(2 - math.floor(math.log10(sizes[(len(sizes) - 1) // 2])), 0)
        return f"{{:z.{decimals}f}}".format, f"{{:+z.{decimals}f}}".format

    def _record(self, s: GroupScore) -> dict[str, Any]:
        record = {"name": s.name, "column": self.column, "mean": s.mean, **_ends("ci95", s.ci95)}
        record |= {"finished": s.finished, "unfinished": s.unfinished}
        record |= {"values": json.dumps([*s.by_seed.values()]), "seeds": json.dumps([*s.by_seed])}
        record |= {"steps": s.steps, "settings": s.settings, "remarks": "; ".join(s.remarks)}
        if self.base:
            c = self._versus(s)
            record |= {"against": self.base.name, "difference": c.difference}
            record |= _ends("difference_ci95", c.difference_ci95) | {"pairs": c.pairs}
        return record


def _cells(mean: float | None, ci95: Interval, form: Callable[[float], str]) -> list[str]:
    return ["-" if mean is None else form(mean), " to ".join(map(form, ci95)) if ci95 else "-"]


def _ends(name: str, ci95: Interval) -> dict[str, Any]:
    return dict(zip([f"{name}_low", f"{name}_high"], ci95 or (None, None), strict=True))


def _runs(score: GroupScore) -> str:
    others = Counter(run.status for run in score.runs if not run.finished)
    marks = ", ".join(f"+{count} {status}" for status, count in others.items())
    return f"{score.finished} ({marks})" if marks else str(score.finished)


def _steps(score: GroupScore) -> str:
    return "-" if score.steps is None else f"{score.steps:,}"


def _as_latex(text: str) -> str:
    text = "".join(char if char.isprintable() else " " for char in text)
    return text.translate(_LATEX_ESCAPES).replace("--", "-{}-")
