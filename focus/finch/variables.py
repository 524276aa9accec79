"""Expands a benchmark's variables. The environment's are left for the shell to expand."""

import re

LONGEST_COMMAND = 100_000
"""Characters, after expansion. Linux passes at most 128 KB to a shell."""

_USE = r"\$(?P<brace>\{)?(?P<name>[A-Za-z_][A-Za-z0-9_]*+)(?(brace)\})"
_ESCAPE_OR_USE = re.compile(rf"\\.|\$\$|{_USE}", re.DOTALL)


class TooLong(Exception):
    """A few lines, each of which uses the last twice, would otherwise fill the memory."""


def names_in(text: str) -> list[str]:
    return [use["name"] for use in _ESCAPE_OR_USE.finditer(text) if use["name"]]


def expand(text: str, variables: dict[str, str]) -> str:
    if len(text) + sum(len(variables.get(name, "")) for name in names_in(text)) > LONGEST_COMMAND:
        raise TooLong
    return _ESCAPE_OR_USE.sub(lambda use: variables.get(use["name"], use[0]), text)
