"""Reads YAML into plain data in which every scalar is text, and remembers the line of each value."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import yaml

from lprd.errors import LprdError

MAX_BYTES = 1_000_000
MAX_DEPTH = 20
# Counted with aliases expanded.
MAX_VALUES = 100_000

Keys: TypeAlias = tuple[str | int, ...]

_QUOTE = "Put a value that holds punctuation in 'single quotes'."
_OMITTED = object()


@dataclass(frozen=True, slots=True)
class Document:
    path: Path
    data: Any
    lines: dict[Keys, int]

    def place(self, keys: Keys) -> str:
        """`file:line` of the value, or of the nearest thing around it."""
        while keys and keys not in self.lines:
            keys = keys[:-1]
        return f"{self.path}:{self.lines.get(keys, 1)}"


def read_document(path: Path, expand: Callable[[str], str] = str) -> Document:
    """`expand` rewrites each value. Errors never quote the file, whose lines may hold passwords."""
    try:
        with path.open("rb") as file:
            source = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise LprdError(f"{path}: {error.strerror}") from error
    if len(source) > MAX_BYTES:
        raise LprdError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes")
    # Pasted from a web page, it looks like a space, and YAML trips over it on some other line or not at all.
    if found := re.search(rb"(?m)^ *(?:- *)?(?:\w+: *)?\xc2\xa0", source):
        line = source.count(b"\n", 0, found.end()) + 1
        raise LprdError(f"{path}:{line}: this line has a non-breaking space. Type a plain space in its place.")
    try:
        return _Builder(path, yaml.parse(source, yaml.CBaseLoader), expand).document()
    except yaml.reader.ReaderError as error:
        line = source.count(b"\n", 0, error.position) + 1
        raise LprdError(f"{path}:{line}: not UTF-8 text. Save the file as UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        raise LprdError(_syntax_message(path, source, error)) from None


def _syntax_message(path: Path, source: bytes, error: yaml.MarkedYAMLError) -> str:
    # An open quote or a missing colon is only noticed on a later line.
    mark = error.context_mark if (error.context or "").startswith("while scanning") else error.problem_mark
    line = mark.line if mark else 0
    text = b"".join(source.splitlines()[line : line + 1])
    if b"\t" in text[: len(text) - len(text.lstrip())] or "tab character" in str(error.problem):
        line = error.problem_mark.line if error.problem_mark else line
        return f"{path}:{line + 1}: YAML does not allow tabs for indentation. Use spaces."
    return f"{path}:{line + 1}: not valid YAML: {error.problem}. Check the indentation and the `: `. {_QUOTE}"


class _Builder:
    def __init__(self, path: Path, events: Iterator[yaml.Event], expand: Callable[[str], str]) -> None:
        self.path = path
        self.events = events
        self.expand = expand
        self.lines: dict[Keys, int] = {}
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.values = 0

    def document(self) -> Document:
        data = _OMITTED
        for event in self.events:
            if isinstance(event, yaml.NodeEvent) and (value := self.value(event, ())) is not _OMITTED:
                if data is not _OMITTED:
                    raise self.refusal(event, "a second YAML document starts here. Remove the `---` above it.")
                data = value
        return Document(self.path, {} if data is _OMITTED else data, self.lines)

    def refusal(self, event: yaml.Event, message: str) -> LprdError:
        return LprdError(f"{self.path}:{_line(event)}: {message}")

    def value(self, event: yaml.Event, keys: Keys) -> Any:
        assert isinstance(event, yaml.NodeEvent)
        self.lines.setdefault(keys, _line(event))
        if len(keys) > MAX_DEPTH:
            raise self.refusal(event, f"nested deeper than the limit of {MAX_DEPTH} levels")
        if getattr(event, "tag", None) not in (None, "tag:yaml.org,2002:str"):
            raise self.refusal(event, f"`!` starts a YAML tag, which lprd does not use. {_QUOTE}")
        before = self.values
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.refusal(event, f"`*` starts a YAML alias, and this one has no anchor above it. {_QUOTE}")
            value, size = self.anchors[event.anchor]
            self.count(event, size)
            return value
        self.count(event, 1)
        if isinstance(event, yaml.ScalarEvent):
            value = self.scalar(event)
        else:
            value = self.sequence(keys) if isinstance(event, yaml.SequenceStartEvent) else self.mapping(keys)
        if event.anchor:
            self.anchors[event.anchor] = value, self.values - before
        return value

    def count(self, event: yaml.Event, values: int) -> None:
        self.values += values
        if self.values > MAX_VALUES:
            raise self.refusal(event, f"more than the limit of {MAX_VALUES:,} values, counting aliases in full")

    def scalar(self, event: yaml.ScalarEvent) -> Any:
        if not event.style and not event.tag:
            if not event.value and event.anchor:
                raise self.refusal(event, f"`&` starts a YAML anchor, and this one has no value. {_QUOTE}")
            if not event.value:
                return _OMITTED
            if event.value[0] in "\u2018\u201c\u201e":
                raise self.refusal(event, "these are typographic quotes. Use 'straight' ones.")
            # Not `NULL`, which is a real plate.
            if event.value in ("null", "~"):
                return None
        try:
            return self.expand(event.value)
        except LprdError as error:
            raise self.refusal(event, str(error)) from None

    def sequence(self, keys: Keys) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            if (item := self.value(event, (*keys, len(items)))) is not _OMITTED:
                items.append(item)
        return items

    def mapping(self, keys: Keys) -> dict[str, Any]:
        own: dict[str, Any] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self.refusal(event, f"a key must be plain text. {_QUOTE}")
            inner = (*keys, event.value)
            if event.value in own:
                raise self.refusal(event, f"this key is already set on line {self.lines[inner]}. Keep one of them.")
            self.lines[inner] = _line(event)
            own[event.value] = self.value(next(self.events), inner)
            if event.value == "password" and own[event.value] is _OMITTED:
                raise self.refusal(event, f"the password is empty, or a `#` made it a comment. {_QUOTE}")
        bases = own.pop("<<", [])
        for base in bases if isinstance(bases, list) else [bases]:
            if not isinstance(base, dict):
                raise self.refusal(event, "`<<` merges a mapping, such as `<<: *defaults`")
            own = base | own
        return {key: value for key, value in own.items() if value is not _OMITTED}


def _line(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 1
