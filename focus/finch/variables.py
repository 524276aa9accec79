"""Expands a benchmark's variables. The environment's are left for the shell to expand."""

import re
import shlex
from pathlib import Path

LONGEST_COMMAND = 100_000
"""Characters, after expansion. Linux passes at most 128 KB to a shell."""

_USE = r"\$(?P<brace>\{)?(?P<name>[A-Za-z_][A-Za-z0-9_]*+)(?(brace)\})"
_ESCAPE_OR_USE = re.compile(rf"\\.|\$\$|{_USE}", re.DOTALL)
_QUOTE_OR_USE = re.compile(rf"""\\[^']|\\?'|"|\$\$|{_USE}""")
_SPECIAL_IN_DOUBLE_QUOTES = re.compile(r'[$`"\\]')


class TooLong(Exception):
    """A few lines, each of which uses the last twice, would otherwise fill the memory."""


def names_in(text: str) -> list[str]:
    return [use["name"] for use in _ESCAPE_OR_USE.finditer(text) if use["name"]]


def expand(text: str, variables: dict[str, str]) -> str:
    if len(text) + sum(len(variables.get(name, "")) for name in names_in(text)) > LONGEST_COMMAND:
        raise TooLong
    return _ESCAPE_OR_USE.sub(lambda use: variables.get(use["name"], use[0]), text)


def anchored(command: str, folder: Path) -> str:
    """With `$PWD` as the folder where focus started: to the shell it is the evaluation's.

    The folder's name is quoted to suit its place, so a blank or a quote in it does no harm.
    """
    if len(command) + names_in(command).count("PWD") * len(str(folder)) > LONGEST_COMMAND:
        raise TooLong
    quote = ""

    def replacement(token: re.Match[str]) -> str:
        nonlocal quote
        # Within single quotes a backslash escapes nothing.
        seen = token[0][-1] if quote == "'" else token[0]
        if seen in ("'", '"') and quote in ("", seen):
            quote = "" if quote else seen
        if token["name"] != "PWD":
            return token[0]
        if quote == '"':
            return _SPECIAL_IN_DOUBLE_QUOTES.sub(r"\\\g<0>", str(folder))
        return str(folder).replace("'", r"'\''") if quote else shlex.quote(str(folder))

    return _QUOTE_OR_USE.sub(replacement, command)
