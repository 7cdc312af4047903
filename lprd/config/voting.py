"""How the reads of many frames become one event."""

from typing import Self

from pydantic import Field, model_validator

from lprd.config.section import Duration, Section


class VotingSettings(Section):
    min_confidence: float = Field(default=0.5, ge=0, le=1, description="Below this, a pass is reported as unread.")
    sure_confidence: float = Field(
        default=0.9,
        gt=0,
        lt=1,
        description="From this on, a vote is announced at once, with the vehicle still in view.",
    )
    lost_after: Duration = Field(default=2.0, gt=0, description="A plate unseen for this long has gone.")
    stood_after: Duration = Field(
        default=5.0, gt=0, description="A plate in view for this long is reported without waiting for it to leave."
    )
    rejoin_within: Duration = Field(
        default=15.0, description="A plate that returns within this time of its last sight continues its pass."
    )
    rejoin_parked_within: Duration = Field(
        default=600.0, description="The same, for a plate that vanished while standing and returns in the same place."
    )

    @model_validator(mode="after")
    def _thresholds_in_order(self) -> Self:
        if self.min_confidence > self.sure_confidence:
            raise ValueError("min_confidence must not be above sure_confidence")
        return self
