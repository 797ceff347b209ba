"""Arrays, and the records with named fields that kernels work on."""

from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
Record = Any  # one element of a structured array; its fields are declared by its dtype


class _Fields(np.record):  # type: ignore[misc]
    """A record whose fields win over attributes. In `np.record`, `size` would hide a field."""

    def __getattribute__(self, name: str) -> Any:
        fields = np.void.__getattribute__(self, "dtype").fields
        return self[name] if name in fields else super().__getattribute__(name)


def record_dtype(fields: Any) -> np.dtype[Any]:
    """A structured dtype whose fields read as attributes, compiled or not."""
    return np.dtype((_Fields, np.dtype(fields, align=True)))


def copy_of(records: Array, rows: Array | None = None) -> Array:
    """Copy all the records, or some rows. Bytes copy faster than NumPy's fields do."""
    if rows is None:
        return records.view(np.uint8).copy().view(records.dtype)
    taken = records.reshape(len(records), -1).view(np.uint8).take(rows, axis=0)
    return taken.view(records.dtype).reshape(len(rows), *records.shape[1:])
