"""A Cow Poke environment with shorthand for setting a scene."""

from reference_games.cow_poke import CALL, shortest_ways, sown
from reference_games.ranking import PACK

from env_kit.cards import deck_exchanging, names, piles_of
from pokerzoo.envs import cow_poke_v0


class CowPokeTable:
    def __init__(self, seed=0, deck=PACK, dealer=None, **options):
        self.env = cow_poke_v0.env(features=False, **options)
        self.env.reset(seed=seed, options={"deck": deck, "dealer": dealer})

    def view(self, seat=0):
        """Seat 0's view lists the seats by their own numbers."""
        return cow_poke_v0.decode(self.env.observe(f"player_{seat}")["observation"])

    @property
    def player(self):
        return self.env.possible_agents.index(self.env.agent_selection)

    @property
    def legal(self):
        return self.env.observe(self.env.agent_selection)["action_mask"].nonzero()[0].tolist()

    @property
    def sowing(self):
        return self.legal[0] < 10

    @property
    def piles(self):
        return piles_of(self.view())

    @property
    def rewards(self):
        return list(self.env.rewards.values())

    @property
    def done(self):
        return all(self.env.terminations.values())

    @property
    def draws(self):
        return [entry[1] for entry in self.env.history("player_0") if entry[0] == "draw"]

    def chips(self, block):
        return self.view()[block][: self.env.max_num_agents].tolist()

    def up_cards(self, seat):
        return names(self.view()["up_cards"][seat])

    def play(self, *actions):
        """Like the methods below, it returns the table, so that calls can be chained."""
        for action in actions:
            self.env.step(action)
        return self

    def movers(self, *actions):
        """Play, and list who made each move."""
        seats = []
        for action in actions:
            seats.append(self.player)
            self.play(action)
        return seats

    def check_round(self):
        while not self.done and not self.sowing:
            self.play(CALL)
        return self

    def quiet_sowing(self):
        return next(pile for pile in self.legal if not sown(self.piles, pile)[1])

    def stall(self, sowings):
        for _ in range(sowings):
            self.play(self.quiet_sowing())
        return self

    def capture(self, seat=None):
        """Sow until `seat`, or anybody, captures."""
        cards = self.view()["pile_sizes"].sum()
        while self.view()["pile_sizes"].sum() == cards:
            wanted = seat in (None, self.player)
            self.play(shortest_ways(self.piles)[0][0] if wanted else self.quiet_sowing())
        return self

    def finish_hand(self):
        """Check, call and capture until the pots are paid."""
        hands_left = self.view()["hands_left"]
        while not self.done and self.view()["hands_left"] == hands_left:
            self.play(shortest_ways(self.piles)[0][0] if self.sowing else CALL)
        return self


def showdown(holdings, opening, **options):
    """A finished hand: the `opening` moves, then calls, in which each seat ends with its holding.

    No move depends on the cards, so a rehearsal shows which places in the deck each seat gets.
    """
    options["num_players"] = len(holdings)
    rehearsal = CowPokeTable(**options | {"hands": 1}).play(*opening).finish_hand()
    replacements = {}
    for seat, hand in enumerate(holdings):
        held = names(rehearsal.view(seat)["hole_cards"][0]) + rehearsal.up_cards(seat)
        replacements.update(zip(held, hand.split(), strict=False))
    return (
        CowPokeTable(deck=deck_exchanging(PACK, replacements), **options)
        .play(*opening)
        .finish_hand()
    )
