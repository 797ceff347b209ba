"""Cow Poke and Israeli Poker for reinforcement learning."""

import sys

from pokerzoo.migrations import OldModules

__version__ = "1.0.0"

sys.meta_path.insert(0, OldModules())
