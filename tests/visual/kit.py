"""Positions to draw, and ways to read a picture."""

import re
import time

import numpy as np
import typer
from env_kit.random_play import random_actions
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from pokerzoo.cli.advise import advise
from pokerzoo.cli.command import as_command
from pokerzoo.cli.play import play
from pokerzoo.cli.replay import replay
from pokerzoo.cli.serve import serve
from pokerzoo.envs import game_spec
from pokerzoo.envs.drawing.shapes import Card
from pokerzoo.envs.engine.position import Position
from pokerzoo.envs.poker import parse_cards
from pokerzoo.training.agents.base import RandomAgent
from pokerzoo.training.arena import RecordIndex
from pokerzoo.web.replays import replay_app

GAMES = ["cow_poke", "israeli_poker"]


class Hopeful(RandomAgent):
    """A coach with a value, as neural agents have, but without torch."""

    def value(self, observation):
        return 1.5


class Counting(RandomAgent):
    """Its value is the number of turns that it remembers."""

    keeps_memory = reads_history = True

    def reset(self, tables=None):
        self.turns = 0

    def probabilities(self, turns):
        assert turns["history"].ndim == 3
        self.turns += 1
        return super().probabilities(turns)

    def value(self, observation):
        return self.turns


def client_of(app):
    return TestClient(app, base_url="http://127.0.0.1:8765")


def run(*arguments, typed=(), charset="utf-8"):
    """The output of `advise`, `play`, `replay` or `serve`."""
    app, lines = typer.Typer(), "".join(f"{line}\n" for line in typed)
    for command in (advise, play, replay, serve):
        app.command()(as_command(command))
    runner = CliRunner(charset=charset)
    return runner.invoke(app, [*map(str, arguments)], lines, catch_exceptions=False).output


def site(path, **settings):
    """Asks the routes of `replay --web`."""
    client = client_of(replay_app(RecordIndex(path), **settings))
    return lambda route, body=None: client.request(
        "POST" if body else "GET", f"/api/{route}", json=body
    ).json()


def ponderer(spec, seed):
    return lambda observations, masks: print("pondering", flush=True) or time.sleep(600)


def broken(spec, seed):
    return lambda observations, masks: 1 / 0


def random_episode(game, seed, **options):
    """A copy of the position after the deal and after each move."""
    position, random = Position(game_spec(game, **options), seed), np.random.default_rng(seed)
    positions = [position.copy()]
    while not position.done:
        position.step(random_actions(position.observe(position.player)["action_mask"], random))
        positions.append(position.copy())
    return positions


def deck_starting(cards):
    first = parse_cards(cards)
    return first + [card for card in range(52) if card not in first]


def cards_seen(position, seat):
    """In the latest hand, according to the engine's history."""
    seen = set()
    for entry in position.history(seat):
        if entry[0] == "deal":
            seen = set()
        elif entry[0] == "card":
            seen.update(parse_cards(entry[2]))
    return seen


def cards_named(text):
    """Every card that words or an SVG mention."""
    names = re.findall(r"(?:10|[2-9JQKA])[♣♦♥♠]|(?<=pz-)[2-9TJQKA][cdhs]", text)
    return {parse_cards(name)[0] for name in names}


def cards_drawn(scene):
    return [shape for shape in scene.shapes if isinstance(shape, Card) and shape.face.card >= 0]
