"""The two pieces of real reading that the built-in scenarios call for."""

import base64
import io
import re
from collections.abc import Mapping
from itertools import groupby

from runtime.messages import Image

SAMPLES = 64

# A viewer's idea of each colour, on purpose not the values that the pictures are drawn with.
_COLOURS = {
    "black": (0, 0, 0),
    "blue": (0, 0, 255),
    "green": (0, 128, 0),
    "orange": (255, 165, 0),
    "purple": (128, 0, 128),
    "red": (255, 0, 0),
    "white": (255, 255, 255),
    "yellow": (255, 255, 0),
}
_DEFINED = re.compile(r"^(\w+) = (\d+)$", re.MULTILINE)
_DOCUMENTED = re.compile(r"`(\w+)` defaults to (\d+)")


def colours_across(image: Image) -> list[str]:
    """The colours met on the way across the picture, from left to right."""
    from PIL import Image as Pillow

    with Pillow.open(io.BytesIO(base64.b64decode(image.base64))) as picture:
        row = picture.convert("RGB").resize((SAMPLES, 1), Pillow.Resampling.NEAREST).tobytes()
    pixels = (pixel for pixel, _ in groupby(row[at : at + 3] for at in range(0, len(row), 3)))
    return [name for name, _ in groupby(map(_nearest_colour, pixels))]


def _nearest_colour(pixel: bytes) -> str:
    def distance(name: str) -> int:
        return sum((a - b) ** 2 for a, b in zip(_COLOURS[name], pixel, strict=True))

    return min(_COLOURS, key=distance)


def contradictions(files: Mapping[str, str]) -> list[str]:
    """A sentence for each setting whose documented default is not the one in the source."""
    defined = {
        name: (value, path)
        for path, text in files.items()
        for name, value in _DEFINED.findall(text)
    }
    return [
        f"{name} is {defined[name][0]} in {defined[name][1]}, but {value} in {path}."
        for path, text in files.items()
        for name, value in _DOCUMENTED.findall(text)
        if name in defined and defined[name][0] != value
    ]
