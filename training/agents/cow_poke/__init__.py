"""The scripted players of Cow Poke."""

from pokerzoo.training.agents.cow_poke.search import Search
from pokerzoo.training.agents.cow_poke.simple import Caller, Greedy, Maniac

BOTS = {"greedy": [Greedy], "caller": [Caller], "maniac": [Maniac], "search": [Search]}
