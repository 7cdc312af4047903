"""The stages by name, and the engines that are lists of them."""

import pkgutil
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from lprd.errors import LprdError
from lprd.recognition.models import Models


class Stage(NamedTuple):
    step: Literal["propose", "reject", "read"]
    # Imported on use, so that one engine does not wait for another's libraries.
    source: str
    # A rejecter that also finds the text in a picture that is known to be one plate.
    locates: bool = False

    def build(self, models: Models) -> Any:
        factory: Callable[[Models], Any] = pkgutil.resolve_name(f"lprd.recognition.{self.source}")
        return models.shared(factory)


STAGES = {
    "scan": Stage("propose", "scan:RunScan"),
    "haar": Stage("reject", "haar:HaarCascade"),
    "locator": Stage("reject", "networks.locator:Locator", locates=True),
    "reader": Stage("read", "networks.reader:RowReader"),
    "wang-lee": Stage("read", "wang_lee:WangLeeReader"),
    "morphology": Stage("propose", "negri.morphology:Morphology"),
    "clues": Stage("reject", "negri.clues:Clues"),
    "negri-rbf": Stage("read", "negri.reader:rbf_reader"),
    "negri-quadratic": Stage("read", "negri.reader:quadratic_reader"),
    "negri-shapes": Stage("read", "negri.reader:shape_reader"),
}

ENGINES = {
    "default": ("scan", "haar", "locator", "reader"),
    "wang-lee": ("scan", "haar", "wang-lee"),
    "negri": ("morphology", "clues", "negri-rbf"),
}


def stage_names(engine: str, stages: Sequence[str] | None = None) -> tuple[str, ...]:
    """The engine's stages, or the given ones if they make a cascade."""
    if engine not in ENGINES:
        raise LprdError(f"there is no engine {engine!r}; choose from {', '.join(ENGINES)}")
    if stages is None:
        return ENGINES[engine]
    for name in stages:
        if name not in STAGES:
            raise LprdError(f"there is no stage {name!r}; choose from {', '.join(STAGES)}")
    if [STAGES[name].step for name in stages] != ["propose", *["reject"] * (len(stages) - 2), "read"]:
        steps = ", ".join(f"{name} ({STAGES[name].step})" for name in stages)
        raise LprdError(f"stages must be one that proposes, any that reject, then one that reads, not: {steps}")
    return tuple(stages)
