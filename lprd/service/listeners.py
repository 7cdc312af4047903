"""Keeps one of the daemon's servers listening."""

import logging
import time
from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

from lprd.errors import LprdError

log = logging.getLogger(__name__)

RETRY_SECONDS = 5.0


class Server(Protocol):
    @property
    def url(self) -> str: ...

    def start(self) -> None: ...

    def close(self) -> None: ...


AnyServer = TypeVar("AnyServer", bound=Server)


class Listener(Generic[AnyServer]):
    """Plates matter more than a port, so an address that is taken is tried again while the rest runs on."""

    def __init__(self, name: str) -> None:
        self.server: AnyServer | None = None
        self.error: str | None = None
        self._name = name
        self._build: Callable[[], AnyServer] | None = None
        self._retry_at = 0.0

    def open(self, build: Callable[[], AnyServer] | None, *, insist: bool = False) -> None:
        """Replaces the server; None means none. With `insist`, failure raises LprdError."""
        self.close()
        self._build, self._retry_at = build, 0.0
        self.retry(insist=insist)

    def retry(self, *, insist: bool = False) -> None:
        if self.server or not self._build or time.monotonic() < self._retry_at:
            return
        try:
            server = self._build()
            server.start()
        except LprdError as error:
            if insist:
                raise
            if not self.error:
                log.warning("%s. Going on without it and trying again; `%s.listen` sets the address", error, self._name)
            self.error, self._retry_at = str(error), time.monotonic() + RETRY_SECONDS
        else:
            self.server, self.error = server, None
            log.info("%s at %s", self._name, server.url)

    def close(self) -> None:
        server, self.server, self._build, self.error = self.server, None, None, None
        if server:
            server.close()
