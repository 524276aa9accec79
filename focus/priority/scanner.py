"""Reads a text token by token, and says where it is wrong."""

import re

from focus.errors import FocusError

_BLANK = re.compile(r"(?:\s+|//[^\n]*)*+", re.ASCII)
_NEXT = re.compile(r"[\w$.+-]{1,20}|.", re.DOTALL)


class Malformed(FocusError):
    """A text breaks its syntax. The message starts with `origin:line:column:`."""


class Scanner:
    """Always stands at a token: blanks and `//` comments are skipped."""

    def __init__(self, text: str, origin: str, blank: re.Pattern[str] = _BLANK) -> None:
        self._text, self._origin, self._blank = text, origin, blank
        self.offset = 0
        self._move_to(0)

    @property
    def at_end(self) -> bool:
        return self.offset == len(self._text)

    def accept(self, token: re.Pattern[str]) -> re.Match[str] | None:
        if found := token.match(self._text, self.offset):
            self._move_to(found.end())
        return found

    def expect(self, token: re.Pattern[str], wanted: str) -> re.Match[str]:
        if found := self.accept(token):
            return found
        raise self.unexpected(wanted)

    def unexpected(self, wanted: str) -> Malformed:
        found = _NEXT.match(self._text, self.offset)
        seen = repr(found[0]) if found else "the end"
        return self.error(f"expected {wanted}, but found {seen}", self.offset)

    def error(self, cause: str, offset: int) -> Malformed:
        line = self._text.count("\n", 0, offset) + 1
        column = offset - self._text.rfind("\n", 0, offset)
        return Malformed(f"{self._origin}:{line}:{column}: {cause}.")

    def _move_to(self, offset: int) -> None:
        blank = self._blank.match(self._text, offset)
        self.offset = blank.end() if blank else offset
