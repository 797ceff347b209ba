"""Cow Poke and Israeli Poker for reinforcement learning."""

__version__ = "0.1.0"
