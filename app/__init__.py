"""Cow Poke and Israeli Poker for reinforcement learning."""

import sys

from pokerzoo.aliases import Aliases

__version__ = "0.1.0"

sys.meta_path.insert(0, Aliases())
