"""A priority function as a step, whose name holds all of it: `inline-if:lt(cost_estimate,500)`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from focus.advice.answers import answerer
from focus.advice.decisions import DECISIONS, Decision
from focus.errors import FocusError
from focus.priority import syntax
from focus.priority.evaluator import as_function
from focus.priority.expression import Expression, Kind, argument, constant
from focus.priority.formula import formula
from focus.priority.simplify import simplify
from focus.recipe import Step
from focus.toolchains.channels import Answerer

KIND = "priority function"

_TOKEN = re.compile(rf"(?P<opcode>[a-z]+)\(|(?P<number>{syntax.NUMBER})|(?P<word>\w+)|[,)]|(.)")
_LONGEST_NAME = 20_000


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
        return answerer(self.decision, as_function(self.expression), header)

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


def function(decision: Decision, text: str) -> Expression:
    """Reads what follows the colon of a step's name. Raises FocusError if it is malformed."""
    words = {"true": constant(True, Kind.BOOLEAN), "false": constant(False, Kind.BOOLEAN)}
    for kind, names in ((Kind.REAL, decision.reals), (Kind.BOOLEAN, decision.booleans)):
        words |= {name: argument(index, kind) for index, name in enumerate(names)}

    def in_finch_syntax(token: re.Match[str]) -> str:
        if token["opcode"]:
            return f"({token['opcode']} "
        if token["number"]:
            return f"(dconst {token['number']})"
        if token[0] in words:
            return str(words[token[0]])
        if token[0] not in (",", ")"):
            raise FocusError(f"{decision.prefix} has no feature called {token[0]!r}.")
        return token[0].strip(",")

    return syntax.parse(_TOKEN.sub(in_finch_syntax, text), decision.prefix, decision.signature)


@lru_cache(maxsize=1024)
def parse(name: str) -> Advice | None:
    """None for any name that is not a well-formed priority function's."""
    prefix, _, text = name.partition(":")
    if prefix not in DECISIONS or len(name) > _LONGEST_NAME or name.split() != [name]:
        return None
    try:
        return Advice(DECISIONS[prefix], function(DECISIONS[prefix], text))
    except FocusError:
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
