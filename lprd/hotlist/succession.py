"""Whether a new version of a list is whole, and may replace the one in force."""

import numpy as np

from lprd._ext.plate_keys import pack, unpack
from lprd.config.hotlists import HotlistSettings
from lprd.errors import LprdError
from lprd.hotlist.index import Index
from lprd.hotlist.plates import LONGEST, key_of

# Below this many entries, a person may well delete most of them.
LEAST_GUARDED = 100
# Of the old plates that start as an unfinished line's does.
MOST_COMPARED = 1000


def check_succession(new: Index, old: Index | None, settings: HotlistSettings) -> None:
    if not len(new) and not settings.allow_empty:
        raise LprdError("has no entries; if that is meant, set `allow_empty: true`")
    if not old or len(new) > len(old):
        return
    if new.description.unfinished and (new.description.unfinished_is_short or _is_cut(new, old)):
        raise LprdError("is half-written: it stops in the middle of a row. If it is whole, end it with a line break")
    if len(old) >= LEAST_GUARDED and len(new) < len(old) * (1 - settings.max_shrink):
        raise LprdError(
            f"has shrunk from {len(old):,} entries to {len(new):,} and may be half-written; "
            "if it is whole, raise `max_shrink` and reload"
        )


def _is_cut(new: Index, old: Index) -> bool:
    """Whether the unfinished last line is only the start of an old row, or too short for any of the old plates."""
    layout, line = new.description.layout, new.description.unfinished or ""
    key = key_of("".join(layout.split(line)[layout.roles["plate"] :][:1]))
    plate = unpack(key)
    low, high = np.searchsorted(old.keys, np.array([key, pack(plate.ljust(LONGEST, "*"))], np.uint64)).tolist()
    records = [old.record(row).rstrip() for row in range(low, min(high, low + MOST_COMPARED))]
    if line.rstrip() in records:
        return False
    # An editor that ends files without a line break did so the last time too.
    if len(new) == len(old) and old.description.unfinished:
        return False
    shortest = int(old.density.shapes.min(initial=2**LONGEST)).bit_length() - 1
    return any(record.startswith(line) for record in records) or (len(new) < len(old) and len(plate) < shortest)
