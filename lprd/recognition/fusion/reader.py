"""Finds the rows of text in a fused picture, and reads them."""

import numpy as np

from lprd._ext.align import blend
from lprd.recognition.check import MIN_PLATENESS
from lprd.recognition.fusion.stack import FrameStack
from lprd.recognition.models import Models
from lprd.recognition.networks import geometry, reader
from lprd.recognition.networks.locator import Locator
from lprd.recognition.networks.plateness import Plateness, certainty, clues_of
from lprd.recognition.networks.session import load_network
from lprd.recognition.stages import RawRead, Regions, Scene
from lprd.values import Box, Floats, Picture

MODEL = "fused-reader.onnx"
# The corners of a blurred row are uncertain, so one whose certainty lies between these is also read larger and smaller.
_HOPELESS, _SURE = 0.03, 0.98
_RECROPS = np.array([geometry.SIGNS * scale for scale in ((1.06, 1.1), (0.96, 0.92))], np.float32)


class FusedReader:
    def __init__(self, models: Models) -> None:
        path = models.beside(MODEL, reader.MODEL) or models.path(reader.MODEL)
        self._network = load_network(path, geometry.READER_SHAPE, *reader.OUTPUT_SHAPES)
        self._locator, self._plateness = models.shared(Locator), Plateness.load(models)

    def read(self, stack: FrameStack, rows: Floats) -> RawRead:
        """`rows` are where single frames put the text. Of the result's box, only the size means anything."""
        picture, text = stack.picture(), geometry.bounds(geometry.block(rows)[None])
        found = self._locator.reject(Scene(picture, cropped=True), Regions(text, np.zeros(1, np.float32)))
        if found.rows and len(found.rows[0]) == len(rows):
            rows = (rows + found.rows[0]) / 2
        slots, plate_logit, *_ = self._read_rows(picture, rows)
        score, box = (float(found.scores[0]), found.boxes[0]) if found.rows else (0.0, text[0])
        plateness = self._plateness.of(clues_of(score, plate_logit, slots, 0.0))
        if _HOPELESS < certainty(slots) < _SURE and plateness >= MIN_PLATENESS:
            for count, cut in enumerate(_RECROPS, 2):
                slots = blend(slots, self._read_rows(picture, geometry.from_frame(rows, cut)).slots, 1 / count)
            plateness = self._plateness.of(clues_of(score, plate_logit, slots, 0.0))
        return RawRead(Box(*map(round, (box * stack.best_scale).tolist())), slots, plateness)

    def _read_rows(self, picture: Picture, rows: Floats) -> reader.Rows:
        return reader.interpreted(self._network.infer(picture, picture, geometry.reading_crops(rows)))
