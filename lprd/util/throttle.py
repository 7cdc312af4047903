"""Keeps threads and background work from holding up the frames."""

import gc
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

# A frame takes the GIL about ten times, and by default would wait 5 ms at each beside a busy thread.
SWITCH_SECONDS = 0.0005
WORK_SLICE_SECONDS = 0.002
# Imports make a first slice long, and are no reason to rest for longer than this.
MAX_REST_SECONDS = 1.0


class CpuThrottle:
    """Holds a thread to a share of one core. A low priority would not do: a thread that is put off while it holds the
    GIL stalls all the others.
    """

    def __init__(self, share: float) -> None:
        self._rest_for_each_second = 1 / share - 1
        self._mark = time.thread_time()

    def rest(self) -> None:
        if (spent := time.thread_time() - self._mark) >= WORK_SLICE_SECONDS:
            time.sleep(min(spent * self._rest_for_each_second, MAX_REST_SECONDS))
            self._mark = time.thread_time()


@contextmanager
def short_switch_interval() -> Iterator[None]:
    usual = sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_SECONDS)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


def use_batch_scheduling() -> None:
    """From now on, this thread and those that it starts wait for a free core when they wake.

    Otherwise each packet's arrival may stop the thread that holds the GIL, and the other cores stand idle behind it.
    """
    with suppress(OSError):
        if os.sched_getscheduler(0) == os.SCHED_OTHER:
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def freeze_long_lived_objects() -> None:
    """A full garbage collection stops every camera for 30 ms, nearly all of it spent on what the imports made."""
    gc.freeze()
