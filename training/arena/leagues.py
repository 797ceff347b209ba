"""A round robin of agents, or of groups of runs."""

import itertools
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import MAX_SEED, whole_number
from pokerzoo.training.arena.entrants import Entrant, load_entrants, sole_folder
from pokerzoo.training.arena.evaluation import (
    DEFAULT_DEALS,
    MAX_DEALS,
    AgentResult,
    Progress,
    evaluate,
    provenance,
    table_for,
)

MAX_PAYOFFS = 200_000_000


@dataclass(frozen=True)
class MemberResult:
    """The results of one member of a league's entrant, such as one run of a group.

    Attributes:
        agent: The member's name.
        id: Its name with the version, or its checkpoint's hash.
        rating: The mean of `against`. The entrant's rating is the mean of its members' ratings.
        ci95: The 95% confidence interval of `rating`, which covers only the luck of the deals.
        too_few_samples: Whether `ci95` was widened because there were too few deals.
        against: Its reward per hand against each entrant, with zero for its own.
    """

    agent: str
    id: str
    rating: float
    ci95: tuple[float, float]
    too_few_samples: bool
    against: list[float]


@dataclass(frozen=True)
class Standing:
    """One entrant's results in a `League`. An entrant is an agent or a group of agents.

    Attributes:
        agent: The entrant's name.
        members: The names of its agents.
        ids: The ids of its agents.
        rating: The mean of its row of `League.matrix`, including the zero against itself.
        ci95: The 95% confidence interval of `rating`. For a group, it also covers the spread
            between the members.
        nash_weight: Its weight in the maximum-entropy Nash equilibrium of the matrix.
        nash_average: Its reward per hand against that equilibrium.
        by_seat: Its mean reward per hand in each seat.
        style: Its mean `AgentResult.style`, or None unless `style=True` was given.
        too_few_samples: Whether there were too few deals or runs. `ci95` is then wide, and covers
            more than 95%.
        member_results: The results of each of its agents.
        table_differences: How its agents' training differed from this game, as in `AgentResult`.
    """

    agent: str
    members: list[str]
    ids: list[str]
    rating: float
    ci95: tuple[float, float]
    nash_weight: float
    nash_average: float
    by_seat: list[float]
    style: dict[str, float] | None
    too_few_samples: bool = False
    member_results: tuple[MemberResult, ...] = ()
    table_differences: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class League:
    """The result of `league`.

    Attributes:
        spec: The game and its options.
        seed: The seed that was used.
        deals: The number of deals that each pair played.
        standings: Each entrant's results, in the order given.
        matrix: At `[i, j]`, the reward per hand of entrant i against entrant j.
        half_widths: Half the width of each cell's 95% confidence interval.
        too_few_samples: An array that says for each cell whether it had too few deals or runs.
        control_variate: Whether a control variate was used.
        folder: The folder whose checkpoints, runs or groups are the entrants, if given alone.
    """

    spec: GameSpec
    seed: int
    deals: int
    standings: list[Standing]
    matrix: Array
    half_widths: Array
    too_few_samples: Any = False
    control_variate: bool = False
    folder: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """Summarise the league for JSON.

        Returns:
            The settings, the standings, and the matrix with its intervals.
        """
        bounds = np.stack([self.matrix - self.half_widths, self.matrix + self.half_widths], axis=-1)
        return {
            **provenance(self.spec, self.seed),
            "deals": self.deals,
            "control_variate": self.control_variate,
            "folder": self.folder,
            "results": [asdict(standing) for standing in self.standings],
            "matrix": self.matrix.tolist(),
            "matrix_ci95": bounds.tolist(),
            "matrix_too_few_samples": np.full(self.matrix.shape, self.too_few_samples).tolist(),
        }


def league(
    game: Any,
    agents: Sequence[Any] | Mapping[str, Any],
    *,
    deals: int = DEFAULT_DEALS,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    control_variate: bool = False,
    style: bool = False,
    num_threads: int = 1,
    progress: Progress | None = None,
) -> League:
    """Play a round robin, in which every pair of entrants plays the same deals.

    With more than two seats, each of a pair in turn plays alone against copies of the other.

    Args:
        game: A game's name, an environment or a `GameSpec`.
        agents: The entrants, as a list or as a dict by name, with at most 64 agents in all. An
            entrant is anything that `load_agent` takes, or a group: a list of agents or a folder of
            runs. A folder that is given alone stands for its contents: a run's checkpoints, a
            group's runs or a sweep's groups.
        deals: The number of deals for each pair of agents.
        seed: The seed of the deals, the seating and the agents.
        options: Changes to the game's options.
        control_variate: Subtract an estimate of luck, as in `evaluate`.
        style: Also count how often each entrant makes each kind of move and hand.
        num_threads: The number of threads to play with.
        progress: Called after each pair with the number of pairs played and their total.

    Returns:
        The matrix of rewards per hand, and each entrant's rating and Nash average.
    """
    spec = table_for(game, [None, None], options)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    agents = agents if isinstance(agents, Mapping | str | os.PathLike) else list(agents)
    entrants, folder = load_entrants(agents, spec, seed), sole_folder(agents, spec)
    source = str(folder) if folder else None
    members = [member for entrant in entrants for member in entrant.members]
    team = np.repeat(np.arange(len(entrants)), [len(entrant.members) for entrant in entrants])
    deals = whole_number("deals", deals, 2, min(MAX_DEALS, MAX_PAYOFFS // len(members) ** 2))

    pair_up = itertools.combinations if spec.num_players == 2 else itertools.permutations
    pairs = [(a, b) for a, b in pair_up(range(len(members)), 2) if team[a] != team[b]]
    payoffs = np.zeros((deals, len(members), len(members)), np.float32)
    hands = np.zeros(payoffs.shape[1:])
    # Each entrant's results, weighted so that a group counts as one rival, as in the ratings.
    seen: list[list[tuple[AgentResult, float]]] = [[] for _ in entrants]
    for number, (a, b) in enumerate(pairs):
        match = evaluate(
            spec,
            [members[a], members[b]],
            deals=deals,
            seed=seed,
            control_variate=control_variate,
            style=style,
            num_threads=num_threads,
        )
        share = match.payoffs[:, 0] / (1 if spec.num_players == 2 else 2)
        payoffs[:, a, b] += share
        payoffs[:, b, a] -= share
        hands[[a, b], [b, a]] += match.hands
        for own, rival, result in zip(team[[a, b]], team[[b, a]], match.results, strict=True):
            seen[own].append((result, 1 / np.count_nonzero(team == rival)))
        if progress:
            progress(number + 1, len(pairs))

    # SciPy's solvers take a second to import, which evaluations need not wait for.
    from pokerzoo.training.arena.ratings import nash_mixture, ratings_of, summarise

    shrinkage = max(each.variance_ratio or 1 for results in seen for each, _ in results) ** 0.5
    summary = summarise(payoffs, hands, team, shrinkage * spec.options.max_loss())
    matrix, mixture = summary.matrix, nash_mixture(_pooled(summary.matrix, entrants))
    ratings, own_ratings = ratings_of(matrix), ratings_of(summary.against)
    own_results = [
        MemberResult(
            member.name,
            member.id,
            float(own_ratings[number]),
            summary.member_ratings.around(own_ratings)[number],
            bool(summary.member_ratings.too_few_samples[number]),
            summary.against[number].tolist(),
        )
        for number, member in enumerate(members)
    ]
    standings = [
        Standing(
            name,
            [member.name for member in group],
            [member.id for member in group],
            float(ratings[number]),
            summary.ratings.around(ratings)[number],
            float(mixture[number]),
            float(matrix[number] @ mixture),
            _mean([(result.by_seat, weight) for result, weight in seen[number]]),
            _mean_style(seen[number]) if style else None,
            bool(summary.ratings.too_few_samples[number]),
            tuple(itertools.compress(own_results, team == number)),
            list({text: None for result, _ in seen[number] for text in result.table_differences}),
        )
        for number, (name, group, _) in enumerate(entrants)
    ]
    return League(
        spec,
        seed,
        deals,
        standings,
        matrix,
        *summary.cells,
        control_variate,
        source,
    )


def _mean(weighted: list[tuple[Any, float]]) -> Any:
    values, weights = zip(*weighted, strict=True)
    return np.average(values, axis=0, weights=weights).tolist()


def _pooled(matrix: Array, entrants: list[Entrant]) -> Array:
    """Average the results of copies of one entrant, which differ only by luck."""
    same = np.array([[one.identity == other.identity for other in entrants] for one in entrants])
    first = same.argmax(axis=1)
    shares = same / same.sum(axis=1)
    means = shares @ matrix @ shares
    return np.asarray((means - means.T)[np.ix_(first, first)] / 2)


def _mean_style(results: list[tuple[AgentResult, float]]) -> dict[str, float]:
    styles = [(result.style or {}, weight) for result, weight in results]
    names = {name: None for style, _ in styles for name in style}
    return {name: _mean([(s[name], weight) for s, weight in styles if name in s]) for name in names}
