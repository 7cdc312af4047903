"""Words pydantic's findings for a user: file, line, key, cause and a suggestion, and never the value."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from lprd.config.document import Document, Keys

MAX_SHOWN = 10

_WORDING = {
    "missing": "is required",
    "bool_parsing": "must be true or false",
    "int_parsing": "must be a whole number",
    "float_parsing": "must be a number, written with a decimal point",
    "string_type": "must be text. Put it in 'single quotes' if it holds punctuation",
    **dict.fromkeys(["tuple_type", "list_type", "frozen_set_type"], "must be a list. Start each item with `- `"),
    **dict.fromkeys(
        ["model_type", "dict_type", "model_attributes_type"], "must hold `key: value` lines, with a space after the `:`"
    ),
}


def describe(error: ValidationError, model: type[BaseModel], document: Document) -> str:
    problems = error.errors()
    # A list whose items were refused is also reported as too short.
    outer = {problem["loc"][:length] for problem in problems for length in range(len(problem["loc"]))}
    problems = [problem for problem in problems if problem["type"] != "too_short" or problem["loc"] not in outer]
    # A misspelt key explains a missing one, so it comes first.
    problems.sort(key=lambda problem: problem["type"] != "extra_forbidden")
    lines = [_line(problem, model, document) for problem in problems[:MAX_SHOWN]]
    if len(problems) > MAX_SHOWN:
        lines.append(f"and {len(problems) - MAX_SHOWN} more")
    return "\n".join(dict.fromkeys(lines))


def _line(problem: ErrorDetails, model: type[BaseModel], document: Document) -> str:
    keys = _keys_in(document.data, problem["loc"])
    context = problem.get("ctx", {})
    match problem["type"]:
        case "extra_forbidden":
            message = "unknown key." + _key_advice(model, problem["loc"])
        case "missing":
            keys, message = (*keys, problem["loc"][-1]), _WORDING["missing"]
        case "union_tag_not_found":
            keys, message = (*keys, context["discriminator"].strip("'")), _WORDING["missing"]
        case "union_tag_invalid":
            keys = (*keys, context["discriminator"].strip("'"))
            message = _choice_advice(context["tag"], context["expected_tags"])
        case "literal_error" | "enum":
            message = _choice_advice(str(problem["input"]), context["expected"])
        case "too_short":
            message = f"must have at least {context['min_length']} item(s)"
        case "too_long":
            message = f"may have at most {context['max_length']} items"
        case kind:
            message = _WORDING.get(kind) or problem["msg"].removeprefix("Value error, ").replace("Input should", "must")
    return ": ".join(filter(None, [document.place(keys), _dotted(keys), message]))


def _keys_in(data: Any, location: Sequence[str | int]) -> Keys:
    """Leaves out the names that pydantic adds for the branches of unions."""
    keys = []
    for part in location:
        if part in (data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()):
            keys.append(part)
            data = data[part]
    return tuple(keys)


def _dotted(keys: Keys) -> str:
    # A "key" with punctuation in it may be a URL or a password that YAML has cut up.
    parts = [
        f"[{key}]" if isinstance(key, int) else f".{key}" if re.fullmatch(r"[\w -]+", key) else ".?" for key in keys
    ]
    return "".join(parts).removeprefix(".")


def _choice_advice(given: str, quoted_choices: str) -> str:
    choices = re.findall(r"'([^']*)'", quoted_choices) or [quoted_choices]
    return f"must be one of {', '.join(choices)}.{_did_you_mean(given, choices)}"


def _did_you_mean(given: str, choices: Iterable[str]) -> str:
    return "".join(f" Did you mean `{match}`?" for match in get_close_matches(given.lower(), list(choices), 1))


def _key_advice(model: type[BaseModel], location: Sequence[str | int]) -> str:
    key = str(location[-1])
    known = list(dict.fromkeys(name for section in _sections_at(model, location[:-1]) for name in section.model_fields))
    homes = list(dict.fromkeys(_homes(model, key)))
    if homes and not get_close_matches(key, known, cutoff=0.85):
        return f" It belongs {' or '.join(homes)}. Keys here: {', '.join(known)}."
    return _did_you_mean(key, known) or f" Keys here: {', '.join(known)}."


def _sections_at(model: type[BaseModel], location: Sequence[str | int]) -> list[type[BaseModel]]:
    sections = [model]
    for part in map(str, location):
        fields = [section.model_fields[part] for section in sections if part in section.model_fields]
        if fields:
            sections = [inner for field in fields for inner in sections_in(field.annotation)]
        else:
            sections = [section for section in sections if _is_tagged(section, part)] or sections
    return sections


def _is_tagged(section: type[BaseModel], tag: str) -> bool:
    return any(get_args(field.annotation) == (tag,) for field in section.model_fields.values())


def sections_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from sections_in(argument)


def _homes(model: type[BaseModel], key: str) -> Iterator[str]:
    if key in model.model_fields:
        yield "at the top level"
    for name, field in model.model_fields.items():
        if any(key in section.model_fields for section in sections_in(field.annotation)):
            yield f"under `{name}`"
