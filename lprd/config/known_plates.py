"""The `known_plates` section."""

from pydantic import Field

from lprd.config.section import FilePath, Section


class KnownPlatesSection(Section):
    """For gates and weighbridges, where most vehicles are expected."""

    path: FilePath = Field(description="A text file with one plate on each line.")
    min_confidence: float = Field(
        0.9, ge=0.5, le=1, description="How likely a known plate must be before it replaces what was read."
    )
