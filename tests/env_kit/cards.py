"""Reading cards out of decoded observations, and stacking decks."""

from reference_games.ranking import PACK

_NAMES = [None, *PACK, "??"]


def names(codes):
    """The cards of a decoded block, without its empty places; `??` is face down."""
    return [_NAMES[int(code)] for code in codes if code]


def piles_of(blocks):
    """The ten piles of one decoded Cow Poke observation, bottom card first."""
    cards = iter(names(blocks["pile_cards"]))
    return [[next(cards) for _ in range(int(size))] for size in blocks["pile_sizes"]]


def columns_of(blocks, side):
    """The five columns of one side of a decoded Israeli Poker observation, first card first."""
    return [names(blocks["board"][side, column::5]) for column in range(5)]


def deck_of(state):
    return names(state[-52:] * 64)


def deck_with(cards_by_place):
    """A deck with these cards at these places, and the others in order around them."""
    others = (card for card in PACK if card not in cards_by_place.values())
    return [cards_by_place.get(place) or next(others) for place in range(52)]


def deck_exchanging(deck, replacements):
    """`deck` with each key of `replacements` giving its place to the value."""
    return deck_with({deck.index(old): new for old, new in replacements.items()})
