"""Software pipelining: each iteration starts the loads and products that the next will need.

A VLIW processor then overlaps their latency with the rest of the work, though its compiler
schedules only one iteration at a time. Nothing is computed that the original didn't compute.
"""

from collections.abc import Callable
from dataclasses import replace

from focus.frontend.tree import Category
from focus.rewrites.accesses import accesses, is_regular, reads_of
from focus.rewrites.context import Context
from focus.rewrites.counting import if_it_runs, iteration, last_index, trips
from focus.rewrites.dependence import meets
from focus.rewrites.expressions import (
    ASSIGNMENTS,
    ELEMENTS,
    SHORT_CIRCUITS,
    Expr,
    Variable,
    assign,
    plus,
    unquoted,
)
from focus.rewrites.refusal import Refusal, require
from focus.rewrites.scalars import hoist_loads, require_straight, temporary
from focus.rewrites.statements import Body, Declare, Do, If, Loop, Statement, each_outermost

MOST_IN_FLIGHT = 16
"""Values that one stage hands to the next."""

_STRAIGHT = frozenset({"var", "const", "[]", ".", "+", "-", "*", "-x", "cast", "convert", "&x"})

type _Stage = Callable[[Loop, Context], Body]


def pipeline(loop: Loop, context: Context) -> Body:
    """At depth 1 the loads run an iteration ahead. At 2 the products do, and their loads two."""
    require_straight(loop)
    count = trips(loop)
    require(count is None or count > context.amount + 1, "it runs too few times")
    body: Body = (loop.after("pipeline"),)
    stages: list[_Stage] = [hoist_loads, _advance_loads]
    if context.amount > 1:
        stages.insert(0, _advance_products)
    advanced = []

    def attempt(stage: _Stage, each: Loop) -> Body:
        try:
            result = stage(each, context)
        except Refusal:
            return (each,)
        advanced.append(stage is not hoist_loads)
        return result

    for stage in stages:
        body = each_outermost(body, lambda each, stage=stage: attempt(stage, each))  # type: ignore[misc]
    require(any(advanced), "no load can move into an earlier iteration")
    return body


def _advance_loads(loop: Loop, context: Context) -> Body:
    return _advance(loop, context, lambda expr: expr.op in ELEMENTS)


def _advance_products(loop: Loop, context: Context) -> Body:
    def is_product(expr: Expr) -> bool:
        # Apart from its sum, a product would be rounded where a fused one is not.
        return expr.op == "*" and not (
            context.processor.may_fuse and expr.type.category is Category.FLOAT
        )

    return _advance(loop, context, is_product)


def _advance(loop: Loop, context: Context, is_wanted: Callable[[Expr], bool]) -> Body:
    stores = [access for access in accesses(loop.body) if access.writes]
    changing = loop.written - {loop.variable}
    staged: dict[Expr, Variable] = {}

    def can_move(expr: Expr, position: int) -> bool:
        if not expr.variables.isdisjoint(changing) or loop.variable not in expr.variables:
            return False
        if not expr.type.basic or any(part.op not in _STRAIGHT for part in expr.walk()):
            return False
        return all(
            is_regular(load.place, loop)
            and not any(
                meets(loop, store, load, order, context.overlap)
                for store in stores
                for order in ("<=" if store.position[0] < position else "<")
            )
            for load in reads_of(expr)
        )

    def stage(expr: Expr, position: int) -> Expr:
        if not expr.loads or expr.op in SHORT_CIRCUITS or expr.op == "&x":
            return expr
        if is_wanted(expr) and len(staged) < MOST_IN_FLIGHT and can_move(expr, position):
            if expr not in staged:
                is_load = expr.op in ELEMENTS
                staged[expr] = temporary(expr) if is_load else Variable("product", expr.type)
            return staged[expr]
        return expr.map(lambda arg: stage(arg, position))

    def stage_statement(position: int, statement: Statement) -> Statement:
        match statement:
            case Do(expr=Expr(op=op, args=(target, value))) if (
                op in ASSIGNMENTS and not value.writes
            ):
                return Do(assign(target, stage(value, position), op))
            case Declare(variable=variable, value=Expr(writes=False) as value):
                return Declare(variable, stage(value, position))
            case If(condition=condition) if not condition.writes:
                return replace(statement, condition=stage(condition, position))
        return statement

    body = tuple(stage_statement(*each) for each in enumerate(loop.body))
    require(staged, "no load can move into an earlier iteration")
    ahead = {
        variable: Variable(f"next_{variable.name}", variable.type) for variable in staged.values()
    }
    first, following = (
        {loop.variable: unquoted(loop.start)},
        {loop.variable: plus(loop.variable, loop.step)},
    )
    prologue = [Declare(ahead[now], expr.substitute(first)) for expr, now in staged.items()]
    handover = tuple(Declare(now, later) for now, later in ahead.items())
    refill = [Do(assign(ahead[now], expr.substitute(following))) for expr, now in staged.items()]
    last = last_index(loop)
    kernel = replace(loop, stop=last, lands=True, body=(*handover, *refill, *body))
    epilogue = iteration(replace(loop, body=handover + body), last)
    return if_it_runs(loop, (*prologue, kernel, *epilogue))
