"""A thread that keeps one camera delivering frames, whatever the camera does."""

import atexit
import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from lprd.capture.files import VideoFile
from lprd.capture.freeze_detector import FreezeDetector
from lprd.capture.live import PasswordRefusedError, live_pictures
from lprd.config.cameras import CameraSettings
from lprd.errors import LprdError
from lprd.util.backoff import Backoff
from lprd.util.throttle import use_batch_scheduling
from lprd.values import Frame

log = logging.getLogger(__name__)

State: TypeAlias = Literal["connecting", "up", "frozen", "down", "finished"]

FIRST_RETRY_SECONDS = 0.1
# With the wait for a key frame, reads must resume within 5 s of a camera's return.
MAX_RETRY_SECONDS = 1.5
# Cameras lock an account after a run of wrong passwords.
FIRST_PASSWORD_RETRY_SECONDS, MAX_PASSWORD_RETRY_SECONDS = 3.0, 120.0
# A connection that lasts this long resets the backoff.
STEADY_SECONDS = 5.0
REMIND_SECONDS = 600.0
FPS_WINDOW_SECONDS = 2.0
# A thread that is waiting on a silent camera ends by itself at its timeout, and delivers nothing more.
CLOSE_WAIT_SECONDS = 1.0


@dataclass(frozen=True, slots=True)
class CameraStatus:
    state: State
    error: str | None
    frames: int
    # Never decoded, to catch up with the camera. They are not among `frames`.
    dropped: int
    reconnects: int
    size: tuple[int, int] | None
    fps: float

    @property
    def up(self) -> bool:
        return self.state in ("up", "frozen")

    @property
    def frozen(self) -> bool:
        return self.state == "frozen"


class Camera:
    """Calls `on_frame` on its own thread. A live source is retried for ever; a file's end calls `on_end`."""

    def __init__(
        self,
        settings: CameraSettings,
        on_frame: Callable[[Frame], None],
        on_end: Callable[[LprdError | None], None] | None = None,
    ) -> None:
        self.settings = settings
        self._on_frame = on_frame
        self._on_end = on_end
        self._thread = threading.Thread(target=self._run, name=f"camera {settings.name}", daemon=True)
        self._stopping = threading.Event()
        self._delivering = threading.Lock()
        self._state: State = "connecting"
        self._error: str | None = None
        self._frames = self._dropped = self._reconnects = 0
        self._size: tuple[int, int] | None = None
        self._fps = 0.0
        self._window = time.monotonic(), 0
        self._logged: dict[tuple[State, str | None], float] = {}
        self._freeze = FreezeDetector(settings.frozen_after)
        self._reconnect_when_still_for = settings.frozen_after

    def start(self) -> None:
        atexit.register(self._join_at_exit)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()

    def close(self) -> None:
        """After this, `on_frame` is not running and is not called again."""
        self.stop()
        with self._delivering:
            pass
        if self._thread.is_alive():
            self._thread.join(CLOSE_WAIT_SECONDS)

    @property
    def status(self) -> CameraStatus:
        fps = self._fps if self._state in ("up", "frozen") else 0.0
        return CameraStatus(self._state, self._error, self._frames, self._dropped, self._reconnects, self._size, fps)

    def _run(self) -> None:
        use_batch_scheduling()
        if self.settings.is_live:
            self._read_live()
        else:
            self._read_file()
        atexit.unregister(self._join_at_exit)

    def _join_at_exit(self) -> None:
        """While PyAV waits for a camera it calls into Python, which crashes a process that has shut Python down."""
        self.stop()
        self._thread.join(2 * self.settings.timeout)

    def _read_file(self) -> None:
        settings, failure = self.settings, None
        assert isinstance(settings.source, Path)
        try:
            with VideoFile(
                settings.source, settings.name, rotate=settings.rotate, threads=settings.decode_threads
            ) as video:
                self._state = "up"
                for frame in video:
                    if not self._deliver(frame):
                        return
        except LprdError as error:
            failure = error
        except Exception as error:
            log.exception("camera %s: internal error", settings.name)
            failure = LprdError(f"{settings.source}: internal error ({type(error).__name__})")
        self._state, self._error = "finished", str(failure) if failure else None
        if self._on_end:
            self._on_end(failure)

    def _read_live(self) -> None:
        usual, refused = Backoff(FIRST_RETRY_SECONDS), Backoff(FIRST_PASSWORD_RETRY_SECONDS)
        while True:
            began, frames = time.monotonic(), self._frames
            try:
                self._stream()
            except LprdError as error:
                self._set_state("down", str(error))
                if isinstance(error, PasswordRefusedError):
                    refused.fail(began, MAX_PASSWORD_RETRY_SECONDS)
            except Exception as error:
                self._set_state("down", f"internal error ({type(error).__name__})", trace=True)
            if self._frames > frames and time.monotonic() - began > STEADY_SECONDS:
                usual, refused = Backoff(FIRST_RETRY_SECONDS), Backoff(FIRST_PASSWORD_RETRY_SECONDS)
            # An attempt that timed out has done its waiting.
            usual.fail(began, MAX_RETRY_SECONDS)
            if self._stopping.wait(max(usual.until, refused.until) - time.monotonic()):
                return
            self._reconnects += 1

    def _stream(self) -> None:
        """Returns when it is asked to stop, or to try a new connection on a frozen camera."""
        name, limit = self.settings.name, self.settings.frozen_after
        with closing(live_pictures(self.settings, self._count_dropped)) as pictures:
            for (luma, chroma), key_frame in pictures:
                now = time.monotonic()
                still = self._freeze.still_for(luma, key_frame, now) if limit else 0
                if still <= limit and self._state != "up":
                    self._reconnect_when_still_for = limit
                    self._set_state("up")
                elif still > limit and self._state != "frozen":
                    self._set_state("frozen", f"the picture has not changed for {limit:g} s")
                if not self._deliver(Frame(name, self._frames, now, now, luma, chroma)):
                    return
                if still > self._reconnect_when_still_for:
                    self._reconnect_when_still_for = still + max(limit, min(still, REMIND_SECONDS))
                    return

    def _deliver(self, frame: Frame) -> bool:
        with self._delivering:
            if self._stopping.is_set():
                return False
            self._frames += 1
            now = frame.captured
            self._size = frame.luma.shape[1], frame.luma.shape[0]
            since, frames = self._window
            if now - since >= FPS_WINDOW_SECONDS:
                self._fps, self._window = (self._frames - frames) / (now - since), (now, self._frames)
            self._on_frame(frame)
            return True

    def _count_dropped(self, frames: int) -> None:
        self._dropped += frames

    def _set_state(self, state: State, error: str | None = None, trace: bool = False) -> None:
        now = time.monotonic()
        if self._state in ("connecting", "down"):
            self._window = now, self._frames
        self._state, self._error = state, error
        # A camera that stays down, or comes and goes, must not fill the journal.
        if self._stopping.is_set() or now < self._logged.get((state, error), now):
            return
        self._logged[state, error] = now + REMIND_SECONDS
        if error:
            self._logged.pop(("up", None), None)
            message = "camera %s (%s) is %s: %s. Retrying; %d reconnections so far."
            log.warning(
                message, self.settings.name, self.settings.source, state, error, self._reconnects, exc_info=trace
            )
        else:
            log.info("camera %s (%s) is up", self.settings.name, self.settings.source)
