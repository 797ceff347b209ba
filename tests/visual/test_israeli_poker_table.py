from visual.kit import cards_drawn, deck_starting, random_episode

from pokerzoo.envs import israeli_poker_v0
from pokerzoo.envs.drawing import View

NON_DEALER = [
    "7c 7d 2c 9s 7s",
    "6s 6h 9c Ac 4s",
    "As 7h Kh Ks Jh",
    "2h Kd 9h 3s Jc",
    "Qh 4h 8h 3h 5h",
]
DEALER = ["2s Qd Td 4d Qs", "8c 6d Th Tc 2d", "Ah Ad 5d 5c 5s", "8d Jd 9d Ts 4c", "Kc Qc 3c 6c 3d"]


def worked_example(moves=40):
    order = [(row, column) for row in range(5) for column in range(5)]
    cards = [side[column].split()[row] for row, column in order for side in (NON_DEALER, DEALER)]
    position = israeli_poker_v0.position(deck=deck_starting(cards))
    for move in range(moves):
        position.step(move // 2 % 5)
    return position


def test_the_showdown_names_each_hand_and_who_won():
    view = View.of(worked_example(), 0, ["You", "Dana"])
    assert view.showdown() == [
        "You take column 0: four sevens beats three queens",
        "Dana takes column 1: three tens beats pair of sixes",
        "Dana takes column 2: full house, fives over aces beats pair of kings",
        "You take column 3: pair of kings beats jack high",
        "You take column 4: queen-high flush beats pair of threes",
    ]
    assert view.status() == "You win 3 columns to 2, for 1 point"
    assert sum(card.face.dim for card in cards_drawn(view.scene())) == 25


def test_a_choice_says_what_it_makes():
    choices = View.of(worked_example(moves=10), 0).choices()  # a wild deuce is drawn
    assert [choice.detail for choice in choices[:2]] == ["makes three sevens", "makes three sixes"]


def test_each_seat_sees_its_own_columns_below():
    position = worked_example(moves=0)
    for seat in range(2):
        scene = View.of(position, seat).scene()
        below = {card.place for card in cards_drawn(scene) if card.y > scene.height / 2}
        assert below - {10} == set(range(seat, 10, 2))


def test_a_match_keeps_the_score():
    position = random_episode("israeli_poker", seed=0, hands=3)[-1]
    paid = [entry[1] for entry in position.history(0) if entry[0] == "rewards"]
    assert View.of(position).totals == tuple(map(sum, zip(*paid, strict=True)))
    assert View.of(position, hand=0).totals == paid[0]
