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
from lprd.trouble import Trouble, describe_fault

log = logging.getLogger(__name__)

# A new event wakes the courier at once. This is for the side queue, a dropped connection or a restored disk.
IDLE_SECONDS = 2.0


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
        self._delivered = 0
        self._trouble = Trouble(log, f"output {route.name}")
        self._unreachable = False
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
        cause = self._trouble.cause
        return OutputStatus(self.route.name, waiting, cause is None, self._delivered, self._trouble.count, cause)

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
                except Exception as error:
                    self._failed(error, unreachable=True)
                    self._retries.hold_back(time.monotonic())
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
        if self._retries.travels_light(ticket):
            letter = replace(letter, frame=None)
        try:
            self._send(letter, ticket.urgent)
        except UnreachableError:
            raise
        except Exception as error:
            # Whatever one message can cause must not stop the others.
            self._failed(error, unreachable=False)
            self._retries.refused(ticket, error, time.monotonic())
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

    def _failed(self, error: Exception, *, unreachable: bool) -> None:
        self._unreachable = unreachable
        if not self._stopping:
            self._trouble.report(str(error) if isinstance(error, DeliveryError) else describe_fault(error))

    def _recovered(self) -> None:
        self._unreachable = False
        self._trouble.clear()
