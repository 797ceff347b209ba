"""The report is in `experiments`."""

from pokerzoo.training.experiments.report import write_report

__all__ = ["write_report"]
