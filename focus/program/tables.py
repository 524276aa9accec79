"""Reads one table of a TOML file into a checked record."""

import difflib
import tomllib
from pathlib import Path

import pydantic
from pydantic_core import ErrorDetails

from focus.errors import FocusError
from focus.program.walk import read_document


class Table(pydantic.BaseModel):
    """The base of every table: a key that is unknown, or of the wrong type, is an error."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, strict=True)


_TABLES = ("program", "toolchain", "target", "build")


def read_table[T: Table](file: Path, name: str, kind: type[T]) -> T | None:
    """The table `[name]`, or None if the file has none."""
    try:
        document = tomllib.loads(read_document(file).decode("utf-8-sig"))
    except RecursionError as error:
        raise FocusError(f"{file} nests arrays or tables hundreds deep. Flatten them.") from error
    except UnicodeDecodeError as error:
        raise FocusError(f"{file} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise FocusError(f"{file} is not valid TOML: {error}.") from error
    for key in document:
        if key not in _TABLES:
            close = difflib.get_close_matches(key.lower(), _TABLES, n=1)
            remedy = f"Did you mean [{close[0]}]?" if close else f"Does it belong under [{name}]?"
            raise FocusError(f"{file}: {key} is not a table that focus knows. {remedy}")
    if name not in document:
        return None
    try:
        return kind.model_validate(document[name])
    except pydantic.ValidationError as error:
        faults = (f"{file}: {_fault(name, each)}" for each in error.errors())
        raise FocusError("\n".join(faults)) from error


def _fault(table: str, error: ErrorDetails) -> str:
    key = table + "".join(f"[{at + 1}]" if isinstance(at, int) else f".{at}" for at in error["loc"])
    match error["type"]:
        case "extra_forbidden":
            return f"{key} is not a key that focus knows. Correct it or remove it."
        case "missing":
            return f"{key} is missing."
        case "string_too_short":
            return f"{key} is empty. Fill it in or remove it."
        case "model_type":
            return f"{key} should be a table."
        case "value_error":
            return f"{key}: {error['ctx']['error']}"
    return f"{key} {error['msg'].removeprefix('Input ')}, not {error['input']!r}."
