"""The built-in algorithms other than PPO. Each uses only what a user's own algorithm can."""

from pokerzoo.training.selfplay.algorithms import column_td, descent, mmd, nash_pg, nfsp, psro, rnad

__all__ = ["column_td", "descent", "mmd", "nash_pg", "nfsp", "psro", "rnad"]
