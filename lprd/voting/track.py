"""One plate, followed from frame to frame."""

import math
from collections import Counter
from typing import NamedTuple
from weakref import WeakSet

from lprd.alphabet import fold
from lprd.recognition.formats import PlateFormats
from lprd.values import Candidate, Frame, PlateRead
from lprd.voting.motion import Motion
from lprd.voting.overlay import OverlayWatch
from lprd.voting.tally import Calibration, Tally

MOST_TEXTS = 16
# What a vote is worth when no frame showed the whole plate.
ONLY_CUT = 0.2
# A shorter read is believed only if it is this much better than those that showed more characters.
CLEARLY_BETTER = 1.5


class Observation:
    """One read, with what every track asks of it."""

    __slots__ = ("frame", "read", "tally", "text")

    def __init__(self, frame: Frame, read: PlateRead) -> None:
        self.frame, self.read = frame, read
        self.text = fold(read.candidates[0].text) if read.candidates else ""
        self.tally = Tally(read)


class Sight(NamedTuple):
    frame: Frame
    read: PlateRead
    text: str
    weight: float


class Announced:
    """What the world has been told of a pass."""

    __slots__ = ("changes", "departures", "key", "stood", "sure", "text", "time")

    def __init__(self, key: int) -> None:
        self.key = key
        self.text = ""
        self.time = 0.0
        self.changes = self.departures = 0
        self.sure = self.stood = False


class Track:
    def __init__(
        self, number: int, seen: Observation, scene: int, formats: PlateFormats, calibration: Calibration
    ) -> None:
        self.number = number
        self._formats, self._calibration = formats, calibration
        self.motion = Motion(seen.frame.time, seen.read.box)
        self.overlay = OverlayWatch(seen.frame, seen.read.box)
        self.tally = seen.tally
        self.scene = scene
        self.frames = 0
        self.whole = False
        # Seconds from its first frame to the camera's next one.
        self.first_interval = 0.0
        self.sight: Sight | None = None
        self.announced: Announced | None = None
        # Tracks seen in the same frame, which are therefore other plates.
        self.beside: WeakSet[Track] = WeakSet()
        self._texts: Counter[str] = Counter()
        self._count(seen, whole=not seen.read.cut)
        self._decide()
        self._offer(Sight(seen.frame, seen.read, seen.text, seen.tally.best))

    @property
    def agreeing(self) -> int:
        """How many frames, alone, read as the vote does."""
        return self._texts[self.text] if self.text else 0

    @property
    def formatted(self) -> bool:
        return self._formats.fits(self.text)

    def add(self, seen: Observation, scene: int, *, smoothly: bool) -> None:
        self.motion.move(seen.frame.time, seen.read.box, smoothly=smoothly)
        self.scene = scene
        hidden = self._shows_more_than(seen.text, seen.tally)
        self._count(seen, whole=not (hidden or seen.read.cut))
        if not hidden and self.tally.add(seen.tally):
            self._decide()
        self._offer(Sight(seen.frame, seen.read, seen.text, seen.tally.best))

    def absorb(self, other: "Track") -> None:
        """Takes over another piece of the same pass."""
        if other._shows_more_than(self.text, self.tally):
            self.tally = other.tally
        elif not self._shows_more_than(other.text, other.tally):
            self.tally.add(other.tally)
        if other.motion.time > self.motion.time:
            self.scene = other.scene
        self.motion.join(other.motion)
        self.overlay.moved |= other.overlay.moved
        self.frames += other.frames
        self.whole |= other.whole
        self._texts = Counter(dict((self._texts + other._texts).most_common(MOST_TEXTS)))
        for neighbour in other.beside:
            self.beside.add(neighbour)
            neighbour.beside.add(self)
        self._decide()
        if other.sight:
            self._offer(other.sight)

    def confidence_in(self, text: str) -> float:
        return next((confidence for candidate, confidence in self.candidates if fold(candidate) == text), 0.0)

    def _shows_more_than(self, text: str, tally: Tally) -> bool:
        """Whether that text is this plate with one end hidden, as by another car."""
        if not 0 < len(text) < len(self.text) or self.agreeing < 3 or self.confidence < 0.8:
            return False
        # The character next to the hidden ones may be half hidden, and misread.
        is_part = self.text.startswith(text[:-1]) or self.text.endswith(text[1:])
        return is_part and tally.best < CLEARLY_BETTER * self.tally.best

    def _count(self, seen: Observation, *, whole: bool) -> None:
        self.frames += 1
        if seen.text not in self._texts and len(self._texts) >= MOST_TEXTS:
            del self._texts[min(self._texts, key=self._texts.__getitem__)]
        self._texts[seen.text] += 1
        if whole:
            self.whole = True
            self.motion.note_whole(seen.read.box)

    def _decide(self) -> None:
        self.slots = self.tally.slots(self._calibration)
        self.candidates = _calibrated(
            self._formats.decode(self.slots), self._calibration, 1 if self.whole else ONLY_CUT
        )
        text, self.confidence = self.candidates[0] if self.candidates else ("", 0.0)
        self.text = fold(text)

    def _offer(self, sight: Sight) -> None:
        """A picture that reads as the vote does is surely of this vehicle, so it beats any that does not."""
        if self.sight is None or self._merit(sight) > self._merit(self.sight):
            self.sight = sight

    def _merit(self, sight: Sight) -> tuple[bool, float]:
        # The weight stops growing at an ample width, but a person still prefers the larger picture.
        return sight.text == self.text and not sight.read.cut, sight.weight * math.sqrt(sight.read.box.width)


def _calibrated(candidates: tuple[Candidate, ...], calibration: Calibration, scale: float) -> tuple[Candidate, ...]:
    if not candidates:
        return ()
    raw = min(max(candidates[0].confidence, 1e-9), 1 - 1e-9)
    odds = (raw / (1 - raw)) ** calibration.slope * math.exp(calibration.shift)
    best = odds / (1 + odds)
    # The runners-up share what the best one leaves.
    rest = (1 - best) / (1 - raw)
    others = (Candidate(text, scale * min(confidence * rest, best)) for text, confidence in candidates[1:])
    return Candidate(candidates[0].text, scale * best), *others
