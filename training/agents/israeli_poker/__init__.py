"""The scripted players of Israeli Poker."""

from pokerzoo.training.agents.israeli_poker.greedy import Greedy
from pokerzoo.training.agents.israeli_poker.search import Search

BOTS = {"greedy": [Greedy], "search": [Search]}
