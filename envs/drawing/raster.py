"""A scene as pixels. Pillow draws without smoothing, so all is drawn large and then reduced."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.drawing import cards, palette
from pokerzoo.envs.drawing.shapes import Box, Canvas, Card, Face, Path, Shape, Text
from pokerzoo.envs.poker.cards import SUIT_SYMBOLS

_OVERSAMPLING = 2
_CARD_ZOOM = 4
_CARD_MARGIN = 4  # room for the shadow
_STEPS = np.linspace(0, 1, 11)[1:, None]
_BEZIER = np.hstack([math.comb(3, k) * _STEPS**k * (1 - _STEPS) ** (3 - k) for k in range(4)])


def image_of(scene: Canvas, width: int) -> Image.Image:
    zoom = _OVERSAMPLING * width / scene.width
    height = round(scene.height * width / scene.width)
    image = Image.new("RGB", (width * _OVERSAMPLING, height * _OVERSAMPLING), palette.NIGHT)
    _Painter(image, zoom).paint(scene.shapes)
    return image.reduce(_OVERSAMPLING)


class _Painter:
    def __init__(self, image: Image.Image, zoom: float, origin: tuple[float, float] = (0, 0)):
        self.image, self.zoom, self.origin = image, zoom, origin
        self.draw = ImageDraw.Draw(image, "RGBA")

    def at(self, x: float, y: float) -> tuple[int, int]:
        return round((x + self.origin[0]) * self.zoom), round((y + self.origin[1]) * self.zoom)

    def paint(self, shapes: Iterable[Shape]) -> None:
        for shape in shapes:
            match shape:
                case Box():
                    self.box(shape)
                case Path():
                    self.path(shape)
                case Text():
                    self.text(shape)
                case Card():
                    sprite = _sprite(shape.face, shape.scale * self.zoom, shape.angle)
                    x, y = self.at(shape.x, shape.y)
                    self.image.paste(
                        sprite, (x - sprite.width // 2, y - sprite.height // 2), sprite
                    )

    def box(self, box: Box) -> None:
        spread = box.line / 2 if box.stroke else 0  # Pillow strokes inside an edge, SVG astride it
        across, down = box.width / 2 + spread, box.height / 2 + spread
        left, top = self.at(box.x - across, box.y - down)
        right, bottom = self.at(box.x + across, box.y + down)
        corners, radius = (
            (left, top, right - 1, bottom - 1),
            round((box.radius + spread) * self.zoom),
        )
        if box.glow:
            colours, mask = _glowing((right - left, bottom - top), radius, box.glow, box.fill)
            self.image.paste(colours, (left, top), mask)
        elif box.fill:
            self.draw.rounded_rectangle(corners, radius, box.fill)
        if box.stroke:
            line = max(1, round(box.line * self.zoom))
            self.draw.rounded_rectangle(corners, radius, outline=box.stroke, width=line)

    def path(self, path: Path) -> None:
        scale, turn = path.scale * self.zoom, math.radians(path.angle)
        rotation = np.array([[math.cos(turn), math.sin(turn)], [-math.sin(turn), math.cos(turn)]])
        for stroke in _flattened(path.outline):
            points = [(x, y) for x, y in stroke @ rotation * scale + self.at(path.x, path.y)]
            if path.fill:
                self.draw.polygon(points, path.fill)
            if path.stroke:
                self.draw.line(points, path.stroke, round(path.line * scale))
                for point in points:  # round joints and ends
                    self.draw.circle(point, max(0, path.line * scale / 2 - 0.5), path.stroke)

    def text(self, text: Text) -> None:
        """Draw text, with suit symbols and a bold weight, both of which Pillow's font lacks."""
        font = _font(round(text.size * self.zoom))
        runs = [run for run in re.split(f"([{SUIT_SYMBOLS}])", text.text) if run]
        widths = [
            0.8 * text.size if run in SUIT_SYMBOLS else font.getlength(run) / self.zoom
            for run in runs
        ]
        x = text.x - sum(widths) * {"start": 0, "middle": 0.5, "end": 1}[text.anchor]
        weight = text.size * self.zoom * (0.022 if text.bold else 0.006)
        for run, width in zip(runs, widths, strict=True):
            if run in SUIT_SYMBOLS:
                outline = cards.SUIT_OUTLINES[SUIT_SYMBOLS.index(run)]
                self.path(Path(outline, x + width / 2, text.y, text.size / 28, fill=text.fill))
            else:
                start = self.at(x, text.y + 0.35 * text.size)
                self.draw.text(start, run, text.fill, font, "ls", stroke_width=weight)
            x += width


@lru_cache(64)
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(max(size, 1))


@lru_cache(256)
def _flattened(outline: str) -> list[Array]:
    """Each stroke of an outline, as points."""
    strokes: list[list[Array]] = []
    for command, numbers in re.findall(r"([MLCZ])([^MLCZ]*)", outline):
        points = np.array(numbers.split(), float).reshape(-1, 2)
        if command == "M":
            strokes.append([])
        elif command == "C":
            points = _BEZIER @ np.vstack([strokes[-1][-1], points])
        elif command == "Z":
            points = strokes[-1][0][None]
        strokes[-1].extend(points)
    return [np.array(stroke) for stroke in strokes]


@lru_cache(4)
def _glowing(
    size: tuple[int, int], radius: int, centre: str, edge: str
) -> tuple[Image.Image, Image.Image]:
    distance = Image.radial_gradient("L").resize(size, Image.Resampling.BILINEAR)
    mask = Image.new("1", size)
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, *size), radius, 1)
    return ImageOps.colorize(distance, centre, edge), mask


@lru_cache(128)
def _card_image(face: Face) -> Image.Image:
    centre = cards.WIDTH / 2 + _CARD_MARGIN, cards.HEIGHT / 2 + _CARD_MARGIN
    size = round(2 * centre[0] * _CARD_ZOOM), round(2 * centre[1] * _CARD_ZOOM)
    under, half, over = cards.art_of(face)
    # Pillow blends colours only on an opaque image, so the card's outline is drawn apart.
    outline, image = Image.new("RGBA", size), Image.new("RGB", size)
    _Painter(outline, _CARD_ZOOM, centre).paint(under)
    for layer in (under + half, half):
        _Painter(image, _CARD_ZOOM, centre).paint(layer)
        image = image.transpose(Image.Transpose.ROTATE_180)
    _Painter(image, _CARD_ZOOM, centre).paint(over)
    image.putalpha(outline.getchannel("A"))
    return image


@lru_cache(256)
def _sprite(face: Face, zoom: float, angle: float) -> Image.Image:
    image = _card_image(face)
    size = round(image.width * zoom / _CARD_ZOOM), round(image.height * zoom / _CARD_ZOOM)
    image = image.resize(size, Image.Resampling.HAMMING)
    return image.rotate(-angle, Image.Resampling.BILINEAR, expand=True)
