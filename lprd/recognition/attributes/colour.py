"""The vehicle's colour, from the bodywork around its plate."""

from typing import get_args

import numpy as np

from lprd.recognition.attributes.bodywork import DAYLIGHT, LIGHT, PAINT, SURROUNDINGS, WARM_SHARE
from lprd.recognition.attributes.probabilities import softmax
from lprd.recognition.models import Models
from lprd.values import Colour, Floats, Picture

MODEL = "colour.npz"
COLOURS: tuple[Colour, ...] = get_args(Colour)
# The arrays of each of the two classifiers, whose names begin with `paint_` and `night_`.
ARRAYS = ("hidden", "hidden_bias", "output", "output_bias")

MIN_CONFIDENCE = 0.5
# Lamps seldom cover more than this share. Each tenth beyond it takes 5 from the logits of the cool colours.
_LAMP_SHARE = 0.1
_NOT_WARM = np.array([0 if name in ("red", "brown", "yellow") else 50 for name in COLOURS], np.float32)
# In levels. Less than this is the noise of a codec.
_MIN_CHROMA = 2.5


class ColourClassifier:
    """Two classifiers with one hidden layer each, on the features of bodywork.describe."""

    def __init__(self, models: Models) -> None:
        self._paint, self._night = (
            list(models.arrays(MODEL, [f"{part}_{name}" for name in ARRAYS]).values()) for part in ("paint", "night")
        )

    def logits(self, features: Floats) -> Floats | None:
        """One for each colour. None at night, when lamps decide what colour anything has."""
        day, night = _classify(features[LIGHT], *self._night)
        # A picture without detail may be night through a hazy windscreen, but not if the surroundings are light.
        if night > day and features[SURROUNDINGS] < DAYLIGHT:
            return None
        # A pale bumper or the road may outweigh red paint in the quantiles.
        return _classify(features[PAINT], *self._paint) - _NOT_WARM * max(float(features[WARM_SHARE]) - _LAMP_SHARE, 0)


def _classify(features: Floats, hidden: Floats, hidden_bias: Floats, output: Floats, output_bias: Floats) -> Floats:
    return np.asarray(np.maximum(features @ hidden + hidden_bias, 0) @ output + output_bias)


def is_monochrome(patch: Picture) -> bool:
    """Whether a BGR patch has one hue at most, as under infrared, where a dark car may look white."""
    pixels = patch[::2, ::2].reshape(-1, 3).astype(np.float32)
    pixels -= pixels.mean(axis=0)
    grey = pixels.mean(axis=1)
    tint = grey @ pixels / (grey @ grey + 1)
    departures = np.abs(pixels - np.outer(grey, tint)).max(axis=1)
    return bool(np.count_nonzero(departures > _MIN_CHROMA) < 0.01 * len(departures))


def name_colour(logits: Floats) -> Colour | None:
    chances = softmax(logits)
    best = int(chances.argmax())
    return COLOURS[best] if chances[best] >= MIN_CONFIDENCE else None
