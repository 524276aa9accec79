"""A priority function as a step, whose name holds all of it: `inline-if:lt(cost_estimate,500)`."""

import contextlib
import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from focus.advice.answers import answerer
from focus.advice.decisions import DECISIONS, Decision
from focus.priority import syntax
from focus.priority.expression import Expression, Kind, argument, constant
from focus.priority.formula import formula
from focus.priority.scanner import Malformed, Scanner
from focus.priority.simplify import simplify
from focus.recipe import Step
from focus.toolchains.channels import Answerer

KIND = "priority function"
LONGEST_FUNCTION = 20_000

_TOKEN = re.compile(rf"(?P<opcode>[a-z]+)\(|(?P<number>{syntax.NUMBER})|\w+|.", re.DOTALL)


@dataclass(frozen=True, repr=False)
class Advice:
    """A priority function for one of LLVM's decisions."""

    decision: Decision
    expression: Expression

    def __repr__(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        """Simplified, so that most functions that are equal are one step."""
        return f"{self.decision.prefix}:{self._written(simplify(self.expression))}"

    @property
    def summary(self) -> str:
        decision = self.decision
        return decision.summary.format(formula(self.expression, decision.reals, decision.booleans))

    def answerer(self, header: bytes) -> Answerer:
        return answerer(self.decision, self.expression, header)

    def _written(self, node: Expression) -> str:
        match node.opcode:
            case "dconst":
                return repr(float(node.value)).removesuffix(".0")
            case "bconst":
                return "true" if node.value else "false"
            case "darg":
                return self.decision.reals[int(node.value)]
            case "barg":
                return self.decision.booleans[int(node.value)]
        return f"{node.opcode}({','.join(map(self._written, node.operands))})"


class _Translated(Scanner):
    """A step's function in the Finch manual's syntax, with errors that point into the step."""

    def __init__(self, decision: Decision, text: str) -> None:
        self._prefix = decision.prefix
        words = {str(x).lower(): constant(x, Kind.BOOLEAN) for x in (False, True)}
        for kind, names in ((Kind.REAL, decision.reals), (Kind.BOOLEAN, decision.booleans)):
            words |= {name: argument(index, kind) for index, name in enumerate(names)}
        tokens = [token for token in _TOKEN.finditer(text) if token[0] != ","]
        pieces = [self._piece(token, words) for token in tokens]
        self._starts = [0, *accumulate(map(len, pieces))]
        self._places = [*(token.start() for token in tokens), len(text)]
        super().__init__("".join(pieces), decision.prefix)

    def error(self, cause: str, offset: int) -> Malformed:
        return self._at(self._places[bisect_right(self._starts, offset) - 1], cause)

    def _at(self, place: int, cause: str) -> Malformed:
        column = len(self._prefix) + place + 2
        return Malformed(f"The {self._prefix} step is malformed at character {column}: {cause}.")

    def _piece(self, token: re.Match[str], words: Mapping[str, Expression]) -> str:
        if token["opcode"]:
            return f"({token['opcode']} "
        if token["number"]:
            return f"(dconst {token['number']})"
        if token[0] not in (")", *words):
            wanted = "a number, an operation or a feature"
            raise self._at(token.start(), f"{token[0]!r} is not {wanted}: {', '.join(words)}")
        return str(words.get(token[0], ")"))


def function(decision: Decision, text: str) -> Expression:
    """Reads what follows the colon of a step's name. Raises `Malformed`."""
    if len(text) > LONGEST_FUNCTION:
        raise Malformed(f"A priority function may have {LONGEST_FUNCTION:,} characters at most.")
    scanner = _Translated(decision, text)
    expression = syntax.read_expression(scanner, decision.signature)
    if not scanner.at_end:
        raise scanner.unexpected("nothing after the function")
    return expression


@lru_cache(maxsize=1024)
def read(name: str) -> Advice:
    """For a name that `is_advice`. Raises `Malformed`."""
    prefix, _, text = name.partition(":")
    return Advice(DECISIONS[prefix], function(DECISIONS[prefix], text))


def parse(name: str) -> Advice | None:
    """None for any name that is not a well-formed priority function's."""
    with contextlib.suppress(Malformed):
        return read(name) if is_advice(name) else None
    return None


def is_advice(name: str) -> bool:
    """By its prefix alone, which is quick."""
    return name.partition(":")[0] in DECISIONS


def advice_in(recipe: Iterable[str]) -> list[Advice]:
    """The last for each decision."""
    found = filter(None, map(parse, recipe))
    return [*{advice.decision.prefix: advice for advice in found}.values()]


def step(name: str) -> Step:
    if (advice := parse(name)) is None:
        raise KeyError(name)
    return Step(name, advice.summary, (), KIND, group=advice.decision.prefix)
