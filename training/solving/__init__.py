"""Exact best responses and equilibria, for two players from a start (a saved position)."""

from pokerzoo.training.solving.endgame import BestResponse, Endgame, Equilibrium, boards_of
from pokerzoo.training.solving.information_sets import InformationSets

__all__ = ["BestResponse", "Endgame", "Equilibrium", "InformationSets", "boards_of"]
