"""Matches between agents, and their statistics."""

from pokerzoo.training.arena.evaluation import AgentResult, Evaluation, evaluate
from pokerzoo.training.arena.leagues import League, MemberResult, Standing, league
from pokerzoo.training.arena.record_index import RecordIndex
from pokerzoo.training.arena.records import Record, load_arrays, read_records

__all__ = [
    "AgentResult",
    "Evaluation",
    "League",
    "MemberResult",
    "Record",
    "RecordIndex",
    "Standing",
    "evaluate",
    "league",
    "load_arrays",
    "read_records",
]
