"""A picture, as plain shapes. Each shape is placed by its centre, and y grows downwards."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from pokerzoo.envs.drawing import palette


class Point(NamedTuple):
    x: float
    y: float


@dataclass(frozen=True)
class Box:
    """A rectangle with round corners. Colours are `#rrggbb` or `#rrggbbaa`, and "" is none."""

    x: float
    y: float
    width: float
    height: float
    radius: float
    fill: str = ""
    stroke: str = ""
    line: float = 1
    glow: str = ""  # the colour at the centre, fading to `fill`


@dataclass(frozen=True)
class Path:
    """An outline in SVG's notation, with only the commands M, L, C and Z."""

    outline: str
    x: float = 0
    y: float = 0
    scale: float = 1
    angle: float = 0  # degrees, clockwise
    fill: str = ""
    stroke: str = ""
    line: float = 1


@dataclass(frozen=True)
class Text:
    x: float
    y: float
    text: str
    size: float
    fill: str = palette.CREAM
    bold: bool = False
    anchor: Literal["start", "middle", "end"] = "middle"


@dataclass(frozen=True)
class Face:
    card: int  # negative for the back
    wild: bool = False
    private: bool = False  # lies face down, but this view may look
    dim: bool = False


@dataclass(frozen=True)
class Card:
    face: Face
    x: float
    y: float
    scale: float = 1
    angle: float = 0
    place: int | None = None  # in the deck: follows a card between scenes without naming it


Shape = Box | Path | Text | Card


@dataclass(frozen=True)
class Hotspot:
    """Where to point for an action, and what to show meanwhile."""

    action: int
    area: Box
    preview: tuple[Shape, ...]


@dataclass(frozen=True, repr=False)
class Canvas:
    """All that a renderer reads."""

    width: int
    height: int
    title: str
    shapes: tuple[Shape, ...]
    deck: Point  # where new cards come from
    hotspots: tuple[Hotspot, ...] = ()


def text_width(text: Text) -> float:
    """Estimate the width of text, whose font is the viewer's."""
    return len(text.text) * text.size * (0.56 if text.bold else 0.5)


def fitted(text: Text, width: float) -> Text:
    """Return the text, in smaller type if it would be wider than `width`."""
    return replace(text, size=text.size * min(1, width / max(text_width(text), 1)))
