"""One table that remembers its past: the position that search code copies and steps."""

import contextlib
import operator
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import checked_seed, flag, shown
from pokerzoo.envs.compile.bits import bit_indices
from pokerzoo.envs.engine.events import EVENT, Events, Hands
from pokerzoo.envs.engine.game import GameSpec
from pokerzoo.envs.engine.history import as_seen_by, tokens_of
from pokerzoo.envs.engine.illegal import illegal_message
from pokerzoo.envs.engine.single_table import ONLY, ROW, SingleTable
from pokerzoo.envs.engine.start import Start
from pokerzoo.envs.engine.table import ALL_PLACES, NOBODY, places_seen
from pokerzoo.envs.engine.table_batch import ANY_DEALERS, ANY_DECKS, states_of
from pokerzoo.envs.poker.cards import ANY_CARD, Cards, deck_text, parse_deck

_PLAIN_INTEGERS = frozenset([int, np.int64])


class Position(SingleTable):
    """One episode that search code can copy and step. Its seats are numbers.

    Args:
        game_spec: The game and its options.
        seed: Fixes all the deals. By default the operating system supplies one.
        deck: The first hand's cards from the top, with `?` for a card left to the shuffle.
        dealer: The seat that deals the first hand.

    Attributes:
        player: The seat to move.
        done: Whether the episode is over.

    Example:
        >>> from pokerzoo.envs import game_spec
        >>> position = Position(game_spec("israeli_poker"), seed=1)
        >>> guess = position.redeal(position.player, seed=2)
        >>> guess.step(guess.legal_actions()[0])
        (0.0, 0.0)
        >>> position.player, guess.player
        (0, 1)
    """

    def __init__(
        self,
        game_spec: GameSpec,
        seed: int | None = None,
        deck: Cards | None = None,
        dealer: int | None = None,
    ):
        super().__init__(game_spec, seed)
        self.restart(deck, dealer)
        self._unseeded = seed is None

    def restart(self, deck: Cards | None = None, dealer: int | None = None) -> None:
        """Begin the seed's next episode.

        Args:
            deck: The first hand's cards from the top, with `?` for a card left to the shuffle.
            dealer: The seat that deals the first hand.
        """
        spec = self.game_spec
        decks = ANY_DECKS if deck is None else spec.checked_deck(deck)[None]
        dealers = ANY_DEALERS if dealer is None else ONLY[spec.checked_dealer(dealer)]
        self._restart(decks, dealers)

    def legal_actions(self) -> list[int]:
        """List the moves that `player` may make.

        Returns:
            The actions in increasing order. There are none once the episode is over.
        """
        return bit_indices(self._legal)

    def is_legal(self, action: int) -> bool:
        return 0 <= action < 64 and self._legal >> action & 1 == 1

    def step(self, action: int) -> tuple[float, ...]:
        """Make a move for `player`.

        Args:
            action: One of the legal actions.

        Returns:
            Each seat's reward for this move.

        Raises:
            ValueError: The action is illegal, or the episode is over. Nothing has then changed.
        """
        with self._lock:
            return self.play_legal(self._checked_action(action))

    def state(self, seat: int = 0) -> Array:
        """Show the game with no card hidden, for a centralised critic.

        Args:
            seat: The seat from which the others are counted.

        Returns:
            That seat's raw observation with every card face up, followed by the deck.
        """
        seat = self._checked_seat(seat)
        with self._lock:
            return states_of(self.game_spec, self._tables, seat)[0]  # type: ignore[no-any-return]

    def history(self, seat: int) -> tuple[Hashable, ...]:
        """List all that a seat has seen in this episode.

        Args:
            seat: The observer.

        Returns:
            A hashable tuple of events, oldest first, which identifies the seat's information set.
            Each is `("deal", dealer)`, `("card", place in the deck, card)`, `("move", seat,
            action)`, `("draw", seat picked by chance)` or `("rewards", one for each seat)`.
        """
        seat = self._checked_seat(seat)
        with self._lock:
            return tuple(entry for hand in self.hands for entry in as_seen_by(seat, hand))

    def history_tokens(self, seat: int, length: int | None = None) -> Array:
        """Encode what a seat has seen in the current hand, for a network.

        Args:
            seat: The observer.
            length: The number of rows to pad to. A longer history raises `ValueError`.

        Returns:
            The tokens, `int8 [T, 5]`.
        """
        seats = ONLY[self._checked_seat(seat)]
        with self._lock:
            events = np.frombuffer(bytearray(Events(self._events, self._shared).joined()), EVENT)[
                None
            ]
            return tokens_of(self._tables, events, ROW, seats, length)[0]  # type: ignore[no-any-return]

    def turn(self) -> dict[str, Any]:
        """Gather what an agent needs to make the next move, as in `agent.act(position.turn())`.

        Returns:
            A dict of the mover's `"observation"`, `"action_mask"`, `"seat"` and `"history"`.
        """
        with self._lock:
            seat = self.player
            return {**self.observe(seat), "seat": seat, "history": self.history_tokens(seat)}

    def redeal(self, seat: int, seed: int | None = None) -> "Position":
        """Sample a position that one seat cannot tell from this one.

        The cards that the seat has not seen in this hand are shuffled uniformly, and all later
        chance is drawn anew. Cards that a start makes known stay in place.

        Args:
            seat: The seat whose knowledge is kept.
            seed: Fixes the sample. By default the operating system supplies one.

        Returns:
            The new position. This one does not change.
        """
        seat = self._checked_seat(seat)
        random, twin = np.random.default_rng(checked_seed(seed)), self.copy()
        table = twin.table
        hidden = self._unnamed(ALL_PLACES & ~places_seen(table, seat))
        table.deck[hidden] = random.permutation(np.sort(table.deck[hidden]))
        table.key, twin._unseeded = random.integers(2**63), seed is None
        return twin

    def as_start(self, public: bool = False) -> Start:
        """Write down the current hand so far, so that episodes can begin from here.

        Args:
            public: Whether to name only the cards that all seats know, so that the others are dealt
                anew in each episode. By default all 52 are named, and the start's `origin` keeps
                them from agents, who are told only what they knew when this episode began.

        Returns:
            The start, with this game's options. For a hand of a match it has `hands=1`, and the
            stacks as they were at the deal.
        """
        twin, spec = self.copy(), self.game_spec.replace(start=None)
        if twin.done:
            raise ValueError("the episode is over, so it cannot be a start")
        table, (deal, *moves) = twin.table, twin.hands[-1].events
        if flag("public", public):
            table.deck[self._unnamed(ALL_PLACES & ~int(table.public))] = ANY_CARD
        draws = tuple(event.drawn for event in [deal, *moves][:-1] if event.drawn != NOBODY)
        if table.hands > 1:
            totals = twin.hands[-1].earlier_totals[: spec.num_players]
            spec = spec.replace(hands=1, **spec.options.carried_over(totals))
        hand = deck_text(table.deck), deal.seat, tuple(move.action for move in moves), draws
        known = self.game_spec.for_agents().start
        origin = None if public else Start(**known.hand_values()) if known else Start()
        return Start(*hand, origin, game=spec.game.id, options=spec.option_values())

    def as_spec(self, public: bool = False) -> GameSpec:
        """Make the game whose every episode begins at this position.

        Args:
            public: As for `as_start`.

        Returns:
            This game, with `as_start(public)` as its start.
        """
        spec = self.game_spec
        return spec.game.spec(spec.features, encoding=spec.encoding, start=self.as_start(public))

    def scripted_step(
        self, action: int, draw: int = NOBODY, next_deck: Cards | None = None
    ) -> tuple[float, ...]:
        """`step` for replays, with chance decided in advance. Not a public interface.

        `draw` is the seat that chance picks, if it is asked and may: see `table.drawn` afterwards.
        `next_deck` is dealt if the move ends a hand of a match.
        """
        decks = ANY_DECKS if next_deck is None else parse_deck(next_deck)[None]
        with self._lock, self.scripted_draw(draw):
            return self.play_legal(self._checked_action(action), decks)

    def resume_match(self, hand: int, totals: tuple[int, ...]) -> None:
        """Count this as that hand of a match, after these rewards. For replays; not public."""
        self._tables["hand"], self._finished = hand, Hands(first_totals=totals)

    @contextlib.contextmanager
    def scripted_draw(self, draw: int) -> Iterator[None]:
        self._tables["scripted_draw"] = (
            NOBODY if draw == NOBODY else self._checked_seat(draw, "draw")
        )
        try:
            yield
        finally:
            self._tables["scripted_draw"] = NOBODY

    def _unnamed(self, places: int) -> list[int]:
        """Return those of the places whose card no start makes known."""
        start = self.game_spec.start and self.game_spec.start.known
        return [at for at in bit_indices(places) if not start or start.cards[at] == ANY_CARD]

    def _checked_action(self, action: Any) -> int:
        checked = as_action(action)
        if self.done:
            raise ValueError("the episode is over")
        if not self.is_legal(checked):
            raise ValueError(illegal_message(self.game_spec.game.action_names, self.table, checked))
        return checked


def as_action(action: Any) -> int:
    if type(action) in _PLAIN_INTEGERS:
        return int(action)
    if isinstance(action, np.ndarray) and action.shape == (1,):
        action = action[0]
    try:
        if not isinstance(action, bool):
            return operator.index(action)
    except TypeError:
        pass
    raise ValueError(f"an action must be an integer, not {shown(action)}")
