"""Checks subjects and evaluations from elsewhere, so that none can upset a later search.

Whether a step exists is not asked here: a model proposes only the steps of its own toolchain.
"""

from collections.abc import Sequence
from typing import Annotated, Literal
from unicodedata import category

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, Strict, TypeAdapter

from focus.evaluation.objective import MEASURES
from focus.recipe import Evaluation, Outcome
from focus.store.archive import from_row
from focus.store.records import IMPORTED, Subject

MOST_FEATURES = 256
MOST_STEPS = 1024
_LEAST_AMOUNT, _MOST_AMOUNT = 1e-12, 1e24
"""Between these, every speed-up has a logarithm."""


def _printable(text: str) -> str:
    """Names reach the terminal, where a control character would be a command."""
    return "".join("\N{REPLACEMENT CHARACTER}" if category(c) == "Cc" else c for c in text)


def _steps(recipe: str) -> str:
    if not recipe.isprintable():
        raise ValueError("a recipe may hold only printable characters")
    if recipe.count(" ") >= MOST_STEPS:
        raise ValueError(f"a recipe may have {MOST_STEPS:,} steps")
    return recipe


_Text = Annotated[str, Field(max_length=4096), AfterValidator(_printable)]
_Name = Annotated[str, Field(pattern=r"^\w{1,64}$")]
_Feature = Annotated[float, Field(ge=-1e9, le=1e9)]
_Amount = Annotated[int | float, Field(ge=0, le=_MOST_AMOUNT)]
_Row = tuple[
    Annotated[str, AfterValidator(_steps)],
    Annotated[Outcome, Strict(False)],
    _Amount | None,
    _Amount | None,
    _Amount | None,
]
_STRICT = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)
_ROW: TypeAdapter[_Row] = TypeAdapter(_Row, config=_STRICT)


class _Subject(BaseModel):
    model_config = _STRICT

    program: _Text
    family: _Text
    digest: _Text
    target: _Text
    toolchain: _Text
    goal: Literal["speed", "size"]
    features: Annotated[dict[_Name, _Feature], Field(max_length=MOST_FEATURES)]
    key: Annotated[str, Field(pattern=rf"^({IMPORTED}[0-9a-f]{{12}}:)?[\w-]{{1,128}}$")]
    compiler: _Text
    level: _Text
    baseline: Annotated[dict[_Name, _Amount], Field(min_length=1, max_length=MOST_FEATURES)]
    dormant: Annotated[list[_Text], Field(max_length=MOST_STEPS)] = []


def checked_subject(fields: object) -> Subject:
    """Raises pydantic's ValidationError, as `checked_evaluation` does."""
    found = _Subject.model_validate(fields)
    found.baseline = {n: x for n, x in found.baseline.items() if n not in MEASURES or _usable(x)}
    return Subject(**vars(found))


def checked_evaluation(row: Sequence[object]) -> Evaluation:
    recipe, outcome, *amounts = _ROW.validate_python(tuple(row))
    return from_row(recipe, outcome, [*map(_usable, amounts)])


def _usable(amount: float | None) -> float | None:
    return amount if amount and amount >= _LEAST_AMOUNT else None
