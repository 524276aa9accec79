"""Makes expressions: at random, by crossover and by mutation. All are well typed and capped."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from focus.priority.evaluator import LARGEST
from focus.priority.expression import (
    NESTING_LIMIT,
    OPCODES,
    Expression,
    Kind,
    Place,
    Signature,
    argument,
    constant,
)

_ARGUMENT_ODDS = 0.75
"""That a leaf is an argument and not a constant."""
_LEAF_ODDS = 0.3
"""That a branch of a grown tree ends before it must."""
_MUTANT_HEIGHT = 3


@dataclass(frozen=True)
class Breeder:
    signature: Signature
    size_cap: int
    rng: Random

    def founder(self, height: int) -> Expression:
        """Ramped half-and-half: any height up to the given one, and either full or grown."""
        leaf_odds = self.rng.choice((0, _LEAF_ODDS))
        height = self.rng.randint(1, height)
        return self._tree(self.signature.result, height, self.size_cap, leaf_odds)

    def crossover(self, mother: Expression, father: Expression) -> Expression:
        """The mother, with one subtree replaced by one of the father's that fits there."""
        place, old = self._depth_fair(list(mother.nodes()))
        room = self.size_cap - mother.size + old.size
        fitting = [
            (origin, node)
            for origin, node in father.nodes()
            if node.kind is old.kind
            and node.size <= room
            and len(place) + node.height <= NESTING_LIMIT
        ]
        return mother.replacing(place, self._depth_fair(fitting)[1]) if fitting else mother

    def mutant(self, parent: Expression) -> Expression:
        """The parent with one node changed a little, or one subtree grown anew."""
        place, old = self.rng.choice(list(parent.nodes()))
        if self.rng.random() < 0.5:
            return parent.replacing(place, self._nudged(old))
        height = min(self.rng.randint(1, _MUTANT_HEIGHT), NESTING_LIMIT - len(place))
        room = self.size_cap - parent.size + old.size
        return parent.replacing(place, self._tree(old.kind, height, room, _LEAF_ODDS))

    def _depth_fair(self, nodes: Sequence[tuple[Place, Expression]]) -> tuple[Place, Expression]:
        """Each level is as likely as any other. Otherwise half of all choices would be leaves."""
        widths = Counter(len(place) for place, _ in nodes)
        return self.rng.choices(nodes, [1 / widths[len(place)] for place, _ in nodes])[0]

    def _nudged(self, node: Expression) -> Expression:
        if node.opcode == "dconst" and node.value:
            scaled = _rounded(node.value * self.rng.lognormvariate(0, 0.5))
            return constant(scaled) if abs(scaled) <= LARGEST else node
        if not node.operands:
            return self._leaf(node.kind)
        alike = [name for name, opcode in OPCODES.items() if opcode == OPCODES[node.opcode]]
        return Expression(self.rng.choice(alike), node.operands)

    def _tree(self, kind: Kind, height: int, room: int, leaf_odds: float) -> Expression:
        fitting = [
            name
            for name, opcode in OPCODES.items()
            if opcode.result is kind and 0 < len(opcode.operands) < room
        ]
        if height == 1 or not fitting:
            return self._leaf(kind)
        name = self.rng.choice(fitting)
        kinds, operands = OPCODES[name].operands, list[Expression]()
        for wanted in kinds:
            left = room - 1 - sum(each.size for each in operands)
            share = left // (len(kinds) - len(operands))
            below = 1 if self.rng.random() < leaf_odds else height - 1
            operands.append(self._tree(wanted, below, share, leaf_odds))
        return Expression(name, tuple(operands))

    def _leaf(self, kind: Kind) -> Expression:
        arguments = self.signature.arguments(kind)
        if arguments and self.rng.random() < _ARGUMENT_ODDS:
            return argument(self.rng.randrange(arguments), kind)
        if kind is Kind.BOOLEAN:
            return constant(self.rng.random() < 0.5, kind)
        # A compiler's features are small counts, or else weights and costs of any magnitude.
        if self.rng.random() < 0.5:
            return constant(self.rng.randint(0, 4))
        return constant(_rounded(10 ** self.rng.uniform(-2, 3)))


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")
