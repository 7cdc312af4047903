from collections.abc import Sequence

from lprd.values import Candidate, Slots

class Decoder:
    def __init__(self, free_lengths: Sequence[float], stay: float, gain: float, sharpness: float) -> None:
        """`free_lengths` is the prior of free text by length (the last stands for longer ones too), and `stay` the
        chance that a letter follows a letter in it, or a digit a digit. Slots are raised to the power `sharpness`,
        and each character multiplies the likelihood by `gain`."""
    def add(self, pieces: list[tuple[tuple[float, tuple[str, ...]], ...]], share: float, native: bool) -> None:
        """Adds one format. Raises OverflowError when the trie grows past a million nodes."""
    def decode(
        self, slots: Slots, most: int, shortest: int, longest: int, share: float
    ) -> tuple[tuple[Candidate, ...], float]:
        """The likeliest texts, with `share` of their posteriors, and the sum of likelihood times prior over all."""
    def describe(self, symbols: bytes) -> tuple[float, bool]:
        """A text's log prior, and whether a native format allows it."""
    def likelihood(self, slots: Slots, symbols: bytes) -> float: ...
