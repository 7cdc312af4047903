"""The error that users see."""


class LprdError(Exception):
    """Bad input or an unusable resource. The message names the file, the place and the cause, and holds no secret."""
