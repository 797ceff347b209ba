"""The network `israeli_poker_search`."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import relu

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import whole_number
from pokerzoo.envs.compile.memory import scratch_space
from pokerzoo.envs.israeli_poker.rules.state import NUM_COLUMNS
from pokerzoo.envs.israeli_poker_v0 import GAME
from pokerzoo.training.frozen.israeli_poker.network_inputs import (
    COLUMN_SIZE,
    INPUTS,
    TABLE_SIZE,
    work_out_inputs,
)
from pokerzoo.training.frozen.israeli_poker.next_card import DRAWS
from pokerzoo.training.frozen.israeli_poker.placing import LAST_ROW
from pokerzoo.training.networks.protocol import ILLEGAL, MAX_WIDTH, Network
from pokerzoo.training.networks.registry import register_network
from pokerzoo.training.networks.searching import extra_inputs

_FIELDS = extra_inputs.columns_of(INPUTS)
_TEMPERATURE = 0.01  # of the softmax over the moves' expected scores
_ROWS_KEPT = 2048  # 12 MB per thread


@register_network("israeli_poker_search")
class IsraeliPokerSearchNetwork(Network):
    """Predicts the chance of winning each column after each move, and plays for the best score.

    In a face-down last row, the chances come from a search instead. Only `column_td` trains them,
    because the policy depends on differences so small that PPO's steps would destroy it. Other
    algorithms train `leaning`, a correction to the logits and the value.
    """

    reads, thread_safe = "features", True
    reward_scale: Tensor  # the trainer sets it
    own_move: Tensor

    def __init__(self, spec: GameSpec, width: int = 128, depth: int = 3, shared_width: int = 32):
        super().__init__()
        extra_inputs.check_game(spec, GAME.id)
        width = whole_number("width", width, 1, MAX_WIDTH)
        self.shared_width = shared = whole_number("shared_width", shared_width, 1, MAX_WIDTH)
        widths = [width] * whole_number("depth", depth, 1, 16) + [2 * shared + 1]
        self.column_in, self.table_in = nn.Linear(COLUMN_SIZE, width), nn.Linear(TABLE_SIZE, width)
        self.trunk = nn.Sequential()
        for inputs, outputs in pairwise(widths):
            self.trunk.extend([nn.ReLU(inplace=True), nn.Linear(inputs, outputs)])
        self.context, self.head = nn.Linear(shared, shared), nn.Linear(shared, 1)
        self.leaning = nn.Sequential(
            nn.Linear(COLUMN_SIZE, shared), nn.ReLU(), extra_inputs.blank(shared, 2)
        )
        self.register_buffer("reward_scale", torch.ones(()))
        self.register_buffer("own_move", torch.eye(NUM_COLUMNS, dtype=torch.bool), persistent=False)

    def prepare(self, observations: Array, masks: Array) -> Array:
        inputs = np.zeros(len(observations), INPUTS)
        rows, draws = scratch_space(LAST_ROW, _ROWS_KEPT), scratch_space(DRAWS, 2)
        work_out_inputs(observations, inputs, rows, draws)
        return extra_inputs.as_rows(inputs)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """Return the logits and the values, from the rows that `prepare` made."""
        scores = self.expected_scores(observations, self.chances(observations))
        before, after = self._leanings(observations).unbind(dim=1)
        logits = (scores / _TEMPERATURE + (after - before)[:, :, 0]).masked_fill(~masks, ILLEGAL)
        value = (logits.detach().softmax(dim=1) * scores + before[:, :, 1]).sum(dim=1, keepdim=True)
        sweeps = observations[:, _FIELDS["scores"]][:, ::NUM_COLUMNS]
        return logits, extra_inputs.within(value, sweeps)[:, 0] * self.reward_scale

    @torch.no_grad()
    def chances(self, observations: Tensor) -> Tensor:
        """Return the chance of winning each column, as [B, move, column]. A tie counts a half."""
        leads = torch.unflatten(observations[:, _FIELDS["leads"]], 1, (NUM_COLUMNS, NUM_COLUMNS))
        rows = torch.nonzero(~self.is_searched(observations))[:, 0]
        columns, table = _columns_and_table(observations[rows])
        before, after = self._read(columns.flatten(1, 2), table).tensor_split(2, dim=1)
        afterstates = torch.where(self.own_move[:, :, None], after[:, None], before[:, None])
        return ((1 + leads) / 2).index_copy(0, rows, self._log_odds(afterstates).sigmoid())

    def log_odds_after(self, observations: Tensor, moves: Tensor) -> Tensor:
        """Return the log-odds [B, column] after one move per row, without using the search."""
        columns, table = _columns_and_table(observations)
        before, after = columns.unbind(dim=1)
        return self._log_odds(self._read(after.where(self.own_move[moves, :, None], before), table))

    @staticmethod
    def is_searched(observations: Tensor) -> Tensor:
        return observations[:, _FIELDS["searched"].start] > 0

    @staticmethod
    def expected_scores(observations: Tensor, chances: Tensor) -> Tensor:
        """Return each move's expected score [B, move], treating the columns as independent."""
        by_wins = observations[:, None, _FIELDS["scores"]]
        for chance in torch.split(chances, 1, dim=2):
            by_wins = by_wins[:, :, :-1] + chance * (by_wins[:, :, 1:] - by_wins[:, :, :-1])
        return by_wins[:, :, 0]

    def _leanings(self, observations: Tensor) -> Tensor:
        """Return corrections [B, view, column, 2]. Searched rows are blank, so they share one."""
        rows = torch.nonzero(~self.is_searched(observations))[:, 0]
        blank: Tensor = self.leaning(observations.new_zeros(COLUMN_SIZE))
        leanings = blank.expand(observations.shape[0], 2, NUM_COLUMNS, 2)
        return leanings.index_copy(0, rows, self.leaning(_columns_and_table(observations[rows])[0]))

    def _read(self, columns: Tensor, table: Tensor) -> Tensor:
        """Encode each column separately."""
        read: Tensor = self.trunk(self.column_in(columns) + self.table_in(table)[:, None])
        return read

    def _log_odds(self, columns: Tensor) -> Tensor:
        """Score each column in the context of the other four, which compete for the same cards."""
        own, shared, log_odds = torch.split(columns, self.shared_width, dim=-1)
        context = self.context(relu(shared.mean(dim=-2, keepdim=True)))
        adjusted: Tensor = log_odds + self.head(relu(own + context))
        return adjusted[..., 0]


def _columns_and_table(observations: Tensor) -> tuple[Tensor, Tensor]:
    columns = torch.unflatten(observations[:, _FIELDS["columns"]], 1, (2, NUM_COLUMNS, COLUMN_SIZE))
    return columns, observations[:, _FIELDS["table"]]
