"""The self-test's pictures where a site has none: the same each time, and easier than a real road."""

from collections.abc import Iterator

import numpy as np

from lprd.evaluation.dataset import PlateLabel
from lprd.recognition.formats import PlateFormats
from lprd.synthetic.camera import degrade
from lprd.synthetic.faces import Faces
from lprd.synthetic.lookalikes import render_lookalike
from lprd.synthetic.ornaments import Materials, texture
from lprd.synthetic.plate import UNIT, render_plate
from lprd.synthetic.scene import paste, pose
from lprd.values import Picture

SIZE = 400, 240
SEED = 2007


def rendered_set(formats: PlateFormats, count: int) -> Iterator[tuple[Picture, tuple[PlateLabel, ...]]]:
    """Every other picture has a plate of one of `formats`. The rest have a sign, overlay, badge or grille."""
    rng = np.random.default_rng(SEED)
    for number in range(count):
        has_plate = number % 2 == 0
        # Faces keep each glyph that they have drawn, which the daemon has no memory to spare for.
        materials = Materials(Faces())
        if has_plate:
            plate = render_plate(rng, text=formats.sample(rng), materials=materials)
        else:
            plate = render_lookalike(rng, materials)
        text_height = rng.uniform(14, 24)
        x, y = rng.uniform(0.4, 0.6, 2) * SIZE
        yaw, pitch, roll = rng.uniform(-1, 1, 3) * (25, 15, 8)
        corners = pose(plate, (x, y), text_height / UNIT, yaw, pitch, roll)
        picture = texture(rng, SIZE, 6) // 2
        paste(picture, plate, corners)
        (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
        label = PlateLabel(box=(left, top, right - left, bottom - top), text=plate.text)
        yield degrade(rng, picture, text_height, 0.4), (label,) if has_plate else ()
