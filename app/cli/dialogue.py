"""The questions and answers of `play` and `replay`."""

import sys
from collections.abc import Iterable

from pokerzoo.cli.screen import QUIT, ask, show, show_beat, show_table
from pokerzoo.cli.terminal import printable
from pokerzoo.envs.checks import shown
from pokerzoo.envs.drawing.story import Beat
from pokerzoo.envs.drawing.view import Choice
from pokerzoo.envs.drawing.words import signed
from pokerzoo.live_table import LiveTable
from pokerzoo.recorded import RecordedHand

_BAR_WIDTH = 20


def play_hands(live: LiveTable) -> None:
    show_beat(live.beat)
    while True:
        if live.waits_for == "person":
            action = _ask_move(live)
            if action is None:
                return
            show_beat(live.play(action))
            continue
        if live.waits_for == "deal":
            scores = zip(live.beat.view.names, live.totals, strict=True)
            title = "The match is over" if live.match_is_over else "So far"
            show(f"{title}: {', '.join(f'{name} {signed(total)}' for name, total in scores)}\n")
            if live.match_is_over or ask("Enter deals again, q quits") in (QUIT, "n", "no"):
                return
        show_beat(live.go_on())


def _ask_move(live: LiveTable) -> int | None:
    view = live.beat.view
    choices = view.choices()
    show_table(live.beat)
    show(view.status(), "bold")
    for line in view.wording.menu(choices):
        show(f"  {line}")
    keys = " ".join(choice.key for choice in choices)
    prompt = f"{keys}{' or Enter' if len(choices) == 1 else ''}, ? for a hint, q quits"
    while (answer := ask(prompt)) != QUIT:
        meant = [choice for choice in choices if _means(answer, choice)]
        if len(meant) == 1:
            return meant[0].action
        if answer in ("?", "hint"):
            _show_hint(live)
        elif answer:
            show(f"{shown(answer)} is not one of your moves now: type one of {keys}", "yellow")
    return None


def _means(answer: str, choice: Choice) -> bool:
    """By key, by label or by the label's verb. An empty answer means every choice."""
    label = choice.label.lower()
    return answer in ("", choice.key, label, label.split()[0])


def _show_hint(live: LiveTable) -> None:
    try:
        coach, odds, value = live.advice()
    except ValueError as error:  # no reason to lose the game in progress
        show(f"No hint: {printable(str(error))}", "yellow")
        return
    expects = "" if value is None else f" expects {value:+.1f} {live.spec.game.unit}, and"
    show(f"{printable(coach)}{expects} would play:", "cyan")
    width = max(len(choice.label) for choice, _ in odds)
    for choice, probability in odds:
        if probability >= 0.005:
            bar = "=" * round(probability * _BAR_WIDTH)
            show(f"  {choice.key}  {choice.label:<{width}} {probability:>4.0%} {bar}")


def replay_hands(hands: Iterable[RecordedHand], seat: int | None) -> None:
    """Step by step at a terminal; piped, it prints every move and each hand's last table."""
    for hand in hands:
        beats = hand.beats(seat)
        show(f"Hand {hand.number:,} of the file", "bold")
        if sys.stdin.isatty() and sys.stdout.isatty():
            if not _step_through(beats):
                return
        else:
            for beat in beats:
                show_beat(beat)
            show()


def _step_through(beats: list[Beat]) -> bool:
    """Returns whether to go on to the next hand."""
    step, last = 0, len(beats) - 1
    while step <= last:
        show_beat(beats[step])
        if step < last:
            show_table(beats[step])
        targets = {"": step + 1, "b": max(step - 1, 0), "e": last, "n": last + 1}
        prompt = f"Move {step} of {last}: Enter goes on, b back, e end, n next hand, q quits"
        while (answer := ask(prompt)) not in targets:
            if answer == QUIT:
                return False
        step = targets[answer]
    return True
