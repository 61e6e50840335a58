"""Builds a generated C file line by line."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .annotations import Line


class Source:
    def __init__(self, path: Path, origin: str) -> None:
        self._path = path
        self._lines = [f"/* Generated from {origin}. Edits are lost at the next build. */"]
        self._depth = 0

    def add(self, *texts: str) -> None:
        for text in texts:
            for line in text.split("\n"):
                is_indented = line and not line.startswith("#")
                self._lines.append("\t" * self._depth * bool(is_indented) + line)

    def quote(self, origin: Line, text: str) -> None:
        """Adds code that holds an annotation's expression, so the compiler blames that line."""
        self.add(f'#line {origin.number} "{origin.path}"', text)
        self.add(f'#line {len(self._lines) + 2} "{self._path}"')

    @contextmanager
    def block(self, opening: str, closing: str = "}") -> Iterator[None]:
        self.add(opening)
        self._depth += 1
        yield
        self._depth -= 1
        self.add(closing)

    def write(self) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.write_text("\n".join(self._lines) + "\n", encoding="utf-8")
