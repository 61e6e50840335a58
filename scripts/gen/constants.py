"""Finds the names that an API gives to the values of its integer types."""

import re
from dataclasses import dataclass
from pathlib import Path

from .headers import Kind
from .model import Api

INTEGER = re.compile(r"[-(]*(0[xX][0-9a-fA-F]+|\d+)[uUlL]*\)*|\(+.*<<.*\)")


@dataclass
class Constants:
    is_flags: bool
    names: list[str]


def _grouped_by_comment(api: Api, path: Path, found: dict[str, Constants]) -> None:
    """A comment that names types, as in `/* cl_mem_flags - bitfield */`, heads their #defines."""
    group: list[str] = []
    for text in path.read_text(encoding="utf-8", errors="replace").splitlines():
        if text.startswith("/*"):
            types = [word for word in re.findall(r"\w+", text) if word in api.headers.typedefs]
            if types or "deprecated" not in text.lower():
                group = types
        elif match := re.match(r"#define\s+([A-Z]\w+)\s+(?![-\s])", text):
            if not INTEGER.fullmatch(api.headers.macros.get(match[1], "")):
                continue
            is_bit = "<<" in text
            for name in group:
                entry = found.setdefault(name, Constants(is_bit, []))
                # Bits listed under a type of plain values belong to one of those values.
                if entry.is_flags or not is_bit:
                    entry.names.append(match[1])


def _declared(api: Api, found: dict[str, Constants]) -> None:
    """`constants TYPE SOURCE...`: each source is `negative:PATTERN`, `like:TYPE` or a pattern."""
    macros = api.headers.macros
    for line in api.annotations.lines("constants"):
        name, *sources = line.text.split()
        entry = found.setdefault(name, Constants(False, []))
        for source in sources:
            how, _, pattern = source.rpartition(":")
            if how == "like":
                names = found[pattern].names if pattern in found else []
            else:
                names = [
                    macro
                    for macro in sorted(macros)
                    if re.fullmatch(pattern, macro)
                    and INTEGER.fullmatch(macros[macro])
                    and (how != "negative" or macros[macro].lstrip("(").startswith("-"))
                ]
            if not names:
                raise line.error(f"no constant matches '{source}'")
            entry.names += names


def _flags(api: Api, found: dict[str, Constants]) -> None:
    """`flags TYPE SOURCE`: the bits of TYPE are SOURCE's enumerators, or the macros it matches."""
    for line in api.annotations.lines("flags"):
        pattern, source = line.text.split()[:2]
        matches = [re.fullmatch(pattern, name) for name in api.headers.typedefs]
        pairs = [(match[0], match.expand(source)) for match in matches if match]
        fitted = False
        for name, origin in pairs or [(pattern, source)]:
            if origin in found:
                names = found[origin].names
            else:
                names = [
                    macro for macro in sorted(api.headers.macros) if re.fullmatch(origin, macro)
                ]
            if names:
                found[name] = Constants(True, names)
                fitted = True
        if not fitted:
            raise line.error(f"the headers have no constants for '{pattern}'")


def collect(api: Api) -> dict[str, Constants]:
    headers = api.headers
    types = {name: headers.type_of(node) for name, node in list(headers.tags.items())}
    found = {
        name: Constants(False, headers.enumerators(ctype))
        for name, ctype in {**types, **headers.typedefs}.items()
        if ctype.kind is Kind.ENUM
    }
    if "constants-by-comment" in api.annotations.settings:
        for path in dict.fromkeys(prototype.file for prototype in headers.prototypes):
            _grouped_by_comment(api, path, found)
    _declared(api, found)
    _flags(api, found)
    return found
