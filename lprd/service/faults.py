"""Counts the exceptions that the pipeline survives."""

import logging

from lprd.trouble import Trouble, describe_fault

log = logging.getLogger(__name__)


class Faults(Trouble):
    def __init__(self) -> None:
        super().__init__(log, "internal error")

    def survive(self, doing: str, error: Exception) -> None:
        self.report(f"{doing}: {describe_fault(error)}")
