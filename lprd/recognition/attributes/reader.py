"""Names a plate's state and its vehicle's colour from one view of them or several."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TypedDict

import numpy as np

from lprd.recognition.attributes import bodywork, colour, patch, state
from lprd.recognition.attributes.views import View
from lprd.recognition.formats.regions import load_regions, select
from lprd.recognition.models import Models
from lprd.recognition.networks.locator import Locator
from lprd.values import Colour, Floats


class Attributes(TypedDict):
    """As the fields of a PlateRead or a PlateEvent."""

    state: str | None
    state_confidence: float | None
    colour: Colour | None


class Evidence(NamedTuple):
    """The logits for one view. None where it can say nothing."""

    design: Floats | None
    paint: Floats | None


class _Parts(NamedTuple):
    locator: Locator
    designs: state.DesignNetwork
    paints: colour.ColourClassifier
    judge: state.StateJudge


class AttributeReader:
    """Loads its models on first use. May be called from many threads."""

    def __init__(self, models: Models, region: str = "auto", extra_formats: Sequence[Path] = ()) -> None:
        self._models, self._extra_formats = models, extra_formats
        self._names_states = any("us" in each.within for each in select(load_regions(extra_formats), region))
        self._parts: _Parts | None = None
        self._loading = threading.Lock()

    def load(self) -> _Parts:
        with self._loading:
            self._parts = self._parts or _Parts(
                self._models.shared(Locator),
                state.DesignNetwork(self._models),
                colour.ColourClassifier(self._models),
                state.StateJudge(self._extra_formats),
            )
            return self._parts

    def examine(self, view: View) -> Evidence:
        parts, design, paint = self.load(), None, None
        rows = patch.locate_rows(parts.locator, view.plate, view.box)
        plate = patch.cut_plate(view.plate, patch.plate_quads(patch.around_rows(rows)[None])[0])
        if self._names_states:
            design = parts.designs.logits(plate) + state.shape_evidence(patch.around_rows(rows))
        if view.vehicle is not None:
            quad = patch.vehicle_quad(view.in_vehicle(rows))
            if patch.shows_vehicle(view.vehicle, quad):
                vehicle = patch.cut_vehicle(view.vehicle, quad)
                if not colour.is_monochrome(vehicle):
                    paint = parts.paints.logits(bodywork.describe(vehicle, bodywork.plate_white(plate)))
        return Evidence(design, paint)

    def conclude(self, evidence: Sequence[Evidence], text: str | None) -> Attributes:
        """Views of one plate err together, so their logits are averaged and not added."""
        designs = [each.design for each in evidence if each.design is not None]
        paints = [each.paint for each in evidence if each.paint is not None]
        code, confidence = self.load().judge.name_state(np.mean(designs, axis=0), text) if designs else (None, None)
        named = colour.name_colour(np.mean(paints, axis=0)) if paints else None
        return Attributes(state=code, state_confidence=confidence, colour=named)
