"""The generated picture: upright stripes in colours that anyone would name alike."""

import base64
import io
from functools import lru_cache

from runtime.messages import Image

PALETTE = {
    "black": (0, 0, 0),
    "blue": (0, 60, 255),
    "green": (0, 170, 0),
    "orange": (255, 140, 0),
    "purple": (135, 0, 165),
    "red": (230, 0, 0),
    "yellow": (255, 240, 0),
}
MAX_STRIPES = 8
STRIPE_WIDTH = 112
HEIGHT = 224


@lru_cache(maxsize=1024)
def draw_stripes(colours: tuple[str, ...]) -> Image:
    from PIL import Image as Pillow

    row = Pillow.new("RGB", (len(colours), 1))
    row.putdata([PALETTE[colour] for colour in colours])
    file = io.BytesIO()
    row.resize((STRIPE_WIDTH * len(colours), HEIGHT), Pillow.Resampling.NEAREST).save(file, "PNG")
    return Image("image/png", base64.b64encode(file.getvalue()).decode())
