"""Shift-and-add super-resolution: the mean of a plate's frames, each registered to the mean so far."""

import math
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from lprd._ext.registration import register
from lprd.recognition.networks import geometry
from lprd.values import Floats, Picture

# (2, 3): an affine map from the fused picture's pixels, counted from its centre, to a frame's.
Pose: TypeAlias = NDArray[np.float64]

SHAPE = 72, 176
# The text is enlarged to fit this size. The rest of the picture is room for what the first frame's corners missed.
TEXT_HEIGHT, TEXT_WIDTH = 42, 100
# Around the text: the plate's edges are easier to register than its blurred characters.
MARGIN = 12
MIN_CORRELATION = 0.75
# A frame's weight grows as this power of the plate's size in it.
SIZE_POWER = 5
# Frame pixels to one of the fused picture. A larger plate would alias, and is as legible in one frame.
MAX_SCALE = 1.6
# The radius is in frame pixels.
UNSHARP_RADIUS, UNSHARP_AMOUNT = 0.6, 2.6
_CENTRE = np.array(SHAPE[::-1]) / 2


def scale_for(rows: Floats) -> float:
    """Frame pixels to one of the fused picture, for text with these (rows, 4, 2) corners."""
    _, along, down, _ = geometry.axes(geometry.block(rows)).tolist()
    return 2 * max(math.hypot(*along) / TEXT_WIDTH, math.hypot(*down) / TEXT_HEIGHT, 1e-5)


def has_room_for(rows: Floats) -> bool:
    """Takes corners in the fused picture."""
    return all(2 < x < SHAPE[1] - 2 and 2 < y < SHAPE[0] - 2 for x, y in rows.reshape(-1, 2).tolist())


class FrameStack:
    """Its memory and the cost of a frame do not grow with the number of frames."""

    def __init__(self, luma: Picture, rows: Floats) -> None:
        """`rows` are the corners of the text in the first frame."""
        centre, along, down, _ = geometry.axes(geometry.block(rows)).tolist()
        scale, angle = scale_for(rows), math.atan2(along[1], along[0])
        cosine, sine = scale * math.cos(angle), scale * math.sin(angle)
        # In the latest frame that showed the plate.
        self.pose: Pose = np.array([(cosine, -sine, centre[0]), (sine, cosine, centre[1])])
        # The text's half width and half height in the fused picture.
        self.extent = math.hypot(*along) / scale, math.hypot(*down) / scale
        self.frames = 0
        self.weight = self.best_scale = 0.0
        self._mean = np.zeros(SHAPE, np.float32)
        self.add(luma)

    @property
    def scale(self) -> float:
        (a, b, _), (c, d, _) = self.pose.tolist()
        return math.sqrt(abs(a * d - b * c))

    @property
    def centre(self) -> complex:
        return complex(*self.pose[:, 2].tolist())

    @property
    def depth(self) -> float:
        """How many frames like the latest it is worth."""
        return float(self.weight / self.scale**SIZE_POWER)

    def find(self, luma: Picture, centre: complex, growth: float = 1.0) -> bool:
        """Looks for the plate near `centre`, at about `growth` times its last size, and moves `pose` there."""
        pose = self.pose * growth
        pose[:, 2] = centre.real, centre.imag
        found = register(luma, self._mean, self.extent[0] + MARGIN, self.extent[1] + MARGIN, pose) >= MIN_CORRELATION
        if found := found and self._shows_whole_text(pose, luma):
            self.pose = pose
        return found

    def add(self, luma: Picture) -> None:
        """Adds the frame in which the plate was last found."""
        # OpenCV counts from pixel centres.
        x, y = (0.5 - _CENTRE).tolist()
        warp = np.array([(along, down, at + along * x + down * y - 0.5) for along, down, at in self.pose.tolist()])
        # Cubic takes four times as long. Over many frames, linear only adds a blur that `picture` takes out.
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        enlarged = cv2.warpAffine(luma, warp, SHAPE[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
        scale = self.scale
        self.frames += 1
        self.weight += scale**SIZE_POWER
        self.best_scale = max(self.best_scale, scale)
        cv2.accumulateWeighted(enlarged, self._mean, scale**SIZE_POWER / self.weight)

    def picture(self) -> Picture:
        """Sharpened and stretched, since the mean holds finer detail and shades than any frame."""
        blurred = cv2.GaussianBlur(self._mean, (0, 0), UNSHARP_RADIUS / self.best_scale)
        sharp = cv2.addWeighted(self._mean, 1 + UNSHARP_AMOUNT, blurred, -UNSHARP_AMOUNT, 0)
        return np.asarray(cv2.normalize(sharp, blurred, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U), np.uint8)

    def from_frame(self, points: Floats) -> Floats:
        """Takes (rows, corners, 2) points of the latest frame to the fused picture."""
        back = cv2.invertAffineTransform(self.pose)
        back[:, 2] += _CENTRE
        return np.asarray(cv2.transform(points, back), np.float32)

    def _shows_whole_text(self, pose: Pose, luma: Picture) -> bool:
        width, height = self.extent
        return all(
            abs(along) * width + abs(down) * height <= min(middle, side - middle)
            for (along, down, middle), side in zip(pose.tolist(), luma.shape[::-1], strict=True)
        )
