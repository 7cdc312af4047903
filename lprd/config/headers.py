"""HTTP headers, as a field of the sections that make requests."""

import re
from typing import Annotated, TypeAlias

from pydantic import AfterValidator

from lprd.config.section import Secret


def _sendable(headers: dict[str, Secret]) -> dict[str, Secret]:
    for name, value in headers.items():
        if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
            raise ValueError("a header's name must be one word, such as X-Api-Key")
        if re.search(r"[\x00-\x08\n-\x1f\x7f]", value.get_secret_value().strip()):
            raise ValueError(f"{name} must be one line of text")
    return headers


Headers: TypeAlias = Annotated[dict[str, Secret], AfterValidator(_sendable)]


def encoded(headers: Headers) -> dict[bytes, bytes]:
    return {name.encode(): value.get_secret_value().strip().encode() for name, value in headers.items()}
