"""Head-to-head evaluation."""

import contextlib
import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from pokerzoo import __version__
from pokerzoo.envs import GameSpec, game_spec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import MAX_SEED, positive_number, whole_number
from pokerzoo.envs.engine.resources import Threads
from pokerzoo.envs.engine.table import MAX_PLAYERS
from pokerzoo.installation import commit
from pokerzoo.training.agents import Agent, load_agent
from pokerzoo.training.agents.loading import spec_of
from pokerzoo.training.arena.match import Watcher, play_block, rotated_lineups
from pokerzoo.training.arena.recorder import recording
from pokerzoo.training.arena.statistics import half_width, variance_ratio
from pokerzoo.training.arena.tally import Tally
from pokerzoo.training.arena.watchers import ControlVariateWatcher, StyleWatcher
from pokerzoo.training.storage.files import PathLike

DEFAULT_DEALS = 2_000
MAX_DEALS = 10_000_000
_TABLES_PER_BLOCK = 16_384
_SHORT_BLOCKS = 200, 2_400  # tables in the first block, and in the largest
_MIN_DEALS_FOR_PRECISION = 500  # deals before an interval is trusted to stop play
Progress = Callable[[float, float], None]


@dataclass(frozen=True)
class AgentResult:
    """One agent's results in an `Evaluation`.

    Attributes:
        agent: The name under which the agent was given.
        id: Its name with the version, or its checkpoint's hash.
        seats: The number of seats that it filled at each table.
        mean: Its mean reward per hand and seat, in chips or points.
        ci95: The 95% confidence interval of `mean`.
        win_rate: The share of its episodes with a positive reward.
        tie_rate: The share with a reward of zero.
        loss_rate: The share with a negative reward.
        by_seat: Its mean reward per hand in each seat, without the control variate.
        by_seat_ci95: The 95% confidence interval of each of those.
        variance_ratio: The share of the variance that the control variate left, or None if none was
            used.
        style: How often it made each kind of move and showed each kind of hand, or None unless
            `style=True` was given.
        too_few_samples: Whether there were too few deals for Student's interval. `ci95` is then
            widened, and covers more than 95%.
        by_seat_too_few_samples: The same for each interval in `by_seat_ci95`.
        table_differences: How its training differed from this game, in options or in the start. It
            is empty if the agent was trained for this game, or was never trained.
    """

    agent: str
    id: str
    seats: int
    mean: float
    ci95: tuple[float, float]
    win_rate: float
    tie_rate: float
    loss_rate: float
    by_seat: list[float]
    by_seat_ci95: list[tuple[float, float]]
    variance_ratio: float | None
    style: dict[str, float] | None
    too_few_samples: bool = False
    by_seat_too_few_samples: list[bool] | None = None
    table_differences: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The result of `evaluate`.

    Attributes:
        spec: The game and its options.
        seed: The seed that was used.
        hands: The number of hands played, in all seatings together.
        results: Each agent's results, in the order given.
        payoffs: The reward per hand on each deal, with shape `[deals, agents]`. The means and
            intervals in `results` are computed from these.
        raw_payoffs: The same without the control variate.
        precision: The precision that was asked for, if any.
        max_deals: The most deals that were allowed for reaching it, or None without a precision.
    """

    spec: GameSpec
    seed: int
    hands: int
    results: list[AgentResult]
    payoffs: Array
    raw_payoffs: Array
    precision: float | None = None
    max_deals: int | None = None

    @property
    def control_variate(self) -> bool:
        """Whether a control variate was used."""
        return self.results[0].variance_ratio is not None

    @property
    def deals(self) -> int:
        """The number of deals played."""
        return len(self.payoffs)

    def to_dict(self) -> dict[str, Any]:
        """Summarise the evaluation for JSON.

        Returns:
            The settings and each agent's results, without the payoffs of single deals.
        """
        results = [{**asdict(result), "ci95": list(result.ci95)} for result in self.results]
        counts = {"deals": self.deals, "hands": self.hands}
        method = {"control_variate": self.control_variate, "precision": self.precision}
        return {**provenance(self.spec, self.seed), **counts, **method, "results": results}


def evaluate(
    game: Any,
    agents: Sequence[Any],
    *,
    deals: int | None = None,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    precision: float | None = None,
    control_variate: bool = False,
    style: bool = False,
    record: PathLike | None = None,
    record_probabilities: bool = False,
    num_threads: int = 1,
    progress: Progress | None = None,
    interim: Callable[[Evaluation, int], None] | None = None,
) -> Evaluation:
    """Play agents against each other, and estimate each one's reward per hand.

    As in duplicate poker, each deal is played once with every agent in every seat.

    Args:
        game: A game's name, an environment or a `GameSpec`. Given by name, a game gets a seat for
            each agent, unless `options` or a start sets `num_players`.
        agents: An agent for each seat, as anything that `load_agent` takes. Given two agents and
            more seats, the second fills the rest.
        deals: The number of deals, 2,000 by default. With `precision` it is the most to play, 10
            million by default.
        seed: The seed of the deals, the seating and the agents, which are all reseeded.
        options: Changes to the game's options.
        precision: Play until every 95% interval is within this distance of its mean. There is a
            warning if the deals run out first.
        control_variate: Subtract an estimate of luck, which narrows the intervals without bias.
            Only Cow Poke has one.
        style: Also count how often each agent makes each kind of move and hand.
        record: A file to write every hand to, for `read_records` and `load_arrays`.
        record_probabilities: Also write the mover's policy at each move to `record`.
        num_threads: The number of threads to play with.
        progress: Called after each block of deals with the number played and the number aimed for.
        interim: Called after each block with the evaluation so far and the number of deals aimed
            for. Giving it makes the blocks shorter.

    Returns:
        Each agent's mean reward and its interval, and the payoffs of every deal.

    Examples:
        >>> result = evaluate("israeli_poker", ["greedy", "random"], deals=100)
        >>> result.payoffs.shape, result.results[0].ci95[0] > 0
        ((100, 2), True)
    """
    spec = table_for(game, agents, options)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    precision = None if precision is None else positive_number("precision", precision)
    deals = (MAX_DEALS if precision else DEFAULT_DEALS) if deals is None else deals
    deals = whole_number("deals", deals, 2, MAX_DEALS)
    if record_probabilities and not record:
        raise ValueError("the probabilities go in a record: give its file too")
    threads = Threads(num_threads)
    luck = ControlVariateWatcher(spec) if control_variate else None
    styles = StyleWatcher(spec, len(agents)) if style else None
    seating_seed, *agent_seeds = spawn_seeds(seed, 1 + len(agents))
    players = [_seeded(each, spec, own) for each, own in zip(agents, agent_seeds, strict=True)]
    table_differences = [player.table_differences(spec) for player in players]
    places = [min(seat, len(players) - 1) for seat in range(spec.num_players)]
    random, tally = np.random.default_rng(seating_seed), Tally(places, spec.options.max_loss())

    def so_far() -> Evaluation:
        payoffs, raw_payoffs = tally.payoffs(), tally.raw_payoffs()
        margin, means = tally.margin(payoffs), np.array([column.mean() for column in payoffs.T])
        results = []
        for number, player in enumerate(players):
            by_seat, seat_margin = tally.by_seat(number)
            ratio = variance_ratio(payoffs[:, number], raw_payoffs[:, number])
            results.append(
                AgentResult(
                    player.name,
                    player.id,
                    places.count(number),
                    float(means[number]),
                    margin.around(means)[number],
                    *tally.outcome_rates(number),
                    by_seat.tolist(),
                    seat_margin.around(by_seat),
                    variance_ratio=ratio if luck else None,
                    style=styles.rates(number) if styles else None,
                    too_few_samples=bool(margin.too_few_samples[number]),
                    by_seat_too_few_samples=seat_margin.too_few_samples.tolist(),
                    table_differences=table_differences[number],
                )
            )
        max_deals = deals if precision else None
        return Evaluation(
            spec, seed, tally.hands, results, payoffs, raw_payoffs, precision, max_deals
        )

    writing = recording(record, players, record_probabilities) if record else None
    with writing or contextlib.nullcontext() as recorder:
        watchers: list[Watcher] = [each for each in (luck, styles, recorder) if each]
        goal = min(deals, _MIN_DEALS_FOR_PRECISION) if precision else deals
        while tally.deals < goal:
            count = min(goal - tally.deals, _TABLES_PER_BLOCK // spec.num_players)
            if interim:
                tables = min(
                    max(2 * tally.deals * spec.num_players, _SHORT_BLOCKS[0]), _SHORT_BLOCKS[1]
                )
                count = min(count, tables // spec.num_players)
            lineups = rotated_lineups(places, count, random)
            block = play_block(spec, players, lineups, seed, tally.deals, watchers, threads)
            tally.add(block, luck.terms if luck else None)
            if precision and tally.deals == goal:
                goal = min(deals, _deals_needed(tally, precision))
            if progress:
                progress(tally.deals, goal)
            if interim:
                interim(so_far(), goal)

    if precision and tally.margin(tally.payoffs()).half_width.max() > precision:
        warnings.warn(f"{deals:,} deals were too few to reach ±{precision:g}", stacklevel=2)
    return so_far()


def table_for(game: Any, agents: Sequence[Any], options: Mapping[str, Any] | None) -> GameSpec:
    """Make the `GameSpec` for these agents. A game given by name defaults to a seat for each."""
    if isinstance(agents, str) or not 2 <= len(agents) <= MAX_PLAYERS:
        raise ValueError(f"give a list of 2 to {MAX_PLAYERS} agents")
    options = dict(options or {})
    spec = game_spec(game) if isinstance(game, str) else spec_of(game)
    if isinstance(game, str) and _seats_are_free(spec, options):
        options["num_players"] = len(agents)
    spec = spec.replace(**options)
    if len(agents) not in (2, spec.num_players):
        raise ValueError(
            f"this table of {spec.name} has {spec.num_players} seats, so it takes one agent per "
            f"seat, or two of which the second fills the other seats; not {len(agents)}"
        )
    return spec


def _seats_are_free(spec: GameSpec, options: Mapping[str, Any]) -> bool:
    """Tell whether the number of seats can vary, and neither the options nor a start set it."""
    if "num_players" in options or "num_players" not in spec.option_values():
        return False
    if options.get("start") is None:
        return spec.start is None
    return "num_players" not in spec.game.read_start(options["start"]).options


def provenance(spec: GameSpec, seed: int) -> dict[str, Any]:
    """Return the fields that say how to reproduce a result: the code, the game and the seed."""
    game = {"game": spec.game.id, "options": spec.option_values()}
    return {"pokerzoo": __version__, "commit": commit(), **game, "seed": seed}


def spawn_seeds(seed: int | Sequence[int], count: int) -> list[int]:
    """Derive `count` seeds that are independent of `seed` and of each other."""
    return [int(each) for each in np.random.SeedSequence(seed).generate_state(count, np.uint64)]


def _seeded(agent: Any, spec: GameSpec, seed: int) -> Agent:
    loaded = load_agent(agent, spec, seed)
    loaded.reseed(seed)
    return loaded


def _deals_needed(tally: Tally, precision: float) -> int:
    """Estimate the deals needed, plus 5% in case the variance was underestimated."""
    payoffs = tally.payoffs()
    excess = min(float(half_width(payoffs).max()) / precision, MAX_DEALS)
    if excess > 1:
        return math.ceil(1.05 * tally.deals * excess**2)
    return tally.deals * (2 if tally.margin(payoffs).half_width.max() > precision else 1)
