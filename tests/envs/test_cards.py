import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference_games.ranking import PACK

from pokerzoo.envs.poker import card_name, parse_cards

SUIT_SPELLINGS = {"c": "cC♣♧", "d": "dD♦♢", "h": "hH♥♡", "s": "sS♠♤"}


@st.composite
def spelled_cards(draw):
    cards = draw(st.lists(st.sampled_from(PACK), unique=True, max_size=7))
    text = ""
    for rank, suit in cards:
        text += draw(st.sampled_from([rank, rank.lower(), "10" if rank == "T" else rank]))
        text += draw(st.sampled_from(SUIT_SPELLINGS[suit]))
        text += draw(st.text(" ,\t\r\n", min_size=1, max_size=3))
    return cards, text


def test_cards_are_numbered_from_the_deuce_of_clubs_to_the_ace_of_spades():
    assert [card_name(card) for card in range(52)] == PACK
    assert parse_cards(PACK) == list(range(52))


@pytest.mark.parametrize("spelling", ["Th", "10h", "TH", "t♥", "10♡", "T♥\ufe0f", " th "])
def test_spellings(spelling):
    assert parse_cards(spelling) == parse_cards([spelling]) == [PACK.index("Th")]


@pytest.mark.parametrize(
    "cards", ["2c,As", "2c, As", ("2c", 51), np.array([0, 51], np.int8), np.array(["2c", "As"])]
)
def test_ways_to_list_cards(cards):
    assert parse_cards(cards) == [0, 51]


@pytest.mark.parametrize(
    ("cards", "message"),
    [
        ("1h", "'1h' is not a card: write a rank"),
        ("hT", "not a card"),
        ("AsKs", "not a card"),
        ("Th 10h", "these repeat: Th"),
        ([52], "from 0 to 51"),
        ([-1], "from 0 to 51"),
        ([True], "from 0 to 51"),
        ([1.5], "from 0 to 51"),
        (7, "text or a list"),
        (None, "text or a list"),
        (b"23", "text or a list"),
    ],
)
def test_what_is_not_a_card_is_refused(cards, message):
    with pytest.raises(ValueError, match=message):
        parse_cards(cards)


@given(spelled_cards())
def test_any_spelling_and_any_separators_read_back(spelled):
    cards, text = spelled
    assert [card_name(card) for card in parse_cards(text)] == cards


@given(
    st.text()
    | st.text("0129TtAachs♥, \n")
    | st.lists(st.none() | st.integers() | st.floats() | st.text(max_size=3) | st.binary())
)
def test_any_input_gives_distinct_cards_or_one_line_of_error(cards):
    try:
        parsed, message = parse_cards(cards), ""
    except ValueError as error:
        parsed, message = [], str(error)
    assert len(set(parsed) & set(range(52))) == len(parsed)
    assert len(message.splitlines()) <= 1
    assert len(message) < 250
