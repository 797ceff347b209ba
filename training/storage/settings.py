"""Values as they are typed on a command line."""

import re
import tomllib
import warnings
from collections.abc import Container, Iterable
from typing import Any

_LIKE_THOUSANDS = re.compile(r"[0-9]{1,2}(,[0-9]{3})+")


def parse_value(text: str) -> Any:
    """A TOML value, or a list without its brackets, or else the text itself.

    >>> [parse_value(text) for text in ("1_000", "1e6", "100,200", "no_limit", "True")]
    [1000, 1000000.0, [100, 200], 'no_limit', True]
    """
    text = text.strip()
    spellings = [text.lower() if text in ("True", "False") else text]
    for spelling in [*spellings, f"[{text}]"] if "," in text else spellings:
        try:
            parsed = tomllib.loads(f"value = {spelling}")
        except (ValueError, RecursionError):
            continue
        if len(parsed) == 1:
            return parsed["value"]
    return text


def parse_settings(settings: Iterable[str], texts: Container[str] = ()) -> dict[str, Any]:
    """The values of the names in `texts` stay text, whatever they look like."""
    parsed = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        if not equals or not name.strip():
            raise ValueError(f"expected name=value, not {setting[:80]!r}")
        name = name.strip()
        parsed[name] = value.strip(" \"'") if name in texts else parse_value(value)
        if isinstance(parsed[name], list) and _LIKE_THOUSANDS.fullmatch(value := value.strip()):
            warnings.warn(
                f"{name}={value} means the list [{value}]; "
                f"for one number, write {name}={value.replace(',', '')}",
                stacklevel=2,
            )
    return parsed
