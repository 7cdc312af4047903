"""The last stage of every engine: decodes readings under the plate formats, and withholds unsure ones."""

import cv2

from lprd.recognition.formats import PlateFormats
from lprd.recognition.stages import Reading, Scene, resized
from lprd.values import Box, Candidate, Picture, PlateRead

# Below this, a reading is more likely a sign or a grille than a plate that could not be read.
_LEAST_PLATENESS = 0.3


class FormatCheck:
    def __init__(self, formats: PlateFormats, min_confidence: float) -> None:
        self._formats, self._min_confidence = formats, min_confidence

    def check(self, scene: Scene, readings: list[Reading]) -> list[PlateRead]:
        reads = []
        for reading in readings:
            decoded, plateness = self._formats.decode(reading.slots), reading.plateness
            box = _within(reading.box, scene.luma)
            if not decoded or plateness < _LEAST_PLATENESS or not box.width * box.height:
                continue
            candidates = tuple(Candidate(text, confidence * plateness) for text, confidence in decoded)
            text, confidence = candidates[0]
            sure = confidence >= self._min_confidence
            sharpness = _sharpness(scene.luma, box)
            reads.append(
                PlateRead(
                    text if sure else None,
                    confidence,
                    box,
                    candidates,
                    reading.slots,
                    plateness,
                    sharpness,
                    reading.cut,
                )
            )
        return sorted(reads, key=lambda read: -read.confidence)


def _within(box: Box, picture: Picture) -> Box:
    left, top = max(box.x, 0), max(box.y, 0)
    right, bottom = min(box.x + box.width, picture.shape[1]), min(box.y + box.height, picture.shape[0])
    return Box(left, top, max(right - left, 0), max(bottom - top, 0))


def _sharpness(picture: Picture, box: Box) -> float:
    """Fine detail across the strokes against their contrast, at one size, so that small plates count as blurred."""
    middle = picture[box.y + box.height // 3 : box.y + box.height - box.height // 3, box.x : box.x + box.width]
    strip = resized(middle, (128, 6))
    detail = cv2.norm(strip[:, 1:], strip[:, :-1]) / strip.size**0.5
    return min(1.25 * detail / (float(cv2.meanStdDev(strip)[1][0, 0]) + 2), 1.0)
