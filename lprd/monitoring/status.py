"""The daemon's state at one moment: all that metrics, health and the console know of it."""

from collections.abc import Mapping
from dataclasses import dataclass

from lprd.capture.camera import CameraStatus
from lprd.config.cameras import CameraSettings
from lprd.config.root import Config
from lprd.hotlist.manager import HotlistStatus
from lprd.monitoring.self_test import SelfTestStatus
from lprd.outputs.delivery_worker import OutputStatus
from lprd.pipeline.frame_selector import FrameCounts
from lprd.pipeline.quality_stats import Latencies, QualityStats
from lprd.pipeline.stage_stats import StageTotals
from lprd.store.store import StoreStatus


@dataclass(frozen=True, slots=True)
class CameraSnapshot:
    settings: CameraSettings
    capture: CameraStatus
    counts: FrameCounts
    quality: QualityStats
    latencies: Latencies
    # Lost to overload or to an error, at any step.
    dropped: int = 0
    # Its frames end in an internal error.
    failing: bool = False

    @property
    def name(self) -> str:
        return self.settings.name

    @property
    def captured(self) -> int:
        return self.counts.captured + self.capture.dropped


@dataclass(frozen=True, slots=True, kw_only=True)
class Status:
    config: Config
    cameras: tuple[CameraSnapshot, ...]
    stages: Mapping[str, StageTotals]
    lists: tuple[HotlistStatus, ...]
    outputs: tuple[OutputStatus, ...]
    store: StoreStatus
    self_test: SelfTestStatus
    # Messages by camera and type; hits by list, and by kind or "held".
    events: Mapping[tuple[str, str], int]
    hits: Mapping[tuple[str, str], int]
    workers: int
    internal_errors: int = 0
    # How long the workers have been stuck on one batch, or failing on every frame of every camera.
    stalled_seconds: float = 0.0
    # Which cameras lose too many frames.
    overload: str | None = None
    clock_trusted: bool = True
    position_known: bool = False
    consoles_attached: int = 0
    consoles_audible: int = 0
    reload_error: str | None = None
    metrics_error: str | None = None
    console_error: str | None = None
