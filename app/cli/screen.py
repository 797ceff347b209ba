"""Showing a table in a terminal, and asking what to do."""

import sys

from rich.text import Text

from pokerzoo.cli.terminal import console
from pokerzoo.envs.drawing.story import Beat
from pokerzoo.envs.drawing.words import for_stream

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
    show(view.heading(), "bold cyan")
    show("\n".join(line.rstrip() for line in view.wording.board(view)))
    show()


def show_beat(beat: Beat) -> None:
    """What happened, and at the end of a hand the table too."""
    show("\n".join(beat.lines))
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
