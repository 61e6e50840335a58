"""Infers what parameters point to from their types and the header's own comments."""

import re
from functools import cache
from pathlib import Path

from .annotations import Line
from .headers import Headers, Kind, Prototype, Type, Variable
from .model import Parameter, Shape


def is_readable(headers: Headers, target: Type) -> bool:
    """Whether a value of this type has a size, and so can be recorded."""
    if target.kind is Kind.STRUCT:
        return bool(headers.members(target))
    return target.kind not in (Kind.VOID, Kind.FUNCTION)


def from_type(headers: Headers, variable: Variable) -> Parameter:
    target = variable.type.pointee
    if not target or not is_readable(headers, target):
        return Parameter(variable)
    if target.kind is Kind.CHAR:
        return Parameter(variable, Shape.STRING if target.const else Shape.NOTHING)
    return Parameter(variable, Shape.ONE, output=not target.const)


@cache
def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8", errors="replace").splitlines()


def _trailing_comments(prototype: Prototype) -> dict[str, Line]:
    """`T name, ///< [in][range(0, count)] words`"""
    found = {}
    for number, text in enumerate(_lines(prototype.file)[prototype.line :], prototype.line + 1):
        code, _, comment = text.partition("///<")
        name = re.search(r"(\w+)\s*,?\s*$", code)
        tags = re.match(r"\s*((\[[^]]*\])+)", comment)
        if name and tags:
            found[name[1]] = Line(prototype.file, number, tags[1])
        if ";" in code:
            break
    return found


def _leading_comments(prototype: Prototype) -> dict[str, Line]:
    """`@param[in] name words`, in the comment above the prototype."""
    found = {}
    lines = _lines(prototype.file)
    for number in range(prototype.line - 1, 0, -1):
        text = lines[number - 1]
        if match := re.search(r"[@\\]param\s*(\[[^]]*\])\s*(\w+)", text):
            found[match[2]] = Line(prototype.file, number, match[1])
        if "/*" in text or re.search(r"^[^*]*;\s*$", text):
            break
    return found


def from_comments(style: str, prototype: Prototype, parameters: dict[str, Parameter]) -> None:
    read = _trailing_comments if style == "trailing" else _leading_comments
    for name, tags in read(prototype).items():
        parameter = parameters.get(name)
        if not parameter or parameter.shape is not Shape.ONE:
            continue
        parameter.output = "out" in tags.text
        span = re.search(r"range\(0,\s*(\*?(\w+))\)", tags.text)
        if span and span[2] in parameters:
            parameter.shape = Shape.ARRAY
            parameter.length = Line(tags.path, tags.number, span[1])
        elif "range" in tags.text:
            parameter.shape = Shape.NOTHING
