"""The network `cow_poke_search`."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, relu

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import flag, whole_number
from pokerzoo.envs.cow_poke.rules.state import NUM_PILES, is_race
from pokerzoo.envs.cow_poke_v0 import GAME
from pokerzoo.migrations import Migrating
from pokerzoo.training.frozen.cow_poke.network_inputs import INPUTS, work_out_inputs
from pokerzoo.training.frozen.cow_poke.sowing_search import search_scratch
from pokerzoo.training.networks.protocol import ILLEGAL, MAX_WIDTH
from pokerzoo.training.networks.registry import register_network
from pokerzoo.training.networks.searching import extra_inputs
from pokerzoo.training.networks.slots import SlotNetwork

_COLUMNS = extra_inputs.columns_of(INPUTS)
_OF_PILES = slice(0, _COLUMNS["table_features"].start)
_OF_TABLE = slice(_COLUMNS["table_features"].start, _COLUMNS["ruled_out"].start)
_TRUST = (1.0, 1.0, -1.0)  # the initial logit weights of a pile's gain, prospect and threat
# A pile's public features, and their initial logit weights.
_CAUTION = {"size": 0.0, "leaves": 0.0, "leaves_nothing": 1.0, "leaves_next": -2.0}
_PUBLIC = [GAME.layout.slot_feature_number((name, 0)) for name in _CAUTION]
_WAITING_WIDTH = 8
_NEGLIGIBLE = -40.0  # exp is slow on a logit as low as an illegal move's


@register_network("cow_poke_search")
class CowPokeSearchNetwork(Migrating, SlotNetwork):
    """The network `slots`, with the search's results as inputs and extra layers for the bets.

    The search alone decides the sowings of a player who keeps the turn. The value is based on the
    search's chance of winning the pot, so it scales with the stakes, and it is clamped to the
    possible rewards. With `knows_rule`, the search uses the table's `lone_sower`. Without it, the
    search assumes `lone_sower="free"`.
    """

    reward_scale: Tensor  # the trainer sets it

    def __init__(
        self,
        spec: GameSpec,
        slot_width: int = 32,
        table_width: int = 96,
        bet_width: int = 96,
        knows_rule: bool = False,
    ):
        extra_inputs.check_game(spec, GAME.id)
        super().__init__(spec, slot_width, table_width)
        self.knows_rule = flag("knows_rule", knows_rule)
        self._made_for_race = is_race(spec.options)
        bet_width = whole_number("bet_width", bet_width, 1, MAX_WIDTH)
        extra_inputs.widen(self.slot_in, _OF_PILES.stop // NUM_PILES)
        extra_inputs.widen(self.table_in, _OF_TABLE.stop - _OF_TABLE.start)
        self.trust = extra_inputs.blank(table_width, len(_TRUST))
        self.trust.bias.data += torch.tensor(_TRUST)
        self.caution = nn.Parameter(torch.tensor([*_CAUTION.values()]))
        self.waiting = nn.Sequential(
            nn.Linear(len(_PUBLIC), _WAITING_WIDTH),
            nn.ReLU(),
            extra_inputs.blank(_WAITING_WIDTH, 1),
        )
        self.bets = nn.Sequential(
            nn.Linear(self.table_in.in_features, bet_width),
            nn.ReLU(),
            nn.Linear(bet_width, bet_width),
            nn.ReLU(),
            extra_inputs.blank(bet_width, self.summary_out.out_features),
        )
        self.register_buffer("reward_scale", torch.ones(()))

    def start_from(self, other: nn.Module) -> None:
        """Initialise from the weights of a `slots` network."""
        extra_inputs.adopt(self, other, SlotNetwork)
        self.summary_out.weight.data[0] = self.summary_out.bias.data[0] = (
            0  # the value's scale differs
        )

    def prepare(self, observations: Array, masks: Array, spec: GameSpec | None = None) -> Array:
        inputs = extra_inputs.blank_inputs(INPUTS, observations)
        race = self.knows_rule and (is_race(spec.options) if spec else self._made_for_race)
        work_out_inputs(observations, masks, inputs, *search_scratch(race))
        return extra_inputs.as_rows(inputs)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """Return the logits and the values, from the rows that `prepare` made."""
        is_bet = _field(observations, "betting")[:, 0] > 0
        outputs = observations.new_zeros(observations.shape[0], 1 + masks.shape[1])
        for chosen, head in (is_bet, self._bet), (~is_bet, self._sow):
            rows = torch.nonzero(chosen)[:, 0]
            outputs = outputs.index_copy(0, rows, head(observations.index_select(0, rows)))
        later, logits = outputs.tensor_split([1], dim=1)
        value = _field(observations, "at_showdown") + _field(observations, "swing") * later
        value = extra_inputs.within(value, _field(observations, "bounds"))[:, 0] * self.reward_scale
        return logits + extra_inputs.RULED_OUT * _field(observations, "ruled_out"), value

    def _bet(self, observations: Tensor) -> Tensor:
        """Return what later bets add to the value, and the logits. Blank piles are read once."""
        table = relu(self.table_in(observations[:, _OF_TABLE]))
        blank = self.slot_middle(relu(self.table_to_slot(table)))
        outputs = self.summary_out(self._summarise(blank[None], table))
        later, bets = (outputs + self.bets(observations[:, _OF_TABLE])).tensor_split([1], dim=1)
        return torch.cat([later, pad(bets, (NUM_PILES, 0))], dim=1)

    def _sow(self, observations: Tensor) -> Tensor:
        """Return the same as `_bet` does, for turns at which there is nothing to bet."""
        piles = torch.unflatten(observations[:, _OF_PILES], 1, (-1, NUM_PILES))
        piles = piles.permute(2, 0, 1).contiguous()
        table = relu(self.table_in(observations[:, _OF_TABLE]))
        slots = self._read(self.slot_in(piles), table)
        summary = self._summarise(slots, table)
        trusted = (piles[:, :, -len(_TRUST) :] * self.trust(summary)).sum(dim=2)
        sowings = self._score(slots, summary)[:, :, 0] + trusted
        waits = _field(observations, "waits").T > 0
        sowings = self._wait_in_secret(sowings, piles[:, :, _PUBLIC], waits)
        later, bets = self.summary_out(summary).tensor_split([1], dim=1)
        return torch.cat([later, sowings.T, bets], dim=1)

    def _wait_in_secret(self, sowings: Tensor, public: Tensor, waits: Tensor) -> Tensor:
        """Choose among the waits by public features alone, so as not to reveal the hole cards."""
        own = sowings.masked_fill(~waits, _NEGLIGIBLE)
        whether = own.amax(dim=0) - own.log_softmax(dim=0).amax(dim=0)  # a logsumexp that exports
        how = public @ self.caution + self.waiting(public)[:, :, 0]
        how = how.masked_fill(~waits, ILLEGAL).log_softmax(dim=0)
        return torch.where(waits, whether + how, sowings)


def _field(observations: Tensor, name: str) -> Tensor:
    return observations[:, _COLUMNS[name]]
