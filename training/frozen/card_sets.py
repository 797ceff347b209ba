"""Card sets as lists, for the searches that sample from them."""

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.compile.jit import kernel


@kernel
def list_cards(cards: int, singles: Array) -> int:
    """Write each card of a set into `singles`, as a set of its own; return how many there are."""
    count = 0
    while cards:
        singles[count] = cards & -cards
        cards &= cards - 1
        count += 1
    return count
