"""Exact answers for two-player starts: best responses and equilibria."""

from pokerzoo.training.solving.endgame import BestResponse, Endgame, Equilibrium

__all__ = ["BestResponse", "Endgame", "Equilibrium"]
