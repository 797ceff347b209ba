"""One hand of Israeli Poker."""

from reference_games.ranking import best_hand


class IsraeliPokerHand:
    """`player` and `legal` say who may do what; `rewards` is None until the hand is over."""

    def __init__(self, deck, dealer, wild_ranks, hidden_row, scoring, sweep_multiplier):
        self.wild_ranks, self.hidden_row = wild_ranks, hidden_row
        self.scoring, self.sweep_multiplier = scoring, sweep_multiplier
        self.pack = list(deck)
        self.columns = [[[] for _ in range(5)] for _ in range(2)]
        self.player = 1 - dealer
        for column in range(5):
            for seat in (1 - dealer, dealer):
                self.columns[seat][column].append(self.pack.pop(0))
        self.rewards = None

    @property
    def legal(self):
        heights = [len(column) for column in self.columns[self.player]]
        return [column for column in range(5) if heights[column] == min(heights)]

    def play(self, column):
        self.columns[self.player][column].append(self.pack.pop(0))
        self.player = 1 - self.player
        if len(self.pack) == 2:
            self._show_down()

    def columns_seen_by(self, observer, owner):
        """With `??` for a card that the observer cannot see."""
        hidden_row = self.hidden_row if observer != owner and self.rewards is None else None
        return [
            ["??" if row == hidden_row else card for row, card in enumerate(column, start=1)]
            for column in self.columns[owner]
        ]

    def _show_down(self):
        hands = [[best_hand(cards, self.wild_ranks) for cards in side] for side in self.columns]
        won = sum(first > second for first, second in zip(*hands, strict=True))
        lost = sum(first < second for first, second in zip(*hands, strict=True))
        reward = won - lost if self.scoring == "points" else (won > lost) - (won < lost)
        if 5 in (won, lost):
            reward *= self.sweep_multiplier
        self.rewards = [reward, -reward]
