"""The named game that a table plays, such as the race, and the house rules that it adds."""

from functools import lru_cache

from pokerzoo.envs import GameSpec, game_spec
from pokerzoo.envs.drawing.view import View
from pokerzoo.envs.poker.cards import ANY_CARD
from pokerzoo.envs.registry import named_games
from pokerzoo.training.arena.describing import changed_options

_standard = lru_cache(game_spec)


@lru_cache(64)
def name_of(spec: GameSpec) -> str:
    """The most specific name whose own options and start the table keeps."""

    def closeness(name: str) -> tuple[bool, int]:
        named = _standard(name)
        is_its_start = named.start is not None and named.start == spec.for_agents().start
        return is_its_start, len(changed_options(named))

    names = [spec.game.short_id, *named_games(spec.game)]
    return max((name for name in names if _keeps(spec, _standard(name))), key=closeness)


def standard_of(spec: GameSpec) -> GameSpec:
    """The same named game without house rules."""
    return _standard(name_of(spec))


def title_of(spec: GameSpec) -> str:
    """
    >>> title_of(game_spec("cow_poke", lone_sower="clock", ante=2))
    'Cow Poke race'
    >>> title_of(game_spec("cow_endgame_small"))
    'Cow endgame small'
    """
    name, game = name_of(spec), spec.game
    if name.startswith(game.short_id):
        return game.title + name.removeprefix(game.short_id).replace("_", " ")
    return name.replace("_", " ").capitalize()


def heading_of(view: View) -> str:
    return title_of(view.spec) + view.heading().removeprefix(view.spec.game.title)


def house_rules(spec: GameSpec) -> list[str]:
    """As `--option` takes them, without those that the table itself shows."""
    own, evident = changed_options(standard_of(spec)), ("start=", "hands=", "num_players=")
    return [each for each in changed_options(spec) if not (each in own or each.startswith(evident))]


def names_cards(spec: GameSpec) -> bool:
    """Is every hand the same position again, and not a fresh deal or a new board?"""
    return spec.start is not None and bool((spec.start.cards != ANY_CARD).any())


def _keeps(spec: GameSpec, named: GameSpec) -> bool:
    own, kept = (set(changed_options(each.replace(start=None))) for each in (named, spec))
    return own <= kept and (
        not named.start or bool(spec.start and spec.start.continues(named.start))
    )
