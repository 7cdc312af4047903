"""The issuing state: what the plate's design says, weighed with what the format of its serial says."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lprd.recognition.attributes.patch import PLATE_SHAPE, standardised
from lprd.recognition.attributes.probabilities import softmax
from lprd.recognition.formats.prior import PlateFormats, Weights, log_priors
from lprd.recognition.formats.regions import load_regions
from lprd.recognition.models import Models
from lprd.recognition.networks import geometry
from lprd.recognition.networks.session import load_network
from lprd.values import Candidate, Floats, Picture

MODEL = "state.onnx"
_CODES = (
    "AK AL AR AS AZ CA CO CT DC DE FL GA GU HI IA ID IL IN KS KY LA MA MD ME MI MN MO MP MS MT NC ND NE NH NJ NM NV "
    "NY OH OK OR PA PR RI SC SD TN TX UT VA VI VT WA WI WV WY"
)
# The network's classes, in order. One more follows them: a foreign or unknown design.
STATES = tuple(_CODES.split())
UNKNOWN = len(STATES)
STEPS, OUTPUTS = 7, UNKNOWN + 1

# The serial of 99% of the tune split is at most this many times as wide as high. Wider ones are on longer, foreign
# plates, which the network cannot see, since its patch has one shape. Each height more adds this to their logit.
_WIDEST_SERIAL, _TOO_WIDE = 4.7, 10.0
# The share of vanity plates and of formats that are not described.
_FREE_TEXT = 0.2


@dataclass(frozen=True, slots=True)
class Calibration:
    """Fitted by scripts/models/calibrate_state.py."""

    # The powers to which the evidence of the design and of the serial are raised. The network sees the serial too.
    design: float = 1.4
    serial: float = 0.3
    # Added to the logit of an unknown design.
    unknown: float = 0.5
    min_confidence: float = 0.7


class DesignNetwork:
    def __init__(self, models: Models) -> None:
        height, width, channels = PLATE_SHAPE
        self._network = load_network(models.path(MODEL), (height, width * channels), (STEPS, OUTPUTS))

    def logits(self, plate: Picture) -> Floats:
        """The mean of what it says at each step across a plate's patch."""
        return np.asarray(self._network.evaluate(standardised(plate[None]).reshape(1, len(plate), -1))[0].mean(axis=0))


def shape_evidence(serial: Floats) -> Floats:
    """Logits to add, from the (4, 2) corners of the serial."""
    width, height = geometry.sizes(serial[None])[0]
    logits = np.zeros(OUTPUTS, np.float32)
    logits[UNKNOWN] = _TOO_WIDE * max(width / height - _WIDEST_SERIAL, 0)
    return logits


class StateJudge:
    def __init__(self, extra_formats: Sequence[Path] = ()) -> None:
        self.calibration = Calibration()
        regions = load_regions(extra_formats)
        codes = [f"us-{state.lower()}" for state in STATES]
        foreign = ",".join(code for code, region in regions.items() if "us" not in region.within)
        weights = Weights(free_when_named=_FREE_TEXT, foreign_when_named=0)
        self._formats = [PlateFormats(name, extra_formats, weights) for name in (*codes, foreign)]
        # A camera sees mostly its own state's plates, so a state's size counts for less than in full.
        sizes = np.sqrt([regions[code].weight for code in codes])
        self._log_prior = np.append(np.log(sizes / sizes.mean()), 0).astype(np.float32)

    def serial_evidence(self, text: str | None) -> Floats:
        """For each class, the logarithm of the chance that it issues this text."""
        evidence = np.array(log_priors(self._formats, text or ""), np.float32)
        return evidence if np.isfinite(evidence).all() else np.zeros_like(evidence)

    def chances(self, logits: Floats, serial_evidence: Floats) -> Floats:
        """The probability of each class, along the last axis."""
        calibration = self.calibration
        total = calibration.design * logits + calibration.serial * serial_evidence + self._log_prior
        total[..., UNKNOWN] += calibration.unknown
        return softmax(total)

    def reranked(self, logits: Floats, candidates: Sequence[Candidate], usual: PlateFormats) -> tuple[Candidate, ...]:
        """Under the formats of the states that the design points to, in place of the `usual` ones.

        The candidates keep their total, and none becomes surer than the first was: the design may mislead.
        """
        states = softmax(self.calibration.design * logits).astype(np.float64)
        weights = np.array(
            [
                confidence * (states @ np.exp(self.serial_evidence(text) - usual.log_prior(text)))
                for text, confidence in candidates
            ]
        )
        shares = weights / weights.sum() * sum(confidence for _, confidence in candidates)
        limit = candidates[0].confidence
        return tuple(Candidate(candidates[at].text, min(float(shares[at]), limit)) for at in np.argsort(-shares))

    def name_state(self, logits: Floats, text: str | None) -> tuple[str, float] | tuple[None, None]:
        chances = self.chances(logits, self.serial_evidence(text))
        best = int(chances.argmax())
        if best == UNKNOWN or chances[best] < self.calibration.min_confidence:
            return None, None
        return STATES[best], float(chances[best])
