"""The last stage of every engine: decodes raw reads under the plate formats, and withholds unsure ones."""

import math

from lprd._ext.patches import sharpness
from lprd.recognition.formats import PlateFormats
from lprd.recognition.gap import letters_before_gap
from lprd.recognition.stages import RawRead, Scene
from lprd.values import Box, Candidate, Picture, PlateRead

# Below this, a read is more likely a sign or a grille than a plate that could not be read.
MIN_PLATENESS = 0.3
# The chance that a text which reaches the picture's edge has lost no character.
_WHOLE_IF_CUT = 0.25
# One frame says little of so narrow a box. In video it needs only this plateness, and its next frames decide.
_DISTANT_WIDTH, MIN_DISTANT_PLATENESS = 52, 0.15


def is_distant(box: Box) -> bool:
    return box.width <= _DISTANT_WIDTH


class FormatCheck:
    def __init__(self, formats: PlateFormats, min_confidence: float) -> None:
        self._formats, self._min_confidence = formats, min_confidence

    def check(self, scene: Scene, raw_reads: list[RawRead]) -> list[PlateRead]:
        reads = []
        for raw in raw_reads:
            box, plateness = _within(raw.box, scene.luma), raw.plateness
            to_follow = scene.video and raw.rows is not None and is_distant(box)
            if plateness < (MIN_DISTANT_PLATENESS if to_follow else MIN_PLATENESS) or not box.width * box.height:
                continue
            # In video, the vote weighs a cut read against the other frames of its pass.
            whole = _WHOLE_IF_CUT if raw.cut and not scene.video else 1.0
            if not (candidates := self._formats.decode(raw.slots, plateness * whole)):
                continue
            text, confidence = candidates[0].text, _tempered(candidates[0].confidence, raw.temperature)
            candidates = Candidate(text, confidence), *candidates[1:]
            shown = text if confidence >= self._min_confidence else None
            crisp = sharpness(scene.luma, *box)
            marks = raw.stacked if len(raw.stacked) == len(text) else ()
            stacked = tuple(place for place, mark in enumerate(marks) if mark)
            read = PlateRead(
                shown, confidence, box, candidates, raw.slots, plateness, crisp,
                cut=raw.cut, rows=raw.rows, stacked=stacked, gap=letters_before_gap(text, raw.steps),
            )  # fmt: skip
            reads.append(read)
        return sorted(reads, key=lambda read: -read.confidence)


def _tempered(chance: float, temperature: float) -> float:
    """Only a chance above a half changes, so the candidates keep their order and their sum stays within 1."""
    if chance <= 0.5 or temperature == 1:
        return chance
    return 1 / (1 + math.pow(max(1 / chance - 1, 0), 1 / temperature))


def _within(box: Box, picture: Picture) -> Box:
    left, top = max(box.x, 0), max(box.y, 0)
    right, bottom = min(box.x + box.width, picture.shape[1]), min(box.y + box.height, picture.shape[0])
    return Box(left, top, max(right - left, 0), max(bottom - top, 0))
