"""Reads regions and their plate formats from YAML files."""

import difflib
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lprd.config.document import Document, Keys, read_document
from lprd.errors import LprdError
from lprd.recognition.formats.patterns import Pattern, parse

SHIPPED = Path(__file__).parents[2] / "data" / "formats"
DEFAULT_WEIGHT = 10.0
DEFAULT_SHARE = 100.0
KEYS = ("name", "weight", "within", "never", "parts", "formats")
ALIASES = {"uk": "gb"}


@dataclass(frozen=True, slots=True)
class Region:
    code: str
    # How often `auto` expects its plates: roughly its cars, in millions.
    weight: float
    # The wider codes that select it too, such as `eu` or `us`.
    within: frozenset[str]
    formats: tuple[tuple[Pattern, float], ...]


class _Entry(NamedTuple):
    """A value in a file, which knows its line."""

    document: Document
    keys: Keys
    value: object

    def fault(self, cause: str) -> LprdError:
        return LprdError(f"{self.document.place(self.keys)}: {cause}")

    def fields(self, expected: str) -> dict[str, "_Entry"]:
        if not isinstance(self.value, dict):
            raise self.fault(f"expected {expected}")
        return {key: _Entry(self.document, (*self.keys, key), value) for key, value in self.value.items()}

    def items(self) -> list["_Entry"]:
        if not isinstance(self.value, list):
            return [self]
        return [_Entry(self.document, (*self.keys, index), value) for index, value in enumerate(self.value)]

    def text(self) -> str:
        if not isinstance(self.value, str):
            raise self.fault("expected plain text (a pattern that starts with [ needs quotes)")
        return self.value

    def weight(self) -> float:
        try:
            weight = float(self.text().removesuffix("%"))
        except ValueError:
            weight = math.nan
        if not 0 < weight <= 1e9:
            raise self.fault(f"expected a number above 0, such as 25 or 0.5, not {self.value!r}")
        return weight


def load_regions(extra: Sequence[Path] = ()) -> dict[str, Region]:
    """The shipped regions. A user's file adds regions, or adds formats to those that exist."""
    regions = dict(_shipped())
    for path in extra:
        _read_file(path, regions)
    return regions


def codes_of(regions: Mapping[str, Region]) -> list[str]:
    return sorted({"auto", *regions, *(code for region in regions.values() for code in region.within)})


def select(regions: Mapping[str, Region], names: str) -> list[Region]:
    """The regions that a code, or several with commas between them, stands for."""
    wanted = {ALIASES.get(code, code) for code in names.lower().replace("_", "-").replace(",", " ").split()} or {"auto"}
    known = codes_of(regions)
    for code in sorted(wanted - set(known)):
        hint = _suggestion(code, known) or " Use auto, or a code such as us, us-ca, eu, de, br or tw."
        raise LprdError(f"There is no plate region {code!r}.{hint}")
    return [region for region in regions.values() if wanted & {"auto", region.code, *region.within}]


@cache
def _shipped() -> dict[str, Region]:
    regions: dict[str, Region] = {}
    for path in sorted(SHIPPED.glob("*.yaml")):
        _read_file(path, regions)
    return regions


def _read_file(path: Path, regions: dict[str, Region]) -> None:
    document = read_document(path)
    if not document.data:
        raise LprdError(f"{path}: it holds no plate formats")
    for keys in document.lines:
        # The document leaves out a key that has no value, and a pattern must not vanish like that.
        if keys[1:2] == ("formats",) and len(keys) == 3 and _lacks_share(document, keys):
            raise LprdError(f"{document.place(keys)}: give this pattern a share, or list the patterns with `-`")
    for name, entry in _Entry(document, (), document.data).fields("region codes, each with its formats").items():
        code = _code(entry, name)
        regions[code] = _region(code, entry, regions.get(code))


def _lacks_share(document: Document, keys: Keys) -> bool:
    formats = document.data[keys[0]]["formats"]
    return isinstance(formats, dict) and keys[2] not in formats


def _region(code: str, entry: _Entry, earlier: Region | None) -> Region:
    fields = entry.fields(f"keys such as `formats` under {code}")
    for key, value in fields.items():
        if key not in KEYS:
            raise value.fault(f"unknown key {key!r}.{_suggestion(key, KEYS)}")
    formats = (earlier.formats if earlier else ()) + _formats(fields)
    if not formats:
        raise entry.fault(f"{code} has no formats")
    within = set(earlier.within) if earlier else {code.partition("-")[0]} - {code}
    if "within" in fields:
        within.update(_code(item, item.text()) for item in fields["within"].items())
    weight = fields["weight"].weight() if "weight" in fields else earlier.weight if earlier else DEFAULT_WEIGHT
    return Region(code, weight, frozenset(within), formats)


def _formats(fields: Mapping[str, _Entry]) -> tuple[tuple[Pattern, float], ...]:
    if "formats" not in fields:
        return ()
    never = "".join(item.text() for item in fields["never"].items()).upper() if "never" in fields else ""
    if not re.fullmatch("[A-Z, ]*", never):
        raise fields["never"].fault("`never` takes letters from A to Z, each written out, as in IOQ")
    parts = fields["parts"].fields("names, each with a piece of a pattern") if "parts" in fields else {}
    pieces = {f"<{name}>": part.text() for name, part in parts.items()}
    if isinstance(fields["formats"].value, dict):
        listed = [(entry, text, entry.weight()) for text, entry in fields["formats"].fields("patterns").items()]
    else:
        items = fields["formats"].items()
        listed = [(item, item.text(), DEFAULT_SHARE / len(items)) for item in items]
    formats = []
    for entry, text, share in listed:
        try:
            whole = re.sub(r"<\w+>", lambda name: pieces.get(name[0], name[0]), text) if pieces else text
            formats.append((parse(whole, never), share))
        except ValueError as error:
            raise entry.fault(f"pattern {text[:60]!r}: {error}") from error
    return tuple(formats)


def _code(entry: _Entry, name: str) -> str:
    code = name.lower()
    if code == "auto" or not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", code):
        raise entry.fault(f"{code!r} cannot be a region code: use letters, digits and hyphens, as in us-ca")
    return ALIASES.get(code, code)


def _suggestion(word: str, known: Sequence[str]) -> str:
    return "".join(f" Did you mean {close}?" for close in difflib.get_close_matches(word, known, 1))
