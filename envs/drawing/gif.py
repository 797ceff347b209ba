"""A hand as an animated GIF."""

import io
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from pokerzoo.envs.checks import whole_number
from pokerzoo.envs.drawing.palette import FELT_EVEN
from pokerzoo.envs.drawing.scene import Scene
from pokerzoo.envs.drawing.shapes import Box, Card, Shape
from pokerzoo.envs.drawing.story import Beat

MIN_WIDTH, MAX_WIDTH = 200, 2080
MAX_PIXELS = 10**9  # Pillow holds every frame until it writes, at a byte a pixel
_FLIGHT_MS, _DROP_MS, _MOVE_MS, _SHOWDOWN_MS = 60, 90, 520, 4000
_FLIGHT = (0.45, 0.85)  # how far a card has come, frame by frame
_EXACT_COLOURS = 32  # felt, paper and the like, where a tint would show
_FAR = 50  # a card that moves less is only making room


def gif_of(beats: Sequence[Beat], width: int) -> bytes:
    width = whole_number("width", width, MIN_WIDTH, MAX_WIDTH)
    most_frames = sum(1 + len(beat.midway) for beat in beats) * (1 + len(_FLIGHT))
    if most_frames * width**2 > MAX_PIXELS:
        raise ValueError(f"{len(beats) - 1:,} moves are too many for a GIF {width} pixels wide")
    scenes, durations = zip(*_frames(beats), strict=True)
    # One palette and no dithering: what stands still then costs nothing after the first frame.
    colours = _palette_for([scenes[0], scenes[len(scenes) // 2], scenes[-1]], width)
    first, *rest = (
        _image(scene, width).quantize(palette=colours, dither=Image.Dither.NONE) for scene in scenes
    )
    file = io.BytesIO()
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return file.getvalue()


def _frames(beats: Sequence[Beat]) -> Iterator[tuple[Scene, int]]:
    previous = None
    for beat in beats:
        view, move = beat.view, beat.lines[0]
        stills = [(still.scene().captioned(move), _DROP_MS) for still in beat.midway]
        if view.table.hand_over:
            stills.append((view.captioned(move), _SHOWDOWN_MS))
        else:
            stills.append((view.scene().captioned(move, " ".join(beat.lines[1:])), _MOVE_MS))
        for scene, duration in stills:
            if previous:
                yield from ((flight, _FLIGHT_MS) for flight in _in_flight(previous, scene))
            yield scene, duration
            previous = scene


def _in_flight(before: Scene, after: Scene) -> Iterator[Scene]:
    """Return the scene `after`, with the cards that move still on their way."""
    origins = {shape.place: shape for shape in before.shapes if isinstance(shape, Card)}
    still: list[Shape] = []
    flights: list[tuple[Card, Card]] = []
    for shape in after.shapes:
        if isinstance(shape, Card) and shape.place is not None:
            origin = origins.get(shape.place) or Card(shape.face, *after.deck, shape.scale)
            if math.dist((origin.x, origin.y), (shape.x, shape.y)) > _FAR:
                flights.append((origin, shape))
                continue
        still.append(shape)
    for share in _FLIGHT if flights else ():
        moving = [
            replace(to, x=at.x + share * (to.x - at.x), y=at.y + share * (to.y - at.y))
            for at, to in flights
        ]
        yield replace(after, shapes=(*still, *moving))


def _image(scene: Scene, width: int) -> Image.Image:
    """Draw the scene with even felt, since a GIF's few colours would turn its glow into bands."""
    shapes = tuple(
        replace(shape, fill=FELT_EVEN, glow="") if isinstance(shape, Box) and shape.glow else shape
        for shape in scene.shapes
    )
    return replace(scene, shapes=shapes).image(width)


def _palette_for(samples: Sequence[Scene], width: int) -> Image.Image:
    images = [_image(scene, width) for scene in samples]
    strip = Image.new("RGB", (width * len(images), images[0].height))
    for index, image in enumerate(images):
        strip.paste(image, (index * width, 0))
    commonest = sorted(strip.getcolors(strip.width * strip.height) or [], reverse=True)
    exact = np.array([colour for _, colour in commonest[:_EXACT_COLOURS]])
    others = strip.quantize(255 - len(exact), Image.Quantize.MAXCOVERAGE)  # 255: one is "unchanged"
    others.putpalette([*exact.ravel().tolist(), *(others.getpalette() or [])])
    return others
