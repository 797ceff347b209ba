"""The benchmark's tables and figures."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from pokerzoo.training.arena.statistics import over_seeds
from pokerzoo.training.experiments import plots, protocol
from pokerzoo.training.experiments.benchmark_folder import LOGGED, TABLE, Score
from pokerzoo.training.experiments.curves import Curve
from pokerzoo.training.experiments.protocol import DESCENT, EDITION, EXACT, GAMES, TUNING_GAME
from pokerzoo.training.experiments.separation import letters, separated
from pokerzoo.training.storage.files import write_atomically

LEGEND = (
    f"Edition {EDITION}: means at the last checkpoint, with 95% intervals over the seeds. "
    "In a column, rows that share no letter differ."
)
_APART, _PAIRS = "outside the protocol:", "pairs that differ"
_AXES = {"steps": "steps", "seconds": "CPU seconds of training"}
_LABELS = {
    LOGGED[EXACT]: "validation exploitability",
    LOGGED["panel"]: "reward against search",
}


class Table(NamedTuple):
    title: str
    headings: list[str]
    rows: list[list[str]]


def tables_of(scores: Sequence[Score]) -> list[Table]:
    """Return a table for each measure, and one of the methods that use the game's tree."""
    plain = [score for score in scores if not _is_descent(score.algorithm)]
    tables = []
    for measure in EXACT, protocol.SEARCH, protocol.PRETRAINED:
        if games := list({s.game: None for s in plain if s.measure == measure}):
            tables.append(_table_of(plain, measure, sorted(games, key=list(GAMES).index)))
    if rows := list(_tree_rows(scores)):
        title = "exploitability of methods that use the game's tree"
        tables.append(Table(title, ["method", TUNING_GAME], rows))
    return tables


def markdown_of(tables: Sequence[Table]) -> str:
    texts = []
    for title, (_, *columns), rows in tables:
        headings = [title, *(_as_code(each) if each in GAMES else each for each in columns)]
        lines = [headings, ["---", *["--:"] * len(columns)]]
        for name, *cells in rows:
            lines.append([f"*{name}*" if name in (_APART, _PAIRS) else _as_code(name), *cells])
        texts.append("".join(f"| {' | '.join(line)} |\n" for line in lines))
    return "\n".join(texts)


def write_tables(folder: Path, scores: Sequence[Score]) -> None:
    """Write `table.md`, and each game's curves against steps and against seconds."""
    write_atomically(folder / TABLE, f"{LEGEND}\n\n{markdown_of(tables_of(scores))}")
    logged = [s for s in scores if s.measure in _LABELS and not _is_descent(s.algorithm)]
    for game, measure in {s.game: s.measure for s in logged}.items():
        own = [s for s in logged if (s.game, s.measure) == (game, measure)]
        for axis, label in _AXES.items():
            figure = plots.learning_curves(
                {n: _curve([s for s in own if s.algorithm == n], axis) for n in _names(own)},
                _LABELS[measure],
                plots.NARROW,
                x_label=label,
                title=game,
                note="bands: from the lowest seed to the highest",
                log=measure == LOGGED[EXACT],
            )
            write_atomically(folder / f"{game}_{axis}.png", plots.as_bytes(figure, "png"))


def _names(scores: Sequence[Score]) -> list[str]:
    """List the rows: the baselines, then others within the protocol, and then the rest."""
    order = {name: number for number, name in enumerate(protocol.GRIDS)}
    return sorted({s.algorithm for s in scores}, key=lambda n: ("," in n, order.get(n, 99), n))


def _is_descent(name: str) -> bool:
    return name.partition(",")[0] == DESCENT


def _table_of(scores: Sequence[Score], measure: str, games: list[str]) -> Table:
    scores = [score for score in scores if score.measure == measure]
    names = _names(scores)
    columns = [_column([s for s in scores if s.game == game], game, measure) for game in games]
    within, apart = ([n for n in names if ("," in n) == departs] for departs in (False, True))
    labels = [*within, _PAIRS, *[_APART] * bool(apart), *apart]
    rows = [[label, *(column.get(label, "") for column in columns)] for label in labels]
    return Table(measure.replace("_", " "), ["algorithm", *games], rows)


def _column(scores: Sequence[Score], game: str, measure: str) -> dict[str, str]:
    """Return the cells by row. Only rows within the protocol, with every seed, are compared."""
    seeds = range(GAMES[game].seeds)
    values = {name: _by_seed(scores, name, measure) for name in _names(scores)}
    compared = {
        name: [own[seed] for seed in seeds]
        for name, own in values.items()
        if "," not in name and own.keys() == set(seeds)
    }
    pairs = separated(compared)
    ranking = sorted(compared, key=lambda name: fmean(compared[name]), reverse=measure != EXACT)
    cells = {name: _cell(own, len(seeds), measure == EXACT) for name, own in values.items()}
    cells |= {name: f"{cells[name]} {mark}" for name, mark in letters(ranking, pairs).items()}
    count = math.comb(len(compared), 2)
    return cells | {_PAIRS: f"{len(pairs)} of {count}" if count else ""}


def _tree_rows(scores: Sequence[Score]) -> Iterator[list[str]]:
    for name in filter(_is_descent, _names(scores)):
        yield [name, _cell(_by_seed(scores, name, EXACT), protocol.DESCENT_SEEDS, True)]
    resolved = [score for score in scores if score.measure == protocol.RESOLVED.name]
    for name in _names(resolved):
        by_seed = _by_seed(resolved, name, protocol.RESOLVED.name)
        yield [f"resolve:agent=({name})", _cell(by_seed, GAMES[TUNING_GAME].seeds, True)]


def _by_seed(scores: Sequence[Score], name: str, measure: str) -> dict[int, float]:
    own = (s for s in scores if (s.algorithm, s.measure) == (name, measure))
    return {s.seed: s.value for s in own if math.isfinite(s.value)}


def _cell(by_seed: dict[int, float], seeds: int, is_positive: bool) -> str:
    """Give the mean, its interval, and any shortfall of seeds."""
    words = []
    if by_seed:
        mean, ci95 = over_seeds(list(by_seed.values()))
        digits = 3 if is_positive else 2
        words.append(f"{mean:z.{digits}f}")
        if ci95 and is_positive and ci95[0] < 0:
            words.append(f"(0 to {ci95[1]:.{digits}f})")
        elif ci95:
            words.append(f"± {ci95[1] - mean:.{digits}f}")
    return " ".join(words + [f"({len(by_seed)} of {seeds} seeds)"] * (len(by_seed) != seeds))


def _curve(scores: Sequence[Score], axis: str) -> Curve:
    """Average the seeds at each evaluation, and with them the seconds that it took to get there."""
    marks = [[s for s in scores if s.steps == each] for each in sorted({s.steps for s in scores})]
    x = np.array([fmean(getattr(s, axis) for s in mark) for mark in marks])
    values = [[s.value for s in mark] for mark in marks]
    mean, low, high = (np.array(list(map(summary, values))) for summary in (fmean, min, max))
    return Curve(x, mean, low, high)


def _as_code(name: str) -> str:
    return "`{}`".format(name.replace("`", "'").replace("|", r"\|"))
