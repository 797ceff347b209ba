"""A scene as SVG."""

from collections.abc import Iterable
from functools import cache
from html import escape

from pokerzoo.envs.drawing import palette
from pokerzoo.envs.drawing.cards import SUIT_OUTLINES, art_of
from pokerzoo.envs.drawing.shapes import Box, Canvas, Card, Face, Hotspot, Path, Shape, Text
from pokerzoo.envs.poker.cards import card_name

_FONTS = "-apple-system, 'Segoe UI', Roboto, 'Liberation Sans', Arial, sans-serif"
_SUIT_IDS = {outline: f"pz-suit{suit}" for suit, outline in enumerate(SUIT_OUTLINES)}


def svg_of(scene: Canvas, interactive: bool = False) -> str:
    """Write the scene as SVG. `interactive` adds the hotspots that the browser's script uses.

    An id always names the same drawing, so pictures can share a page.
    """
    hotspots = scene.hotspots if interactive else ()
    shapes = [*scene.shapes, *(shape for spot in hotspots for shape in spot.preview)]
    faces = dict.fromkeys(shape.face for shape in shapes if isinstance(shape, Card))
    suits = (_tag("path", id=name, d=outline) for outline, name in _SUIT_IDS.items())
    content = [
        _tag("defs", "".join([*suits, *map(_face, faces)])),
        _tag("rect", width=scene.width, height=scene.height, fill=palette.NIGHT),
        _shapes(scene.shapes),
        *map(_hotspot, hotspots),
    ]
    return _tag(
        "svg",
        "".join(content),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {scene.width} {scene.height}",
        width=scene.width,
        role="group" if interactive else "img",
        aria_label=scene.title,
        font_family=_FONTS,
        stroke_linecap="round",
        stroke_linejoin="round",
        data_deck=f"{scene.deck.x:g} {scene.deck.y:g}",
    )


def _tag(name: str, content: str = "", /, **attributes: str | float | None) -> str:
    written = "".join(
        f' {key.replace("_", "-")}="{escape(value) if isinstance(value, str) else round(value, 2)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{written}>{content}</{name}>" if content else f"<{name}{written}/>"


def _shapes(shapes: Iterable[Shape]) -> str:
    return "".join(map(_shape, shapes))


def _shape(shape: Shape) -> str:
    match shape:
        case Box():
            return _box(shape)
        case Path():
            return _path(shape)
        case Text():
            return _text(shape)
        case Card():
            link = f"#{_face_id(shape.face)}"
            return _tag("use", href=link, transform=_pose(shape), data_place=shape.place)


def _pose(shape: Path | Card) -> str:
    return (
        f"translate({shape.x:.1f} {shape.y:.1f}) rotate({shape.angle:.1f}) scale({shape.scale:.2f})"
    )


def _paint(shape: Box | Path, fill: str) -> dict[str, str | float]:
    outline: dict[str, str | float] = {"stroke": shape.stroke, "stroke_width": shape.line}
    return {"fill": fill or "none", **(outline if shape.stroke else {})}


def _box(box: Box) -> str:
    gradient, fill = "", box.fill
    if box.glow:
        name = f"pz-{box.glow[1:]}-{box.fill[1:]}"
        stops = _tag("stop", stop_color=box.glow) + _tag("stop", offset=1, stop_color=box.fill)
        gradient, fill = _tag("radialGradient", stops, id=name, r=0.7), f"url(#{name})"
    left, top = box.x - box.width / 2, box.y - box.height / 2
    return gradient + _tag(
        "rect",
        x=left,
        y=top,
        width=box.width,
        height=box.height,
        rx=box.radius,
        **_paint(box, fill),
    )


def _path(path: Path) -> str:
    paint = _paint(path, path.fill)
    if path.outline in _SUIT_IDS:
        return _tag("use", href=f"#{_SUIT_IDS[path.outline]}", transform=_pose(path), **paint)
    return _tag("path", d=path.outline, transform=_pose(path), **paint)


def _text(text: Text) -> str:
    return _tag(
        "text",
        escape(text.text),
        x=text.x,
        y=text.y + 0.35 * text.size,
        font_size=text.size,
        font_weight=600 if text.bold else None,
        text_anchor=text.anchor,
        fill=text.fill,
    )


def _face_id(face: Face) -> str:
    name = "back" if face.card < 0 else card_name(face.card)
    return f"pz-{name}{'-wild' * face.wild}{'-private' * face.private}{'-dim' * face.dim}"


@cache
def _face(face: Face) -> str:
    under, half, over = map(_shapes, art_of(face))
    return _tag(
        "g", under + half + _tag("g", half, transform="rotate(180)") + over, id=_face_id(face)
    )


def _hotspot(spot: Hotspot) -> str:
    preview = _tag("g", _shapes(spot.preview), data_preview=spot.action, visibility="hidden")
    return preview + _tag("g", _box(spot.area), data_action=spot.action)
