"""The clock of a run's log that leaves out evaluation, for logs from before it was kept."""

from collections.abc import Iterable

Row = dict[str, float]


def with_train_seconds(log: Iterable[Row]) -> list[Row]:
    """Copy a log's rows, and work out "train_seconds" from the speed in those that lack it."""
    rows = [{"steps": 0.0, "seconds": 0.0, "train_seconds": 0.0}]
    for row in log:
        if "train_seconds" not in row and row.get("steps_per_second"):
            last = rows[-1]
            spent = (row["steps"] - last["steps"]) / row["steps_per_second"]
            clock = round(last.get("train_seconds", 0) + spent, 2)
            row = row | {"train_seconds": min(clock, row.get("seconds", clock))}
        rows.append(row)
    return rows[1:]
