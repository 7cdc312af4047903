"""Messages as lines of a file, under the store's retention and quota.

The file is only ever appended to, so that `tail -F` sees each line once. When one of its lines has to go, the rest
move to the end of FILE.1 and a new file begins.
"""

import json
import os
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from lprd.errors import LprdError
from lprd.messages import Message
from lprd.outputs.transport import Transport, UnreachableError
from lprd.store.database import size_of

MODE = 0o640


class JsonLinesFile(Transport):
    def __init__(self, path: Path) -> None:
        # Moving a link aside would leave the expired lines where it points.
        self._path = path.resolve()
        if os.path.exists(path) and not path.is_file():  # noqa: PTH110 (Path.exists raises without permission)
            raise LprdError(
                f"{path}: a file output needs an ordinary file; `lprd run --json` prints to standard output"
            )
        self._older = self._path.with_name(self._path.name + ".1")
        self._lock = threading.Lock()

    @property
    def bytes(self) -> int:
        return size_of(self._path, self._older)

    def send(self, message: Message, urgent: bool) -> None:
        line = json.dumps(message).encode() + b"\n"
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._lock, open(self._path, "a+b", buffering=0, opener=_private) as file:
                _append(file, line)
        except OSError as error:
            raise UnreachableError(f"{self._path}: {error.strerror}") from None

    def close(self) -> None:
        """Each line opens the file anew, so that it may be moved away at any time."""

    def prune(self, keeps: Callable[[Message], bool]) -> None:
        """Overwrites lines with spaces first, since a full disk allows that but no copy."""
        older, current = (_blank(path, keeps) for path in (self._older, self._path))
        if not (older or current):
            return
        draft = self._path.with_name(self._path.name + ".new")
        try:
            with open(draft, "wb", opener=_private) as target:
                _copy_lines(self._older, target, 0)
                copied = _copy_lines(self._path, target, 0) if current else 0
                _sync(target)
                # Only the lines that have come meanwhile are copied while an alert might be waiting.
                with self._lock:
                    if current:
                        _copy_lines(self._path, target, copied)
                        _sync(target)
                    draft.replace(self._older)
                    _sync_folder(self._path)
                    if current:
                        draft.touch(MODE)
                        shutil.copymode(self._path, draft)
                        draft.replace(self._path)
        finally:
            draft.unlink(missing_ok=True)
        if not size_of(self._older):
            self._older.unlink()


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, MODE)


def _append(file: BinaryIO, line: bytes) -> None:
    size = file.seek(0, os.SEEK_END)
    if size and os.pread(file.fileno(), 1, size - 1) != b"\n":
        # A power cut tore the last line. Its message is still in the outbox.
        line = b"\n" + line
    try:
        while line:
            line = line[file.write(line) :]
        _sync(file)
        if not size:
            _sync_folder(Path(file.name))
    except OSError:
        with suppress(OSError):
            file.truncate(size)
        raise


def _blank(path: Path, keeps: Callable[[Message], bool]) -> bool:
    """True if the file now has blank lines."""
    if not path.is_file():
        return False
    blanks, offset = False, 0
    with path.open("r+b") as file:
        for line in file:
            if not line.endswith(b"\n"):
                break
            if line.isspace():
                blanks = True
            elif not _wanted(line, keeps):
                os.pwrite(file.fileno(), b" " * (len(line) - 1), offset)
                blanks = True
            offset += len(line)
        if blanks:
            os.fsync(file.fileno())
    return blanks


def _wanted(line: bytes, keeps: Callable[[Message], bool]) -> bool:
    """A torn line of ours goes. Any other line is somebody else's, and stays."""
    try:
        message = json.loads(line)
    except ValueError:
        return not line.startswith(b'{"id": "')
    ours = isinstance(message, dict) and {"id", "revision", "last_seen", "hits", "sent"} <= message.keys()
    return not ours or keeps(message)


def _copy_lines(path: Path, target: BinaryIO, offset: int) -> int:
    """Copies whole lines, and returns where they ended."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        file.seek(offset)
        for line in file:
            if not line.endswith(b"\n"):
                break
            if not line.isspace():
                target.write(line)
            offset += len(line)
    return offset


def _sync(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


def _sync_folder(path: Path) -> None:
    descriptor = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
