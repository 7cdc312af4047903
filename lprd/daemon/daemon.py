"""The whole pipeline, from cameras to outputs, built from a config."""

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from lprd.capture.recordings import start_of
from lprd.config.cameras import CameraSettings
from lprd.config.root import Config
from lprd.daemon.cameras import CameraRunner, CameraRunners
from lprd.daemon.inbox import Inbox
from lprd.daemon.listeners import Listener
from lprd.daemon.look_back import end_delisted, look_back
from lprd.daemon.position import PositionSource
from lprd.errors import LprdError
from lprd.hotlist.manager import HotlistManager
from lprd.monitoring.endpoint import metrics_server
from lprd.monitoring.health import diagnosis, health_report
from lprd.monitoring.metrics import new_registry
from lprd.monitoring.overload import OverloadDetector
from lprd.monitoring.self_test import SelfTest
from lprd.monitoring.status import Status
from lprd.outputs.dispatcher import Dispatcher
from lprd.pipeline.event_builder import EventBuilder
from lprd.pipeline.frame_selector import Reads
from lprd.pipeline.origins import CameraOrigin, Origin, RecordingOrigin
from lprd.pipeline.stage_stats import StageStats
from lprd.pipeline.workers import WorkerPool, default_workers
from lprd.recognition.recognizer import Recognizer
from lprd.store.store import Store
from lprd.store.verdicts import Verdicts
from lprd.util.clock import Clock
from lprd.util.http_server import HttpServer
from lprd.util.throttle import freeze_long_lived_objects
from lprd.values import Frame, PlateEvent
from lprd.voting.voter import Voter

if TYPE_CHECKING:
    from lprd.console.server import Console

log = logging.getLogger(__name__)

# What outputs have not taken by then waits in the outbox for the next start.
DRAIN_SECONDS = 3.0
DRAIN_AFTER_FILES_SECONDS = 10.0
HEALTH_SECONDS = 3.0


class Daemon:
    """Runs inside `with`. One thread calls `run_periodic_tasks` a few times a second, and `reload`."""

    def __init__(self, config: Config, subscribers: Sequence[Callable[[PlateEvent], None]] = ()) -> None:
        self.config = config
        self.clock = Clock()
        self.reload_error: str | None = None
        self.endpoint: Listener[HttpServer] = Listener("metrics")
        self.console: Listener[Console] = Listener("console")
        self._subscribers = subscribers
        self._overload = OverloadDetector()
        self._health_due = 0.0

    def __enter__(self) -> Self:
        config = self.config
        recognizer = Recognizer(**config.recognizer_options())
        correct = _known_plate_correction(config)
        # Closed in reverse: cameras first, so that their last passes are stored and sent.
        with ExitStack() as parts:
            self._start_delivery(parts, recognizer)
            self.registry = new_registry(self.status, self.store.history)
            self.hotlists = HotlistManager(
                config.hotlists,
                config.matching,
                config.state_dir,
                self.clock,
                on_listed=lambda listed: look_back(listed, self.store, self.alerts),
                on_checked=lambda loading: end_delisted(self.store, self.alerts, loading),
            )
            self.alerts = self.store.alert_manager(self.hotlists.match, self._publish, config.matching.repeat_after)
            self.alerts.correct, self.alerts.permits = correct, self.hotlists.permits
            self.verdicts = Verdicts(self.store, self.alerts)
            self.position = PositionSource(config.position, self.clock)
            self.position.start()
            parts.callback(lambda: self.position.close())
            self.hotlists.start()
            parts.callback(self.hotlists.close)
            self.inbox = Inbox(config.state_dir, self.store, self.alerts)
            self.inbox.start()
            parts.callback(self.inbox.close)

            pool = WorkerPool(_workers(config))
            parts.callback(pool.close)
            self.runners = CameraRunners(pool, StageStats(recognizer), self._new_events, self._show)
            self.self_test = SelfTest(config.self_test, recognizer, self.runners.errors, pool.has_time_to_spare)
            self._open_servers(config)
            freeze_long_lived_objects()
            parts.callback(self.runners.close)
            self.runners.configure(config.cameras)
            self.self_test.start()
            parts.callback(lambda: self.self_test.close())
            self._parts = parts.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._parts.close()

    @property
    def finished(self) -> bool:
        """Every source is a file that has ended."""
        return all(runner.finished for runner in self.runners)

    def run_periodic_tasks(self) -> None:
        self.runners.notice_silence()
        self._overload.observe(lambda: (runner.snapshot() for runner in self.runners), self.clock.uptime())
        self.endpoint.retry()
        self.console.retry()
        if self.clock.uptime() >= self._health_due:
            self._health_due = self.clock.uptime() + HEALTH_SECONDS
            self.outputs.report_health(lambda: health_report(self.status()))

    def status(self) -> Status:
        runners, console = self.runners, self.console.server
        return Status(
            config=self.config,
            cameras=tuple(runner.snapshot() for runner in runners),
            stages=runners.stage_stats.snapshot(),
            lists=self.hotlists.states(),
            outputs=tuple(self.outputs.status()),
            store=self.store.status(),
            self_test=self.self_test.status(),
            events=self.alerts.sent.copy(),
            hits=self.alerts.hits.copy(),
            workers=runners.pool.size,
            internal_errors=runners.errors.count,
            stalled_seconds=runners.stalled_seconds(),
            overload=self._overload.cause,
            clock_trusted=self.clock.now().trusted,
            position_known=self.position.now() is not None,
            consoles_attached=console.attached if console else 0,
            consoles_audible=console.audible if console else 0,
            reload_error=self.reload_error,
            metrics_error=self.endpoint.error,
            console_error=self.console.error,
        )

    def stalled_seconds(self) -> float:
        return max(self.runners.stalled_seconds(), self.store.status().stalled_seconds)

    def reload(self, load: Callable[[], Config]) -> None:
        try:
            self._apply(load())
        except LprdError as error:
            self.reload_error = str(error)
            log.error("the new config was refused, and the old one stays in force: %s", error)
        except Exception as error:
            self.reload_error = "an internal error"
            self.runners.errors.survive("applying the config", error)
        else:
            self.reload_error = None
            log.info("the new config is in force")

    def _apply(self, new: Config) -> None:
        old, recognizer = self.config, self.runners.stage_stats.recognizer
        if new.state_dir != old.state_dir:
            raise LprdError("`state_dir` cannot change without a restart")
        # Models and formats may have changed on disk under the same names.
        if new.recognizer_options() != old.recognizer_options() or new.models or new.formats:
            recognizer = Recognizer(**new.recognizer_options())
        correct = _known_plate_correction(new)
        cameras = [camera.name for camera in new.cameras]
        try:
            self._open_servers(new)
            self.outputs.configure(new.outputs, unit=new.unit, cameras=cameras, fits_format=recognizer.formats.fits)
        except LprdError:
            self._open_servers(old, must_listen=False)
            raise

        # Nothing below can be refused.
        self.config = new
        self.store.configure(new.store)
        self.hotlists.reconfigure(new.hotlists, new.matching)
        self.alerts.repeat_after, self.alerts.correct = new.matching.repeat_after, correct
        if new.position != old.position:
            self.position.close()
            self.position = PositionSource(new.position, self.clock)
            self.position.start()
        self.runners.pool.resize(_workers(new))
        self.runners.stage_stats.use(recognizer)
        new_voters = bool(new.formats) or _voting(new) != _voting(old)
        self.runners.configure(new.cameras, new_voters=new_voters)
        self.self_test.close()
        self.self_test = SelfTest(
            new.self_test, recognizer, self.runners.errors, self.runners.pool.has_time_to_spare, self.self_test
        )
        self.self_test.start()

    def _start_delivery(self, parts: ExitStack, recognizer: Recognizer) -> None:
        config = self.config
        self.store = Store(config.state_dir, config.store, self.clock)
        parts.callback(self.store.close)
        cameras = [camera.name for camera in config.cameras]
        self.outputs = Dispatcher(
            self.store, config.outputs, unit=config.unit, cameras=cameras, fits_format=recognizer.formats.fits
        )
        for subscriber in (*self._subscribers, self._tell_console):
            self.store.subscribe(subscriber)
        self.store.start()
        self.outputs.start()
        parts.callback(self.outputs.close)
        parts.callback(self.endpoint.close)
        parts.callback(self.console.close)
        parts.callback(self._deliver_the_rest)

    def _deliver_the_rest(self) -> None:
        self.store.flush()
        live = any(camera.is_live for camera in self.config.cameras)
        if not self.outputs.drain(timeout=DRAIN_SECONDS if live else DRAIN_AFTER_FILES_SECONDS):
            waiting = sum(output.waiting for output in self.outputs.status())
            log.warning("%d messages are undelivered, and wait in the outbox for the next start", waiting)

    def _open_servers(self, config: Config, *, must_listen: bool = True) -> None:
        """An address that the config names must be free. A default one may be another instance's."""
        metrics, console = config.metrics, config.console
        endpoint = partial(metrics_server, metrics.listen, self.registry, lambda: diagnosis(self.status()))
        named = "listen" in metrics.model_fields_set
        self.endpoint.open(metrics, endpoint if metrics.enabled else None, must_listen=must_listen and named)
        named = "listen" in console.model_fields_set or console.tls_certificate is not None
        page = partial(self._new_console, config)
        self.console.open((console, config.unit), page if console.enabled else None, must_listen=must_listen and named)

    def _new_console(self, config: Config) -> "Console":
        from lprd.console.server import Console

        return Console(
            config.console,
            unit=config.unit,
            store=self.store,
            verdicts=self.verdicts,
            status=self.status,
            local_list=self.hotlists.local,
        )

    def _new_events(self, runner: CameraRunner) -> EventBuilder:
        camera, quality = runner.settings, runner.quality
        voting, recognizer = self.config.voting, self.runners.stage_stats.recognizer
        return EventBuilder(
            Voter(recognizer.formats, voting, fused_reader=recognizer.fused_reader),
            self._origin(camera),
            self.alerts,
            attributes=recognizer.attributes,
            overview=runner.overview,
            on_complete=lambda vote, event: quality.add(vote, event, voting.sure_confidence),
        )

    def _origin(self, camera: CameraSettings) -> Origin:
        unit = self.config.unit
        if not camera.is_live and isinstance(camera.source, Path) and (start := start_of(camera.source)):
            return RecordingOrigin(unit=unit, start=start)
        return CameraOrigin(
            unit=unit, in_file=not camera.is_live, clock=self.clock, locate=lambda at: self.position.at(at)
        )

    def _publish(self, event: PlateEvent) -> None:
        # Files can wait for a slow disk; a live camera beside them must not.
        self.store.record(event, wait=not any(camera.is_live for camera in self.config.cameras))

    def _show(self, frame: Frame, reads: Reads) -> None:
        if console := self.console.server:
            console.show(frame, reads)

    def _tell_console(self, event: PlateEvent) -> None:
        if console := self.console.server:
            console.publish(event)


def _workers(config: Config) -> int:
    # Each worker has buffers of its own, and one camera cannot keep more than two busy.
    return config.workers or min(default_workers(), 2 * len(config.cameras))


def _voting(config: Config) -> object:
    return config.unit, config.region, config.formats, config.voting


def _known_plate_correction(config: Config) -> Callable[[PlateEvent], PlateEvent] | None:
    if not config.known_plates:
        return None
    from lprd.recognition.known_plates import KnownPlates

    return KnownPlates.load(config.known_plates.path, config.known_plates.min_confidence).correct
