"""A table in a terminal: the questions and answers of `play` and `replay`."""

import sys
from collections.abc import Iterable

from rich.text import Text

from pokerzoo.beliefs import Beliefs, percent
from pokerzoo.cli.terminal import console, printable, say
from pokerzoo.envs import GameSpec
from pokerzoo.envs.checks import shown
from pokerzoo.envs.drawing.story import Beat
from pokerzoo.envs.drawing.view import Choice, View
from pokerzoo.envs.drawing.words import for_stream, signed
from pokerzoo.live_table import LiveTable
from pokerzoo.named_games import heading_of, house_rules
from pokerzoo.opinions import Opinion
from pokerzoo.recorded import indexed_hand, recorded_policy
from pokerzoo.training.arena import RecordIndex

_BAR_WIDTH = 20
QUIT = "q"
_STYLES = {
    r"\b(10|[2-9JQKA])[♥♦]": "bold bright_red",
    r"\b(10|[2-9JQKA])[♣♠]": "bold",
    r"##|-> \d|-{4}|(?<= )\.(?= |$)": "dim",
    r"(?m)^>|captures|\^{4}|v{4}": "yellow",
}


def show(text: str = "", style: str = "") -> None:
    styled = Text(text, style)
    for pattern, pattern_style in _STYLES.items():
        styled.highlight_regex(pattern, pattern_style)
    styled.plain = for_stream(text, sys.stdout)  # as long as before, so the styles still fit
    console().print(styled, soft_wrap=True)


def show_table(beat: Beat) -> None:
    view = beat.view
    show()
    show(heading_of(view), "bold cyan")
    show("\n".join(line.rstrip() for line in view.wording.board(view)))
    show()


def show_beat(beat: Beat) -> None:
    """What happened, and at the end of a hand the table too."""
    number = "" if beat.is_deal else f"{beat.move_number:,}. "
    show(number + f"\n{' ' * len(number)}".join(beat.lines))
    if beat.view.table.hand_over:
        show_table(beat)
        for line in beat.view.showdown():
            show(line)
        show(beat.view.status(), "bold green")
        if beat.view.match_is_over:
            show(beat.view.match_verdict(), "bold yellow")


def ask(prompt: str) -> str:
    """The answer in lower case. The end of the input means `QUIT`."""
    try:
        answer = input(f"{prompt} > ").strip().lower()
    except EOFError:
        show()
        return QUIT
    except UnicodeError:
        return "\N{REPLACEMENT CHARACTER}"
    return QUIT if answer in ("quit", "exit") else answer


def play_hands(live: LiveTable) -> None:
    _warn(live.notices)
    _show_house_rules(live.spec)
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
            match_is_over = live.beat.view.match_is_over
            title = "The match is over" if match_is_over else "So far"
            show(f"{title}: {', '.join(f'{name} {signed(total)}' for name, total in scores)}\n")
            if match_is_over or ask("Enter deals again, q quits") in (QUIT, "n", "no"):
                return
        show_beat(live.go_on())


def _warn(notices: list[str]) -> None:
    for notice in notices:
        say(f"warning: {notice}")


def _show_house_rules(spec: GameSpec) -> None:
    if rules := house_rules(spec):
        show(f"House rules: {', '.join(rules)}")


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
    known = len(live.notices)
    try:
        opinion, beliefs = live.advice(), live.beliefs()
    except ValueError as error:  # no reason to lose the game in progress
        show(f"No hint: {printable(str(error))}", "yellow")
        return
    _warn(live.notices[known:])
    value = opinion.value
    expects = "" if value is None else f" expects {value:+.2f} {live.spec.game.unit}, and"
    show(f"{printable(opinion.agent)}{expects} would play:", "cyan")
    _show_odds(opinion.odds(live.beat.view.choices()))
    if beliefs.guesses:
        _show_beliefs(beliefs)


def _show_odds(odds: list[tuple[Choice, float]]) -> None:
    width = max(len(choice.label) for choice, _ in odds)
    for choice, probability in odds:
        if probability >= 0.005:
            bar = "=" * round(probability * _BAR_WIDTH)
            show(f"  {choice.key}  {choice.label:<{width}} {probability:>4.0%} {bar}")


def _show_beliefs(beliefs: Beliefs) -> None:
    show(beliefs.summary(), "cyan")
    for guess in beliefs.guesses:
        for lead, odds in (f"{guess.title}:", guess.kinds), ("  likeliest:", guess.holdings):
            if odds:
                show(f"  {lead} {', '.join(f'{what} {percent(chance)}' for what, chance in odds)}")


def print_hands(hands: Iterable[list[Beat]], first: int) -> None:
    """Every move, and each hand's last table."""
    for number, beats in enumerate(hands, first):
        show(f"Hand {number:,} of the file", "bold")
        _show_house_rules(beats[0].view.spec)
        for beat in beats:
            show_beat(beat)
        show()


def step_through(hands: RecordIndex, number: int, seat: int | None) -> None:
    from_its_end = False
    while True:
        beats = indexed_hand(hands, number, seat)
        show(f"Hand {number:,} of the file", "bold")
        _show_house_rules(beats[0].view.spec)
        answer = _step_through_hand(hands, number, beats, len(beats) - 1 if from_its_end else 0)
        from_its_end = answer == "b" and number > 1
        number = max(number - 1, 1) if answer in ("b", "p") else number + 1
        if answer == QUIT or number > len(hands):
            return


def _step_through_hand(hands: RecordIndex, number: int, beats: list[Beat], step: int) -> str:
    """Returns the answer that leaves the hand."""
    last = len(beats) - 1
    while True:
        show_beat(beats[step])
        if step < last:
            show_table(beats[step])
            _show_recorded(hands, number, beats[step].view)
        targets = {"": step + 1, "b": step - 1, "e": last, "n": last + 1, "p": -1, QUIT: -1}
        keys = "Enter goes on, b back, e end, n next hand, p previous hand, q quits"
        move, moves = beats[step].move_number + 1, beats[last].move_number
        place = f"Before move {move:,}" if step < last else f"After move {moves:,}"
        while (answer := ask(f"{place} of {moves:,}: {keys}")) not in targets:
            pass
        step = targets[answer]
        if not 0 <= step <= last:
            return answer


def _show_recorded(hands: RecordIndex, number: int, view: View) -> None:
    """The mover's probabilities, if the record kept them and they give no hidden card away."""
    try:
        policy = recorded_policy(hands, number, view.table) if view.sees_the_mover else None
    except ValueError as error:  # the moves can still be followed
        show(f"No probabilities: {error}", "yellow")
        return
    if policy is not None:
        mover = view.names[view.table.player]
        show(f"{printable(mover)} had these probabilities:", "cyan")
        _show_odds(Opinion(mover, policy, None).odds(view.choices()))
