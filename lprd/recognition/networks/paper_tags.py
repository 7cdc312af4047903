"""Tells a paper tag's number from its expiry date, which may be as large and pass for a second row."""

import re
from collections.abc import Sequence

from lprd.recognition.formats.ctc import to_slots
from lprd.values import COLUMNS, NOTHING, SYMBOLS, Floats

# In characters, as in India.
_LONGEST_TWO_ROWS = 11
# Without separators, and with O as 0. The year may be cut short.
_DATE = re.compile(r"[0-3]\d[0-3]\d{2,5}|20\d{6}|(JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|0CT|N0V|DEC)\d{4,6}")


def row_beside_date(rows: Sequence[Floats]) -> int | None:
    """Takes the reader's steps for each of two rows."""
    symbols = (to_slots(steps[:, :COLUMNS]).argmax(axis=1).tolist() for steps in rows)
    return number_beside_date(["".join(SYMBOLS[each] for each in row if each != NOTHING) for row in symbols])


def number_beside_date(texts: Sequence[str]) -> int | None:
    """Which text is the number, if they are too long for one serial and only the other is a date."""
    numbers = [row for row, text in enumerate(texts) if not _DATE.fullmatch(text)]
    if len("".join(texts)) > _LONGEST_TWO_ROWS and len(numbers) == 1 and re.search("[1-9]", texts[numbers[0]]):
        return numbers[0]
    return None
