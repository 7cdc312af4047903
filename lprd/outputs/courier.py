"""Drains one output's share of the outbox, on a thread of its own."""

import logging
import threading
import time
from dataclasses import dataclass, replace

from lprd.messages import Message, picture_fields, timestamp
from lprd.outputs.retries import Retries
from lprd.outputs.transport import DeliveryError, TooLargeError, Transport, UnreachableError
from lprd.store.outbox import Letter, Route, Ticket
from lprd.store.store import Store

log = logging.getLogger(__name__)

# A new event wakes the courier at once. This is for the side queue, a dropped connection or a restored disk.
IDLE_SECONDS = 2.0
REPEAT_WARNING_SECONDS = 600.0


@dataclass(frozen=True, slots=True)
class OutputStatus:
    name: str
    waiting: int
    up: bool
    delivered: int
    failures: int
    error: str | None


class Courier:
    def __init__(self, store: Store, route: Route, transport: Transport, late_after: float) -> None:
        self.route = route
        self.transport = transport
        self._store = store
        self._late_after = late_after
        self._retries = Retries()
        self._woken = threading.Event()
        self._hurried = False
        self._stopping = False
        self._delivered = self._failures = 0
        self._error: str | None = None
        self._unreachable = self._told = False
        self._warned: float | None = None
        self._thread = threading.Thread(target=self._run, name=f"output-{route.name}", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self, urgent: bool) -> None:
        """An alert is tried at once, even in a pause."""
        if urgent:
            self._hurried = True
        self._woken.set()

    def stop(self) -> None:
        self._stopping = True
        self._woken.set()

    def join(self, timeout: float) -> None:
        """A request that hangs is left to time out; its message stays in the outbox."""
        if self._thread.ident is None:
            self.transport.close()
        else:
            self._thread.join(timeout)

    def status(self) -> OutputStatus:
        waiting = self._store.outbox.waiting(self.route.key)
        return OutputStatus(self.route.name, waiting, not self._error, self._delivered, self._failures, self._error)

    def _run(self) -> None:
        while not self._stopping:
            self._woken.clear()
            if self._hurried:
                self._hurried = False
                self._retries.pause.until = 0.0
            wait = self._retries.pause.until - time.monotonic()
            if wait <= 0:
                try:
                    wait = self._step()
                except DeliveryError as error:
                    self._failed(str(error), unreachable=True)
                    self._retries.pause.fail(time.monotonic())
                except Exception:
                    if not self._stopping:
                        log.exception("output %s failed", self.route.name)
                    self._retries.pause.fail(time.monotonic())
            if wait > 0 and not self._stopping:
                self._woken.wait(wait)
        self.transport.close()

    def _step(self) -> float:
        """Tries one message. Returns how long there is nothing to do."""
        retries, outbox = self._retries, self._store.outbox
        if self.transport.connect() and self._unreachable:
            self._recovered()
        if ticket := retries.choose(outbox.first(self.route.key, retries.is_next), time.monotonic()):
            self._deliver(ticket)
            return 0.0
        return 0.0 if retries.start_round() else IDLE_SECONDS

    def _deliver(self, ticket: Ticket) -> None:
        letter = self._store.outbox.letter(self.route.key, ticket)
        if letter is None:
            self._retries.forget(ticket)
            return
        try:
            self._send(letter, ticket.urgent)
        except UnreachableError:
            raise
        except Exception as error:
            # Whatever one message can cause must not stop the others. Other errors' texts could quote it.
            self._failed(str(error) if isinstance(error, DeliveryError) else type(error).__name__, unreachable=False)
            self._retries.refused(ticket, time.monotonic())
        else:
            self._delivered += 1
            self._recovered()
            self._retries.delivered(ticket)
            self._store.outbox.remove(self.route.key, ticket)

    def _send(self, letter: Letter, urgent: bool) -> None:
        """An alert without its frame, or even its crop, is better than none."""
        try:
            self.transport.send(self._message(letter), urgent)
        except TooLargeError:
            if not (letter.frame or letter.crop):
                raise
            self._send(replace(letter, frame=None, crop=letter.crop if letter.frame else None), urgent)

    def _message(self, letter: Letter) -> Message:
        late = letter.waited is None or letter.waited > self._late_after
        message = letter.message | {"sent": timestamp(self._store.clock.now().time), "late": late}
        if letter.crop or letter.frame:
            message["pictures"] = picture_fields(letter.crop, letter.frame)
        return message

    def _failed(self, cause: str, *, unreachable: bool) -> None:
        self._failures += 1
        self._error, self._unreachable = cause, unreachable
        now = time.monotonic()
        if self._warned is None or now - self._warned > REPEAT_WARNING_SECONDS:
            self._warned, self._told = now, True
            log.warning("output %s: %s; trying again (%d failures so far)", self.route.name, cause, self._failures)

    def _recovered(self) -> None:
        if self._told:
            log.info("output %s works again", self.route.name)
        self._error, self._unreachable, self._told = None, False, False
