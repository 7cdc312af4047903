"""The template-based method: one-against-all SVMs on 16x10 pixels (section 2.3)."""

import cv2
import numpy as np

from lprd.recognition.models import Models
from lprd.recognition.negri.rows import HEIGHT, MARGIN
from lprd.recognition.negri.segmentation import Spans
from lprd.recognition.svm import Features, Kernel, Svm
from lprd.values import Floats, Picture

ROWS, COLUMNS = 16, 10
FEATURES = ROWS * COLUMNS
# A 1 or an I keeps some ground beside it: stretched to full width, it would be a blank.
MIN_WIDTH = HEIGHT * 3 // 7


def cut_out(strip: Picture, left: int, right: int, size: tuple[int, int]) -> Picture:
    """One character with a little margin, stretched to `size` and to the full range of grey."""
    spare = max((MIN_WIDTH - right + left + 1) // 2, 1)
    character = strip[MARGIN - 2 : 2 - MARGIN, max(left - spare, 0) : right + spare]
    small = cv2.resize(character, size, interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.normalize(small, small, 0, 255, cv2.NORM_MINMAX))


def pixel_features(strip: Picture, spans: Spans) -> Features:
    cuts = [cut_out(strip, left, right, (COLUMNS, ROWS)) for left, right in spans.tolist()]
    return np.array(cuts, np.uint8).reshape(-1, FEATURES)


def svm_file(kind: str, kernel: Kernel) -> str:
    return f"negri_{kind}_{kernel}.npz"


class PixelClassifier:
    def __init__(self, models: Models, kind: str, kernel: Kernel) -> None:
        self._svm = Svm.load(models, svm_file(kind, kernel), FEATURES)

    def classify(self, strip: Picture, spans: Spans) -> Floats:
        return self._svm.probabilities(pixel_features(strip, spans))
