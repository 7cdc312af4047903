"""Checks newly listed plates against the retained reads."""

import logging
from dataclasses import replace

from lprd.hotlist.looking_back import NewlyListed
from lprd.service.announcer import Announcer
from lprd.service.sharing import Pace
from lprd.store.history import History

log = logging.getLogger(__name__)

SHARE_OF_A_CORE = 0.25


def look_back(listed: NewlyListed, history: History, announcer: Announcer) -> None:
    found, pace = 0, Pace(SHARE_OF_A_CORE)
    for event in history.retained():
        if listed.cancelled:
            return
        pace.rest()
        # A correction against known plates must neither make nor hide a hit.
        read = event if event.corrected_from is None else replace(event, text=event.corrected_from or None)
        if hits := listed.match(read):
            found += announcer.add_past(replace(history.with_pictures(read), corrected_from=None), hits)
    if found:
        log.info("hotlist %s: %d earlier passes bear a newly listed plate", listed.name, found)
