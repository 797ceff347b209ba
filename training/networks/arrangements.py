"""Where each game's cards are in its raw observation, and which of them each move affects."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, pad

from pokerzoo.envs import GameSpec, cow_poke_v0, israeli_poker_v0
from pokerzoo.envs.engine.layout import SMALL
from pokerzoo.envs.poker.cards import SUITS
from pokerzoo.training.networks.hands import WILD_CODE, HandReader, card_codes

_LOOKUP_GAIN = 20  # a lookup table's few weights must change faster than a layer's


class SlotCards(NamedTuple):
    """The cards at each slot (a column or a pile). Axes are slots, or 1 if all share, then rows."""

    mine: Tensor  # counts of cards
    offered: Tensor  # counts of the cards that the slot's move may add to mine
    taken: Tensor  # from 0 to 1: how likely the move is to add them
    rivals: Tensor  # the `HandReader`'s encoding of the opponents' cards


class Arrangement(nn.Module):
    """Extracts `SlotCards` from one game's raw observations."""

    left_out: tuple[str, ...]  # the blocks that are not read as plain numbers

    def __init__(self, spec: GameSpec):
        super().__init__()
        self.num_slots = spec.layout.num_slots
        self.blocks = {b.name: (spec.layout.offsets[b.name], b.shape) for b in spec.layout.raw}

    def block(self, observations: Tensor, name: str) -> Tensor:
        place, shape = self.blocks[name]
        return torch.unflatten(observations[:, place], 1, shape or (1,))


class Columns(Arrangement):
    """Israeli Poker: a move adds the drawn card to a column, which faces the opponent's."""

    left_out = ("board", "card", "placements")

    def forward(self, observations: Tensor, reader: HandReader) -> SlotCards:
        wild = self.block(observations, "wild_ranks")[:, :, None].expand(-1, -1, len(SUITS))
        wild_by_code = pad(wild.flatten(1), (1, 1)) > 0

        def codes(name: str) -> Tensor:
            codes = card_codes(self.block(observations, name).flatten(1))
            return codes.masked_fill(wild_by_code.gather(1, codes), WILD_CODE).T

        board = torch.unflatten(codes("board"), 0, (2, -1, self.num_slots))  # side, row, column
        mine, theirs = reader.count(board.transpose(0, 1))
        offered = reader.count(codes("card")[None])
        return SlotCards(mine, offered, torch.ones(()), reader(theirs))


class Piles(Arrangement):
    """Cow Poke: a move may capture a card from one end of its pile, and one from another pile.

    Which end, which other pile and when are learned: each pile attends to the others by its own
    size and by their distance around the circle. The network is not told the rules of sowing.
    """

    left_out = ("hole_cards", "up_cards", "pile_sizes", "pile_cards", "sowers", "sown_piles")
    _SIZES = 16  # larger piles are read as the largest
    distances: Tensor

    def __init__(self, spec: GameSpec):
        super().__init__(spec)
        piles = torch.arange(self.num_slots)
        distances = (piles - piles[:, None]) % self.num_slots
        self.register_buffer("distances", distances, persistent=False)
        self.attention = nn.Parameter(torch.zeros(self._SIZES, self.num_slots))  # size, distance
        self.takes = nn.Parameter(torch.zeros(self._SIZES, 1))  # by the size of the other pile
        self.prefers_top = nn.Parameter(torch.zeros(2, 1))  # by the option sow_from

    def forward(self, observations: Tensor, reader: HandReader) -> SlotCards:
        holes, ups = (self.block(observations, name) for name in ("hole_cards", "up_cards"))
        seats = reader.count(card_codes(torch.cat([holes, ups], dim=2)).permute(2, 1, 0))
        live = self.block(observations, "live").T[1:, :, None]
        rivals = (reader(seats[1:]) * live).amax(dim=0, keepdim=True)

        sizes = (self.block(observations, "pile_sizes") / SMALL).long()
        ends = self._end_cards(observations, sizes, reader)
        sizes = sizes.clamp(max=self._SIZES - 1)
        weights = (self.attention * _LOOKUP_GAIN).softmax(dim=1)[:, self.distances].flatten(0, 1)
        attention = embedding(sizes * self.num_slots + self.distances[0], weights)
        takes = embedding(sizes, (self.takes * _LOOKUP_GAIN).sigmoid())
        seen = (attention @ torch.cat([takes, ends * takes], dim=2)).transpose(0, 1)
        taken, others = seen[:, :, :1], seen[:, :, 1:]
        return SlotCards(seats[:1], ends.transpose(0, 1) + others / (taken + 1e-3), taken, rivals)

    def _end_cards(self, observations: Tensor, sizes: Tensor, reader: HandReader) -> Tensor:
        cards = pad(card_codes(self.block(observations, "pile_cards")), (1, 0))
        tops = sizes.cumsum(dim=1)
        bottom, top = (
            reader.count(cards.gather(1, places * (sizes > 0))[None])
            for places in (tops - sizes + 1, tops)
        )
        option = self.block(observations, "sow_from_top").long()
        return bottom + (top - bottom) * embedding(
            option, (self.prefers_top * _LOOKUP_GAIN).sigmoid()
        )


ARRANGEMENTS = {cow_poke_v0.GAME: Piles, israeli_poker_v0.GAME: Columns}
