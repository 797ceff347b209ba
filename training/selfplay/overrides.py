"""Changing the values of a config before they are checked: by `--set`, or from an old format."""

from collections.abc import Container, Mapping
from typing import Any

from pokerzoo.envs.checks import shown, whole_number
from pokerzoo.training.networks.protocol import MAX_WIDTH
from pokerzoo.training.networks.registry import NETWORKS, as_plain
from pokerzoo.training.selfplay.schema import (
    ALGORITHMS,
    FORMAT,
    SELF,
    PPOKeys,
    TrainerKeys,
    defaults_of,
    unread_keys,
)

Values = dict[str, Any]
WIDTHS = ("slot_width", "table_width")  # short for network.slot_width and network.table_width


def migrated(values: Mapping[str, Any]) -> Values:
    """Copy a config's values into plain types and the present format. Format 1 held every key."""
    values = as_plain(values)
    if whole_number("format", values.get("format", FORMAT), 1, 999) > FORMAT:
        raise ValueError(f"it has format {values['format']}, so upgrade this pokerzoo")
    if values.pop("format", FORMAT) == 1:
        values = without(values, unread_keys(values.get("algorithm", "ppo")))
        has_widths = values.get("architecture", "slots") in ("slots", "afterstates", "gains")
        values = without(values, values.get("network", ()) if has_widths else WIDTHS)
    return _with_changes({}, values)


def overridden(values: Values, changes: Mapping[str, Any]) -> Values:
    """Apply `changes`, and drop the keys of any algorithm or network that they replace.

    A new algorithm's defaults replace those of the old one and of a shipped recipe, but no value
    that the user chose.
    """
    changes, kept, overrides = as_plain(changes), dict(values), set(values.get("overrides", ()))
    chosen = set(values["chosen"])
    if changes.get("init"):  # it brings its own network
        kept = without(kept, ("architecture", "network"))
    elif "architecture" in changes:
        old, new = kept.get("architecture") or "slots", changes["architecture"]
        _drop_keywords(kept, "network", NETWORKS.keywords(old).keys() - NETWORKS.keywords(new))
    old = ALGORITHMS.known(kept.get("algorithm", "ppo"))
    if (new := ALGORITHMS.known(changes.get("algorithm", old))) != old:
        only_old = ALGORITHMS.keywords(old).keys() - ALGORITHMS.keywords(new)
        _drop_keywords(kept, "hyperparameters", only_old)
        kept = without(kept, unread_keys(new) - unread_keys(old))
        kept = without(kept, {*defaults_of(old), *defaults_of(new)} - chosen)
    overrides |= {key for key in values if kept.get(key) != values[key]}
    changed = _with_changes({}, changes).keys()
    keys = {"overrides": overrides | changed, "chosen": chosen & kept.keys() | changed}
    return _with_changes(kept, changes) | keys


def chosen_in(file: Mapping[str, Any]) -> set[str]:
    """Return the keys that the author of a config file chose.

    A file that pokerzoo wrote has `format` and every other key, so its defaults do not count.
    """
    values = migrated(file)
    if "format" not in file:
        return set(values)
    fields = TrainerKeys.model_fields | PPOKeys.model_fields
    defaults = as_plain({key: field.default for key, field in fields.items()})
    defaults |= migrated(defaults_of(values.get("algorithm", "ppo")))
    return {
        key
        for key, value in values.items()
        if value not in (defaults.get(key), [defaults.get(key)] * 2)  # a schedule has two numbers
    }


def _drop_keywords(values: Values, table: str, keywords: Container[str]) -> None:
    if isinstance(values.get(table), dict):
        values[table] = without(values[table], keywords)


def without(values: Mapping[str, Any], keys: Container[str]) -> Values:
    return {key: value for key, value in values.items() if key not in keys}


def _with_changes(values: Values, changes: Values) -> Values:
    """Apply `changes`, in which a key with a dot names one entry of a TOML table."""
    entries = {key: value for key, value in changes.items() if "." in key}
    for key in filter(changes.__contains__, WIDTHS):
        entries[f"network.{key}"] = whole_number(key, changes[key], 1, MAX_WIDTH)
    values = values | without(changes, {*entries, *WIDTHS})
    for key, value in entries.items():
        name, _, entry = key.partition(".")
        table = values.get(name, {SELF: 1.0} if name == "opponents" else {})
        if not isinstance(table, dict):
            raise ValueError(f"{key}: {name} must be a TOML table, not {shown(table)}")
        values[name] = table | {entry: value}
    return values
