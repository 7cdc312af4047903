"""The page's files."""

import hashlib
from pathlib import Path

STATIC = Path(__file__).parent / "static"


def page_version() -> str:
    """Changes with any of them, which tells a page that has been open for months to load itself again."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(STATIC.iterdir()))).hexdigest()[:12]
