"""The symbols that readers tell apart."""

# No letter O: many plates draw it exactly as the digit, so only a plate format can settle it.
SYMBOLS = "0123456789ABCDEFGHIJKLMNPQRSTUVWXYZ"
# The last column of a row of probabilities: no character here.
NOTHING = len(SYMBOLS)
COLUMNS = NOTHING + 1


def fold(text: str) -> str:
    """The form in which plates are compared: capitals and digits only, with O as 0."""
    return "".join(filter(str.isalnum, text.upper())).replace("O", "0")
