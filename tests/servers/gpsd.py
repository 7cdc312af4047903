"""gpsd, with a receiver that speaks NMEA over TCP."""

import socket
import threading
from contextlib import suppress
from functools import reduce
from operator import xor

from tests.servers.process import Server
from tests.support import require_program


class Gpsd(Server):
    """Reports 48.1173 N, 11.5167 W from 09:00 on 2 June 2026, ten seconds each second, while `has_fix`."""

    def __init__(self, folder):
        super().__init__(folder)
        self.has_fix = True
        self._second = 0
        self._stopping = threading.Event()
        self._receiver = socket.create_server(("127.0.0.1", 0))
        threading.Thread(target=self._serve, daemon=True).start()

    def command(self):
        # Without -n it leaves the shared memory of time servers alone, and -b sends the receiver nothing.
        source = f"tcp://127.0.0.1:{self._receiver.getsockname()[1]}"
        return [
            "env",
            f"GPSD_SHM_KEY={0x6C700000 + self.port}",
            require_program("gpsd"),
            "-Nb",
            "-S",
            str(self.port),
            source,
        ]

    def kill(self):
        # Killed outright, it would leave its shared memory behind.
        self.process.terminate()
        self.process.wait()

    def __exit__(self, *_):
        self.kill()
        self._stopping.set()
        self._receiver.shutdown(socket.SHUT_RDWR)
        self._receiver.close()

    def _serve(self):
        while not self._stopping.is_set():
            with suppress(OSError), self._receiver.accept()[0] as connection:
                while not self._stopping.wait(0.1):
                    self._second += 1
                    time = f"09{self._second // 60 % 60:02}{self._second % 60:02}.00"
                    body = f"GPRMC,{time},{'A' if self.has_fix else 'V'},4807.038,N,01131.000,W,020.0,084.4,020626,,"
                    connection.sendall(f"${body}*{reduce(xor, body.encode()):02X}\r\n".encode())
