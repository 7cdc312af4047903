"""Notices when the picture jumps to another scene: an edit in a file, or a camera that turns to its next preset."""

import cv2
import numpy as np

from lprd.values import Picture

LEAST_CORRELATION = 0.6
# Grey levels; a flat or dark picture correlates poorly with itself.
LEAST_CHANGE = 10


def thumbnail(luma: Picture) -> Picture:
    """Means of scattered pixels: reading every pixel would cost more than the rest of the vote."""
    sampled = cv2.resize(luma, (48, 36), interpolation=cv2.INTER_NEAREST)
    return np.asarray(cv2.resize(sampled, (12, 9), interpolation=cv2.INTER_AREA))


def is_cut(before: Picture, after: Picture) -> bool:
    """Takes thumbnails. Correlation ignores a change of exposure and the pulses of an infrared lamp."""
    if cv2.norm(before, after, cv2.NORM_L1) < LEAST_CHANGE * before.size:
        return False
    return bool(cv2.matchTemplate(before, after, cv2.TM_CCOEFF_NORMED)[0, 0] < LEAST_CORRELATION)
