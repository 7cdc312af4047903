"""Disk space held back for hits."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from lprd.store.database import size_of


class Reserve:
    """A file that takes up room. It is given up a little at a time, or whatever filled the disk would take it all."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._wanted = 0

    @property
    def bytes(self) -> int:
        return size_of(self._path)

    @property
    def whole(self) -> bool:
        return self.bytes >= self._wanted

    def fill(self, wanted: int) -> None:
        """Takes as much of `wanted` as the disk has."""
        with suppress(OSError):
            disk = shutil.disk_usage(self._path.parent)
            self._wanted = min(wanted, disk.total // 4)
            held = self.bytes
            if held > self._wanted:
                os.truncate(self._path, self._wanted)
            elif (more := min(self._wanted - held, disk.free)) > 0:
                with self._path.open("ab") as file:
                    os.posix_fallocate(file.fileno(), held, more)

    def release(self, amount: int) -> bool:
        """False when there is nothing left to give."""
        held = self.bytes
        try:
            os.truncate(self._path, max(held - amount, 0))
        except OSError:
            return False
        return held > 0
