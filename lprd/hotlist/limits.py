"""How much a hotlist may hold."""

from lprd.errors import LprdError

FILE_BYTES = 2 * 10**9
UNPACKED_BYTES = 2 * 10**9
# A workbook's texts, and an archive inside an archive, are held in memory.
WORKBOOK_BYTES = 500 * 10**6
ARCHIVE_DEPTH = 3
LINES = 20_000_000
LINE_LENGTH = 65536
COLUMNS = 1000
# A plate or a column's name, with all its padding and punctuation.
NAME_LENGTH = 200
# Of one row whose quoted values have line breaks.
ROW_LINES = 100
LOCAL_ENTRIES = 10_000


def check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise LprdError(f"{what} is larger than the limit of {limit // 10**6:,} MB")
