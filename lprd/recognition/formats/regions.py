"""Reads regions and their plate formats from YAML files."""

import difflib
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from lprd.errors import LprdError
from lprd.recognition.formats.patterns import Pattern, parse

SHIPPED = Path(__file__).parents[2] / "data" / "formats"
LARGEST_FILE = 1 << 20
DEEPEST_NESTING = 8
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


class _FaultError(Exception):
    def __init__(self, node: yaml.Node, cause: str) -> None:
        super().__init__(f"{node.start_mark.line + 1}: {cause}")


def load_regions(extra: Sequence[Path] = ()) -> dict[str, Region]:
    """The shipped regions. A user's file adds regions, or adds formats to those that exist."""
    regions = dict(_shipped())
    for path in extra:
        _read_file(path, regions, trusted=False)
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
        _read_file(path, regions, trusted=True)
    return regions


def _read_file(path: Path, regions: dict[str, Region], *, trusted: bool) -> None:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
        if len(data) > LARGEST_FILE:
            raise LprdError(f"{path}: a file of plate formats may hold at most 1 MB")
        if not trusted:
            _check_nesting(path, data)
        # Nodes rather than values: they keep their line, and Norway's `no` stays text.
        root = yaml.compose(data, Loader=yaml.CBaseLoader)
        if root is None:
            raise LprdError(f"{path}: it holds no plate formats")
        for key, node in _entries(root, "region codes, each with its formats"):
            code = _code(key)
            regions[code] = _region(code, node, regions.get(code))
    except OSError as error:
        raise LprdError(f"{path}: {error.strerror}") from error
    except _FaultError as error:
        raise LprdError(f"{path}:{error}") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise LprdError(f"{path}:{line}: {error.problem} (a pattern that starts with [ needs quotes)") from error
    except yaml.YAMLError as error:
        raise LprdError(f"{path}: it is not UTF-8 or UTF-16 text") from error


def _check_nesting(path: Path, data: bytes) -> None:
    """The composer recurses in C, so very deep nesting would end the process."""
    depth = 0
    for event in yaml.parse(data, Loader=yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > DEEPEST_NESTING:
            raise LprdError(f"{path}: it is nested more than {DEEPEST_NESTING} deep")


def _region(code: str, node: yaml.Node, earlier: Region | None) -> Region:
    fields = {}
    for key, value in _entries(node, f"keys such as `formats` under {code}"):
        if key.value not in KEYS:
            raise _FaultError(key, f"unknown key {key.value!r}.{_suggestion(key.value, KEYS)}")
        fields[key.value] = value
    formats = (earlier.formats if earlier else ()) + _formats(fields)
    if not formats:
        raise _FaultError(node, f"{code} has no formats")
    within = set(earlier.within) if earlier else {code.partition("-")[0]} - {code}
    if "within" in fields:
        within.update(map(_code, _items(fields["within"])))
    weight = _weight(fields["weight"]) if "weight" in fields else earlier.weight if earlier else DEFAULT_WEIGHT
    return Region(code, weight, frozenset(within), formats)


def _formats(fields: Mapping[str, yaml.Node]) -> tuple[tuple[Pattern, float], ...]:
    if "formats" not in fields:
        return ()
    never = "".join(_text(item) for item in _items(fields["never"])).upper() if "never" in fields else ""
    parts = _entries(fields["parts"], "names, each with a piece of a pattern") if "parts" in fields else []
    pieces = {f"<{key.value}>": _text(value) for key, value in parts}
    if isinstance(fields["formats"], yaml.MappingNode):
        listed = [(key, _weight(value)) for key, value in _entries(fields["formats"], "patterns")]
    else:
        items = _items(fields["formats"])
        listed = [(item, DEFAULT_SHARE / len(items)) for item in items]
    formats = []
    for node, share in listed:
        text = _text(node)
        try:
            whole = re.sub(r"<\w+>", lambda name: pieces.get(name[0], name[0]), text) if pieces else text
            formats.append((parse(whole, never), share))
        except ValueError as error:
            raise _FaultError(node, f"pattern {text[:60]!r}: {error}") from error
    return tuple(formats)


def _entries(node: yaml.Node, expected: str) -> list[tuple[yaml.Node, yaml.Node]]:
    if not isinstance(node, yaml.MappingNode):
        raise _FaultError(node, f"expected {expected}")
    seen = set()
    for key, _ in node.value:
        if _text(key) in seen:
            raise _FaultError(key, f"{key.value!r} is given twice")
        seen.add(key.value)
    return list(node.value)


def _items(node: yaml.Node) -> list[yaml.Node]:
    return list(node.value) if isinstance(node, yaml.SequenceNode) else [node]


def _text(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise _FaultError(node, "expected plain text (a pattern that starts with [ needs quotes)")
    return str(node.value)


def _code(node: yaml.Node) -> str:
    code = _text(node).lower()
    if code == "auto" or not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", code):
        raise _FaultError(node, f"{code!r} cannot be a region code: use letters, digits and hyphens, as in us-ca")
    return ALIASES.get(code, code)


def _weight(node: yaml.Node) -> float:
    try:
        weight = float(_text(node).removesuffix("%"))
    except ValueError:
        weight = math.nan
    if not 0 < weight <= 1e9:
        raise _FaultError(node, f"expected a number above 0, such as 25 or 0.5, not {node.value!r}")
    return weight


def _suggestion(word: str, known: Sequence[str]) -> str:
    return "".join(f" Did you mean {close}?" for close in difflib.get_close_matches(word, known, 1))
